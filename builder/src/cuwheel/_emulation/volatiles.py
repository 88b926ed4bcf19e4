"""Finding where device code uses an element of volatile memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cuwheel._emulation import syntax
from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens

_BEFORE_STATEMENT = ("return", "else", "do", "if", "for", "while")
# A type and a name, such as `T* a` or `Pair<T> a`.
_DECLARATOR = re.compile(r"[\w: ]+(<.*>)?[\w *]*[ *>]\w+")


class Element(NamedTuple):
    operand: range
    """The index or the address."""
    end: int


class Volatiles:
    def __init__(self, tokens: Tokens, functions: Sequence[Function]) -> None:
        self._tokens = tokens
        self._declarators: set[int] = set()
        self.words = {"volatile"}
        """With the aliases of volatile types."""
        for at, word in enumerate(tokens.words):
            if word in ("typedef", "using"):
                end = tokens.find(at, ";")
                words = tokens.words[at:end]
                if self.words.intersection(words) and "{" not in words:
                    self.words.add(tokens[end - 1 if word == "typedef" else at + 1])
        self.words = set(filter(str.isidentifier, self.words))
        outside = set(range(len(tokens.words))).difference(*map(span_of, functions))
        self.everywhere = self._names(outside)
        """The variables and members that are declared outside functions."""

    def elements(self, function: Function) -> Iterator[Element]:
        tokens, body = self._tokens, function.body
        names = self.everywhere | self._names(span_of(function))
        indexed = {tokens[at] for at in body if tokens[at] in names and tokens[at + 1] == "["}
        for at in body:
            if tokens[at] == "[" and self._is_element(at, names):
                yield Element(range(at + 1, tokens.partner[at]), tokens.after(at))
            elif tokens[at] == "*" and self._is_dereference(at):
                operand = range(at + 1, _operand_end(tokens, at + 1))
                words = tokens.words[operand.start : operand.stop]
                # A lone address is rather a flag, which a loop may wait on.
                is_moved = not {"+", "-", "["}.isdisjoint(words) or not indexed.isdisjoint(words)
                if is_moved and self._is_address(operand, names):
                    yield Element(operand, operand.stop)

    def _names(self, span: Iterable[int]) -> set[str]:
        """Of the variables that are declared volatile, or set from a cast to it."""
        tokens, names = self._tokens, set[str]()
        for at in span:
            if tokens[at] in self.words and tokens[at + 1] not in ("(", "=", ";"):
                if tokens[at - 1] == "<" and tokens[at - 3] == "=":
                    names.add(tokens[at - 4])
                elif tokens[at - 1] == "(" and tokens[at - 2] == "=":
                    names.add(tokens[at - 3])
                else:
                    self._declarators.update(found := list(_declared(tokens, at)))
                    names.update(tokens[name] for name in found)
        return names - self.words

    def _is_dereference(self, star: int) -> bool:
        return not _ends_operand(self._tokens, star - 1) and star + 1 not in self._declarators

    def _is_address(self, operand: range, names: set[str]) -> bool:
        """Whether it starts with such a name, or with a cast to a volatile type."""
        tokens, at = self._tokens, operand.start
        while tokens[at] in ("(", "<", "const", *syntax.TYPE_WORDS) or tokens[at].endswith("_cast"):
            at += 1
        return tokens[at] in self.words or (tokens[at] in names and tokens[at + 1] != "[")

    def _is_element(self, bracket: int, names: set[str]) -> bool:
        """Whether it opens a subscript of such an array, and not the declaration of one."""
        tokens, at = self._tokens, bracket - 1
        if tokens[bracket + 1] in ("]", "{"):
            return False
        if tokens[at] == ")":
            start = tokens.partner[at]
            if tokens[start - 1] == ">":
                start = tokens.opening_angle(start - 1) - 1
            is_call = tokens[start] == "(" and _ends_operand(tokens, start - 1)
            is_cast = tokens[start] == "(" or tokens[start].endswith("_cast")
            return is_cast and not is_call and self._is_address(range(start, at), names)
        while tokens[at] not in names and tokens[at - 1] in (".", "->"):
            at -= 2
        if tokens[at] not in names or follows_type(tokens, at):
            return False
        start = syntax.statement_start(tokens, at)
        if tokens[start - 1] in ("(", ":") or tokens[start] in _BEFORE_STATEMENT:
            return True
        is_later = tokens[at - 1 - (tokens[at - 1] == "*")] == ","
        first = tokens.find(start, "[", ",", "=") if is_later else at + 1
        return not _DECLARATOR.fullmatch(tokens.spelled(start, first))


def span_of(function: Function) -> range:
    return range(function.parameters, function.body.stop)


def follows_type(tokens: Tokens, at: int) -> bool:
    return tokens.is_name(at - 1) and tokens[at - 1] not in _BEFORE_STATEMENT


def _ends_operand(tokens: Tokens, at: int) -> bool:
    """Or a type."""
    if tokens[at] == ")":
        return tokens[tokens.before(at)] not in _BEFORE_STATEMENT
    return tokens[at] == "]" or tokens[at][:1].isdigit() or follows_type(tokens, at + 1)


def _operand_end(tokens: Tokens, at: int) -> int:
    while tokens[at] == "&" or (tokens[at] == "(" and tokens[tokens.after(at) - 2] == "*"):
        at = tokens.after(at)
    at = tokens.closing_angle(at + 1) + 1 if tokens[at].endswith("_cast") else tokens.after(at)
    while tokens[at] in ("(", "[", ".", "->", "++", "--"):
        at = at + 2 if tokens[at] in (".", "->") else tokens.after(at)
    return at


def _declared(tokens: Tokens, at: int) -> Iterator[int]:
    """From here to the end of a declaration, which may have several."""
    while tokens.is_name(name := tokens.find(at, "=", ";", ",", "[", "(", "{") - 1):
        yield name
        at = tokens.find(name, ",", ";", "{") + 1
        # The next parameter has a type of its own.
        if tokens[at - 1] != "," or tokens[tokens.find(at, ";")] != ";":
            return
