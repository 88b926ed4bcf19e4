"""Getting data into arrays, and from one device or type to another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import DTypeLike

from cukernels import _core
from cukernels._arguments import as_numpy
from cukernels._array.interop import from_foreign, from_host, is_host_data
from cukernels._devices.placement import DeviceLike, name_of, native, place, resolve
from cukernels._dtypes import Memory, dtype_code, memory_code
from cukernels._messages import log

if TYPE_CHECKING:
    from cukernels._array.array import Array


def is_array(value: object) -> TypeGuard[Array]:
    """For the modules that Array is built on, which cannot import it."""
    return isinstance(value, _core.ArrayBase)


def moved(array: Array, gpu: int | None, dtype: int, memory: int) -> Array:
    source = _core.gpu_of(array)
    if (source, _core.dtype(array), _core.memory(array)) == (gpu, dtype, memory):
        return array
    if source != gpu:
        log.debug("copying %d bytes from %s to %s", array.nbytes, name_of(source), name_of(gpu))
    return _core.copy(array, native(gpu), dtype, memory)


def as_array(value: Any) -> Array:
    """Return `value` as an Array where it is. Host data is on the CPU."""
    if is_array(value):
        return value
    if is_host_data(value):
        return from_host(value)
    return from_foreign(value)


def asarray(
    x: Any, *, dtype: DTypeLike | None = None, device: DeviceLike = None, memory: Memory = "device"
) -> Array:
    """Return `x` as an Array, sharing its memory unless the type, device or memory must change.

    `x` is host data (a NumPy array, a list or a number), an Array, or another library's array with
    `__dlpack__` or `__cuda_array_interface__`. By default an array stays on its device, and host
    data goes to the current one, or to the CPU with a warning if that is full.
    """
    kind = memory_code(memory)
    if is_host_data(x):
        host = from_host(x, dtype)
        return place(lambda gpu: moved(host, gpu, _core.dtype(host), kind), device)
    array = as_array(x)
    gpu = _core.gpu_of(array) if device is None else resolve(device)
    return moved(array, gpu, _core.dtype(array) if dtype is None else dtype_code(dtype), kind)


def from_dlpack(x: Any) -> Array:
    """Return an Array that shares the memory of any array with `__dlpack__`, on its device."""
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"{type(x).__name__} has no __dlpack__ method. Use ck.asarray.")
    return as_array(x)


def copyto(dst: Any, src: Any) -> None:
    """Write `src`, broadcast and converted, into the array `dst`. They may be on any devices.

    Between a GPU's memory and pinned memory the copy is queued, and can overlap other work.
    """
    if is_host_data(dst) and not isinstance(dst, np.ndarray):
        raise TypeError(f"dst must be an array, not {type(dst).__name__}.")
    if isinstance(dst, np.ndarray) and not (dst.flags.aligned and dst.dtype.isnative):
        raise ValueError("dst must be aligned and in native byte order. Use np.copyto for others.")
    target = as_array(dst)
    source = as_numpy(src, "src") if is_host_data(src) else as_array(src)
    if source.dtype.kind == "f" and target.dtype.kind != "f":
        raise TypeError(f"{target.dtype} cannot hold {source.dtype} values. Use astype first.")
    if isinstance(source, np.ndarray):
        source = from_host(src, target.dtype)
    _core.copy_into(target, source)
