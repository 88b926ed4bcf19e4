"""Time bfs and shortest_paths against SciPy, or measure their memory at two sizes.

Both sides start from a graph that is already built, and return predecessors in host memory.
"""

import argparse
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy.sparse import csgraph, csr_array

import cukernels as ck
from timing import median_seconds


def rmat(scale: int) -> Any:
    """Graph500's generator: 16 directed edges a node, less repeats, and shuffled ids."""
    rng, nodes = np.random.default_rng(0), 1 << scale
    ends = np.zeros((2, 16 * nodes), np.int32)
    for _ in range(scale):
        draw = rng.integers(100, size=16 * nodes, dtype=np.uint8)
        ends *= 2
        ends[0] += draw >= 76
        ends[1] += ((draw >= 57) & (draw < 76)) | (draw >= 95)
    ends = rng.permutation(nodes).astype(np.int32)[ends]
    matrix = csr_array((np.ones(16 * nodes), tuple(ends)), shape=(nodes, nodes))
    matrix.data = rng.random(matrix.nnz)
    return matrix


def grid(side: int) -> Any:
    ids = np.arange(side * side, dtype=np.int32).reshape(side, side)
    a = np.concatenate([ids[:, :-1].ravel(), ids[:-1].ravel()])
    b = np.concatenate([ids[:, 1:].ravel(), ids[1:].ravel()])
    upper = csr_array((np.random.default_rng(0).random(len(a)), (a, b)), shape=(ids.size,) * 2)
    return upper + upper.T


def report(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    mine, scipys = median_seconds([ours, theirs])
    print(f"{name:24}  {mine * 1e3:12.2f}  {scipys * 1e3:8.1f}  {scipys / mine:7.1f}x")


def compare(name: str, matrix: Any, source: int, device: str) -> None:
    start = time.perf_counter()
    graph = ck.Graph(matrix, device=device)
    print(f"{graph}: {matrix.nnz:,} edges, built in {time.perf_counter() - start:.2f} s")

    ours = partial(ck.shortest_paths, graph, source)
    theirs = partial(csgraph.dijkstra, matrix, indices=source, return_predecessors=True)
    np.testing.assert_array_equal(ours()[0], theirs()[0])
    report(f"shortest paths, {name}", ours, theirs)

    walk = partial(ck.bfs, graph, source)
    theirs = partial(csgraph.breadth_first_order, matrix, source)
    np.testing.assert_array_equal(np.flatnonzero(walk()[0] >= 0), np.sort(theirs()[0]))
    report(f"BFS, {name}", walk, theirs)


def memory(device: str) -> None:
    """The pool's peak only rises, so the smaller graph goes first."""
    pool, rng = ck.Device(device).pool, np.random.default_rng(0)
    for nodes in (1_000_000, 10_000_000):
        ends = rng.integers(nodes, size=(2, 16 * nodes))
        graph = ck.Graph.from_edges(ends[0], ends[1], rng.random(16 * nodes), device=device)
        kept = pool.used_bytes()
        ck.bfs(graph, 0)
        ck.shortest_paths(graph, 0)
        kept, peak = (math.ceil(size / 2**20) for size in (kept, pool.peak_bytes()))
        print(f"{nodes:,} nodes, {16 * nodes:,} edges: {kept} MiB kept, {peak} MiB at the peak")
        del graph, ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--memory", action="store_true")
    args = parser.parse_args()
    if args.memory:
        return memory(args.device)

    print(f"{'SciPy ' + scipy.__version__:24}  cukernels ms  SciPy ms  speed-up")
    matrix = rmat(20)
    typical = int(np.flatnonzero(np.diff(matrix.indptr) == 16)[0])
    compare("R-MAT", matrix, typical, args.device)
    compare("grid", grid(1000), 0, args.device)


if __name__ == "__main__":
    main()
