"""Sharing memory with other libraries: NumPy, DLPack and __cuda_array_interface__.

Array is built on this module, which therefore knows arrays only through the native module.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cukernels import _core
from cukernels._arguments import as_numpy
from cukernels._devices.placement import backend, name_of, native, resolve
from cukernels._dtypes import DEVICE_MEMORY, DTYPES, MEMORIES, dtype_code

_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13  # DLPack's types of device.
_NO_WAIT, _LEGACY = -1, 1  # In both protocols, stream 0 is forbidden and 1 is the default stream.
_NUMPY = np.ndarray | np.generic


def is_host_data(value: object) -> bool:
    """NumPy's arrays, lists and numbers have no device. Other libraries' arrays have one."""
    return isinstance(value, _NUMPY) or not (
        hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")
    )


def from_host(value: Any, dtype: DTypeLike | None = None) -> _core.RegisteredArray:
    """Return host data as an array on the CPU, sharing its memory if that can be done."""
    host = as_numpy(value, "the input")
    if host.dtype.kind not in "fiub":
        raise TypeError(
            f"an array holds real numbers, not {host.dtype} (got {type(value).__name__})."
        )
    wanted = host.dtype.newbyteorder("=") if dtype is None else np.dtype(dtype)
    code = dtype_code(wanted)
    if host.dtype != wanted or not host.flags.aligned:
        given, host = host, host.astype(wanted)
        # As in NumPy, an array's integers wrap around, and Python's must fit.
        is_python = not isinstance(value, _NUMPY)
        if is_python and {given.dtype.kind, wanted.kind} <= {"i", "u"} and (host != given).any():
            raise ValueError(f"{wanted} cannot hold {given[host != given][0]}. Pass a wider dtype.")
    return _core.from_numpy(host, code)


def shared(host: NDArray[Any], otherwise: type[np.generic]) -> _core.RegisteredArray:
    """The native module reads any layout, and any type that an Array can have."""
    return from_host(host, None if host.dtype in DTYPES else otherwise)


def gpu_of(value: Any) -> int | None:
    """Return where another library's array is."""
    if not hasattr(value, "__dlpack__"):
        address = value.__cuda_array_interface__["data"][0]
        if not address or backend() != "cuda":
            return resolve("cuda")
        return resolve(name_of(_core.gpu_holding(address)))
    kind, ordinal = value.__dlpack_device__()
    if kind in (_CPU, _CUDA_HOST):
        return None
    if kind not in (_CUDA, _CUDA_MANAGED):
        raise ValueError(
            f"the array is on a device of DLPack type {kind}, which is neither the CPU nor an "
            "NVIDIA GPU. Move it to one of those first."
        )
    return resolve(name_of(ordinal))


def _capsule(value: Any, gpu: int | None) -> Any:
    stream = None if gpu is None else native(gpu).current_stream().handle() or _LEGACY
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # A producer from before DLPack 1.0.
        return value.__dlpack__(stream=stream)


def _interface(value: Any, gpu: _core.Backend) -> Any:
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ValueError("a masked array cannot be shared. Fill in its masked elements first.")
    if stream := interface.get("stream"):
        gpu.current_stream().follow(gpu.adopt_stream(stream, None))
    return interface


def from_foreign(value: Any) -> _core.RegisteredArray:
    """Share another library's array. The current stream waits for the work that produces it."""
    gpu = gpu_of(value)
    if hasattr(value, "__dlpack__"):
        return _core.from_dlpack(_capsule(value, gpu), native(gpu))
    return _from_interface(value, native(gpu))


def _from_interface(value: Any, gpu: _core.Backend) -> _core.RegisteredArray:
    interface = _interface(value, gpu)
    dtype, shape, strides = (
        np.dtype(interface["typestr"]),
        interface["shape"],
        interface.get("strides"),
    )
    code = dtype_code(dtype)
    if strides is not None:
        if len(strides) != len(shape) or any(stride % dtype.itemsize for stride in strides):
            raise ValueError(f"strides {strides} do not step whole {dtype} items. Pass a copy.")
        strides = [stride // dtype.itemsize for stride in strides]
    address, read_only = interface["data"]
    return _core.from_address(gpu, address, code, shape, strides, bool(read_only), value)


def to_interface(array: _core.ArrayBase) -> dict[str, Any]:
    gpu = _core.gpu_of(array)
    if gpu is None:
        raise AttributeError("an array on the CPU has no __cuda_array_interface__.")
    _core.hand_to_current_stream(array)
    shape, dtype = _core.shape(array), DTYPES[_core.dtype(array)]
    strides = tuple(stride * dtype.itemsize for stride in _core.strides(array))
    return {
        "version": 3,
        "shape": shape,
        "typestr": dtype.str,
        "strides": None if _core.contiguous(array) else strides,
        "data": (_core.address(array) if math.prod(shape) else 0, _core.read_only(array)),
        "stream": native(gpu).current_stream().handle() or _LEGACY,
    }


def dlpack_device(array: _core.ArrayBase) -> tuple[int, int]:
    """Few consumers take DLPack's own types for pinned and unified memory."""
    gpu = _core.gpu_of(array)
    if gpu is None or MEMORIES[_core.memory(array)] == "pinned":
        return _CPU, 0
    return _CUDA, gpu


def to_dlpack(
    array: _core.ArrayBase,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    versioned = max_version is not None and max_version[0] >= 1
    here = dlpack_device(array)
    kind, ordinal = there = here if dl_device is None else (int(dl_device[0]), dl_device[1])
    if kind not in (_CPU, _CUDA):
        raise BufferError(f"an array cannot be sent to a device of DLPack type {kind}.")
    obstacle = ""
    if there != here:
        obstacle = "is on another device"
    elif _core.read_only(array) and not versioned:
        obstacle = "is read-only, which the consumer's version of DLPack cannot say"
    elif any(stride < 0 for stride in _core.strides(array)):
        obstacle = "has a negative stride, which ends the process in PyTorch"
    if obstacle and copy is False:
        raise BufferError(f"the array must be copied, because it {obstacle}. Allow a copy.")
    if obstacle or copy:
        target = native(None if kind == _CPU else resolve(name_of(ordinal)))
        array = _core.copy(array, target, _core.dtype(array), DEVICE_MEMORY)

    if kind == _CPU and _core.gpu_of(array) is not None:
        _core.host_view(array, DTYPES[_core.dtype(array)])  # Waits for the work on it.
    elif kind == _CUDA and stream != _NO_WAIT:
        _hand_over(array, native(ordinal), stream or _LEGACY)
    return _core.to_dlpack(array, there, versioned, bool(obstacle or copy))


def _hand_over(array: _core.ArrayBase, gpu: _core.Backend, stream: int) -> None:
    """Order the consumer's stream after the work on the array."""
    _core.hand_to_current_stream(array)
    consumer = gpu.adopt_stream(stream, None)
    if stream != _LEGACY:
        # The consumer may destroy this stream, so the array must not remember it.
        consumer.follow(gpu.current_stream())
        return
    consumer.push()
    try:
        _core.hand_to_current_stream(array)
    finally:
        consumer.pop()
