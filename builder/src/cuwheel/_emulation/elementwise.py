"""Recognising the kernels that `include/cuwheel/loops.h` can have the compiler vectorise."""

import re

from cuwheel._emulation.syntax import ASSIGNS, Function
from cuwheel._emulation.tokens import Tokens

GUARD = "[[maybe_unused]] const ::cuwheel::Guard cuwheel_guard"

_NUMBER = re.compile(r"auto|bool|char|short|int|long|unsigned|float|double|(size|u?int\d+)_t")
_HARMLESS = re.compile(
    r"if|else|return|const|std|static_cast|__restrict__|__ldg|f?(min|max|abs|ma|sqrt)f?"
)
_CHANGES = re.compile(rf"{ASSIGNS.pattern}|\+\+|--")


def condition(tokens: Tokens, kernel: Function) -> str:
    """A C++ condition: the kernel has no loop, and names nothing that could run other code."""
    head = range(kernel.start, kernel.parameters)
    generic = [
        tokens[at + 1]
        for at in head
        if tokens[at] in ("class", "typename") and tokens[at + 2] in (",", ">")
    ]
    known = {*generic, "threadIdx", "blockIdx", "blockDim", "gridDim"}
    last = ""
    for at in range(kernel.start, kernel.body.stop):
        word = tokens[at]
        if tokens.is_name(at) and not (_NUMBER.fullmatch(word) or _HARMLESS.fullmatch(word)):
            if _NUMBER.fullmatch(last) or last in generic:
                known.add(word)
            elif word not in known and at > kernel.parameters and tokens[at - 1] != ".":
                return "false"
        last = last if word in ("*", "const", "__restrict__") else word
    return f"::cuwheel::are_numbers<{', '.join(filter(str.isidentifier, generic))}>"


def lift_guard(tokens: Tokens, kernel: Function) -> None:
    """End the probing pass at the first statement that is more than a declaration."""
    at = kernel.body.start + 1
    while _only_declares(tokens, at):
        at = tokens.find(at, ";") + 1
    end = tokens.after(at + 1)
    if tokens.words[at : at + 2] != ["if", "("] or _changes(tokens, at, end):
        tokens.prepend(at, "if (cuwheel_guard.ends_probe(true)) { return; } ")
        return
    statement = end + 1 if tokens[end] == "{" else end
    negation = "!" if tokens[statement] == "return" else ""
    tokens.append(at + 1, f"const bool cuwheel_inside = {negation}bool(")
    tokens.prepend(
        end - 1,
        "); cuwheel_guard.ends_probe(cuwheel_inside)) { return; }"
        f" else if ({negation}cuwheel_guard.admits(cuwheel_inside)",
    )


def _changes(tokens: Tokens, start: int, end: int) -> int:
    return sum(bool(_CHANGES.fullmatch(word)) for word in tokens.words[start:end])


def _only_declares(tokens: Tokens, at: int) -> bool:
    while tokens[at] in ("const", "std", "::"):
        at += 1
    is_initialised = tokens[tokens.find(at, "=", ";")] == "="
    is_number = _NUMBER.fullmatch(tokens[at]) is not None
    return is_number and _changes(tokens, at, tokens.find(at, ";")) == is_initialised
