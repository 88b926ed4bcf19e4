"""What every kind of index shares."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._array.array import asarray, copyto
from cukernels._array.interop import is_host_data
from cukernels._devices.placement import DeviceLike, name_of, on_device_or_cpu, place
from cukernels._search.arguments import as_k, as_mask, as_matrix, as_rows, result_like
from cukernels._search.file import Header, Sections, read, replacing, write


class SearchIndex:
    """The base of FlatIndex and PQIndex."""

    _classes: ClassVar[dict[str, type[SearchIndex]]] = {}  # By the kind in a file's header.

    _index: _core.SearchIndex
    _gpu: int | None
    _header: Header  # Its count is not kept up.

    def __init_subclass__(cls, *, _kind: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if _kind is not None:
            SearchIndex._classes[_kind] = cls

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return self._header.dim

    @property
    def metric(self) -> str:
        """One of "cosine", "dot" and "l2"."""
        return self._header.metric

    @property
    def device(self) -> str:
        """Where it searches: "cpu" or "cuda:N"."""
        return name_of(self._gpu)

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        size = f"{len(self)} x {self.dim}"
        return f"<{type(self).__name__} of {size}, {self.metric}, on {self.device}>"

    def add(self, vectors: Any) -> Any:
        """Append vectors of shape (n, d) and return their ids. A call that fails adds none."""
        rows = as_rows(vectors, "vectors")
        ids: Any = np.empty(len(rows), np.int64)
        if not is_host_data(vectors):
            ids = asarray(ids, device=self.device)  # Had first, because that too can fail.
        first = self._add(rows, is_mapped=isinstance(vectors, np.memmap))
        copyto(ids, np.arange(first, first + len(rows)))
        return ids

    def _add(self, rows: Any, *, is_mapped: bool) -> int:
        return self._index.add(rows, False, is_mapped)

    def search(self, queries: Any, k: SupportsIndex, *, mask: Any = None) -> tuple[Any, Any]:
        """Return the scores and ids of the k best vectors for each query.

        Queries of shape (q, d) give two (q, k) arrays, and one query of shape (d,) gives two (k,)
        arrays: NumPy's for host data, and Arrays for a device array. The best comes first, and ties
        go to the lower id. Where fewer than k vectors qualify, the rest is id -1 with score -inf
        (inf for l2).

        `mask` has one bool for each vector in the index; only those that are True are returned.
        """
        rows = as_rows(queries, "queries", allow_one=True)
        allowed = None if mask is None else as_mask(mask)
        found = self._index.search(as_matrix(rows), as_k(k), allowed)
        scores, ids = (result_like(queries, result, self._gpu) for result in found)
        return (scores.reshape(-1), ids.reshape(-1)) if rows.ndim == 1 else (scores, ids)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file, which `load_index` reads on any device.

        A file that is there is replaced only once the new one is whole.
        """
        with replacing(path) as file:
            self._write(file)

    def _write(self, file: io.BufferedIOBase) -> None:
        header = self._header._replace(count=len(self))
        write(file, header, self._pieces)

    def _pieces(self, section: str, spans: Iterator[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        """The rows of a section of the file, for each (first, count)."""
        raise NotImplementedError

    def _read(self, gpu: int | None, sections: Sections, name: str) -> None:
        """Fill a new index, which has only its header, from the file called `name`."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, tuple[bytes, str]]:
        file = io.BytesIO()
        self._write(file)
        return _restore, (file.getvalue(), self.device)


def from_bytes(data: NDArray[np.uint8], name: str, device: DeviceLike) -> SearchIndex:
    header, sections = read(data, name)
    cls = SearchIndex._classes[header.kind]

    def load(gpu: int | None) -> SearchIndex:
        index = cls.__new__(cls)
        index._header = header
        index._read(gpu, sections, name)
        return index

    return place(load, device)


def _restore(saved: bytes, device: str) -> SearchIndex:
    """Pickles name this function, so its place and its arguments are kept for good."""
    data = np.frombuffer(saved, np.uint8)
    return on_device_or_cpu(lambda on: from_bytes(data, "the pickled index", on), device)


_restore.__module__ = "cukernels._loading"
