"""Sums, means and extremes over axes."""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from cukernels import _core
from cukernels._arguments import Shape, as_axes, as_index

if TYPE_CHECKING:
    from cukernels._array.array import Array


class Fold(enum.IntEnum):
    """In the native order."""

    SUM, MAX, MIN, ARGMAX, ARGMIN = range(5)


def refuse_out(out: object) -> None:
    if out is not None:  # np.sum and np.mean always pass it.
        raise TypeError("a reduction takes no out. Pass its result to ck.copyto.")


def _axes(array: Array, axis: Shape | None) -> Sequence[int]:
    return range(array.ndim) if axis is None else as_axes(axis, array.ndim)


def _with_ones(result: Array, array: Array, axes: Sequence[int]) -> Array:
    return _core.reshape(result, [1 if i in axes else n for i, n in enumerate(array.shape)])


def total(
    array: Array, axis: Shape | None, dtype: DTypeLike | None, keepdims: bool, *, mean: bool
) -> Array:
    axes = _axes(array, axis)
    if dtype is None and mean and array.dtype == np.int64:  # Its sum could wrap around.
        dtype = np.float64
    if dtype is not None and dtype != array.dtype:
        array = array.astype(dtype)
    if array.dtype.kind == "f":
        result = _core.reduce(array, axes, Fold.SUM, mean)
    else:
        result = _core.reduce(array, axes, Fold.SUM, False)
        result = result if dtype is None else result.astype(dtype)
        if mean:
            result = result / math.prod(array.shape[i] for i in axes)
            result = result if dtype is None else result.astype(dtype)
    return _with_ones(result, array, axes) if keepdims else result


def extreme(array: Array, fold: Fold, axis: Shape | None, keepdims: bool) -> Array:
    axes = _axes(array, axis)
    if not all(array.shape[i] for i in axes):
        raise ValueError(
            f"there is no {fold.name.lower()} of nothing, and shape {array.shape} is empty along "
            "the axis. Check its size first."
        )
    if fold in (Fold.ARGMAX, Fold.ARGMIN) and axis is None:  # Positions count in C order.
        result = _core.reduce(array.reshape(-1), [0], fold, False)
    else:
        result = _core.reduce(array, axes, fold, False)
    return _with_ones(result, array, axes) if keepdims else result


def position(array: Array, fold: Fold, axis: SupportsIndex | None, keepdims: bool) -> Array:
    return extreme(array, fold, None if axis is None else as_index(axis, "axis"), keepdims)
