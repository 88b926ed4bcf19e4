"""Exact vector search."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cukernels import _core
from cukernels._arguments import as_k, as_mask, as_metric, as_rows, check_dtype
from cukernels._array import Array, as_array, asarray, copyto
from cukernels._interop import gpu_of, is_host_data
from cukernels._placement import DeviceLike, name_of, place


def _host_rows(value: Any, name: str, *, allow_one: bool = False) -> NDArray[np.float32]:
    if not is_host_data(value):
        value = np.from_dlpack(value) if gpu_of(value) is None else as_array(value).numpy()
    return as_rows(value, name, allow_one=allow_one)


def _device_for(device: DeviceLike, *inputs: Any) -> DeviceLike:
    """The device that was named, else that of the inputs, else None."""
    found = {
        x.device if isinstance(x, Array) else name_of(gpu_of(x))
        for x in inputs
        if not is_host_data(x)
    }
    if device is None and len(found) > 1:
        raise ValueError(f"the arrays are on {' and on '.join(sorted(found))}. Pass one as device.")
    return found.pop() if device is None and found else device


def cosine_similarity(queries: Any, vectors: Any, *, device: DeviceLike = None) -> Any:
    """Return the cosine of the angle between each query and each vector.

    Shapes (q, d) and (n, d) give (q, n), and one query of shape (d,) gives (n,). A zero vector
    scores 0. `device` is "cpu", "cuda", "cuda:N", or None for the inputs' or the current one.
    Host data gives a NumPy array, and a device array gives an Array.
    """
    rows, others = _host_rows(queries, "queries", allow_one=True), _host_rows(vectors, "vectors")

    def score(gpu: int | None) -> Any:
        scores = _core.cosine_similarity(gpu, np.atleast_2d(rows), others)
        scores = scores.reshape(-1) if rows.ndim == 1 else scores
        on_host = is_host_data(queries) and is_host_data(vectors)
        return scores if on_host else asarray(scores, device=name_of(gpu))

    return place(score, _device_for(device, queries, vectors))


class FlatIndex:
    """Vectors kept on one device and searched exhaustively. Threads may share an index.

    Args:
        vectors: Shape (n, d), where n may be 0. They are copied, and their ids are 0 to n - 1.
        metric: "cosine" or "dot" (larger is better), or "l2" (squared distance; smaller is better).
        dtype: How the vectors are stored: "float32".
        device: "cpu", "cuda", "cuda:N", or None for the vectors' or the current one.

    Raises:
        ValueError: A row holds NaN or infinity. The message names the row.
        NoDeviceError: The device cannot be used.
        OutOfMemoryError: The vectors do not fit on the device.
    """

    def __init__(
        self,
        vectors: Any,
        *,
        metric: str = "cosine",
        dtype: DTypeLike = "float32",
        device: DeviceLike = None,
    ) -> None:
        check_dtype(dtype)
        self._metric = as_metric(metric)
        rows = _host_rows(vectors, "vectors")
        self._dim: int = rows.shape[1]

        def build(gpu: int | None) -> tuple[int | None, _core.FlatIndex]:
            index = _core.FlatIndex(gpu, self._metric, self._dim)
            index.add(rows)
            return gpu, index

        self._gpu, self._index = place(build, _device_for(device, vectors))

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
        return name_of(self._gpu)

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        return f"<FlatIndex of {len(self)} x {self.dim}, {self.metric}, on {self.device}>"

    def _like(self, given: Any, result: NDArray[Any]) -> Any:
        return result if is_host_data(given) else asarray(result, device=self.device)

    def add(self, vectors: Any) -> Any:
        """Append vectors of shape (n, d) and return their ids. A call that fails adds none."""
        rows = _host_rows(vectors, "vectors")
        ids = self._like(vectors, np.empty(len(rows), np.int64))  # Had first, as it too can fail.
        first = self._index.add(rows)
        copyto(ids, np.arange(first, first + len(rows)))
        return ids

    def search(
        self, queries: Any, k: SupportsIndex, *, mask: ArrayLike | None = None
    ) -> tuple[Any, Any]:
        """Return the scores and ids of the k best vectors for each query.

        Queries of shape (q, d) give two (q, k) arrays, and one query of shape (d,) gives two (k,)
        arrays: NumPy's for host data, and Arrays for a device array. The best comes first, and ties
        go to the lower id. Where fewer than k vectors qualify, the rest is id -1 with score -inf
        (inf for l2).

        `mask` has one bool for each vector in the index; only those that are True are returned.
        """
        rows = _host_rows(queries, "queries", allow_one=True)
        allowed = None if mask is None else as_mask(mask)
        scores, ids = self._index.search(rows.reshape(-1, rows.shape[-1]), as_k(k), allowed)
        if rows.ndim == 1:
            scores, ids = scores[0], ids[0]
        return self._like(queries, scores), self._like(queries, ids)
