"""Cosine similarity, without an index."""

from typing import Any

from cukernels import _core
from cukernels._array.inputs import device_for
from cukernels._array.interop import is_host_data
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._search.arguments import as_matrix, as_rows, result_like


def cosine_similarity(queries: Any, vectors: Any, *, device: DeviceLike = None) -> Any:
    """Return the cosine of the angle between each query and each vector, in float32.

    Shapes (q, d) and (n, d) give (q, n), and one query of shape (d,) gives (n,). A zero vector
    scores 0. `device` is "cpu", "cuda", "cuda:N", or None for the inputs' or the current one.
    Host data gives a NumPy array, and a device array gives an Array.
    """
    rows, others = as_rows(queries, "queries", allow_one=True), as_rows(vectors, "vectors")

    def score(gpu: int | None) -> Any:
        scores = _core.cosine_similarity(native(gpu), as_matrix(rows), others)
        scores = scores.reshape(-1) if rows.ndim == 1 else scores
        return result_like(vectors if is_host_data(queries) else queries, scores, gpu)

    return place(score, device_for(device, queries, vectors))
