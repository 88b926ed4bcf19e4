"""One elementwise operation, on operands of any type. Plain arithmetic on floats is native."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cukernels import _core
from cukernels._arguments import as_numpy
from cukernels._array.interop import from_host, is_host_data
from cukernels._array.moving import as_array, asarray, is_array, moved
from cukernels._array.operations import COMPARISONS, NUMBERS, Op, cheaper_power
from cukernels._array.promotion import working_type
from cukernels._devices.placement import native, place
from cukernels._dtypes import DEVICE_MEMORY, DTYPES, dtype_code

if TYPE_CHECKING:
    from cukernels._array.array import Array

# In the native order.
_OPERATORS = (operator.add, operator.sub, operator.mul, operator.truediv)
_IN_PLACE = (operator.iadd, operator.isub, operator.imul, operator.itruediv)
_EXACT_IN_A_DOUBLE = 1 << 53


def _operand(value: Any) -> Any:
    """A number, an ndarray or an Array, or None for what holds no real numbers."""
    if isinstance(value, NUMBERS):
        return value
    if not is_host_data(value):
        return as_array(value)
    host = as_numpy(value, "the operand")
    if host.dtype.kind not in "fiub":
        return None
    return host if host.ndim else host[()]


def beside(array: Array, value: Any) -> Array | None:
    """Host data comes to an array's device, in the type of the result."""
    if (other := _operand(value)) is None or is_array(other):
        return other
    dtype = np.promote_types(array.dtype, np.asarray(other).dtype)
    return asarray(other, dtype=dtype, device=array.device)


def _lowered(value: Any, dtype: np.dtype[Any], gpu: int | None) -> Array | float:
    """An operand as the native module takes it: an array on the device, or a double."""
    if is_array(value):
        return value
    if isinstance(value, np.ndarray):
        host = from_host(value, None if value.dtype in DTYPES else dtype)
        return moved(host, gpu, _core.dtype(host), DEVICE_MEMORY)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return float(dtype.type(value))
    if abs(int(value)) <= _EXACT_IN_A_DOUBLE:
        return float(value)
    item = np.int64(value)
    return _core.full(native(gpu), (), dtype_code(item.dtype), DEVICE_MEMORY, item.tobytes())


def _run(op: Op, values: Sequence[Any], dtype: np.dtype[Any], gpu: int | None) -> Array:
    inputs: list[Array] = []
    constants: list[float] = []
    slots = []
    for value in values:
        if isinstance(lowered := _lowered(value, dtype, gpu), float):
            slots.append(_core.MAX_SLOTS + len(constants))
            constants.append(lowered)
        else:
            slots.append(len(inputs))
            inputs.append(lowered)
    if op is Op.WHERE:
        condition, x, y = slots
        code = [Op.WHEN, 3, condition, x, Op.UNLESS, 4, condition, y, Op.ADD, 3, 3, 4]
    else:
        code = [op, 0, slots[0], slots[-1]]
    types = dtype_code(dtype), dtype_code(np.bool_ if op in COMPARISONS else dtype)
    return _core.run_program(bytes(code), constants, tuple(inputs), *types)


def _has_negatives(value: Any) -> bool:
    if isinstance(value, NUMBERS):
        return bool(value < 0)
    return value.dtype.kind == "i" and value.size > 0 and bool(value.min().item() < 0)


def compute(op: Op, *operands: Any) -> Any:
    """The result is where the arrays are. Host data alone gives a NumPy array."""
    values = list(map(_operand, operands))
    if unusable := [x for x, value in zip(operands, values, strict=True) if value is None]:
        # Python would go on to compare identities, and quietly find `a == Fraction(1)` false.
        if op in COMPARISONS and isinstance(unusable[0], numbers.Number | list | tuple):
            raise TypeError(
                f"an Array cannot be compared with {unusable[0]!r:.60}. Convert that to floats, or "
                "compare the array's numpy()."
            )
        return NotImplemented
    if op is Op.WHERE and getattr(values[0], "dtype", None) != np.bool_:
        values[0] = values[0] != 0
    if op in COMPARISONS:  # An integer past int64 is past every integer of an array's.
        is_whole = all(x.dtype.kind != "f" for x in values if hasattr(x, "dtype"))
        for i, x in enumerate(values):
            if is_whole and isinstance(x, int) and not -(1 << 63) <= x < 1 << 63:
                values[i] = math.inf if x > 0 else -math.inf
    dtype = working_type(op, values)
    if op is Op.POWER and dtype.kind != "f" and _has_negatives(values[1]):
        raise ValueError("integers have no negative powers. Convert the base to a float first.")
    if op is Op.POWER and (cheaper := cheaper_power(values[1])) is not None:
        op, values = cheaper, values[:1]

    for value in values:
        if is_array(value):
            return _run(op, values, dtype, _core.gpu_of(value))
    if not isinstance(values[0], np.ndarray):  # A program requires one array.
        values[0] = np.asarray(values[0], np.bool_ if op is Op.WHERE else dtype)
    return place(lambda gpu: _run(op, values, dtype, gpu).numpy(), None)


def update(op: Op, target: Array, other: Any) -> Array:
    """The in-place form. As in NumPy, the result may be wider than `target`, but of its kind."""
    result = compute(op, target, other)
    if result is NotImplemented:  # For +=, CPython would hand that to the user as the result.
        raise TypeError(f"unsupported operand for an Array: {type(other).__name__}.")
    if not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(f"{target.dtype} cannot hold {result.dtype} results. Use astype first.")
    _core.copy_into(target, result)
    return target


def operate(this: Array, code: int, left: Any, right: Any, in_place: bool) -> Any:
    """+, -, * and /, where `this` is an operand. Floats go back to the native operators."""
    other = right if left is this else left
    if this.dtype.kind == "f":
        is_number = isinstance(other, np.integer | np.floating)
        fits = is_number and np.promote_types(this.dtype, other.dtype) == this.dtype
        if fits or (in_place and not is_number) or type(other) is np.ndarray:
            ready = float(other) if fits else beside(this, other)
            if ready is not None:
                run: Any = (_IN_PLACE if in_place else _OPERATORS)[code]
                return run(this, ready) if left is this else run(ready, this)
    return update(Op(code), this, other) if in_place else compute(Op(code), left, right)
