"""Reasoning. The native module takes small numbers for terms, and negative ones for variables."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._arguments import as_index, as_integer
from cukernels._array.array import as_array
from cukernels._array.creation import empty
from cukernels._array.inputs import device_for
from cukernels._array.interop import from_host, is_host_data
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._reasoning.rules import RDFS, Rule, Triple, as_triple, is_variable, variables

Coded = NDArray[np.int32]
CodedRule = list[list[int]]  # The head, and then the body.
Solver = Callable[[Coded, Mapping[Hashable, int]], Coded]


def infer(
    triples: Any,
    rules: Iterable[Rule] = RDFS,
    *,
    vocabulary: Mapping[Any, Any] | None = None,
    max_triples: SupportsIndex = 50_000_000,
    device: DeviceLike = None,
) -> Any:
    """Apply rules until nothing new follows. Return the given triples, and then the new ones.

    Args:
        triples: An (n, 3) integer array, which gives a NumPy array; an rdflib graph, which gives
            a new one; or any other iterable of triples of hashable terms, which gives a list.
        rules: `RDFS`, `OWL`, or your own Rules.
        vocabulary: Maps the rules' terms to those of the triples, as integer triples require.
        max_triples: The most that the result may hold.
        device: "cpu", "cuda", "cuda:N", or None for the triples' or the current one.

    Raises:
        ValueError: The result would pass `max_triples`.
    """
    chosen: list[Any] = list(rules) if isinstance(rules, Iterable) else [None]
    if not all(isinstance(rule, Rule) for rule in chosen):
        raise TypeError(f"rules must be a tuple of ck.Rule, such as ck.RDFS, not {rules!r:.200}.")
    if not isinstance(vocabulary, Mapping | None):
        raise TypeError(f"vocabulary must be a dict, not {type(vocabulary).__name__}.")
    limit, where = as_integer(max_triples, "max_triples", 0), device_for(device, triples)
    patterns = [pattern for rule in chosen for pattern in (rule.head, *rule.body)]
    terms = [term for pattern in patterns for term in pattern if not is_variable(term)]

    def solve(given: Coded, codes: Mapping[Hashable, int]) -> Coded:
        coded = [_encode(rule, codes) for rule in chosen]
        return place(lambda gpu: _fixed_point(native(gpu), given, coded, limit), where)

    if not is_host_data(triples):
        triples = as_array(triples).numpy()
    if isinstance(triples, np.ndarray) and triples.dtype.kind not in "OUS":
        return _infer_integers(np.asarray(triples), chosen, terms, vocabulary or {}, solve)
    return _infer_terms(triples, terms, vocabulary or {}, solve)


def _encode(rule: Rule, codes: Mapping[Hashable, int]) -> CodedRule:
    numbers = {name: ~i for i, name in enumerate(sorted(variables(*rule.body), key=str))}
    return [
        [numbers[term] if is_variable(term) else codes[term] for term in pattern]
        for pattern in (rule.head, *rule.body)
    ]


def _declared(rule: CodedRule, triples: Coded) -> Iterable[CodedRule]:
    """A rule with a declaration stands for a plain rule for each predicate that is declared."""
    head, declaration, *body = rule
    variable = min(declaration)
    at = declaration.index(variable)
    for position in (2, 1, 0):
        if position != at:
            term = declaration[position]
            triples = triples[
                triples[:, position] == (triples[:, at] if term == variable else term)
            ]
    for predicate in set(triples[:, at].tolist()):
        yield [[predicate if t == variable else t for t in pattern] for pattern in (head, *body)]


def _fixed_point(backend: _core.Backend, given: Coded, rules: list[CodedRule], limit: int) -> Coded:
    """The given triples and then the new. Starts again if a declaration is derived, as is rare."""
    every, applied = given, -1
    while True:
        plain = [rule for rule in rules if len(rule) <= 3]
        plain += [it for rule in rules if len(rule) > 3 for it in _declared(rule, every)]
        if len(plain) == applied:
            return every
        every, applied = _core.infer(backend, from_host(given), plain, limit).numpy(), len(plain)


def _can_introduce(rules: list[Rule], terms: list[Hashable]) -> bool:
    """Whether a rule can conclude one of the terms from triples that hold none."""
    among = set(terms).intersection
    return any(among(rule.head) and not any(map(among, rule.body)) for rule in rules)


def _infer_integers(
    triples: NDArray[Any],
    rules: list[Rule],
    terms: list[Hashable],
    vocabulary: Mapping[Any, Any],
    solve: Solver,
) -> NDArray[Any]:
    if triples.dtype.kind not in "iu":
        raise TypeError(f"an array of triples must hold integers, not {triples.dtype}.")
    if triples.ndim != 2 or triples.shape[1] != 3:
        raise ValueError(f"triples must have shape (n, 3), one triple a row, not {triples.shape}.")
    ids, bounds = {}, np.iinfo(triples.dtype)
    names = _with_plain_iris(vocabulary)
    for term in terms:
        if term in names or isinstance(term, int | np.integer):
            name = f"the id of {term!r}"
            ids[term] = as_index(names.get(term, term), name)
            if not bounds.min <= ids[term] <= bounds.max:
                raise ValueError(
                    f"{name}, {ids[term]}, does not fit the triples' {triples.dtype}. "
                    "Pass triples of a wider type."
                )

    # A term with no id matches no given triple, but a rule may still conclude it.
    missing = list(dict.fromkeys(term for term in terms if term not in ids))
    if missing and not any(term in names for term in terms):
        raise ValueError(
            "integer triples require a vocabulary that gives ids to the rules' terms, such as "
            f"vocabulary={{{missing[-1]!r}: 0}}."
        )
    known = np.array(list(ids.values()), triples.dtype)
    count = int(max(known.max(initial=0), triples.max(initial=0))) + 1
    coded, originals = triples, None
    if min(known.min(initial=0), triples.min(initial=0)) < 0 or count + len(missing) > 2**31:
        originals, places = np.unique(np.append(known, triples), return_inverse=True)
        known, coded, count = places[: len(ids)], places[len(ids) :], len(originals)
    codes = dict(zip(ids, known.tolist(), strict=True))
    codes.update({term: count + i for i, term in enumerate(missing)})

    every = solve(np.require(coded, np.int32, ["C", "A"]).reshape(-1, 3), codes)
    if _can_introduce(rules, missing) and (highest := every.max(initial=-1)) >= count:
        raise ValueError(
            f"the rules conclude a triple with {missing[highest - count]!r}, which has no id. "
            "Add it to vocabulary."
        )
    if originals is not None:
        return originals[every].astype(triples.dtype, copy=False)
    if every.dtype == triples.dtype:
        return every
    # The pool's memory is often mapped already, which NumPy's would not be.
    words = empty(-(-every.size * triples.itemsize // 4), dtype=np.int32, device="cpu").numpy()
    result: NDArray[Any] = words.view(triples.dtype)[: every.size].reshape(-1, 3)
    result[:] = every
    return result


def _with_plain_iris(mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """rdflib's IRIs do not equal the strings with which rules spell them."""
    if (rdflib := sys.modules.get("rdflib")) is None:
        return mapping
    iris = {str(key): value for key, value in mapping.items() if isinstance(key, rdflib.URIRef)}
    return {**iris, **mapping} if iris else mapping


