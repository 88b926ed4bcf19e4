"""Calls in device code of the C library's functions whose special cases differ on a GPU."""

import re
from collections.abc import Iterable

from cuwheel._emulation import syntax
from cuwheel._emulation.names import Names
from cuwheel._emulation.tokens import Tokens

_DIFFERS = re.compile(r"(fmin|fmax|ll?rint|ll?round|ilogb|jn|yn|pow|hypot)f?|l{0,2}abs")
_VECTOR = re.compile(r"(u?(char|short|int|long|longlong)|float|double)[1-4]")


def rename(tokens: Tokens, names: Names, places: Iterable[int]) -> None:
    """To those of `include/cuwheel/math/c_library.h`, unless the project has its own."""
    for at in places:
        word = tokens[at]
        if tokens[at + 1] != "(" or not _DIFFERS.fullmatch(word) or tokens[at - 1] in (".", "->"):
            continue
        start = at
        while tokens[start - 1] == "::":
            start -= 2 if _names_a_scope(tokens, start - 2) else 1
        scope = "".join(tokens.words[start:at]).removeprefix("::")
        own = names.functions.get(word, ())
        if scope == "std::":
            tokens.remove(start, at)
        elif scope or word in names.variables or not all(_is_for_vectors(tokens, f) for f in own):
            continue
        tokens.replace(at, f"cuwheel_{word}")


def _is_for_vectors(tokens: Tokens, name: int) -> bool:
    """Such an overload is still found, through its argument."""
    first = tokens[name + 2 + (tokens[name + 2] == "const")]
    return _VECTOR.fullmatch(first) is not None and not syntax.namespaces(tokens, name)


def _names_a_scope(tokens: Tokens, at: int) -> bool:
    return tokens[at] == ">" or (tokens.is_name(at) and tokens[at] not in ("return", "else"))
