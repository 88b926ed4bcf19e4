"""Inline PTX in device code, as C++ that calls `include/cuwheel/ptx`.

An asm statement becomes a block. Its operands stay where they are, and set up registers. The
instructions follow them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cuwheel._emulation.ptx.program import Program
from cuwheel._emulation.ptx.text import NAMESPACE, Unknown
from cuwheel._emulation.syntax import GLOBAL, HOST, Function
from cuwheel._emulation.tokens import Tokens

_KEYWORDS = ("asm", "__asm", "__asm__")
_CONSTRAINT = re.compile(r"[=+]&?[hrlfd]|[hrlfdn]")
_IS_PTX = re.compile(r"(^|[;{])\s*(\.reg|\w+\.\w|trap|exit|brkpt)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_FENCE = '__asm__ __volatile__("" ::: "memory");'
_OPENS_STATEMENTS = ("if", "for", "while", "switch", "constexpr", "else", "do", "{", "}", ";", ":")


class _Operand(NamedTuple):
    name: str
    constraint: str
    opening: int
    """The parenthesis before its expression."""


class _Statement(NamedTuple):
    start: int
    end: int
    """The closing parenthesis."""
    text: str
    operands: list[_Operand]
    clobbers_memory: bool


def translate(tokens: Tokens, functions: Sequence[Function]) -> set[int]:
    """Returns the statements at which lanes meet without a mask. Raises Refusal."""
    meetings = set()
    # A lambda comes after the function that holds it.
    owners = {at: each for each in functions for at in each.body if tokens[at] in _KEYWORDS}
    for at, function in sorted(owners.items()):
        try:
            statement = _read(tokens, at)
            if not _is_for_host(tokens, function, statement):
                program = Program(at, _can_return(tokens, function, at))
                _replace(tokens, statement, program)
                meetings |= {at} if program.meets else set()
        except Unknown as what:
            raise tokens.refusal(at, f"inline PTX with {what} cannot be emulated") from None
    return meetings


def _strings(tokens: Tokens, at: int) -> tuple[str, int]:
    """The text of adjacent literals, and the token after them."""
    text = ""
    while tokens[at].endswith('"'):
        quoted = tokens[at][tokens[at].index('"') + 1 : -1]
        if tokens[at][0] == "R":
            text += quoted[quoted.index("(") + 1 : quoted.rindex(")")]
        else:
            text += re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), quoted)
        at += 1
    return text, at


def _read(tokens: Tokens, start: int) -> _Statement:
    opening = tokens.find(start, "(", ";")
    if tokens[opening] != "(" or not tokens[opening + 1].endswith('"'):
        raise Unknown("a text that is not a string literal")
    text, at = _strings(tokens, opening + 1)
    end, operands, name = tokens.partner[opening], [], ""
    clobbers_memory = False
    while at < end:
        string, following = _strings(tokens, at)
        if following == at:
            name = tokens[at + 1] if tokens[at] == "[" else ""
        elif tokens[following] == "(":
            operands.append(_Operand(name, string, following))
        clobbers_memory |= string == "memory"
        at = following if following > at else tokens.after(at)
    return _Statement(start, end, text, operands, clobbers_memory)


def _is_for_host(tokens: Tokens, function: Function, statement: _Statement) -> bool:
    if not statement.text.strip():
        # It only holds back the optimiser, but the host has other letters for its registers.
        return {each.constraint[-1:] for each in statement.operands}.isdisjoint("hlfd")
    has_host_side = HOST in tokens.words[function.start : function.parameters]
    return has_host_side and not _IS_PTX.search(statement.text)


def _can_return(tokens: Tokens, function: Function, at: int) -> bool:
    """Whether a return would end the thread."""
    for brace in range(function.body.start + 1, at):
        if tokens[brace] == "{" and tokens.partner[brace] > at:
            head = tokens.before(brace - 1) if tokens[brace - 1] == ")" else brace - 1
            if tokens[head] not in _OPENS_STATEMENTS:
                return False
    return tokens[function.marker] == GLOBAL


def _replace(tokens: Tokens, statement: _Statement, program: Program) -> None:
    if tokens[statement.end + 1] != ";":
        raise Unknown("no semicolon after it")
    done, stores = statement.start + 1, ""
    for operand in statement.operands:
        if not _CONSTRAINT.fullmatch(operand.constraint):
            raise Unknown(f"the constraint {operand.constraint!r}")
        register = program.add_operand(operand.name)
        declared = f"[[maybe_unused]] {NAMESPACE}Bits {register}"
        if operand.constraint[0] in "=+":
            first = f"{NAMESPACE}input({register}_out)" if operand.constraint[0] == "+" else "0"
            before, after = f"auto& {register}_out = ", f"; {declared} = {first};"
            stores += f" {NAMESPACE}output({register}_out, {register});"
        else:
            before, after = f"{declared} = {NAMESPACE}input(", ");"
        tokens.remove(done, operand.opening - 1)
        tokens.replace(operand.opening - 1, before)
        done = tokens.after(operand.opening)
        tokens.prepend(done, after)
    fence = _FENCE if statement.clobbers_memory else ""
    tokens.replace(statement.start, "{")
    tokens.remove(done, statement.end + 1)
    tokens.replace(
        statement.end + 1, f"{fence}{program.translated(statement.text)}{fence}{stores}}}"
    )
