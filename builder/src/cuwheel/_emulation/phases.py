"""Making a kernel return at each barrier and resume after it, for `include/cuwheel/phases.h`.

The text keeps its order. While a thread resumes, it skips the statements on the way to its barrier.
A kernel of another form is left as it is, and its threads get stacks.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cuwheel._emulation import statements, syntax
from cuwheel._emulation.kept import Edit, Keeper, Scope, Unsuited
from cuwheel._emulation.surroundings import Surroundings, declared
from cuwheel._emulation.syntax import DEVICE, SHARED, Function
from cuwheel._emulation.tokens import Tokens

PARAMETER = "::cuwheel::Phase cuwheel_phase"

_MOST_BARRIERS = 12  # Each is another copy to compile.
_RESUMING = "cuwheel_phase.resuming"
# A kept variable becomes a reference, which decltype would show.
_UNSUITED = re.compile(r"_*(asm|typeof)_*|goto|decltype|try|(__builtin_)?alloca")
_STORAGE = (SHARED, DEVICE, "static", "extern")
_NO_VARIABLES = ("using", "typedef", "static_assert")


class Plan(NamedTuple):
    wrapper: str
    """The function that the body is handed to."""
    edits: list[Edit]
    """To be made after all others, which they enclose."""


def plan(tokens: Tokens, kernel: Function, around: Surroundings) -> Plan | None:
    words = set(tokens.words[kernel.parameters : kernel.body.stop])
    if words & around.volatile or any(map(_UNSUITED.fullmatch, words)):
        return None
    try:
        return _Planner(tokens, kernel, around).plan()
    except Unsuited:
        return None


class _Planner:
    def __init__(self, tokens: Tokens, kernel: Function, around: Surroundings) -> None:
        self._tokens, self._body, self._around = tokens, kernel.body, around
        self._keeper = Keeper(tokens, kernel, around)
        self._edits = self._keeper.edits
        self._barriers = dict(self._find_barriers(kernel.body, self._block_groups()))
        """The first token of each, and its line."""
        # A group's barriers meet each other from any line, so they must all be of one kind.
        syncs = sum(tokens[at] == "sync" for at in kernel.body) + around.syncs_groups
        if 0 < [*self._barriers.values()].count(0) < syncs:
            self._barriers = {}

    def plan(self) -> Plan:
        if not 0 < len(self._barriers) <= _MOST_BARRIERS:
            raise Unsuited
        parameters = self._keeper.parameters()
        built_ins = dict.fromkeys(("threadIdx", "blockIdx", "blockDim", "gridDim"), True)
        self._block(self._body, built_ins | parameters)
        tokens = self._tokens
        barriers = [range(at, tokens.find(at, ";")) for at in self._barriers]
        arguments = [
            f"::cuwheel::are_scalars<{', '.join(f'decltype({name})' for name in parameters)}>",
            str(self._around.is_closed(self._body, barriers)).lower(),
            *map(str, [self._keeper.slots, *self._barriers.values()]),
        ]
        return Plan(f"::cuwheel::in_phases<{', '.join(arguments)}>", self._edits)

    def _block_groups(self) -> set[str]:
        """The names that stand for the whole block wherever they are declared."""
        tokens = self._tokens
        blocks = {
            syntax.name_start(tokens, at) - 2
            for at in self._body
            if tokens.words[at : at + 4] == ["this_thread_block", "(", ")", ";"]
        }
        others = (at for at in self._body if tokens[at + 1] in ("=", "(", "{") and at not in blocks)
        return {tokens[at] for at in blocks} - {tokens[at] for at in others}

    def _find_barriers(self, statement: range, groups: set[str]) -> Iterator[tuple[int, int]]:
        tokens, at = self._tokens, statement.start
        text = " ".join(tokens.words[at : statement.stop]) if len(statement) < 10 else ""
        on_group = re.fullmatch(r"(\w+) \. sync \( \) ;|(?:\w+ :: )?sync \( (\w+) \) ;", text)
        if text == "__syncthreads ( ) ;":
            yield at, tokens.place(at)[1]
        elif on_group and (on_group[1] or on_group[2]) in groups:
            yield at, 0
        for part in self._parts(statement):
            yield from self._find_barriers(part, groups)

    def _parts(self, statement: range) -> list[range]:
        """The statements directly inside one that a thread can resume in."""
        tokens, at = self._tokens, statement.start
        if tokens[at] == "{":
            return list(statements.each(tokens, statement))
        if tokens[at] == "do":
            return [range(at + 1, statements.end(tokens, at + 1))]
        if tokens[at] not in ("if", "for", "while"):
            return []
        opening = tokens.find(at, "(")
        first = tokens.find(opening + 1, ";")
        condition = first + 1 if tokens[at] == "for" else opening + 1
        declares = tokens[tokens.find(condition, "=", "{", ";")] in ("=", "{")
        if declares or (tokens[first] == ";") != (tokens[at] == "for"):
            return []
        stop = statements.end(tokens, tokens.after(opening))
        parts = [range(tokens.after(opening), stop), range(stop + 1, statement.stop)]
        return list(filter(None, parts))

    def _numbers(self, statement: range) -> list[int]:
        """Of the barriers in it."""
        return [number for number, at in enumerate(self._barriers, 1) if at in statement]

    def _resumes_in(self, statement: range) -> str:
        numbers = self._numbers(statement)
        return f"cuwheel_phase.is_among({numbers[0]}, {numbers[-1]})" if numbers else "false"

    def _block(self, block: range, outer: Scope) -> None:
        parts, scope = self._parts(block), dict(outer)
        while not self._numbers(parts[-1]):
            parts.pop()
        for statement in parts:
            self._statement(statement, block, scope)

    def _statement(self, statement: range, block: range, scope: Scope) -> None:
        tokens, start = self._tokens, statement.start
        is_simple = tokens[start] not in ("{", "if", "for", "while", "do", "switch")
        head = tokens.words[start : tokens.find(start, "=", ";") + 1] if is_simple else []
        is_enumeration = head[:1] == ["enum"] and head[-2:] == ["}", ";"]
        if start in self._barriers:
            stop = f"{{ if (cuwheel_phase.stops_at({self._numbers(statement)[0]})) return; }}"
            self._edits += [(tokens.replace, at, "" if at > start else stop) for at in statement]
        elif len(statement) == 1 or is_enumeration or tokens[start] in _NO_VARIABLES:
            pass
        elif set(_STORAGE).intersection(head):
            if not statements.is_const(head):
                scope.update(dict.fromkeys(declared(tokens, start), False))
        elif found := statements.variables(tokens, statement):
            self._keeper.declare(found, range(start, block.stop), scope)
        elif statements.may_declare(tokens, start):
            raise Unsuited
        else:
            # The braces also make the compiler object to a declaration that was not recognised.
            runs = f" {{ if (!{_RESUMING} || {self._resumes_in(statement)}) {{"
            self._edits.append((tokens.append, start - 1, runs))
            if self._numbers(statement):
                self._resume_in(statement, dict(scope))
            self._edits.append((tokens.append, statement[-1], "}}"))

    def _resume_in(self, statement: range, scope: Scope) -> None:
        tokens, word = self._tokens, self._tokens[statement.start]
        if word == "{":
            self._block(statement, scope)
            return
        parts, opening = self._parts(statement), statement.start + 1
        if word == "for":
            self._edits += [(tokens.replace, at, " ") for at in (statement.start, opening)]
            first = range(opening + 1, tokens.find(opening + 1, ";") + 1)
            self._statement(first, statement, scope)
            self._edits.append((tokens.append, first[-1], " for (;"))
            self._skip(range(first.stop, tokens.find(first.stop, ";")), "true")
        elif word != "do" and tokens[opening] == "(":
            self._skip(range(opening + 1, tokens.partner[opening]), self._resumes_in(parts[0]))
        for part in filter(self._numbers, parts):
            self._statement(part, part, scope)

    def _skip(self, condition: range, answer: str) -> None:
        if condition:
            self._edits += [
                (self._tokens.append, condition.start - 1, f" {_RESUMING} ? {answer} : bool(("),
                (self._tokens.prepend, condition.stop, "))"),
            ]
