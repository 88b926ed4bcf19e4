"""Reading and making rdflib's graphs. rdflib has been imported by whoever passed one."""

import sys
from collections.abc import Hashable, Iterable
from typing import Any

from cukernels._messages import warn
from cukernels._reasoning.rules import Triple
from cukernels._reasoning.terms import ABSOLUTE_IRI, is_rdflib


def triples_of(graph: Any) -> Iterable[Triple]:
    """A dataset's are those of all its graphs."""
    everything = None, None, None
    if hasattr(graph, "quads"):
        return dict.fromkeys(quad[:3] for quad in graph.quads(everything))
    return list(graph.triples(everything))


def expanded(key: Hashable, graph: Any) -> Hashable:
    """From a name with one of the graph's own prefixes to its IRI."""
    if type(key) is not str:
        return key
    prefix, colon, local = key.partition(":")
    namespace = dict(graph.namespaces()).get(prefix)
    is_prefixed = colon and namespace is not None and not local.startswith("//")
    return f"{namespace}{local}" if is_prefixed else key


def graph_like(graph: Any, given: list[Triple], derived: Iterable[Triple], added: list[Any]) -> Any:
    """A new graph, without the conclusions that RDF forbids. `added` are the rules' own terms."""
    rdflib = sys.modules["rdflib"]
    result = rdflib.Graph(base=graph.base)
    for prefix, namespace in graph.namespaces():
        result.bind(prefix, namespace, replace=True)
    result += given
    result += (
        (subject, predicate, object_)
        for subject, predicate, object_ in derived
        if isinstance(predicate, rdflib.URIRef) and not isinstance(subject, rdflib.Literal)
    )
    for term in added:
        uses = (term, None, None), (None, term, None), (None, None, term)
        is_relative = is_rdflib(term, "URIRef") and not ABSOLUTE_IRI.fullmatch(term)
        if is_relative and any(pattern in result for pattern in uses):
            warn(
                f"the rules conclude triples with {str(term)!r}, which is not a full IRI, so the "
                "graph cannot be saved and read again. Use a full IRI, or an rdflib.Literal."
            )
    return result
