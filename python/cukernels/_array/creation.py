"""New arrays. With `device=None` each moves to the CPU, with a warning, if the GPU is full."""

import numpy as np
from numpy.typing import DTypeLike

from cukernels import _core
from cukernels._arguments import Shape, as_shape
from cukernels._array.array import Array
from cukernels._array.inputs import as_scalar
from cukernels._devices.placement import DeviceLike, native, place
from cukernels._dtypes import Memory, dtype_code, memory_code


def empty(
    shape: Shape,
    *,
    dtype: DTypeLike = "float64",
    device: DeviceLike = None,
    memory: Memory = "device",
) -> Array:
    """Return an array whose values are not set."""
    settings = as_shape(shape), dtype_code(dtype), memory_code(memory)
    return place(lambda gpu: _core.empty(native(gpu), *settings), device)


def full(
    shape: Shape,
    fill_value: float,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    memory: Memory = "device",
) -> Array:
    """Return an array filled with one number, by default in the type that NumPy gives it."""
    fill_value = as_scalar(fill_value, "fill_value")
    if not isinstance(fill_value, int | float | np.integer | np.floating | np.bool_):
        raise TypeError(f"fill_value must be a real number, not {fill_value!r}.")
    try:
        value = np.array(fill_value, dtype)
    except OverflowError:
        raise ValueError(f"{dtype} cannot hold {fill_value}. Pass a wider dtype.") from None
    settings = as_shape(shape), dtype_code(value.dtype), memory_code(memory), value.tobytes()
    return place(lambda gpu: _core.full(native(gpu), *settings), device)


def zeros(
    shape: Shape,
    *,
    dtype: DTypeLike = "float64",
    device: DeviceLike = None,
    memory: Memory = "device",
) -> Array:
    """Return an array of zeros."""
    return full(shape, 0.0, dtype=dtype, device=device, memory=memory)


def ones(
    shape: Shape,
    *,
    dtype: DTypeLike = "float64",
    device: DeviceLike = None,
    memory: Memory = "device",
) -> Array:
    """Return an array of ones."""
    return full(shape, 1.0, dtype=dtype, device=device, memory=memory)
