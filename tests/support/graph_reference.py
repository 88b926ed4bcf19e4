"""Seeded graphs, and slow but plain answers to check against."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array


class Edges(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    nodes: int

    def both_ways(self):
        a, b, weights, nodes = self
        return Edges(np.r_[a, b], np.r_[b, a], np.r_[weights, weights], nodes)

    def matrix(self):
        """With only the shortest of parallel edges, which SciPy would add up."""
        order = np.argsort(self.weights)
        keys = (self.sources.astype(np.int64) * self.nodes + self.targets)[order]
        kept = order[np.unique(keys, return_index=True)[1]]
        ends = self.sources[kept].astype(np.int32), self.targets[kept].astype(np.int32)
        return csr_array((self.weights[kept], ends), shape=(self.nodes,) * 2)


WEIGHTS = {
    "uniform": lambda rng, count: rng.random(count),
    "ties and zeros": lambda rng, count: rng.integers(3, size=count).astype(float),
    "every scale": lambda rng, count: 10 ** rng.uniform(-30, 30, count),
    "some infinite": lambda rng, count: rng.choice([0.1, 0.7, 1e308, np.inf], count),
}


def random_edges(rng, nodes, count, weights="uniform", skew=1):
    """A skew above 1 makes hubs."""
    ends = rng.permutation(nodes)[(nodes * rng.random((2, count)) ** skew).astype(int)]
    return Edges(*ends, WEIGHTS[weights](rng, count), nodes)


def grid_edges(rng, rows, cols, weights="uniform"):
    ids = np.arange(rows * cols).reshape(rows, cols)
    a, b = np.r_[ids[:, :-1].flat, ids[:-1].flat], np.r_[ids[:, 1:].flat, ids[1:].flat]
    return Edges(a, b, WEIGHTS[weights](rng, len(a)), ids.size)


def lowest(edges, chosen):
    """For each node, the lowest source among the chosen edges into it, or -1."""
    found = np.full(edges.nodes, edges.nodes)
    np.minimum.at(found, edges.targets[chosen], edges.sources[chosen])
    return np.where(found == edges.nodes, -1, found)


def bfs(edges, sources):
    hops = csgraph.dijkstra(edges.matrix(), indices=sources, min_only=True, unweighted=True)
    depths = np.where(np.isfinite(hops), hops, -1).astype(int)
    start, end = depths[edges.sources], depths[edges.targets]
    return depths, lowest(edges, (start >= 0) & (start + 1 == end))


def shortest_paths(edges, sources):
    """The lowest of the nearer predecessors; failing that, of the fewest flat edges from one."""
    distances = csgraph.dijkstra(edges.matrix(), indices=sources, min_only=True)
    start, end = distances[edges.sources], distances[edges.targets]
    with np.errstate(over="ignore"):
        tight = np.isfinite(end) & (start + edges.weights == end)
    predecessors = lowest(edges, tight & (start < end))
    while True:
        joined = predecessors >= 0
        joined[sources] = True
        more = lowest(edges, tight & joined[edges.sources] & ~joined[edges.targets])
        if more.max() < 0:
            assert (joined == np.isfinite(distances)).all()
            return distances, predecessors
        predecessors = np.maximum(predecessors, more)


def semantic_search(edges, embeddings, query, sources, max_hops, min_similarity):
    """Every node that is entered, best first, with their scores and the predecessors."""
    rows, query = (np.asarray(x, np.float32).astype(float) for x in (embeddings, query))
    norms = np.linalg.norm(rows, axis=1) * np.linalg.norm(query)
    scores = ((rows * query).sum(axis=1) / np.where(norms == 0, 1, norms)).astype(np.float32)
    allowed = scores[edges.targets] >= np.float32(min_similarity)
    depths, predecessors = bfs(Edges(*(part[allowed] for part in edges[:3]), edges.nodes), sources)
    nodes = np.flatnonzero((depths >= 0) & (depths <= max_hops))
    nodes = nodes[np.argsort(-scores[nodes], kind="stable")]
    return scores[nodes], nodes, np.where(depths <= max_hops, predecessors, -1)


def _bindings(body, triples, bound):
    if not body:
        yield bound
        return
    for triple in triples:
        more = dict(bound)
        if all(
            (more.setdefault(want, got) if str(want).startswith("?") else want) == got
            for want, got in zip(body[0], triple, strict=True)
        ):
            yield from _bindings(body[1:], triples, more)


def closure(triples, rules):
    """Tries every rule on every combination of triples, until nothing changes."""
    known = set(triples)
    while True:
        concluded = {
            tuple(bound.get(term, term) for term in rule.head)
            for rule in rules
            for bound in _bindings(rule.body, known, {})
        }
        if concluded <= known:
            return known
        known |= concluded
