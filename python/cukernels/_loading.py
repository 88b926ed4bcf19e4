"""Making an index from a saved one."""

import os
import traceback
from typing import cast

import numpy as np
from numpy.typing import NDArray

from cukernels._devices.placement import DeviceLike
from cukernels._devices.stream import nvtx_range
from cukernels._search.flat import FlatIndex
from cukernels._search.index import _restore, from_bytes
from cukernels._search.pq import PQIndex

# Pickles name these here.
__all__ = ["_restore", "load_index"]


def _mapped(name: str) -> NDArray[np.uint8]:
    with open(name, "rb") as file:
        if os.fstat(file.fileno()).st_size:
            return np.asarray(np.memmap(file, np.uint8, "r"))
    raise ValueError(f"{name} is empty, or not a regular file. Pass a file that save() wrote.")


def load_index(path: str | os.PathLike[str], *, device: DeviceLike = None) -> FlatIndex | PQIndex:
    """Return the index that `save` wrote, on any device. Nothing in the file is run as code.

    Raises:
        ValueError: The file is cut short, damaged, from a newer release, or not an index.
    """
    name = os.fsdecode(path)
    try:
        with nvtx_range("cukernels.load_index"):
            return cast(FlatIndex | PQIndex, from_bytes(_mapped(name), name, device))
    except BaseException as error:
        # The frames hold the map, and Windows lets nobody replace a file that is mapped.
        traceback.clear_frames(error.__traceback__)
        raise
