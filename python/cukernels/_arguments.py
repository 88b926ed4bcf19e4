"""Checks of numbers, shapes and axes."""

import operator
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

Shape = SupportsIndex | Iterable[SupportsIndex]


def _is_masked(value: Any) -> bool:
    """Also for a list of masked rows, whose masks NumPy would drop."""
    if "numpy.ma" not in sys.modules:
        return False
    parts = value if isinstance(value, (list, tuple)) else [value]
    may_be = any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, parts)))
    return may_be and any(map(np.ma.is_masked, parts))


def as_numpy(value: ArrayLike, name: str) -> NDArray[Any]:
    if type(value) is not np.ndarray and _is_masked(value):
        raise ValueError(f"{name} has masked elements, which would count. Pass its filled(value).")
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be an array with rows of one length: {error}") from None


def as_index(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    return operator.index(value)


def as_integer(value: object, name: str, minimum: int) -> int:
    number = as_index(value, name)
    if number < minimum:
        raise ValueError(f"{name} must be at least {minimum}, not {number}.")
    if number > sys.maxsize:
        raise ValueError(f"{name} is too large: {number} does not fit in 63 bits.")
    return number


def as_shape(value: object, name: str = "shape") -> tuple[int, ...]:
    """Return an integer, or several, as a tuple. The native module checks signs and sizes."""
    several = type(value) is tuple or (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )
    values: Any = value if several else [value]
    shape = tuple([as_index(length, f"each number in {name}") for length in values])
    if shape and max(map(abs, shape)) > sys.maxsize:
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
