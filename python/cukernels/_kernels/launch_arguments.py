"""Checks a launch's arguments, and turns them into the bytes of the kernel's parameters.

What cannot be meant is refused. What may be a deliberate reinterpretation passes, with a warning.
"""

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
from cukernels._kernels.parameters import ANY_INT32, Parameter
from cukernels._messages import warn

_CTYPES = (ctypes._SimpleCData, ctypes.Structure, ctypes.Union)
_FLOAT_FORMATS = {2: "=e", 4: "=f", 8: "=d"}
_FIRST_PAGE = 4096  # No system maps it.


def _mismatch(parameter: Parameter, given: object) -> str:
    return f"{parameter.label} is {given}, but its parameter is {parameter.declared}"


def _warn_of_bits(parameter: Parameter, given: object, fix: str) -> None:
    warn(f"{_mismatch(parameter, given)}, so the kernel reinterprets its bits. {fix}")


def _integer(value: int, size: int, parameter: Parameter) -> bytes:
    packed, dtype = value.to_bytes(size, sys.byteorder, signed=value < 0), parameter.dtype
    if dtype is None or parameter.declared == ANY_INT32:
        return packed
    if parameter.is_pointer:
        if 0 < value < _FIRST_PAGE:
            raise TypeError(f"{_mismatch(parameter, value)}. Pass an array.")
        return packed
    highest = 1 if dtype.kind == "b" else (1 << 8 * size - (dtype.kind == "i")) - 1
    if value > highest or (value < 0 and dtype.kind != "i"):
        _warn_of_bits(parameter, value, "If that is meant, pass a NumPy scalar.")
    return packed


def _bfloat16(value: float) -> bytes:
    """The upper half of a float32, rounded to even."""
    (bits,) = struct.unpack("=I", struct.pack("=f", value))
    return struct.pack("=H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 & 0xFFFF)


def _number(value: float, parameter: Parameter) -> bytes:
    label, size, declared, is_pointer, dtype, _ = parameter
    if size is None:
        raise TypeError(
            f"{label} is a Python number, and this driver cannot tell the parameter's size. "
            "Pass a NumPy scalar, such as np.int32(n) or np.float32(x)."
        )
    wants_float = not is_pointer and dtype is not None and dtype.kind == "f"
    if isinstance(value, float) and not wants_float and (is_pointer or dtype is not None):
        fix = "an array" if is_pointer else "an int"
        raise TypeError(f"{_mismatch(parameter, value)}. Pass {fix}.")
    try:
        if declared == "__nv_bfloat16":
            return _bfloat16(float(value))
        if isinstance(value, int) and not wants_float and size in (1, 2, 4, 8):
            return _integer(value, size, parameter)
        if size in _FLOAT_FORMATS:
            return struct.pack(_FLOAT_FORMATS[size], float(value))
    except OverflowError:
        raise ValueError(f"{label}, {value}, does not fit its {size}-byte parameter.") from None
    raise TypeError(f"{label} is {value!r}, but its parameter takes {size} bytes.")


def _check_scalar(value: Any, parameter: Parameter) -> None:
    """Bytes and records have no type to compare."""
    if isinstance(value, np.generic):
        kind = value.dtype.kind
    elif isinstance(value, ctypes._SimpleCData):
        kind = "f" if isinstance(value.value, float) else "i"
    else:
        return
    if kind in "fiub" and (parameter.is_pointer or parameter.dtype is not None):
        wanted = np.dtype(np.uintp if parameter.is_pointer else parameter.dtype)
        if (kind == "f") != (wanted.kind == "f"):
            fix = f"Pass np.{wanted}, or bytes if that is meant."
            _warn_of_bits(parameter, f"of type {type(value).__name__}", fix)


def _check_address(array: Array | None, parameter: Parameter) -> None:
    if array is not None and _core.read_only(array) and parameter.may_be_written:
        warn(f"{_mismatch(parameter, 'read-only')}. Declare it const, or pass a copy.")
    wanted = parameter.dtype
    if wanted is None:
        return
    if not parameter.is_pointer:
        mismatch = _mismatch(parameter, "None" if array is None else "an array")
        if wanted.kind == "f":
            raise TypeError(f"{mismatch}. Check the order of the arguments.")
        warn(f"{mismatch}, so the kernel gets an address. If that is meant, pass it as an int.")
    elif array is not None and (given := array.dtype) != wanted:
        floats = (given.kind == "f") + (wanted.kind == "f")
        what = f"an array of {given}"
        fix = f"Pass an array of {wanted}, or declare the parameter void* if that is meant."
        # float64 is the default type, so it comes by accident. Narrower floats are often packed.
        if floats == 2 and given == np.float64 and not parameter.is_vector:
            raise TypeError(f"{_mismatch(parameter, what)}. {fix}")
        if floats or given.itemsize != wanted.itemsize:
            _warn_of_bits(parameter, what, fix)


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
    kernel: str, arguments: Sequence[Any], parameters: Sequence[Parameter] | None, gpu: int | None
) -> tuple[list[bytes], tuple[Array, ...]]:
    """Return each argument's bytes, and the arrays among them. `parameters` is None if unknown."""
    if parameters is None:
        parameters = [Parameter(f"argument {at} of {kernel}", None) for at in range(len(arguments))]
    if len(arguments) != len(parameters):
        raise TypeError(f"{kernel} takes {len(parameters)} arguments, not {len(arguments)}.")
    values, arrays = [], []
    for value, parameter in zip(arguments, parameters, strict=True):
        which, size, array = parameter.label, parameter.size, None
        if isinstance(value, (np.generic, bytes, *_CTYPES)):
            packed = value.tobytes() if isinstance(value, np.generic) else bytes(value)
        elif isinstance(value, (int, float)):
            values.append(_number(value, parameter))
            continue
        elif value is None:
            packed = struct.pack("P", 0)
        elif isinstance(value, (Array, np.ndarray)) or not is_host_data(value):
            arrays.append(array := _array(value, gpu, which))
            packed = struct.pack("P", _core.address(array))
        else:
            raise TypeError(f"{which} must be an array or a number, not {type(value).__name__}.")
        if size is not None and len(packed) != size:
            raise TypeError(
                f"{which} ({type(value).__name__}) has {len(packed)} bytes, but its parameter "
                f"takes {size}. Check the order and the types of the arguments."
            )
        if value is None or array is not None:
            _check_address(array, parameter)
        else:
            _check_scalar(value, parameter)
        values.append(packed)
    return values, tuple(arrays)
