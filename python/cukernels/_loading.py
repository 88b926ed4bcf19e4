"""Making an index from a saved one."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels import _index_file
from cukernels._flat_index import FlatIndex
from cukernels._interop import from_host
from cukernels._placement import DeviceLike, on_device_or_cpu, place
from cukernels._pq_index import PQIndex


def _load(data: NDArray[np.uint8], name: str, device: DeviceLike) -> FlatIndex | PQIndex:
    header, sections = _index_file.read(data, name)
    vectors: Any = from_host(sections["vectors"]) if "vectors" in sections else None

    def flat(gpu: int | None) -> FlatIndex | PQIndex:
        index = FlatIndex.__new__(FlatIndex)
        index._header = header
        index._fill(gpu, vectors, prepared=True, is_mapped=True)
        return index

    def quantised(gpu: int | None) -> FlatIndex | PQIndex:
        index = PQIndex.__new__(PQIndex)
        index._header = header
        codebook = np.array(sections["codebook"], np.float32)
        if not (abs(codebook) <= 1e18).all():
            raise ValueError(f"{name} is damaged: its centroids are not finite. Save it again.")
        index._start(gpu, codebook)
        padding = -header.subspaces % 4
        codes = sections["codes"]
        index._index.restore(np.pad(codes, [(0, 0), (0, padding)]) if padding else codes, vectors)
        return index

    return place(flat if header.kind == "flat" else quantised, device)


def load_index(path: str | os.PathLike[str], *, device: DeviceLike = None) -> FlatIndex | PQIndex:
    """Return the index that `save` wrote, on any device. Nothing in the file is run as code.

    Raises:
        ValueError: The file is cut short, damaged, from a newer release, or not an index.
    """
    name = os.fsdecode(path)
    with open(name, "rb") as file:
        if os.fstat(file.fileno()).st_size:
            return _load(np.asarray(np.memmap(file, np.uint8, "r")), name, device)
    raise ValueError(f"{name} is empty, or not a regular file. Pass a file that save() wrote.")


def _restore(saved: bytes, device: str) -> FlatIndex | PQIndex:
    """Pickles name this function, so its place and its arguments are kept for good."""
    data = np.frombuffer(saved, np.uint8)
    return on_device_or_cpu(lambda on: _load(data, "the pickled index", on), device)
