"""Graph, bfs, shortest_paths and path."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal, assert_equal

import cukernels as ck
import graph_reference as reference
from graph_reference import WEIGHTS, Edges, grid_edges, random_edges

INF = np.inf


def check(edges, sources, *, directed=True):
    graph = ck.Graph.from_edges(*edges[:3], num_nodes=edges.nodes, directed=directed)
    edges = edges if directed else edges.both_ways()
    assert_equal(ck.bfs(graph, sources), reference.bfs(edges, sources))
    assert_equal(ck.shortest_paths(graph, sources), reference.shortest_paths(edges, sources))


@pytest.mark.parametrize("weights", WEIGHTS)
def test_small_random_graphs_agree_with_scipy(on, weights):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        nodes = int(rng.integers(1, 80))
        edges = random_edges(rng, nodes, rng.integers(5 * nodes), weights)
        check(edges, rng.integers(nodes, size=1 + seed % 3), directed=seed % 2)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("directed", [True, False])
def test_large_frontiers_and_hubs_agree_with_scipy(on, weights, directed):
    rng = np.random.default_rng(1)
    check(random_edges(rng, 5_000, 40_000, weights, skew=3), [7], directed=directed)


@pytest.mark.parametrize("weights", ["uniform", "ties and zeros"])
def test_frontiers_that_threads_share_agree_with_scipy(weights):
    edges = random_edges(np.random.default_rng(2), 200_000, 1_200_000, weights)
    with ck.Device("cpu"):
        check(edges, np.arange(12_000))


@pytest.mark.parametrize("shape", [(1, 600), (40, 40)])
@pytest.mark.parametrize("weights", ["uniform", "ties and zeros", "every scale"])
def test_deep_graphs_agree_with_scipy(on, shape, weights):
    check(grid_edges(np.random.default_rng(3), *shape, weights), [0], directed=False)


def fan_edges(nodes, steps):
    """A path, and an edge from its start to each node that is longer than walking there."""
    ids = np.arange(1, nodes)
    return Edges(np.r_[0 * ids, ids - 1], np.r_[ids, ids], np.r_[2.0 * ids, steps], nodes)


@pytest.mark.parametrize("weights", ["uniform", "ties and zeros"])
def test_nodes_that_keep_coming_nearer_agree_with_scipy(on, weights):
    check(fan_edges(600, WEIGHTS[weights](np.random.default_rng(6), 599)), [0], directed=False)


@pytest.mark.hardware
def test_nodes_that_keep_coming_nearer_do_not_take_quadratic_time(on):
    graph = ck.Graph.from_edges(*fan_edges(1_000_000, np.ones(999_999))[:3])
    start = time.process_time()
    assert_array_equal(ck.shortest_paths(graph, 0)[0], np.arange(1_000_000))
    assert time.process_time() - start < 10


def test_a_hub_whose_last_edges_come_from_the_frontier_is_found_bottom_up(on):
    outside, frontier, hub = np.arange(3_000), np.arange(3_000, 9_000), 9_000
    sources = np.r_[outside, frontier[-2:], np.full(len(frontier), hub + 1), frontier]
    targets = np.r_[np.full(len(outside) + 2, hub), frontier, frontier[::-1]]
    check(Edges(sources, targets, np.ones(len(sources)), hub + 2), [hub + 1])


def test_loops_parallel_edges_zero_cycles_and_isolated_nodes(on):
    graph = ck.Graph.from_edges(
        [3, 3, 3, 2, 1, 0], [3, 2, 2, 1, 0, 2], [0, 5, 2, 0, -0.0, 0], num_nodes=5
    )
    distances, predecessors = ck.shortest_paths(graph, 3)
    assert (distances.dtype, predecessors.dtype) == (np.float64, np.int32)
    assert_array_equal(distances, [2, 2, 2, 0, INF])
    assert_array_equal(predecessors, [1, 2, 3, -1, -1])
    assert [ck.path(predecessors, node).tolist() for node in (0, 3, 4)] == [[3, 2, 1, 0], [3], [4]]
    assert (len(graph), graph.device) == (5, str(on))


def test_without_weights_distances_are_hops(on):
    graph = ck.Graph.from_edges([0, 1, 3], [1, 2, 2])
    assert_equal(ck.shortest_paths(graph, 0), ([0, 1, 2, INF], [-1, 0, 1, -1]))
    assert_equal(ck.bfs(graph, {0, 3}), ([0, 1, 1, 0], [-1, 0, 3, -1]))
    assert_equal(ck.bfs(graph, iter([0, 3])), ck.bfs(graph, [0, 3]))
    assert_equal(ck.bfs(ck.Graph.from_edges([], [], num_nodes=2), 1), ([-1, 0], [-1, -1]))
    assert len(ck.Graph.from_edges([], [])) == 0


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_sparse_format_is_read(form, kind):
    dense = np.array([[0, 4, 1], [0, 0, 0], [0, 2, 0]], np.uint8)
    graph = ck.Graph(getattr(scipy.sparse, f"{form}_{kind}")(dense), device="cpu")
    assert_array_equal(ck.shortest_paths(graph, 0)[0], [0, 3, 1])


def test_each_stored_entry_is_an_edge(on):
    matrix = scipy.sparse.coo_array(([3, 2, 0], ([0, 0, 1], [1, 1, 2])), shape=(3, 3))
    assert_array_equal(ck.shortest_paths(ck.Graph(matrix), 0)[0], [0, 2, 2])
    assert matrix.nnz == 3


@pytest.mark.parametrize("directed", [True, False])
def test_a_matrix_is_read_as_scipy_reads_it(on, directed):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        matrix = random_edges(rng, 30, 70, ["uniform", "ties and zeros"][seed % 2]).matrix()
        graph = ck.Graph(matrix, directed=directed)
        expected = scipy.sparse.csgraph.dijkstra(matrix, directed, seed)
        assert_array_equal(ck.shortest_paths(graph, seed)[0], expected)
        assert graph.num_edges == pickle.loads(pickle.dumps(graph)).num_edges == matrix.nnz


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", np.longdouble])
def test_a_table_of_floats_gives_ids(dtype):
    table = np.loadtxt(["0 1 0.5", "1 2 2", "2 2 1", "0 1 4"]).astype(dtype)
    graph = ck.Graph.from_edges(*table.T)
    distances, predecessors = ck.shortest_paths(graph, table[0, 0])
    assert (graph.num_edges, distances.tolist()) == (4, [0, 0.5, 2.5])
    assert ck.path(predecessors, table[1, 1]).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match=r"target is 0\.5"):
        ck.path(predecessors, table[0, 2])


def test_edges_may_be_device_arrays(backend):
    arrays = [ck.asarray(x, device=backend) for x in ([0, 1], [1, 2], [0.5, 2.0])]
    graph = ck.Graph.from_edges(*arrays)
    assert graph.device == arrays[0].device
    assert_array_equal(ck.shortest_paths(graph, ck.asarray([0], device=backend))[0], [0, 0.5, 2.5])


@pytest.mark.parametrize(
    ("edges", "options", "error", "message"),
    [
        (([0, 1], [1, 2], [1, -0.5]), {}, ValueError, r"edge 1 \(1 -> 2\) has the weight -0\.5"),
        (([0, 1], [0, 2], [np.nan, 1]), {}, ValueError, r"edge 0 \(0 -> 0\) has the weight NaN"),
        (([0, -1], [1, 2]), {}, ValueError, r"edge 1 \(-1 -> 2\) has an id out of range"),
        (([0, 1], [1, 2]), {"num_nodes": 2}, ValueError, r"edge 1 .* the graph has 2 nodes"),
        (([0], [2**40]), {}, ValueError, "edge 0 .* at most 2147483647 nodes"),
        (([0], [1]), {"num_nodes": 2**31}, ValueError, "at most 2147483647 nodes"),
        (([0], [1]), {"num_nodes": -1}, ValueError, "num_nodes must be at least 0"),
        (([0, 1], [1]), {}, ValueError, "2 sources, 1 targets"),
        (([0], [1], [1, 2]), {}, ValueError, "2 weights"),
        ((["0"], [1]), {}, TypeError, "sources must hold integers"),
        (([0, 1], [1, 0.5]), {}, ValueError, r"targets\[1\] is 0\.5, .* whole number"),
        (([np.nan], [1]), {}, ValueError, "sources is nan"),
        (([0], [INF]), {}, ValueError, "targets is inf"),
        (([0], np.float16([2049])), {}, ValueError, "below 2048.* read the ids as integers"),
        (([-1.0], [1]), {}, ValueError, "id out of range"),
        (([0], [1], [1j]), {}, TypeError, "weights must hold real numbers"),
        (([[0]], [[1]]), {}, ValueError, "one axis"),
    ],
)
def test_bad_edges_are_named(edges, options, error, message):
    with pytest.raises(error, match=message):
        ck.Graph.from_edges(*edges, **options)


def test_too_many_edges_are_refused_before_any_is_read():
    ends = np.broadcast_to(np.int32(0), 2**32)
    with pytest.raises(ValueError, match="4294967295 edges"):
        ck.Graph.from_edges(ends, ends)


def test_other_bad_arguments_are_named():
    graph = ck.Graph.from_edges([0], [1])
    for call, error, message in [
        (lambda: ck.Graph(np.eye(2)), TypeError, "csr_array"),
        (lambda: ck.Graph(scipy.sparse.csr_array((2, 3))), ValueError, "square"),
        (lambda: ck.bfs(scipy.sparse.eye(2), 0), TypeError, "must be a ck.Graph"),
        (lambda: ck.bfs(graph, 2), ValueError, "source 2 is out of range"),
        (lambda: ck.shortest_paths(graph, [0, -1]), ValueError, "source -1"),
        (lambda: ck.bfs(graph, []), ValueError, "no source"),
        (lambda: ck.bfs(graph, [True, False]), TypeError, "integers"),
        (lambda: ck.path([-1, 0], 2), ValueError, "node 2 is out of range"),
        (lambda: ck.path([1, 0], 0), ValueError, "cycle"),
        (lambda: ck.path([0.0, 1.0], 0), TypeError, "integers"),
    ]:
        with pytest.raises(error, match=message):
            call()


@pytest.mark.parametrize("weighted", [True, False])
def test_a_pickled_graph_gives_the_same_answers(on, weighted):
    a, b, weights, _ = random_edges(np.random.default_rng(4), 50, 100)
    graph = ck.Graph.from_edges(a, b, weights if weighted else None, num_nodes=60, directed=False)
    again = pickle.loads(pickle.dumps(graph))
    assert again.device == graph.device
    assert_equal(ck.shortest_paths(again, 0), ck.shortest_paths(graph, 0))


def test_a_pickle_from_a_gpu_that_is_absent_loads_on_the_cpu():
    graph = ck._graph._restore(np.array([1, 0]), np.array([1]), np.array([2.5]), "cuda:99")
    assert graph.device == "cpu"
    assert_array_equal(ck.shortest_paths(graph, 0)[0], [0, 2.5])


def test_threads_share_a_graph_each_on_its_own_stream(backend):
    edges = random_edges(np.random.default_rng(5), 500, 3_000)
    graph = ck.Graph.from_edges(*edges[:3], num_nodes=500, device=backend)

    def search(source):
        with ck.Device(backend), ck.Stream():
            return ck.shortest_paths(graph, source)

    with ThreadPoolExecutor(4) as threads:
        for source, found in enumerate(threads.map(search, range(12))):
            assert_equal(found, reference.shortest_paths(edges, [source]))


def test_graphs_and_searches_keep_to_the_pools_limit(on):
    before = on.pool.used_bytes()
    graph = ck.Graph.from_edges([0], [99_999], [1.0])
    on.pool.limit = on.pool.used_bytes() + 100_000
    with pytest.raises(ck.OutOfMemoryError, match="limit"):
        ck.shortest_paths(graph, 0)
    with pytest.raises(ck.OutOfMemoryError, match="limit"):
        ck.Graph.from_edges([0], [99_999], device=on)
    on.pool.limit = None
    assert ck.shortest_paths(graph, 0)[0][-1] == 1
    del graph
    assert on.pool.used_bytes() <= before


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["cuda"])
def test_a_full_gpu_sends_graphs_and_reasoning_to_the_cpu(on):
    on.pool.limit = 0
    with pytest.warns(match="The GPU is full"):
        assert ck.Graph.from_edges([0], [1]).device == "cpu"
    with pytest.warns(match="The GPU is full"):
        assert len(ck.infer([(1, 2, 3)], [ck.Rule(("?b", 2, "?a"), ("?a", 2, "?b"))])) == 2
