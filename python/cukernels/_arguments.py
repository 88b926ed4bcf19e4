"""Checks of type and rank. The native module checks sizes and values."""

import operator
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cukernels import _core


def as_numpy(value: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be an array with rows of one length: {error}") from None


def as_rows(value: ArrayLike, name: str, *, allow_one: bool = False) -> NDArray[np.float32]:
    """Return `value` as contiguous float32 of shape (n, d), or (d,) if that is allowed."""
    array = as_numpy(value, name)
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
    array = as_numpy(value, "mask")
    if array.dtype != np.bool_:
        raise TypeError(
            f"mask must hold one bool for each vector, not {array.dtype}. "
            "To allow a list of ids, pass np.isin(np.arange(len(index)), ids)."
        )
    if array.ndim != 1:
        raise ValueError(f"mask must have shape (n,), one bool a vector, not {array.shape}.")
    return np.ascontiguousarray(array)


def _index(value: Any, name: str) -> int:
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    return operator.index(value)


def as_integer(value: object, name: str, least: int) -> int:
    number = _index(value, name)
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}.")
    if number > sys.maxsize:
        raise ValueError(f"{name} is too large: {number} does not fit in 63 bits.")
    return number


def as_shape(value: object, name: str = "shape") -> tuple[int, ...]:
    """Return an integer, or several, as a tuple. The native module checks signs and sizes."""
    several = (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )
    values: Any = value if several else [value]
    shape = tuple([_index(length, f"each number in {name}") for length in values])
    if any(abs(length) > sys.maxsize for length in shape):
        raise ValueError(f"{name} is too large: {shape} does not fit in 63 bits.")
    return shape


def as_axes(value: object, ndim: int) -> tuple[int, ...]:
    """Return an axis, or several, as distinct numbers from 0."""
    axes = as_shape(value, "axis")
    if not all(-ndim <= axis < ndim for axis in axes):
        raise ValueError(f"axis {value} is out of range for an array with {ndim} axes.")
    axes = tuple([axis % ndim for axis in axes])
    if len(set(axes)) != len(axes):
        raise ValueError(f"axis {value} names an axis twice. Name each once.")
    return axes


def as_k(value: SupportsIndex) -> int:
    k = as_integer(value, "k", 1)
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
