"""Searching a graph by the meaning of its nodes."""

import math
import numbers
from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from cukernels._arguments import as_integer, as_numpy
from cukernels._array.array import Array, as_array
from cukernels._array.inputs import as_scalar
from cukernels._array.interop import is_host_data, shared
from cukernels._graph.arguments import as_sources, as_vector
from cukernels._graph.graph import Graph, Ints, native_graph

Found = tuple[NDArray[np.float32], NDArray[np.int64]]
FoundWithTree = tuple[NDArray[np.float32], NDArray[np.int64], Ints]


def _embeddings(value: Any) -> Array:
    if is_host_data(value):
        value = shared(as_numpy(value, "embeddings"), np.float32)
    array = as_array(value)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"embeddings must have shape (n, d), one row a node, not {array.shape}.")
    return array


@overload
def semantic_search(
    graph: Graph,
    embeddings: Any,
    query: Any,
    sources: Any,
    k: SupportsIndex,
    *,
    max_hops: SupportsIndex = ...,
    min_similarity: float = ...,
    return_predecessors: Literal[False] = ...,
) -> Found: ...


@overload
def semantic_search(
    graph: Graph,
    embeddings: Any,
    query: Any,
    sources: Any,
    k: SupportsIndex,
    *,
    max_hops: SupportsIndex = ...,
    min_similarity: float = ...,
    return_predecessors: Literal[True],
) -> FoundWithTree: ...


def semantic_search(
    graph: Graph,
    embeddings: Any,
    query: Any,
    sources: Any,
    k: SupportsIndex,
    *,
    max_hops: SupportsIndex = 3,
    min_similarity: float = -1.0,
    return_predecessors: bool = False,
) -> Found | FoundWithTree:
    """Walk out from the sources, and return the scores and ids of the k nodes most like the query.

    The walk takes up to `max_hops` edges, and enters only nodes whose cosine similarity to the
    query is at least `min_similarity`. The sources count as entered, whatever their scores. The
    best comes first, ties go to the lower id, and padding is id -1 with score -inf.

    `embeddings` has a row for each node, and stays on its device. Only the rows of nodes that the
    walk meets are read. `return_predecessors` adds a third result, for `path`.
    """
    least = as_scalar(min_similarity, "min_similarity")
    if not isinstance(least, float | numbers.Real):
        raise TypeError(f"min_similarity must be a number, not {min_similarity!r}.")
    threshold = float(min(max(least, -2), 2))  # Beyond any cosine, and within a float.
    if math.isnan(threshold):
        raise ValueError("min_similarity is NaN. Pass -1 to enter every node.")
    scores, nodes, predecessors = native_graph(graph).semantic_search(
        _embeddings(embeddings),
        as_vector(query, "query"),
        as_sources(sources),
        as_integer(k, "k", 1),
        as_integer(max_hops, "max_hops", 0),
        threshold,
        bool(return_predecessors),
    )
    found = scores.numpy(), nodes.numpy()
    return found if predecessors is None else (*found, predecessors.numpy())
