"""The statements of a function's body, and the variables that they declare."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuwheel._emulation.syntax import TYPE_WORDS
from cuwheel._emulation.tokens import Tokens

_QUALIFIERS = ("const", "constexpr", "volatile", "register", "typename", "struct", "__restrict__")
_NOT_TYPES = re.compile(
    r"if|for|while|switch|do|return|break|continue|goto|throw|delete|new|case|default|_*asm_*"
)


class Declarator(NamedTuple):
    span: range
    """With its stars and its initialiser, and without the comma or semicolon after it."""
    name: int


class Variables(NamedTuple):
    specifiers: range
    declarators: list[Declarator]


def end(tokens: Tokens, at: int) -> int:
    """Of the statement that starts here."""
    word = tokens[at]
    if word == "{":
        return tokens.after(at)
    if word == "do":
        return tokens.find(end(tokens, at + 1), ";") + 1
    if word not in ("if", "for", "while", "switch"):
        return tokens.find(at, ";") + 1
    stop = end(tokens, tokens.after(tokens.find(at, "(")))
    return end(tokens, stop + 1) if word == "if" and tokens[stop] == "else" else stop


def each(tokens: Tokens, block: range) -> Iterator[range]:
    """Those between a pair of braces."""
    at = block.start + 1
    while at < block[-1]:
        yield range(at, at := min(end(tokens, at), block[-1]))


def variables(tokens: Tokens, statement: range) -> Variables | None:
    """None unless it has the plain form of a declaration."""
    at, has_type = statement.start, False
    if _NOT_TYPES.fullmatch(tokens[at]):
        return None
    while True:
        if tokens[at] in (*_QUALIFIERS, *TYPE_WORDS):
            has_type, at = has_type or tokens[at] in TYPE_WORDS, at + 1
        elif not has_type and (tokens.is_name(at) or tokens[at] == "::"):
            has_type, at = True, _past_name(tokens, at)
        else:
            break
    found = Variables(range(statement.start, at), [])
    while has_type and at < statement.stop:
        name = at
        while tokens[name] in ("*", "&", "__restrict", *_QUALIFIERS):
            name += 1
        if not tokens.is_name(name) or tokens[name + 1] not in ("=", ",", ";", "[", "(", "{"):
            return None
        stop = _declarator_end(tokens, name)
        found.declarators.append(Declarator(range(at, stop), name))
        at = stop + 1
    return found if found.declarators else None


def may_declare(tokens: Tokens, at: int) -> bool:
    """For a statement that `variables` does not know, such as `float (*rows)[4] = ...`."""
    if tokens[at] in (*_QUALIFIERS, *TYPE_WORDS, "auto", "enum", "alignas", "__attribute__"):
        return True
    if not tokens.is_name(at) or _NOT_TYPES.fullmatch(tokens[at]):
        return False
    opening = _past_name(tokens, at)
    is_pointer = tokens[opening] == "(" and tokens[opening + 1] in ("*", "&")
    return is_pointer and tokens[tokens.after(opening)] in ("[", "(")


def is_const(kind: Sequence[str]) -> bool:
    """Of the variable itself, not of what it points to."""
    stars = [at for at, word in enumerate(kind) if word == "*"]
    return "constexpr" in kind or "const" in kind[stars[-1] if stars else 0 :]


def _past_name(tokens: Tokens, at: int) -> int:
    """Such as `a::b<int>::c`."""
    while True:
        at += 1 + (tokens[at] == "::")
        if tokens[at] == "<":
            at = tokens.closing_angle(at) + 1
        if tokens[at] != "::":
            return at


def _declarator_end(tokens: Tokens, at: int) -> int:
    while tokens[at := tokens.find(at, ",", ";", "<")] == "<":
        closing = tokens.closing_angle(at) if tokens.is_name(at - 1) else at
        is_template = tokens[closing] == ">" and "=" not in tokens.words[at:closing]
        at = closing + 1 if is_template else at + 1
    return at
