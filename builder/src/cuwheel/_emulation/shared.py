"""`__shared__` declarations, as variables of the system thread that runs the block."""

import re

from cuwheel._emulation import syntax, variables
from cuwheel._emulation.syntax import DEVICE, SHARED
from cuwheel._emulation.tokens import Tokens

_CHECKED = "__cuwheel_checked__"
"""Follows the marker in a `check` build."""


def declare(tokens: Tokens, marker: int, in_kernel: bool, declared: set[str]) -> None:
    start, end = syntax.statement_start(tokens, marker), tokens.find(marker, ";")
    declaration = " ".join([*syntax.namespaces(tokens, start), *tokens.words[start:end]])
    if declaration in declared:  # Headers repeat extern ones, which a reference cannot be.
        tokens.remove(start, end + 1)
        return
    for at in range(marker, end):
        if tokens[at] == "alignas" and tokens[at - 1] in (SHARED, "thread_local", _CHECKED):
            # C++ allows it only before the specifiers that __shared__ turns into.
            tokens.prepend(start, tokens.spelled(at, tokens.after(at + 1)) + " ")
            tokens.remove(at, tokens.after(at + 1))
    is_checked = tokens[marker + 2] == _CHECKED
    if is_checked:
        tokens.replace(marker + 2, "__attribute__((unused))")
    storage = [at for at in range(start, end) if tokens[at] in ("extern", "static", "thread_local")]
    if not any(tokens[at] == "extern" for at in storage):
        is_static = any(tokens[at] == "static" for at in storage)
        tokens.replace(marker, "" if is_static else "static")
        if is_checked:
            _hand_to_checker(tokens, marker + 3, end)
        if in_kernel:
            members = tokens.spelled(start, end)
            members = re.sub(
                rf"\b({SHARED}|{DEVICE}|{_CHECKED}|static|thread_local)\b", "", members
            )
            layout = f"cuwheel_shared_{marker}"
            count = f"(void)::cuwheel::counted<cuwheel_tag, {layout}>;"
            tokens.append(end, f" struct {layout} {{ {members}; }}; {count}")
        return
    declared.add(declaration)
    # Each name becomes a reference to the system thread's buffer.
    for at in storage:
        tokens.remove(at, at + 1)
    tokens.replace(marker, "static thread_local")
    at = marker
    while at < end:
        bracket = tokens.find(at, "[", ";")
        at = tokens.find(bracket, ",", ";")
        name = tokens[bracket - 1]
        tokens.replace(bracket - 1, f"(&{name})")
        tokens.prepend(
            at, f" __attribute__((unused)) = ::cuwheel::dynamic_shared<decltype({name})>()"
        )


def _hand_to_checker(tokens: Tokens, start: int, end: int) -> None:
    """Each name becomes a reference to memory with margins. The variable only gives its type."""
    closing = tokens.find(end)
    opening = tokens.partner.get(closing, 0)
    head = tokens.words[syntax.statement_start(tokens, opening) : opening]
    is_global = not tokens[closing] or "namespace" in head or head[-1:] == ['"C"']
    # It costs a look-up at each use, but a lambda would copy an automatic one, and a jump skip it.
    is_static = is_global or any(
        syntax.starts_function(tokens, at) or tokens[at] == "case" or _is_label(tokens, at)
        for at in range(end, closing)
    )
    for at in variables.names(tokens, start, end):
        name, original, slot = (
            tokens[at],
            f"cuwheel_original_{tokens[at]}",
            f"cuwheel_slot_{tokens[at]}",
        )
        if name == "union":  # Its members have no common name.
            continue
        tokens.replace(at, original)
        memory = f'::cuwheel::check::shared({slot}, sizeof {original}, "{name}", {int(is_global)})'
        storage = "static thread_local " if is_static else ""
        value = f"*static_cast<decltype({original})*>({memory})"
        tokens.append(end, f" static unsigned {slot};")
        tokens.append(end, f" {storage}auto& {name} __attribute__((unused)) = {value};")
        if is_static and not is_global:  # Each launch must hear of it.
            tokens.append(end, f" {memory};")


def _is_label(tokens: Tokens, at: int) -> bool:
    return tokens[at + 1] == ":" and tokens[at - 1] in (";", "{", "}")
