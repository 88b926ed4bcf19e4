"""What a source's other declarations say about the names in a kernel."""

import re
from collections.abc import Sequence

from cuwheel._emulation.names import Names
from cuwheel._emulation.syntax import DEVICE, SHARED, TYPE_WORDS, Function
from cuwheel._emulation.tokens import Tokens
from cuwheel._emulation.volatiles import Volatiles, span_of

COMPUTES = re.compile(
    rf"if|while|for|switch|return|sizeof|\w+_cast|{'|'.join(TYPE_WORDS)}|make_\w+\d|__u?mul24"
    r"|(__)?(f?abs|u?f?min|u?f?max|r?sqrt|exp|log2?|pow|sin|cos|tanh?|floor|ceil|fma|fdivide)f?"
)
"""Words before parentheses that take values, and neither read threadIdx nor wait."""


class Surroundings:
    def __init__(self, tokens: Tokens, functions: Sequence[Function]) -> None:
        self._tokens = tokens
        self.names = Names(tokens, functions)
        volatiles = Volatiles(tokens, functions)
        self.volatile = volatiles.words | volatiles.everywhere
        """The words at which `warps.py` may make a thread wait."""
        markers = {function.marker for function in functions}
        self.variables = {
            name
            for at, word in enumerate(tokens.words)
            if word in (SHARED, DEVICE) and at not in markers
            for name in declared(tokens, at)
        }
        named: tuple[set[str], set[str]] = set(), set()
        for function in functions:
            words = tokens.words[function.parameters : tokens.after(function.parameters)]
            named["&" in words].add(tokens[function.parameters - 1])
        self.by_value = named[False] - named[True]
        """The functions that take no reference."""
        called = [function for function in functions if tokens[function.marker] == DEVICE]
        self.syncs_groups = any(tokens[at] == "sync" for each in called for at in each.body)
        self.impure: set[str] = set()
        """The source's own functions that do more than their name, such as `max`, suggests."""
        suspects = [each for each in called if COMPUTES.fullmatch(tokens[each.parameters - 1])]
        while found := [each for each in suspects if not self._only_computes(each)]:
            self.impure.update(tokens[each.parameters - 1] for each in found)
            suspects = [each for each in suspects if each not in found]
        inside = {at for each in functions for at in span_of(each)}
        self._hides_calls = not all(map(self._is_seen, called)) or any(
            word == "threadIdx" and at not in inside for at, word in enumerate(tokens.words)
        )

    def calls(self, span: range) -> list[int]:
        """Where it may call what reads threadIdx or waits. The positions are of parentheses."""
        tokens, found = self._tokens, []
        for at in span:
            name = at - 1
            if tokens[at] == "(" and tokens[name] == ">":
                while name > span.start and tokens[name] not in ("<", ";"):
                    name = tokens.before(name)
                name -= 1
            is_call = tokens.is_name(name) or tokens[name] in (")", "]")
            computes = COMPUTES.fullmatch(tokens[name]) and tokens[name] not in self.impure
            if tokens[at] == "(" and is_call and not computes:
                found.append(at)
        return found

    def is_closed(self, body: range, barriers: Sequence[range]) -> bool:
        """Whether a kernel runs nothing that reads threadIdx or waits, apart from these."""
        calls = (at for at in self.calls(body) if self._tokens[at - 1] != "this_thread_block")
        return not self._hides_calls and all(any(at in b for b in barriers) for at in calls)

    def _is_seen(self, function: Function) -> bool:
        """False for one that matters and is called without its name, as an operator is."""
        name = self._tokens[function.parameters - 1]
        is_operator = "operator" in self._tokens.words[function.marker : function.parameters]
        is_implicit = is_operator or name in self.names.classes or name in ("begin", "end")
        return not is_implicit or self._is_plain(function)

    def _only_computes(self, function: Function) -> bool:
        parameters = self._tokens.words[function.parameters : function.body.start]
        words = self._tokens.words[function.body.start : function.body.stop]
        reads = {"*", "["}.intersection(parameters) or {"[", "->", *self.variables} & {*words}
        return not reads and self._is_plain(function)

    def _is_plain(self, function: Function) -> bool:
        """Whether it neither reads threadIdx nor waits."""
        tokens, span = self._tokens, span_of(function)
        if not function.body or {"threadIdx", *self.volatile} & {tokens[at] for at in span}:
            return False
        at = span.start
        while at < span.stop:  # Its defaults, each of its initialisers, and its body.
            if self.calls(range(at + 2, tokens.after(at))):
                return False
            at = tokens.after(at)
        return True


def declared(tokens: Tokens, start: int) -> set[str]:
    """At least the variables of the declaration that goes on from here."""
    return {
        tokens[at]
        for at in range(start, tokens.find(start, ";"))
        if tokens[at + 1] in ("=", ",", ";", "[", "{", "__attribute__")
        or (tokens[at - 2], tokens[at - 1], tokens[at + 1]) == ("(", "*", ")")
    }
