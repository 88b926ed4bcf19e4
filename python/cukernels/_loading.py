"""Making an index from a saved one."""

import os
from typing import cast

import numpy as np

from cukernels._devices.placement import DeviceLike
from cukernels._search.flat import FlatIndex
from cukernels._search.index import _restore, from_bytes
from cukernels._search.pq import PQIndex

# Pickles name these here.
__all__ = ["_restore", "load_index"]


def load_index(path: str | os.PathLike[str], *, device: DeviceLike = None) -> FlatIndex | PQIndex:
    """Return the index that `save` wrote, on any device. Nothing in the file is run as code.

    Raises:
        ValueError: The file is cut short, damaged, from a newer release, or not an index.
    """
    name = os.fsdecode(path)
    with open(name, "rb") as file:
        if os.fstat(file.fileno()).st_size:
            data = np.asarray(np.memmap(file, np.uint8, "r"))
            return cast(FlatIndex | PQIndex, from_bytes(data, name, device))
    raise ValueError(f"{name} is empty, or not a regular file. Pass a file that save() wrote.")
