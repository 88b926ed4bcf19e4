"""NumPy's basic indexing: integers, slices, None and the ellipsis."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from cukernels import _core
from cukernels._array.interop import from_host, is_host_data
from cukernels._array.moving import as_array
from cukernels._devices.placement import native
from cukernels._dtypes import DEVICE_MEMORY

if TYPE_CHECKING:
    from cukernels._array.array import Array


def _checked(item: Any) -> Any:
    if item is None or item is ... or type(item) in (int, slice):
        return item
    is_mask = isinstance(item, bool) or getattr(item, "dtype", None) == np.bool_
    if is_mask or isinstance(item, list | tuple | range) or getattr(item, "ndim", 0) > 0:
        raise TypeError(
            "an Array has no advanced indexing, by a list, an array or a mask. Use integers and "
            "slices, ck.where(mask, a, b), or index a.numpy()."
        )
    try:
        return operator.index(item)
    except TypeError:
        raise IndexError(f"an index is an integer, a slice, None or ..., not {item!r}.") from None


def _view(array: Array, items: tuple[Any, ...]) -> Array:
    items = tuple(map(_checked, items))
    lengths, steps = _core.shape(array), _core.strides(array)
    if items.count(...) > 1:
        raise IndexError("an index may have only one ellipsis (...).")
    named = len(items) - items.count(None) - items.count(...)
    if named > len(lengths):
        raise IndexError(f"{named} indices are too many for shape {lengths}.")

    offset, axis = 0, 0
    shape: list[int] = []
    strides: list[int] = []
    for item in items if ... in items else (*items, ...):
        if item is None:
            shape.append(1)
            strides.append(0)
        elif item is ...:
            end = axis + len(lengths) - named
            shape += lengths[axis:end]
            strides += steps[axis:end]
            axis = end
        elif isinstance(item, slice):
            taken = range(lengths[axis])[item]
            offset += taken.start * steps[axis]
            shape.append(len(taken))
            strides.append(steps[axis] * (taken.step if len(taken) > 1 else 1))
            axis += 1
        else:
            if not -lengths[axis] <= item < lengths[axis]:
                raise IndexError(f"index {item} is out of range for axis {axis} of {lengths}.")
            offset += item % lengths[axis] * steps[axis]
            axis += 1
    return _core.view(array, offset if all(shape) else 0, shape, strides)


def get(array: Array, key: Any) -> Array:
    items = key if isinstance(key, tuple) else (key,)
    view = _view(array, items)
    # One element is a copy, as NumPy's scalar is. Else `a[0], a[1] = a[1], a[0]` would lose one.
    return view if view.ndim or any(item is ... for item in items) else view.copy()


def _identity(array: Array) -> tuple[object, ...]:
    return _core.address(array), array.device, array.dtype, array.shape, array.strides


def put(array: Array, key: Any, value: Any) -> None:
    target = _view(array, key if isinstance(key, tuple) else (key,))
    if isinstance(value, int | float):  # Unlike a copy from the host, a fill does not wait.
        item = np.array(value, target.dtype).tobytes()
        backend = native(_core.gpu_of(target))
        source = _core.full(backend, (), _core.dtype(target), DEVICE_MEMORY, item)
    elif is_host_data(value):
        source = from_host(value, target.dtype)
    else:
        source = as_array(value)
        if _identity(source) == _identity(target):  # The last step of `a[1:] += b`.
            return
    extra = source.ndim - target.ndim
    if extra > 0 and set(source.shape[:extra]) == {1}:
        source = _core.reshape(source, source.shape[extra:])
    _core.copy_into(target, source)
