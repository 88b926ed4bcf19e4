"""Checks of type and rank for graphs. The native module checks sizes and values."""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels._arguments import as_numpy
from cukernels._array.array import Array, as_array
from cukernels._array.interop import is_host_data, shared


def _on_host(value: Any, name: str) -> NDArray[Any]:
    value = list(value) if isinstance(value, Iterator) else value
    return as_numpy(value, name) if is_host_data(value) else as_array(value).numpy()


def host_vector(value: Any, name: str, *, integers: bool) -> NDArray[Any]:
    array = _on_host(value, name)
    if array.size and array.dtype.kind not in ("iu" if integers else "fiub"):
        wanted = "integers of up to 64 bits" if integers else "real numbers"
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}.")
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not shape {array.shape}.")
    return array


def as_vector(value: Any, name: str, *, integers: bool = False) -> Array:
    host = host_vector(value, name, integers=integers)
    return shared(host, np.int64 if integers else np.float64)


def as_sources(value: Any) -> Array:
    value = list(value) if isinstance(value, Set) else value
    return as_vector(np.atleast_1d(_on_host(value, "sources")), "sources", integers=True)
