"""What every kind of index shares."""

from __future__ import annotations

import functools
import io
import os
from typing import Any, ClassVar, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._array.array import Array, asarray, copyto
from cukernels._array.interop import is_host_data
from cukernels._devices.placement import (
    DeviceLike,
    name_of,
    native,
    on_device_or_cpu,
    place,
    resolve,
)
from cukernels._devices.stream import nvtx_range
from cukernels._messages import warn
from cukernels._search.arguments import as_k, as_mask, as_matrix, as_rows, result_like
from cukernels._search.file import Header, Sections, read, replacing, write
from cukernels._search.ids import Ids, as_ids, as_new_ids

_Index = TypeVar("_Index", bound="SearchIndex")


class SearchIndex:
    """The base of FlatIndex and PQIndex."""

    _classes: ClassVar[dict[str, type[SearchIndex]]] = {}  # By the kind in a file's header.

    _index: _core.SearchIndex
    _gpu: int | None
    _header: Header  # Its count and next id are not kept up.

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

    @property
    def ids(self) -> Ids:
        """A new NumPy array of the ids in the index, in the order in which they were added."""
        snapshot = self._index.snapshot()
        return snapshot.ids(0, len(snapshot))

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        size = f"{len(self)} x {self.dim}"
        return f"<{type(self).__name__} of {size}, {self.metric}, on {self.device}>"

    def add(self, vectors: Any, *, ids: Any = None) -> Any:
        """Append vectors of shape (n, d) and return their ids. A call that fails adds none.

        Without `ids`, they go on from the highest that the index has ever held.

        Raises:
            ValueError: An id is negative, repeated or in the index already. The message names it.
        """
        rows = as_rows(vectors, "vectors")
        own = as_new_ids(ids, len(rows))
        added: Any = np.empty(len(rows), np.int64)
        if not (is_host_data(vectors) and is_host_data(ids)):
            added = asarray(added, device=self.device)  # Had first, because that too can fail.
        first = self._add(rows, own, is_mapped=isinstance(vectors, np.memmap))
        copyto(added, np.arange(first, first + len(rows), dtype=np.int64) if own is None else own)
        return added

    def _add(self, rows: Array, ids: Ids | None, *, is_mapped: bool, prepared: bool = False) -> int:
        was_resident = not self._index.streamed()
        first = self._index.add(rows, ids, prepared, is_mapped)
        if was_resident:
            self._warn_if_streamed()
        return first

    def _warn_if_streamed(self) -> None:
        if count := self._index.streamed():
            warn(
                f"{count} vectors do not fit on {self.device}, so each search streams them "
                'from the host, which is slower. dtype="float16" requires half of the memory.'
            )

    def remove(self, ids: Any) -> int:
        """Remove the vectors with these ids, and return how many were there.

        A call that fails removes none. Searches that have begun may still return them.
        """
        return self._index.remove(as_ids(ids).reshape(-1))

    def reconstruct(self, ids: Any) -> Any:
        """Return the vectors with these ids as they are stored, in float32.

        Ids of shape (n,) give (n, d), and one id gives (d,). For cosine they were scaled to length
        1, and a PQIndex without `rerank` decodes them. Device ids give an Array.

        Raises:
            ValueError: An id is not in the index. The message names it.
        """
        wanted = as_ids(ids)
        with nvtx_range("cukernels.reconstruct"):
            vectors = self._vectors(self._index.pick(wanted.reshape(-1)))
        vectors = vectors.astype(np.float32, order="C").reshape(*wanted.shape, self.dim)
        return vectors if is_host_data(ids) else asarray(vectors, device=self.device)

    def _vectors(self, snapshot: _core.Snapshot) -> NDArray[Any]:
        return snapshot.vectors(0, len(snapshot)).numpy()

    def to(self: _Index, device: DeviceLike) -> _Index:
        """Return the index on a device: itself if it is there already, and else a copy."""
        gpu = resolve(device)
        if gpu == self._gpu:
            return self
        other = object.__new__(type(self))
        with nvtx_range("cukernels.to"):
            vars(other).update(vars(self), _gpu=gpu, _index=self._index.copy(native(gpu)))
        other._warn_if_streamed()
        return other

    def search(self, queries: Any, k: SupportsIndex, *, mask: Any = None) -> tuple[Any, Any]:
        """Return the scores and ids of the k best vectors for each query.

        Queries of shape (q, d) give two (q, k) arrays, and one query of shape (d,) gives two (k,)
        arrays: NumPy's for host data, and Arrays for a device array. The best comes first, and ties
        go to the lower id. Where fewer than k vectors qualify, the rest is id -1 with score -inf
        (inf for l2).

        `mask` has one bool for each of `index.ids`; only those that are True are returned.
        """
        rows = as_rows(queries, "queries", allow_one=True)
        allowed = None if mask is None else as_mask(mask)
        matrix = as_matrix(rows)
        scores, ids = self._index.search(matrix, as_k(k), allowed)
        scores, ids = result_like(queries, scores, self._gpu), result_like(queries, ids, self._gpu)
        return (scores, ids) if matrix is rows else (scores.reshape(-1), ids.reshape(-1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file, which `load_index` reads on any device.

        A file that is there is replaced only once the new one is whole.
        """
        with nvtx_range("cukernels.save"), replacing(path) as file:
            self._write(file)

    def _write(self, file: io.BufferedIOBase) -> None:
        snapshot = self._index.snapshot()
        next_id = None if snapshot.is_numbered() else snapshot.next_id
        header = self._header._replace(count=len(snapshot), next_id=next_id)
        write(file, header, functools.partial(self._piece, snapshot))

    def _piece(
        self, snapshot: _core.Snapshot, section: str, first: int, count: int
    ) -> NDArray[Any]:
        """Some rows of a section of the file."""
        if section == "ids":
            return snapshot.ids(first, count)
        return snapshot.vectors(first, count).numpy()

    def _read(self, gpu: int | None, sections: Sections, ids: Ids | None, name: str) -> None:
        """Fill a new index, which has only its header, from the file called `name`."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, tuple[bytes, str]]:
        file = io.BytesIO()
        self._write(file)
        return _restore, (file.getvalue(), self.device)


def from_bytes(data: NDArray[np.uint8], name: str, device: DeviceLike) -> SearchIndex:
    header, sections = read(data, name)
    cls = SearchIndex._classes[header.kind]
    ids = sections["ids"][:, 0].astype(np.int64) if "ids" in sections else None

    def load(gpu: int | None) -> SearchIndex:
        index = cls.__new__(cls)
        index._header = header
        index._read(gpu, sections, ids, name)
        index._index.raise_next_id(header.next_id or 0)
        return index

    return place(load, device)


def _restore(saved: bytes, device: str) -> SearchIndex:
    """Pickles name this function, so its place and its arguments are kept for good."""
    data = np.frombuffer(saved, np.uint8)
    return on_device_or_cpu(lambda on: from_bytes(data, "the pickled index", on), device)


_restore.__module__ = "cukernels._loading"
