"""Checks of the ids that a caller gives. The native module knows which are in an index."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels._arguments import as_index
from cukernels._array.inputs import to_host
from cukernels._array.interop import is_host_data

Ids = NDArray[np.int64]

MAX_ID = (1 << 63) - 1


def as_ids(value: Any) -> Ids:
    """Return a copy on the host, of any shape."""
    if not is_host_data(value):
        value = to_host(value, "ids")
    elif isinstance(value, Iterable) and not isinstance(value, Sequence | np.ndarray):
        value = list(value)  # NumPy takes a set, or a dictionary's keys, for one object.
    ids = to_host(value, "ids")
    if ids.dtype.kind not in "iu":
        # NumPy also makes floats or objects of integers that share no type.
        given = np.asarray(value, object)
        ids = np.array([as_index(each, "an id") for each in given.flat], object)
        ids = ids.reshape(given.shape)
    if ids.size and ids.min() < 0:
        raise ValueError(f"id {ids[ids < 0][0]} is negative. Pass ids from 0 up.")
    if ids.size and int(ids.max()) > MAX_ID:
        raise ValueError(f"id {ids.max()} does not fit in int64. Pass ids below 2**63.")
    return ids.astype(np.int64, order="C")


def as_new_ids(value: Any, count: int) -> Ids | None:
    """Return distinct ids for `count` vectors, or None if there are none of the caller's."""
    if value is None:
        return None
    if isinstance(value, set | frozenset):
        raise TypeError("ids must be in the order of the vectors, and a set has none. Pass a list.")
    ids = as_ids(value)
    if ids.shape != (count,):
        raise ValueError(f"ids must have shape ({count},), one for each vector, not {ids.shape}.")
    ordered = np.sort(ids)
    if (repeated := ordered[1:][ordered[1:] == ordered[:-1]]).size:
        raise ValueError(f"id {repeated[0]} is repeated. Give each vector its own.")
    return ids
