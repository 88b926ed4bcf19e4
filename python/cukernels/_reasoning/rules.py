"""Rules as data, and the two sets that come with the library."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cukernels._reasoning.terms import NAMESPACES, key_of

Triple = tuple[Hashable, Hashable, Hashable]


def is_variable(term: object) -> bool:
    """Other subclasses of str, such as rdflib's Literal, are terms."""
    if type(term) in (str, np.str_):
        return str(term).startswith("?")
    return (type(term).__module__, type(term).__name__) == ("rdflib.term", "Variable")


def variable_name(variable: object) -> str:
    """rdflib's Variable("x") is "?x"."""
    return "?" + str(variable).removeprefix("?")


def variables(*patterns: Triple) -> set[str]:
    return {variable_name(term) for pattern in patterns for term in pattern if is_variable(term)}


def as_triple(value: Any, name: str) -> Triple:
    # These would unpack as letters, as keys, or in no order.
    terms: Any = () if isinstance(value, (str, bytes, dict, set, frozenset)) else value
    try:
        subject, predicate, object_ = terms
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be (subject, predicate, object), not {value!r}.") from None
    try:
        hash(triple := (subject, predicate, object_))
    except TypeError:
        raise TypeError(f"{name} must hold hashable terms, not {value!r}.") from None
    return triple


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Rule:
    """Concludes the head wherever the patterns of the body all match.

    A pattern is (subject, predicate, object). A string that starts with "?" is a variable, and
    anything else is a term:

        Rule(("?x", "grandparent", "?z"), ("?x", "parent", "?y"), ("?y", "parent", "?z"))

    The body has one or two patterns. Before two there may be a declaration, such as
    ("?p", "type", "Transitive"), whose only variable is the predicate of the other two.
    """

    __module__ = "cukernels"

    head: Triple
    body: tuple[Triple, ...]

    def __init__(self, head: Iterable[Hashable], *body: Iterable[Hashable]) -> None:
        object.__setattr__(self, "head", as_triple(head, "a rule's head"))
        object.__setattr__(self, "body", tuple(as_triple(it, "a pattern") for it in body))
        declares = len(body) == 3 and all(
            is_variable(predicate) and variables(self.body[0]) == {variable_name(predicate)}
            for _, predicate, _ in self.body[1:]
        )
        if len(body) not in (1, 2) and not declares:
            raise ValueError(
                f"a rule's body has one or two patterns, not {len(body)}. Split a longer one into "
                "rules that pass their results on through a predicate of your own."
            )
        if unbound := variables(self.head) - variables(*self.body):
            raise ValueError(
                f"the head's variable {min(unbound)} is not in the body, so nothing "
                "gives it a value. Use it in a pattern of the body, or replace it with a term."
            )

    def __eq__(self, other: object) -> bool:
        """Terms that are merely equal, such as 1 and True, make different rules."""
        if not isinstance(other, Rule):
            return NotImplemented
        mine, theirs = (self.head, self.body), (other.head, other.body)
        return mine == theirs and key_of(mine) == key_of(theirs)

    def __hash__(self) -> int:
        return hash((self.head, self.body))

    def __repr__(self) -> str:
        return f"Rule{(self.head, *self.body)!r}"


_TYPE, _RDFS, _OWL = NAMESPACES["rdf"] + "type", NAMESPACES["rdfs"], NAMESPACES["owl"]
_SUBCLASS, _SUBPROPERTY = _RDFS + "subClassOf", _RDFS + "subPropertyOf"

# rdfs2, rdfs3, rdfs5, rdfs7, rdfs9 and rdfs11.
RDFS: tuple[Rule, ...] = (
    Rule(("?x", _TYPE, "?c"), ("?p", _RDFS + "domain", "?c"), ("?x", "?p", "?y")),
    Rule(("?y", _TYPE, "?c"), ("?p", _RDFS + "range", "?c"), ("?x", "?p", "?y")),
    Rule(("?p", _SUBPROPERTY, "?r"), ("?p", _SUBPROPERTY, "?q"), ("?q", _SUBPROPERTY, "?r")),
    Rule(("?x", "?q", "?y"), ("?p", _SUBPROPERTY, "?q"), ("?x", "?p", "?y")),
    Rule(("?x", _TYPE, "?d"), ("?c", _SUBCLASS, "?d"), ("?x", _TYPE, "?c")),
    Rule(("?c", _SUBCLASS, "?e"), ("?c", _SUBCLASS, "?d"), ("?d", _SUBCLASS, "?e")),
)

# OWL 2 RL's prp-trp, prp-symp, prp-inv1, prp-inv2, scm-eqc1 and scm-eqp1.
OWL: tuple[Rule, ...] = (
    *RDFS,
    Rule(
        ("?x", "?p", "?z"),
        ("?p", _TYPE, _OWL + "TransitiveProperty"),
        ("?x", "?p", "?y"),
        ("?y", "?p", "?z"),
    ),
    Rule(("?y", "?p", "?x"), ("?p", _TYPE, _OWL + "SymmetricProperty"), ("?x", "?p", "?y")),
    Rule(("?y", "?q", "?x"), ("?p", _OWL + "inverseOf", "?q"), ("?x", "?p", "?y")),
    Rule(("?y", "?p", "?x"), ("?p", _OWL + "inverseOf", "?q"), ("?x", "?q", "?y")),
    Rule(("?c", _SUBCLASS, "?d"), ("?c", _OWL + "equivalentClass", "?d")),
    Rule(("?d", _SUBCLASS, "?c"), ("?c", _OWL + "equivalentClass", "?d")),
    Rule(("?p", _SUBPROPERTY, "?q"), ("?p", _OWL + "equivalentProperty", "?q")),
    Rule(("?q", _SUBPROPERTY, "?p"), ("?p", _OWL + "equivalentProperty", "?q")),
)
