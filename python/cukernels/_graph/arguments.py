"""Checks of type and rank for graphs. The native module checks sizes and values."""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels._array.array import Array
from cukernels._array.inputs import to_host
from cukernels._array.interop import shared


def _on_host(value: Any, name: str) -> NDArray[Any]:
    return to_host(list(value) if isinstance(value, Iterator) else value, name)


def host_vector(value: Any, name: str, kinds: str, wanted: str) -> NDArray[Any]:
    array = _on_host(value, name)
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}.")
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not shape {array.shape}.")
    return array if array.size else np.empty(0, np.int64)


def as_vector(value: Any, name: str) -> Array:
    return shared(host_vector(value, name, "fiub", "real numbers"), np.float64)


def whole_numbers(ids: NDArray[Any], name: str) -> NDArray[np.int64]:
    """Floats as ids, which is how np.loadtxt reads a table of edges."""
    # From here on, floats of this type skip integers, so two ids may have become one.
    bound = 2.0 ** min(np.finfo(ids.dtype).nmant + 1, 63)
    is_id = (np.trunc(ids) == ids) & (abs(ids) < bound)
    if not is_id.all():
        at = int(is_id.argmin())
        where = f"{name}[{at}]" if len(ids) > 1 else name
        raise ValueError(
            f"{where} is {ids[at]}, but an id in {ids.dtype} must be a whole number below "
            f"{bound:.0f}. Check the order of the columns, or read the ids as integers."
        )
    return ids.astype(np.int64)


def as_ids(value: Any, name: str) -> Array:
    ids = host_vector(value, name, "iuf", "integers of up to 64 bits, or whole floats")
    return shared(whole_numbers(ids, name) if ids.dtype.kind == "f" else ids, np.int64)


def as_sources(value: Any) -> Array:
    value = list(value) if isinstance(value, Set) else value
    return as_ids(np.atleast_1d(_on_host(value, "sources")), "sources")
