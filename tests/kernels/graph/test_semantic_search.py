import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import cukernels as ck
import graph_reference as reference
from graph_reference import random_edges

# 0 -> 1 -> 2 -> 3, where 1 is unlike the query and 3 is the most like it.
CHAIN = [0, 1, 2], [1, 2, 3]
ROWS, QUERY = np.array([[0, 0], [-1, 0], [3, 4], [2, 0]], np.float32), [1, 0]


def search(embeddings=ROWS, query=QUERY, sources=0, k=4, **options):
    return ck.semantic_search(ck.Graph.from_edges(*CHAIN), embeddings, query, sources, k, **options)


@pytest.mark.parametrize("seed", range(12))
def test_random_walks_agree_with_a_plain_one(on, seed):
    rng = np.random.default_rng(seed)
    nodes, dim = [60, 2_000][seed % 2], [2, 33, 70][seed % 3]
    edges = random_edges(rng, nodes, 8 * nodes, skew=2)
    embeddings, query = rng.integers(-3, 4, (nodes, dim)).astype("f4"), rng.integers(1, 4, dim)
    sources, k = rng.integers(nodes, size=3), int(rng.integers(1, 2 * nodes))
    limits = {"max_hops": seed % 5, "min_similarity": rng.choice([-1, -0.11, 0.013])}
    graph = ck.Graph.from_edges(*edges[:2], num_nodes=nodes)

    scores, ids, predecessors = ck.semantic_search(
        graph, ck.asarray(embeddings), query, sources, k, return_predecessors=True, **limits
    )

    best, entered, tree = reference.semantic_search(edges, embeddings, query, sources, **limits)
    assert_array_equal(ids, np.r_[entered, np.full(k, -1)][:k])
    assert_allclose(scores, np.r_[best, np.full(k, -np.inf)][:k], atol=1e-7)
    assert_array_equal(predecessors, tree)


def test_the_walk_stops_at_unlike_nodes_but_always_holds_its_sources(on):
    scores, nodes = search()
    assert_equal((scores, nodes), (np.float32([1, 0.6, 0, -1]), [3, 2, 0, 1]))
    assert (scores.dtype, nodes.dtype) == (np.float32, np.int64)
    assert_array_equal(search(max_hops=2)[1], [2, 0, 1, -1])
    for zero in (0, np.array(0.0), ck.zeros(3)[0]):
        assert_array_equal(search(min_similarity=zero)[1], [0, -1, -1, -1])
    assert_array_equal(search(sources=1, min_similarity=0.6, max_hops=2**62)[1], [3, 2, 1, -1])
    assert_array_equal(ck.path(search(return_predecessors=True)[2], 3), [0, 1, 2, 3])


def test_only_the_rows_that_are_met_are_read(on):
    rows = ROWS.copy()
    rows[3] = np.nan
    for embeddings in (rows, ck.asarray(rows)):
        assert_array_equal(search(embeddings, max_hops=2)[1], [2, 0, 1, -1])
        with pytest.raises(ValueError, match="row 3 of embeddings holds NaN"):
            search(embeddings)


def test_embeddings_of_any_type_and_layout_are_read_in_place(on, dtype):
    class Foreign:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    wide = np.zeros((100_000, 4), dtype)
    wide[:2] = ROWS.T
    query = np.r_[QUERY, np.zeros(len(wide) - 2)]
    array, expected = ck.asarray(wide).T, search()
    for embeddings in (wide.T, array, Foreign(array)):
        host = ck.Device("cpu").pool
        host.limit = host.used_bytes() + wide.nbytes * 3 // 4
        try:
            assert_equal(search(embeddings, query), expected)
        finally:
            host.limit = None


@pytest.mark.gpu
def test_scores_are_the_same_wherever_the_graph_and_the_embeddings_are():
    rng = np.random.default_rng(0)
    edges, rows = random_edges(rng, 300, 3_000), rng.standard_normal((300, 101))
    found = [
        ck.semantic_search(graph, ck.asarray(rows, device=device), rows[0], 0, 300)
        for graph in (ck.Graph(edges.matrix(), device=where) for where in ("cpu", "cuda"))
        for device in ("cpu", "cuda")
    ]
    assert_equal(found[1:], found[:-1])


def test_other_host_types_are_converted():
    assert_equal(search(ROWS.astype(np.int8)), search(ROWS.tolist()))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"embeddings": ROWS[:3]}, ValueError, "3 rows, but the graph has 4"),
        ({"embeddings": ROWS[0]}, ValueError, r"shape \(n, d\)"),
        ({"query": [1, 2, 3]}, ValueError, "dimension 3"),
        ({"query": [[1, 2]]}, ValueError, "one axis"),
        ({"query": [1e300, 0]}, ValueError, "NaN or infinity"),
        ({"sources": 4}, ValueError, "source 4"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 2**62}, ValueError, "too large"),
        ({"k": 2**50}, ck.OutOfMemoryError, "cannot allocate"),
        ({"max_hops": -1}, ValueError, "max_hops"),
        ({"min_similarity": np.nan}, ValueError, "NaN"),
        ({"min_similarity": "high"}, TypeError, "a number"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        search(**arguments)
