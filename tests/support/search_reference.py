"""What a search must return, computed with NumPy and SciPy in float64."""

import numpy as np
from scipy.spatial.distance import cdist


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def small_integers(seed, *shape):
    """Data full of ties, on which float32 dot and l2 are exact."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(np.float32)


def _unit(rows):
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(norms == 0, 1, norms)


def _as_float16(rows):
    return rows.astype(np.float32).astype(np.float16)


def reference_scores(queries, vectors, metric, stored=None):
    """Return the scores, and the error that float32 arithmetic may add to each.

    `stored` is what the index does to its vectors, after scaling them for cosine.
    """
    queries, vectors = np.asarray(queries, np.float64), np.asarray(vectors, np.float64)
    rounding = np.finfo(np.float32).eps * (4 + np.sqrt(vectors.shape[1]))
    if metric == "cosine":
        queries, vectors = _unit(queries), _unit(vectors)
    if stored is not None:
        vectors = stored(vectors).astype(np.float64)
    if metric == "l2":
        scores = cdist(queries, vectors, "sqeuclidean")  # From differences, so nothing cancels.
        return scores, rounding * scores
    return queries @ vectors.T, (rounding * abs(queries)) @ abs(vectors).T


def check_search(index, vectors, queries, k, mask=None, *, exact=False, stored=None):
    """Search, and check the answer up to rounding, or bit for bit if `exact`."""
    scores, ids = map(np.asarray, index.search(queries, k, mask=mask))
    assert (scores.dtype, ids.dtype) == (np.float32, np.int64)
    assert scores.shape == ids.shape == (len(queries), k)

    sign = 1 if index.metric == "l2" else -1
    allowed = np.ones(len(vectors), bool) if mask is None else mask
    found = min(k, allowed.sum())
    assert (ids[:, found:] == -1).all()
    assert (scores[:, found:] == sign * np.inf).all()
    costs, ids = sign * scores[:, :found], ids[:, :found]

    assert (ids >= 0).all()
    assert allowed[ids].all()
    assert (np.diff(np.sort(ids)) > 0).all(), "an id is repeated"
    steps = np.diff(costs)
    assert ((steps > 0) | ((steps == 0) & (np.diff(ids) > 0))).all(), "out of order"

    if getattr(index, "dtype", None) == np.float16:
        stored = _as_float16
    true_scores, error = reference_scores(queries, vectors, index.metric, stored)
    true_costs = np.multiply(true_scores, sign, out=true_scores)  # In place: it can be 100 MB.
    true_costs[:, ~np.asarray(allowed)] = np.inf
    if exact:
        error = np.zeros_like(error)
        np.testing.assert_array_equal(ids, np.argsort(true_costs, kind="stable")[:, :found])
    wrong_by = abs(costs - np.take_along_axis(true_costs, ids, 1))
    assert (wrong_by <= np.take_along_axis(error, ids, 1)).all(), "a score is wrong"
    if found:
        np.put_along_axis(true_costs, ids, np.inf, 1)
        true_costs += error
        assert (true_costs.min(axis=1) >= costs[:, -1]).all(), "a better vector was left out"


def check_against(index, model, queries, k, mask=None):
    """Check an index against a dictionary from ids to vectors, on which its scores are exact."""
    ids = np.array(list(model), np.int64)
    vectors = np.array(list(model.values()), np.float32).reshape(-1, index.dim)
    assert len(index) == len(model)
    np.testing.assert_array_equal(index.ids, ids, strict=True)
    np.testing.assert_array_equal(index.reconstruct(ids[::-1]), vectors[::-1], strict=True)
    if mask is not None:
        ids, vectors = ids[mask], vectors[mask]
    sign = 1 if index.metric == "l2" else -1
    costs = sign * reference_scores(queries, vectors, index.metric)[0]
    for cost, scores, found in zip(costs, *index.search(queries, k, mask=mask), strict=True):
        best = np.lexsort((ids, cost))[:k]
        padding = k - len(best)
        assert found.tolist() == [*ids[best], *[-1] * padding]
        assert (sign * scores).tolist() == [*cost[best], *[np.inf] * padding]
