"""Inference over integers, over any terms, and over rdflib's graphs."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels._arguments import as_index, as_integer
from cukernels._array.creation import empty
from cukernels._array.inputs import device_for, to_host
from cukernels._array.interop import is_host_data
from cukernels._devices.placement import DeviceLike
from cukernels._reasoning import rdf_graphs
from cukernels._reasoning.rules import OWL, RDFS, Rule, as_triple
from cukernels._reasoning.solver import Solver, terms_in
from cukernels._reasoning.terms import Numbering, is_rdflib, is_standard, key_of, spelled_like

Renamed = dict[Hashable, Any]  # From the key of a rule's term to the user's term.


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
        triples: An (n, 3) integer array, which gives a NumPy array; an rdflib graph or dataset,
            which gives a new graph; or any other iterable of triples of hashable terms, which gives
            a list. An IRI may be a string, a URIRef, "<IRI>", or a name such as "rdf:type".
        rules: `RDFS`, `OWL`, or your own Rules.
        vocabulary: Maps the rules' terms to those of the triples, as integer triples require.
        max_triples: The most that the result may hold.
        device: "cpu", "cuda", "cuda:N", or None for the triples' or the current one.

    Raises:
        ValueError: The result would pass `max_triples`.

    Warns:
        RuntimeWarning: No rule matches the triples, or a term looks misspelt.
    """
    chosen: list[Any] = list(rules) if isinstance(rules, Iterable) else [None]
    if not all(isinstance(rule, Rule) for rule in chosen):
        raise TypeError(f"rules must be a tuple of ck.Rule, such as ck.RDFS, not {rules!r:.200}.")
    if not isinstance(vocabulary, Mapping | None):
        raise TypeError(f"vocabulary must be a dict, not {type(vocabulary).__name__}.")
    solver = Solver(chosen, as_integer(max_triples, "max_triples", 0), device_for(device, triples))
    if isinstance(triples, np.ndarray) or not is_host_data(triples):
        triples = to_host(triples, "triples")
        if triples.dtype.kind not in "OUST":
            return _infer_integers(triples, solver, vocabulary or {})
        triples = triples.tolist()
    return _infer_terms(triples, solver, vocabulary or {})


def _read_vocabulary(
    vocabulary: Mapping[Any, Any], solver: Solver, graph: Any = None
) -> tuple[Renamed, list[Hashable]]:
    """Return what the rules' terms become, and the keys that are none of them."""
    renamed: Renamed = {}
    unused = []
    for term, name in vocabulary.items():
        key = key_of(term)
        if graph is not None and key not in solver.terms:
            key = rdf_graphs.expanded(key, graph)
        if key not in solver.terms:
            unused.append(key)
        elif key_of(renamed.setdefault(key, name)) != key_of(name):
            raise ValueError(
                f"vocabulary spells {term!r} in two ways, and maps it to both {renamed[key]!r} and "
                f"{name!r}. Keep one."
            )
    return renamed, unused


def _can_introduce(rules: list[Rule], keys: list[Hashable]) -> bool:
    """Whether a rule can conclude one of the terms from triples that hold none."""
    among = set(keys).intersection
    return any(among(terms_in([rule.head])) and not among(terms_in(rule.body)) for rule in rules)


