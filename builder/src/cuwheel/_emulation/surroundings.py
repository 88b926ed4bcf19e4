"""What a source's other declarations say about the names in a kernel."""

import re
from collections.abc import Sequence

from cuwheel._emulation.syntax import DEVICE, SHARED, TYPE_WORDS, Function
from cuwheel._emulation.tokens import Tokens

COMPUTES = re.compile(
    rf"if|while|for|switch|return|sizeof|\w+_cast|{'|'.join(TYPE_WORDS)}|make_\w+\d|__u?mul24"
    r"|(__)?(f?abs|u?f?min|u?f?max|r?sqrt|exp|log2?|pow|sin|cos|tanh?|floor|ceil|fma|fdivide)f?"
)
"""Words before parentheses that take values, and neither read threadIdx nor wait."""


class Surroundings:
    def __init__(self, tokens: Tokens, functions: Sequence[Function]) -> None:
        self._tokens = tokens
        markers = {function.marker for function in functions}
        self.variables = {
            tokens[name]
            for at, word in enumerate(tokens.words)
            if word in (SHARED, DEVICE) and at not in markers
            for name in range(at, tokens.find(at, ";"))
            if tokens[name + 1] in ("=", ",", ";", "[", "{", "__attribute__")
        }
        named: tuple[set[str], set[str]] = set(), set()
        for function in functions:
            words = tokens.words[function.parameters : tokens.after(function.parameters)]
            named["&" in words].add(tokens[function.parameters - 1])
        self.by_value = named[False] - named[True]
        """The functions that take no reference."""
        called = [function for function in functions if tokens[function.marker] == DEVICE]
        self.syncs_groups = any(tokens[at] == "sync" for each in called for at in each.body)
        inside = {at for each in functions for at in range(each.parameters, each.body.stop)}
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
            if tokens[at] == "(" and is_call and not COMPUTES.fullmatch(tokens[name]):
                found.append(at)
        return found

    def is_closed(self, body: range, barriers: Sequence[range]) -> bool:
        """Whether a kernel runs nothing that reads threadIdx or waits, apart from these."""
        calls = (at for at in self.calls(body) if self._tokens[at - 1] != "this_thread_block")
        return not self._hides_calls and all(any(at in b for b in barriers) for at in calls)

    def _is_seen(self, function: Function) -> bool:
        """False for an operator or a constructor that matters, as its calls have no name."""
        tokens, name = self._tokens, function.parameters - 1
        has_type = tokens[name - 1] not in (DEVICE, "explicit", "inline", "constexpr", "~", "::")
        if has_type and "operator" not in tokens.words[function.marker : function.parameters]:
            return True
        span = range(tokens.after(function.parameters), function.body.stop)
        is_plain = not self.calls(function.body) and all(tokens[at] != "threadIdx" for at in span)
        return bool(function.body) and is_plain
