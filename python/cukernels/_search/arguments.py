"""Checks of type and rank for search. The native module checks sizes and values."""

import sys
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from cukernels import _core
from cukernels._arguments import as_integer, as_numpy
from cukernels._array.array import Array, as_array, asarray
from cukernels._array.interop import gpu_of, is_host_data, shared
from cukernels._devices.placement import name_of
from cukernels._dtypes import dtype_code

_FLOAT32 = np.dtype(np.float32)
_FLOAT32_CODE = dtype_code(_FLOAT32)


def _on_host(value: Any, name: str) -> Any:
    if is_host_data(value):
        return as_numpy(value, name)
    try:
        return np.from_dlpack(value)
    except (RuntimeError, BufferError) as error:
        if "Unsupported dtype" not in str(error):
            raise
        dtype = getattr(value, "dtype", "this type")
        raise TypeError(f"{name} cannot be {dtype}. Convert to float32 first.") from None


def as_rows(value: Any, name: str, *, allow_one: bool = False) -> Array:
    """Return `value` where it is, with shape (n, d), or (d,) if that is allowed."""
    if type(value) is np.ndarray and value.dtype == _FLOAT32 and value.flags.aligned:
        array: Array = _core.from_numpy(value, _FLOAT32_CODE)  # The usual case needs no more.
    elif isinstance(value, Array) or not (is_host_data(value) or gpu_of(value) is None):
        array = as_array(value)
        if array.dtype == np.bool_:
            raise TypeError(f"{name} must hold floats or integers, not bool. Convert to float32.")
    elif (host := _on_host(value, name)).dtype.kind in "fiu":
        # What overflows becomes infinity, which the native module refuses with its row.
        with np.errstate(over="ignore"):
            array = shared(host, np.float32)
    else:
        raise TypeError(
            f"{name} must hold floats or integers, not {host.dtype} (got {type(value).__name__})."
        )
    shape = array.shape
    if len(shape) != 2 and not (allow_one and len(shape) == 1):
        shapes = "(n, d) or (d,)" if allow_one else "(n, d), one vector a row"
        fix = "" if allow_one else " One vector is v[None], and none is np.empty((0, d))."
        raise ValueError(f"{name} must have shape {shapes}, not {shape}.{fix}")
    if shape[-1] == 0:
        raise ValueError(f"{name} must have a dimension of at least 1, not shape {shape}.")
    return array


def as_matrix(rows: Array) -> Array:
    return rows if rows.ndim == 2 else _core.reshape(rows, (1, -1))


def result_like(given: Any, result: Array, gpu: int | None) -> Any:
    """Host data in gives NumPy out, and a device array gives an Array."""
    return result.numpy() if is_host_data(given) else asarray(result, device=name_of(gpu))


def as_mask(value: Any) -> Array:
    mask = as_numpy(value, "mask") if is_host_data(value) else as_array(value)
    if not mask.size:  # The list for an empty index has no type.
        mask = mask.astype(np.bool_)
    if mask.dtype != np.bool_:
        raise TypeError(
            f"mask must hold one bool for each vector, not {mask.dtype}. "
            "To allow a list of ids, pass np.isin(index.ids, ids)."
        )
    if mask.ndim != 1:
        raise ValueError(f"mask must have shape (n,), one bool a vector, not {mask.shape}.")
    return as_array(mask)


def as_k(value: SupportsIndex) -> int:
    k = as_integer(value, "k", 1)
    if k > sys.maxsize >> 4:
        raise ValueError(f"k is too large for a result array: {k}. Pass len(index) to rank all.")
    return k


def as_metric(value: str) -> _core.Metric:
    if isinstance(value, str) and value in _core.Metric.__members__:
        return _core.Metric.__members__[value]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f'metric must be "cosine", "dot" or "l2", not {value!r}.')


def as_stored_type(value: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(value)
    if dtype not in (np.float32, np.float16):
        raise ValueError(f'an index cannot store {dtype}. Pass dtype="float32" or "float16".')
    return dtype
