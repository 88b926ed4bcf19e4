"""Runs rules natively, where terms are small numbers and variables are negative ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._array.interop import from_host
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._messages import warn
from cukernels._reasoning.rules import Rule, is_variable, variable_name, variables
from cukernels._reasoning.terms import key_of, lookalike

Coded = NDArray[np.int32]
CodedRule = list[list[int]]  # The head, and then the body.


def terms_in(patterns: Iterable[Iterable[Hashable]]) -> dict[Hashable, Any]:
    """By their keys."""
    return {key_of(term): term for triple in patterns for term in triple if not is_variable(term)}


class Solver:
    """One call's rules and settings."""

    def __init__(self, rules: list[Rule], limit: int, device: DeviceLike) -> None:
        self.rules, self._limit, self._device = rules, limit, device
        self.terms = terms_in(pattern for rule in rules for pattern in (rule.head, *rule.body))
        self._has_warned = False

    def warn(self, message: str) -> None:
        """One misspelling shows in several ways, of which the first says the most."""
        if not self._has_warned:
            self._has_warned = True
            warn(message)

    def warn_of_lookalikes(
        self, absent: list[Hashable], predicates: list[Any], others: list[Any]
    ) -> None:
        """`absent` holds the keys of those of the rules' terms that match nothing."""
        body = [pattern for rule in self.rules for pattern in rule.body]
        verbs = terms_in([pattern[1]] for pattern in body)
        for key, term in terms_in(body).items():
            candidates = predicates if key in verbs else others
            if key in absent and (other := lookalike(term, candidates)) is not None:
                self.warn(
                    f"the rules' term {term!r} matches nothing: {other!r} is another term. If they "
                    "are meant as one, spell them alike, or map the rules' in vocabulary."
                )

    def solve(self, given: Coded, codes: Mapping[Hashable, int]) -> Coded:
        """Return the given triples and then the new. `codes` has the key of each of `terms`."""
        coded = [_encode(rule, codes) for rule in self.rules]
        every = place(
            lambda gpu: _fixed_point(native(gpu), given, coded, self._limit), self._device
        )
        if coded and len(every) == len(given) > 0:
            unmatched = [_first_unmatched(rule, given) for rule in coded]
            if (last := unmatched[-1]) is not None and None not in unmatched:
                self.warn(
                    "no rule matches the triples, so nothing was derived. For example, no triple "
                    f"is like {self.rules[-1].body[last]!r}. If yours spell such terms in another "
                    "way, map the rules' to them in vocabulary."
                )
        return every


def _encode(rule: Rule, codes: Mapping[Hashable, int]) -> CodedRule:
    numbers = {name: ~i for i, name in enumerate(sorted(variables(*rule.body)))}
    return [
        [numbers[variable_name(t)] if is_variable(t) else codes[key_of(t)] for t in pattern]
        for pattern in (rule.head, *rule.body)
    ]


def _matching(pattern: list[int], triples: Coded) -> Coded:
    for position in (1, 2, 0):
        term = pattern[position]
        if term >= 0:
            triples = triples[triples[:, position] == term]
        elif (first := pattern.index(term)) != position:
            triples = triples[triples[:, position] == triples[:, first]]
    return triples


def _first_unmatched(rule: CodedRule, triples: Coded) -> int | None:
    """The place in the body of a pattern that no triple matches."""
    return next((at for at, it in enumerate(rule[1:]) if not len(_matching(it, triples))), None)


def _declared(rule: CodedRule, triples: Coded) -> Iterable[CodedRule]:
    """A rule with a declaration stands for a plain rule for each predicate that is declared."""
    head, declaration, *body = rule
    variable = min(declaration)
    for predicate in set(_matching(declaration, triples)[:, declaration.index(variable)].tolist()):
        yield [[predicate if t == variable else t for t in pattern] for pattern in (head, *body)]


def _fixed_point(backend: _core.Backend, given: Coded, rules: list[CodedRule], limit: int) -> Coded:
    """Starts again if a declaration is derived, as is rare."""
    every, applied = given, -1
    while True:
        plain = [rule for rule in rules if len(rule) <= 3]
        plain += [it for rule in rules if len(rule) > 3 for it in _declared(rule, every)]
        if len(plain) == applied:
            return every
        every, applied = _core.infer(backend, from_host(given), plain, limit).numpy(), len(plain)
