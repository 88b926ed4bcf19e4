"""Approximate vector search by product quantisation."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._arguments import as_integer
from cukernels._array.array import Array
from cukernels._array.inputs import device_for, to_host
from cukernels._array.interop import from_host, is_host_data
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._devices.stream import nvtx_range
from cukernels._messages import progress
from cukernels._search.arguments import as_matrix, as_metric, as_rows
from cukernels._search.file import CENTROIDS, Header, Sections
from cukernels._search.ids import Ids, as_new_ids
from cukernels._search.index import SearchIndex

_TRAINING_ROUNDS = 25
_ELEMENTS_PER_BATCH = 1 << 24


class PQIndex(SearchIndex, _kind="pq"):
    """Vectors compressed to one byte a subspace, and searched through tables.

    Args:
        vectors: Shape (n, d), with n at least 1. They train the index, and are then added to it.
            Training that takes seconds shows its progress on stderr, and stops on Ctrl-C.
        ids: One integer for each vector, distinct and not negative. The default is 0 to n - 1.
        metric: "cosine" or "dot" (larger is better), or "l2" (squared distance; smaller is better).
        subspaces: The bytes of a code, from 1 to d. It need not divide d.
        seed: With the same vectors on the same device, a seed always gives the same index.
        rerank: If not 0, the vectors are kept too, and a search scores its best `rerank` x k
            candidates exactly.
        device: "cpu", "cuda", "cuda:N", or None for the vectors' or the current one.
    """

    __module__ = "cukernels"

    def __init__(
        self,
        vectors: Any,
        *,
        ids: Any = None,
        metric: str = "cosine",
        subspaces: SupportsIndex = 16,
        seed: SupportsIndex = 0,
        rerank: SupportsIndex = 0,
        device: DeviceLike = None,
    ) -> None:
        settings = as_integer(subspaces, "subspaces", 1), as_integer(rerank, "rerank", 0)
        start, rows = as_integer(seed, "seed", 0), as_rows(vectors, "vectors")
        count, dim = rows.shape
        self._header = Header("pq", 0, dim, as_metric(metric).name, "float32", *settings)
        if count == 0:
            raise ValueError("a PQIndex requires vectors to train on. Pass a few thousand or more.")
        if settings[0] > dim:
            raise ValueError(
                f"vectors of dimension {dim} cannot be cut into {subspaces} subspaces. "
                f"Pass subspaces={dim} or fewer."
            )
        own = as_new_ids(ids, count)
        where = device_for(device, ids if is_host_data(vectors) else vectors)
        place(lambda gpu: self._train(gpu, rows, own, start), where)

    def _train(self, gpu: int | None, rows: Array, ids: Ids | None, seed: int) -> None:
        with progress() as show:
            metric = as_metric(self.metric)
            training = _core.Training(native(gpu), rows, metric, self._header.subspaces, seed)
            for done in range(_TRAINING_ROUNDS):
                show("training", done, _TRAINING_ROUNDS)
                if not training.step():
                    break
            codebook = training.codebook()
            del training
            self._start(gpu, codebook, len(rows))
            step = -(-_ELEMENTS_PER_BATCH // self.dim)
            for first in range(0, len(rows), step):
                show("encoding", first, len(rows))
                own = None if ids is None else ids[first : first + step]
                self._index.add(_core.slice(rows, 0, first, step), own, False, False)

    def _start(self, gpu: int | None, codebook: NDArray[np.float32], capacity: int) -> None:
        header, metric = self._header, as_metric(self.metric)
        self._gpu, self._codebook = gpu, codebook
        self._index = _core.pq_index(
            native(gpu), metric, header.subspaces, codebook, header.rerank, capacity
        )

    @property
    def subspaces(self) -> int:
        """The bytes of a code."""
        return self._header.subspaces

    @property
    def rerank(self) -> int:
        """How many times k candidates a search scores exactly, or 0."""
        return self._header.rerank

    def encode(self, vectors: Any) -> NDArray[np.uint8]:
        """Return the (n, subspaces) codes of (n, d) vectors, or one code for one vector."""
        rows = as_rows(vectors, "vectors", allow_one=True)
        with nvtx_range("cukernels.encode"):
            codes = self._index.encode(as_matrix(rows))[:, : self._header.subspaces]
        return np.ascontiguousarray(codes[0] if rows.ndim == 1 else codes)

    def decode(self, codes: Any) -> NDArray[np.float32]:
        """Return the vectors that codes stand for. For cosine, they are near length 1."""
        codes, count = to_host(codes, "codes"), self._header.subspaces
        if codes.dtype.kind not in "iu":
            raise TypeError(f"codes must hold integers, as encode returns, not {codes.dtype}.")
        if codes.ndim not in (1, 2) or codes.shape[-1] != count:
            raise ValueError(
                f"codes must have shape (n, {count}) or ({count},), not {codes.shape}."
            )
        if codes.size and not 0 <= codes.min() <= codes.max() < CENTROIDS:
            raise ValueError(f"codes must be from 0 to {CENTROIDS - 1}, as encode returns.")
        parts = np.split(self._codebook, np.arange(1, count, dtype=np.int64) * self.dim // count)
        return np.concatenate([part.T[codes[..., i]] for i, part in enumerate(parts)], axis=-1)

    def _vectors(self, snapshot: _core.Snapshot) -> NDArray[Any]:
        if self.rerank:
            return super()._vectors(snapshot)
        return self.decode(self._piece(snapshot, "codes", 0, len(snapshot)))

    def _read(self, gpu: int | None, sections: Sections, ids: Ids | None, name: str) -> None:
        codebook = np.array(sections["codebook"], np.float32)
        if not (abs(codebook) <= 1e18).all():
            raise ValueError(f"{name} is damaged: its centroids are not finite. Save it again.")
        codes = sections["codes"]
        self._start(gpu, codebook, len(codes))
        if padding := -self.subspaces % 4:
            codes = np.pad(codes, [(0, 0), (0, padding)])
        vectors = from_host(sections["vectors"]) if "vectors" in sections else None
        self._index.restore(codes, vectors, ids)

    def _piece(
        self, snapshot: _core.Snapshot, section: str, first: int, count: int
    ) -> NDArray[Any]:
        if section == "codebook":
            return self._codebook[first : first + count]
        if section == "codes":
            return snapshot.codes(first, count)[:, : self.subspaces]
        return super()._piece(snapshot, section, first, count)
