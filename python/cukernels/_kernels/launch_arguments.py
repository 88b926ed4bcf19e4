"""Turns a launch's arguments into the bytes of the kernel's parameters."""

import ctypes
import struct
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from cukernels import _core
from cukernels._array.array import Array, as_array
from cukernels._array.interop import is_host_data
from cukernels._devices.placement import name_of

_CTYPES = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union)
_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


def _number(value: float, size: int | None, which: str) -> bytes:
    if size is None:
        raise TypeError(
            f"{which} is a Python number, and this driver cannot tell the parameter's size. "
            "Pass a NumPy scalar, such as np.int32(n) or np.float32(x)."
        )
    try:
        if isinstance(value, int) and size in (1, 2, 4, 8):
            return value.to_bytes(size, sys.byteorder, signed=value < 0)
        if size in _FLOAT_FORMATS:
            return struct.pack(f"={_FLOAT_FORMATS[size]}", value)
    except OverflowError:
        raise ValueError(f"{which}, {value}, does not fit its {size}-byte parameter.") from None
    raise TypeError(f"{which} is {value!r}, but its parameter takes {size} bytes.")


def _array(value: Any, gpu: int | None, which: str) -> Array:
    if isinstance(value, np.ndarray) and not (value.flags.aligned and value.dtype.isnative):
        raise ValueError(f"{which} is unaligned or byte-swapped. Pass ck.asarray of it.")
    array = as_array(value)
    if _core.gpu_of(array) != gpu:
        raise ValueError(
            f"{which} is on {array.device}, and the kernel on {name_of(gpu)}. "
            f'Pass ck.asarray(x, device="{name_of(gpu)}").'
        )
    if not _core.contiguous(array):
        raise ValueError(
            f"{which} is not contiguous, and a kernel gets no strides. Pass its copy()."
        )
    return array


def pack(
    kernel: str, arguments: Sequence[Any], sizes: Sequence[int] | None, gpu: int | None
) -> tuple[list[bytes], tuple[Array, ...]]:
    """Return each argument's bytes, and the arrays among them. `sizes` is None if unknown."""
    if sizes is not None and len(arguments) != len(sizes):
        raise TypeError(f"{kernel} takes {len(sizes)} arguments, not {len(arguments)}.")
    values, arrays = [], []
    for index, value in enumerate(arguments):
        which, size = f"argument {index} of {kernel}", None if sizes is None else sizes[index]
        if isinstance(value, (np.generic, bytes, *_CTYPES)):
            packed = value.tobytes() if isinstance(value, np.generic) else bytes(value)
        elif isinstance(value, int | float):
            packed = _number(value, size, which)
        elif value is None:
            packed = struct.pack("P", 0)
        elif isinstance(value, np.ndarray) or not is_host_data(value):
            arrays.append(_array(value, gpu, which))
            packed = struct.pack("P", _core.address(arrays[-1]))
        else:
            raise TypeError(f"{which} must be an array or a number, not {type(value).__name__}.")
        if size is not None and len(packed) != size:
            raise TypeError(
                f"{which} ({type(value).__name__}) has {len(packed)} bytes, but its parameter "
                f"takes {size}. Check the order and the types of the arguments."
            )
        values.append(packed)
    return values, tuple(arrays)
