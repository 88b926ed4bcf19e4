"""Checks of type and rank. The native module checks sizes and values."""

import operator
import sys
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cukernels import _core


def _as_array(value: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be an array with rows of one length: {error}") from None


def as_rows(value: ArrayLike, name: str, *, allow_one: bool = False) -> NDArray[np.float32]:
    """Return `value` as contiguous float32 of shape (n, d), or (d,) if that is allowed."""
    array = _as_array(value, name)
    if array.dtype.kind not in "fiu":
        raise TypeError(
            f"{name} must hold floats or integers, not {array.dtype} (got {type(value).__name__})."
        )
    if array.ndim != 2 and not (allow_one and array.ndim == 1):
        shapes = "(n, d) or (d,)" if allow_one else "(n, d), one vector a row"
        raise ValueError(f"{name} must have shape {shapes}, not {array.shape}.")
    if array.shape[-1] == 0:
        raise ValueError(f"{name} must have a dimension of at least 1, not shape {array.shape}.")
    if array.dtype == np.float32 and array.flags.c_contiguous and array.flags.aligned:
        return array
    # What overflows becomes infinity, which the native module refuses with its row.
    with np.errstate(over="ignore"):
        return array.astype(np.float32, order="C")


def as_mask(value: ArrayLike) -> NDArray[np.bool_]:
    array = _as_array(value, "mask")
    if array.dtype != np.bool_:
        raise TypeError(
            f"mask must hold one bool for each vector, not {array.dtype}. "
            "To allow a list of ids, pass np.isin(np.arange(len(index)), ids)."
        )
    if array.ndim != 1:
        raise ValueError(f"mask must have shape (n,), one bool a vector, not {array.shape}.")
    return np.ascontiguousarray(array)


def as_k(value: SupportsIndex) -> int:
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise TypeError(f"k must be an integer, not {value!r}.")
    k = operator.index(value)
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    if k > sys.maxsize // np.dtype(np.int64).itemsize:
        raise ValueError(f"k is too large for a result array: {k}. Pass len(index) to rank all.")
    return k


def as_metric(value: str) -> _core.Metric:
    if isinstance(value, str) and value in _core.Metric.__members__:
        return _core.Metric.__members__[value]
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f'metric must be "cosine", "dot" or "l2", not {value!r}.')


def check_dtype(value: DTypeLike) -> None:
    if np.dtype(value) != np.float32:
        raise ValueError(f'an index cannot store {np.dtype(value)}. Pass dtype="float32".')
