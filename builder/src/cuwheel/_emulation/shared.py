"""`__shared__` declarations, as variables of the system thread that runs the block."""

import re

from cuwheel._emulation import syntax
from cuwheel._emulation.syntax import DEVICE, SHARED
from cuwheel._emulation.tokens import Tokens


def declare(tokens: Tokens, marker: int, in_kernel: bool, declared: set[str]) -> None:
    start, end = syntax.statement_start(tokens, marker), tokens.find(marker, ";")
    declaration = " ".join([*syntax.namespaces(tokens, start), *tokens.words[start:end]])
    if declaration in declared:  # Headers repeat extern ones, which a reference cannot be.
        tokens.remove(start, end + 1)
        return
    for at in range(marker, end):
        if tokens[at] == "alignas" and tokens[at - 1] in (SHARED, "thread_local"):
            # C++ allows it only before the specifiers that __shared__ turns into.
            tokens.prepend(start, tokens.spelled(at, tokens.after(at + 1)) + " ")
            tokens.remove(at, tokens.after(at + 1))
    storage = [at for at in range(start, end) if tokens[at] in ("extern", "static", "thread_local")]
    if not any(tokens[at] == "extern" for at in storage):
        is_static = any(tokens[at] == "static" for at in storage)
        tokens.replace(marker, "" if is_static else "static")
        if in_kernel:
            members = tokens.spelled(start, end)
            members = re.sub(rf"\b({SHARED}|{DEVICE}|static|thread_local)\b", "", members)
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
