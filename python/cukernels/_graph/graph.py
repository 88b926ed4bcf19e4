"""Graphs, and shortest paths in them."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._arguments import as_integer
from cukernels._array.inputs import device_for
from cukernels._devices.placement import DeviceLike, name_of, native, on_device_or_cpu, place
from cukernels._graph.arguments import as_ids, as_sources, as_vector, host_vector, whole_numbers

Ints = NDArray[np.int32]


class Graph:
    """A graph with the nodes 0 to n - 1, kept on one device. Threads may share it.

    Args:
        matrix: A square SciPy sparse matrix or array. Each stored entry (i, j) is an edge from i
            to j, and its value, which may be zero, is the edge's length.
        directed: If False, each edge leads both ways, as in scipy.sparse.csgraph.
        device: "cpu", "cuda", "cuda:N", or None for the current one.

    Raises:
        ValueError: A weight is negative or NaN. The message names the edge.
    """

    __module__ = "cukernels"

    def __init__(self, matrix: Any, *, directed: bool = True, device: DeviceLike = None) -> None:
        if not hasattr(matrix, "tocoo"):
            raise TypeError(
                f"Graph requires a SciPy sparse matrix, not {type(matrix).__name__}. "
                "Pass scipy.sparse.csr_array(matrix), or use Graph.from_edges."
            )
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(
                f"the matrix must be square, with a row and a column a node, not {matrix.shape}."
            )
        edges = matrix.tocoo(copy=False)
        self._build(edges.row, edges.col, edges.data, matrix.shape[0], directed, device)

    @classmethod
    def from_edges(
        cls,
        sources: Any,
        targets: Any,
        weights: Any = None,
        *,
        num_nodes: SupportsIndex | None = None,
        directed: bool = True,
        device: DeviceLike = None,
    ) -> Graph:
        """Return the graph with an edge from each source to its target.

        Ids are integers, or floats with whole values.
        Without `weights`, each edge has the length 1. Of parallel edges the shortest counts.
        `num_nodes` is by default one more than the highest id. A ValueError names an edge whose id
        is out of range, or whose weight is negative or NaN.
        """
        graph = cls.__new__(cls)
        graph._build(sources, targets, weights, num_nodes, directed, device)
        return graph

    def _build(
        self,
        sources: Any,
        targets: Any,
        weights: Any,
        num_nodes: SupportsIndex | None,
        directed: bool,
        device: DeviceLike,
    ) -> None:
        device = device_for(device, sources, targets, weights)
        nodes = None if num_nodes is None else as_integer(num_nodes, "num_nodes", 0)
        starts = as_ids(sources, "sources")
        ends = as_ids(targets, "targets")
        lengths = None if weights is None else as_vector(weights, "weights")

        def build(gpu: int | None) -> tuple[int | None, _core.Graph]:
            return gpu, _core.Graph(native(gpu), starts, ends, lengths, nodes, bool(directed))

        self._gpu, self._graph = place(build, device)
        self._num_edges = len(starts)

    @property
    def num_edges(self) -> int:
        """How many edges it was given: loops and parallel edges too, and undirected ones once."""
        return self._num_edges

    @property
    def device(self) -> str:
        """Where the graph is: "cpu" or "cuda:N"."""
        return name_of(self._gpu)

    def __len__(self) -> int:
        return len(self._graph)

    def __repr__(self) -> str:
        return f"<Graph of {len(self)} nodes, on {self.device}>"

    def __reduce__(self) -> tuple[Any, tuple[Any, ...], dict[str, int]]:
        offsets, targets, weights = self._graph.edge_lists()
        degrees = np.diff(offsets.numpy().view(np.uint32))
        lengths = None if weights is None else weights.numpy().copy()
        # The lists lack the loops, and hold an undirected edge twice.
        state = {"_num_edges": self._num_edges}
        return _restore, (degrees, targets.numpy().copy(), lengths, self.device), state


def _restore(
    degrees: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any] | None, device: str
) -> Graph:
    """Pickles name this function, so its place and its arguments are kept for good."""
    edges = np.repeat(np.arange(len(degrees)), degrees), targets, weights
    return on_device_or_cpu(
        lambda on: Graph.from_edges(*edges, num_nodes=len(degrees), device=on), device
    )


_restore.__module__ = "cukernels._graph"


def native_graph(graph: Graph) -> _core.Graph:
    if not isinstance(graph, Graph):
        raise TypeError(
            f"graph must be a ck.Graph, not {type(graph).__name__}. Make one with ck.Graph(matrix)."
        )
    return graph._graph


def bfs(graph: Graph, source: Any) -> tuple[Ints, Ints]:
    """Return each node's number of hops from the source, and its predecessor; -1 for none.

    `source` is a node, or several, of which the nearest counts. Weights are ignored. Of the
    predecessors that would do, the lowest id is chosen.
    """
    depths, predecessors = native_graph(graph).bfs(as_sources(source))
    return depths.numpy(), predecessors.numpy()


def shortest_paths(graph: Graph, source: Any) -> tuple[NDArray[np.float64], Ints]:
    """Return each node's distance from the source, and its predecessor; inf and -1 for none.

    `source` is a node, or several, of which the nearest counts. The predecessors form a tree of
    shortest paths, which is the same on every device.
    """
    distances, predecessors = native_graph(graph).shortest_paths(as_sources(source))
    return distances.numpy(), predecessors.numpy()


def path(predecessors: Any, target: SupportsIndex | float) -> NDArray[np.int64]:
    """Return the nodes from a source to `target`, both included.

    A node without a predecessor gives just itself. Its distance tells whether it is a source or
    was not reached.
    """
    tree = host_vector(predecessors, "predecessors", "iu", "integers of up to 64 bits")
    if isinstance(target, float | np.floating):
        target = whole_numbers(np.array([target]), "target")[0]
    node, nodes = as_integer(target, "target", 0), list[int]()
    while node >= 0:
        if node >= len(tree):
            raise ValueError(f"node {node} is out of range: there are {len(tree)} predecessors.")
        if len(nodes) == len(tree):
            raise ValueError(
                f"the predecessors go round a cycle through node {node}. "
                "Pass the second result of bfs or shortest_paths."
            )
        nodes.append(node)
        node = tree.item(node)
    return np.array(nodes[::-1], np.int64)