def _infer_integers(
    triples: NDArray[Any], solver: Solver, vocabulary: Mapping[Any, Any]
) -> NDArray[Any]:
    if triples.dtype.kind not in "iu":
        raise TypeError(f"an array of triples must hold integers, not {triples.dtype}.")
    if triples.ndim != 2 or triples.shape[1] != 3:
        raise ValueError(f"triples must have shape (n, 3), one triple a row, not {triples.shape}.")
    ids, bounds = {}, np.iinfo(triples.dtype)
    renamed, unused = _read_vocabulary(vocabulary, solver)
    for key, term in solver.terms.items():
        if key in renamed or isinstance(term, int | np.integer):
            name = f"the id of {term!r}"
            ids[key] = as_index(renamed.get(key, term), name)
            if not bounds.min <= ids[key] <= bounds.max:
                raise ValueError(
                    f"{name}, {ids[key]}, does not fit the triples' {triples.dtype}. "
                    "Pass triples of a wider type."
                )

    # A term with no id matches no given triple, but a rule may still conclude it.
    missing = [key for key in solver.terms if key not in ids]
    if missing and not renamed:
        raise ValueError(
            "integer triples require a vocabulary that gives ids to the rules' terms, such as "
            f"vocabulary={{{solver.terms[missing[-1]]!r}: 0}}."
        )
    solver.warn_of_lookalikes(missing, unused, unused)
    known = np.array(list(ids.values()), triples.dtype)
    count = int(max(known.max(initial=0), triples.max(initial=0))) + 1
    coded, originals = triples, None
    if min(known.min(initial=0), triples.min(initial=0)) < 0 or count + len(missing) > 2**31:
        originals, places = np.unique(np.append(known, triples), return_inverse=True)
        known, coded, count = places[: len(ids)], places[len(ids) :], len(originals)
    codes = dict(zip(ids, known.tolist(), strict=True))
    codes.update({key: count + i for i, key in enumerate(missing)})

    every = solver.solve(np.require(coded, np.int32, ["C", "A"]).reshape(-1, 3), codes)
    if _can_introduce(solver.rules, missing) and (highest := every.max(initial=-1)) >= count:
        raise ValueError(
            f"the rules conclude a triple with {solver.terms[missing[highest - count]]!r}, which "
            "has no id. Add it to vocabulary."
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


def _rule_codes(
    solver: Solver, renamed: Renamed, numbering: Numbering, graph: Any
) -> dict[Hashable, int]:
    """Number the rules' terms. One that the triples lack is spelled in the way that theirs are."""
    samples = dict(zip(map(type, numbering.terms), numbering.terms, strict=True)).values()
    uses_iris = graph is not None or any(is_rdflib(term, "URIRef") for term in samples)
    example = next((numbering.terms[n] for k, n in numbering.codes.items() if is_standard(k)), None)
    codes = {}
    for key, term in solver.terms.items():
        name = renamed.get(key, term)
        wanted = key_of(name)
        if graph is not None and wanted not in numbering.codes:
            wanted = rdf_graphs.expanded(wanted, graph)
        if wanted in numbering.codes:
            name = numbering.terms[numbering.codes[wanted]]
        elif type(wanted) is str and uses_iris:
            name = sys.modules["rdflib"].URIRef(wanted)
        elif key not in renamed and example and is_standard(wanted):
            name = spelled_like(str(wanted), example)
        elif key not in renamed and is_rdflib(name, "URIRef"):
            name = str(name)
        elif graph is not None and not isinstance(name, sys.modules["rdflib"].term.Node):
            raise TypeError(
                f"an rdflib graph cannot hold the rules' term {name!r}. Wrap it in rdflib.Literal."
            )
        codes[key] = numbering.code(name)
    return codes


def _infer_terms(triples: Any, solver: Solver, vocabulary: Mapping[Any, Any]) -> Any:
    if isinstance(triples, str | bytes) or not isinstance(triples, Iterable):
        raise TypeError(
            f"triples must be an array or an iterable of triples, not {type(triples).__name__}. "
            "To read a file, use rdflib.Graph().parse(file)."
        )
    graph = triples if is_rdflib(triples, "Graph") else None
    rows = triples if graph is None else rdf_graphs.triples_of(graph)
    given, numbering = [as_triple(row, "each triple") for row in rows], Numbering()
    flat = [numbering.code(term) for triple in given for term in triple]
    coded, count = np.array(flat, np.int32).reshape(-1, 3), len(numbering.terms)

    renamed, unused = _read_vocabulary(vocabulary, solver, graph)
    # One vocabulary may serve both of the built-in sets.
    built_in = terms_in(pattern for rule in OWL for pattern in rule.body) if unused else {}
    if strays := [key for key in unused if key not in built_in]:
        solver.warn(
            f"vocabulary's key {strays[0]!r} is in no rule, so it has no effect. Keys are the "
            'rules\' terms, and values are yours, as in {"rdfs:subClassOf": "is_a"}.'
        )
    codes = _rule_codes(solver, renamed, numbering, graph)
    in_rules = set(codes.values())
    solver.warn_of_lookalikes(
        [key for key, code in codes.items() if code >= count and key not in renamed],
        [numbering.terms[code] for code in set(flat[1::3]) - in_rules],
        [term for code, term in enumerate(numbering.terms) if code not in in_rules],
    )

    objects = np.fromiter(numbering.terms, object, len(numbering.terms))
    derived = zip(*objects[solver.solve(coded, codes)[len(given) :].T], strict=True)
    if graph is None:
        return [*given, *derived]
    return rdf_graphs.graph_like(graph, given, derived, numbering.terms[count:])