def _infer_terms(
    triples: Any, terms: list[Hashable], vocabulary: Mapping[Any, Any], solve: Solver
) -> Any:
    if isinstance(triples, str | bytes) or not isinstance(triples, Iterable):
        raise TypeError(
            f"triples must be an array or an iterable of triples, not {type(triples).__name__}. "
            "To read a file, use rdflib.Graph().parse(file)."
        )
    rdflib: Any = sys.modules.get("rdflib")
    graph: Any = triples if rdflib and isinstance(triples, rdflib.Graph) else None
    if graph is not None:
        triples = graph.triples((None, None, None))  # A dataset would iterate over quads.
    elif isinstance(triples, np.ndarray):
        triples = triples.tolist()
    given: list[Triple] = [as_triple(triple, "each triple") for triple in triples]
    numbers: dict[Hashable, int] = {}
    coded = [numbers.setdefault(term, len(numbers)) for triple in given for term in triple]

    known, names = _with_plain_iris(numbers), _with_plain_iris(vocabulary)
    uses_iris = graph is not None or known is not numbers
    codes = {}
    for term in terms:
        name = names.get(term, term)
        if name not in known and uses_iris and type(name) is str:
            name = rdflib.URIRef(name)
        elif rdflib and not uses_iris and name is term and isinstance(name, rdflib.URIRef):
            name = str(name)
        if graph is not None and not isinstance(name, str | rdflib.term.Node):
            raise TypeError(
                f"an rdflib graph cannot hold the rules' term {name!r}. Wrap it in rdflib.Literal."
            )
        codes[term] = known[name] if name in known else numbers.setdefault(name, len(numbers))

    objects = np.fromiter(numbers, object, len(numbers))
    columns = objects[solve(np.array(coded, np.int32).reshape(-1, 3), codes)[len(given) :].T]
    given.extend(zip(*columns, strict=True))
    if graph is None:
        return given
    result = rdflib.Graph()
    for prefix, namespace in graph.namespaces():
        result.bind(prefix, namespace)
    result += given
    return result
