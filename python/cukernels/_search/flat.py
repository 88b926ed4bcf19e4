"""Exact vector search."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from cukernels import _core
from cukernels._array.array import Array
from cukernels._array.inputs import device_for
from cukernels._array.interop import from_host, is_host_data
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._dtypes import dtype_code
from cukernels._search.arguments import as_metric, as_rows, as_stored_type
from cukernels._search.file import Header, Sections
from cukernels._search.ids import Ids, as_new_ids
from cukernels._search.index import SearchIndex


class FlatIndex(SearchIndex, _kind="flat"):
    """Vectors kept on one device and searched exhaustively. Threads may share an index.

    Args:
        vectors: Shape (n, d), where n may be 0. They are copied. Those that do not fit a GPU
            stay on the host, and are streamed through it by each search; a np.memmap is then used
            in place, and must not change.
        ids: One integer for each vector, distinct and not negative. The default is 0 to n - 1.
        metric: "cosine" or "dot" (larger is better), or "l2" (squared distance; smaller is better).
        dtype: How the vectors are stored: "float32" or "float16". Scores are float32 for both.
        device: "cpu", "cuda", "cuda:N", or None for the vectors' or the current one.

    Raises:
        ValueError: A row holds NaN, infinity or a value that `dtype` cannot, or an id is negative
            or repeated. The message names it.
        NoDeviceError: The device cannot be used.
        OutOfMemoryError: The device is full.
    """

    __module__ = "cukernels"

    def __init__(
        self,
        vectors: Any,
        *,
        ids: Any = None,
        metric: str = "cosine",
        dtype: DTypeLike = "float32",
        device: DeviceLike = None,
    ) -> None:
        settings = as_metric(metric).name, as_stored_type(dtype).name
        rows = as_rows(vectors, "vectors")
        self._header = Header("flat", 0, rows.shape[1], *settings)
        own, is_mapped = as_new_ids(ids, len(rows)), isinstance(vectors, np.memmap)
        where = device_for(device, ids if is_host_data(vectors) else vectors)
        place(lambda gpu: self._fill(gpu, rows, own, False, is_mapped), where)

    def _fill(
        self, gpu: int | None, rows: Array, ids: Ids | None, prepared: bool, is_mapped: bool
    ) -> None:
        metric, dtype = as_metric(self.metric), dtype_code(self.dtype)
        self._gpu, self._index = gpu, _core.flat_index(native(gpu), metric, self.dim, dtype)
        self._add(rows, ids, is_mapped=is_mapped, prepared=prepared)

    @property
    def dtype(self) -> np.dtype[Any]:
        """How the vectors are stored."""
        return np.dtype(self._header.dtype)

    def _read(self, gpu: int | None, sections: Sections, ids: Ids | None, name: str) -> None:
        self._fill(gpu, from_host(sections["vectors"]), ids, prepared=True, is_mapped=True)
