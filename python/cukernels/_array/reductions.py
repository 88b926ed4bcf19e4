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


_SUM = int(Fold.SUM)  # Looking up a member takes a tenth as long as a small sum.


def _axes(array: Array, axis: Shape | None) -> Sequence[int]:
    ndim = len(_core.shape(array))
    return range(ndim) if axis is None else as_axes(axis, ndim)


def _with_ones(result: Array, array: Array, axes: Sequence[int]) -> Array:
    return _core.reshape(result, [1 if i in axes else n for i, n in enumerate(array.shape)])


def _total_of_integers(
    array: Array, axes: Sequence[int], dtype: DTypeLike | None, mean: bool
) -> Array:
    if mean and dtype is None and array.dtype == np.int64:  # Its sum could wrap around.
        return _core.reduce(array.astype(np.float64), axes, _SUM, mean)
    result = _core.reduce(array, axes, _SUM, False)
    if dtype is not None:
        result = result.astype(dtype)
    if not mean:
        return result
    result = result / math.prod(array.shape[i] for i in axes)
    return result if dtype is None else result.astype(dtype)


def total(
    array: Array,
    axis: Shape | None,
    dtype: DTypeLike | None,
    out: object,
    keepdims: bool,
    *,
    mean: bool,
) -> Array:
    if out is not None:  # np.sum and np.mean always pass it.
        raise TypeError("sum and mean take no out. Pass their result to ck.copyto.")
    axes = _axes(array, axis)
    if dtype is not None and dtype != array.dtype:
        array = array.astype(dtype)
    if array.dtype.kind == "f":
        result = _core.reduce(array, axes, _SUM, mean)
    else:
        result = _total_of_integers(array, axes, dtype, mean)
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
