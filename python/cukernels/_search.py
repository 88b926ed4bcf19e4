"""Exact vector search."""

from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cukernels import _core
from cukernels._arguments import as_k, as_mask, as_metric, as_rows, check_dtype
from cukernels._device import resolve


def cosine_similarity(
    queries: ArrayLike, vectors: ArrayLike, *, device: str | None = None
) -> NDArray[np.float32]:
    """Return the cosine of the angle between each query and each vector.

    Shapes (q, d) and (n, d) give (q, n), and one query of shape (d,) gives (n,). A zero vector
    scores 0. `device` is "cpu", "cuda", "cuda:N", or None for the best there is.
    """
    queries = as_rows(queries, "queries", allow_one=True)
    vectors = as_rows(vectors, "vectors")
    scores = _core.cosine_similarity(resolve(device), np.atleast_2d(queries), vectors)
    return scores.reshape(-1) if queries.ndim == 1 else scores


class FlatIndex:
    """Vectors kept on one device and searched exhaustively. Threads may share an index.

    Args:
        vectors: Shape (n, d), where n may be 0. They are copied, and their ids are 0 to n - 1.
        metric: "cosine" or "dot" (larger is better), or "l2" (squared distance; smaller is better).
        dtype: How the vectors are stored: "float32".
        device: "cpu", "cuda", "cuda:N", or None for the best there is.

    Raises:
        ValueError: A row holds NaN or infinity. The message names the row.
        NoDeviceError: The device cannot be used.
        OutOfMemoryError: The vectors do not fit on the device.
    """

    def __init__(
        self,
        vectors: ArrayLike,
        *,
        metric: str = "cosine",
        dtype: DTypeLike = "float32",
        device: str | None = None,
    ) -> None:
        check_dtype(dtype)
        self._metric = as_metric(metric)
        vectors = as_rows(vectors, "vectors")
        self._dim: int = vectors.shape[1]
        self._gpu = resolve(device)
        self._index = _core.FlatIndex(self._gpu, self._metric, self._dim)
        self._index.add(vectors)

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self._dim

    @property
    def metric(self) -> str:
        """One of "cosine", "dot" and "l2"."""
        return self._metric.name

    @property
    def device(self) -> str:
        """Where the vectors are: "cpu" or "cuda:N"."""
        return "cpu" if self._gpu is None else f"cuda:{self._gpu}"

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        return f"<FlatIndex of {len(self)} x {self.dim}, {self.metric}, on {self.device}>"

    def add(self, vectors: ArrayLike) -> NDArray[np.int64]:
        """Append vectors of shape (n, d) and return their ids. A call that fails adds none."""
        vectors = as_rows(vectors, "vectors")
        first = self._index.add(vectors)
        return np.arange(first, first + len(vectors), dtype=np.int64)

    def search(
        self, queries: ArrayLike, k: SupportsIndex, *, mask: ArrayLike | None = None
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """Return the scores and ids of the k best vectors for each query.

        Queries of shape (q, d) give two (q, k) arrays, and one query of shape (d,) gives two (k,)
        arrays. The best comes first, and ties go to the lower id. Where fewer than k vectors
        qualify, the rest is id -1 with score -inf (inf for l2).

        `mask` has one bool for each vector in the index; only those that are True are returned.
        """
        queries = as_rows(queries, "queries", allow_one=True)
        allowed = None if mask is None else as_mask(mask)
        scores, ids = self._index.search(queries.reshape(-1, queries.shape[-1]), as_k(k), allowed)
        return (scores[0], ids[0]) if queries.ndim == 1 else (scores, ids)
