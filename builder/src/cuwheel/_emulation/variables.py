"""Device variables: entering them in the table of `include/cuwheel/variables.h`."""

import re
from collections.abc import Iterator, Sequence

from cuwheel._emulation import syntax
from cuwheel._emulation.syntax import DEVICE, SHARED, Function
from cuwheel._emulation.tokens import Tokens

_EARLY = " __attribute__((init_priority(200)))"
# "used" has Clang place it after the variable, where a `check` build sees an overflow into it.
_ENTRY = "__attribute__((used)) static ::cuwheel::Variable"


def enter(tokens: Tokens, functions: Sequence[Function]) -> None:
    of_functions = {function.marker for function in functions}
    bodies = [function.body for function in functions]
    ends = {
        tokens.find(at, ";"): at
        for at, word in enumerate(tokens.words)
        if word == DEVICE and at not in of_functions
    }
    for end, marker in ends.items():
        start = syntax.statement_start(tokens, marker)
        head = tokens.words[start : tokens.find(marker, "=", "{", ";") + 1]
        is_declaration = "extern" in head and head[-1] == ";"
        if tokens[end] != ";" or is_declaration or {SHARED, "template"}.intersection(head):
            continue
        is_local = any(marker in body for body in bodies)
        for at in names(tokens, marker, end):
            name = tokens[at]
            full = "::".join([*syntax.namespaces(tokens, start), name])
            entry = f'{{__builtin_addressof({name}), sizeof {name}, "{full}"}}'
            early = "" if is_local else _EARLY
            tokens.append(end, f" {_ENTRY} cuwheel_variable_{at}{early}{entry};")


def symbols(rewritten: str) -> Iterator[str]:
    """The names that the linker may know the variables by."""
    for name in re.findall(rf'{re.escape(_EARLY)}{{__builtin_addressof[^"]*"(.*?)"', rewritten):
        parts = name.split("::")
        yield from (parts[-1], f"_ZN{''.join(f'{len(part.encode())}{part}' for part in parts)}E")


def names(tokens: Tokens, at: int, end: int) -> Iterator[int]:
    """Those that a declaration declares, from somewhere in its type to its end."""
    name, depth = None, 0
    while at <= end:
        word = tokens[at]
        depth += (word == "<") - (word == ">")
        if word == "(" and tokens[at + 1] == "*" and not depth:  # A pointer to a function.
            name = next(filter(tokens.is_name, range(tokens.find(at + 1, "[") - 1, end)), None)
        elif tokens.is_name(at) and tokens[at + 1] != "(" and not depth:
            name = None if tokens[at - 1] == "::" else at
        elif word in ("=", ",", ";") and not depth:
            if name is not None:
                yield name
            name, following = None, tokens.find(at, ",", ";", "<")
            if tokens[following] != ",":  # A later comma could be in template arguments.
                return
            at = following
        at = tokens.after(at)
