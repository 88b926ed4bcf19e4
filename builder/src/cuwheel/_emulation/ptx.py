"""Inline PTX in device code."""

from collections.abc import Sequence

from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens


def translate(tokens: Tokens, functions: Sequence[Function]) -> None:
    for at in sorted({at for function in functions for at in function.body}):
        if tokens[at] in ("asm", "__asm", "__asm__"):
            text = tokens.find(at, "(") + 1
            if tokens[text] != '""' or tokens[text + 1] not in (":", "::", ")"):
                raise tokens.refusal(at, "inline PTX cannot be emulated")
