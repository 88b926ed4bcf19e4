"""Elementwise functions. Each takes arrays, host data, or the values of a fused function."""

from typing import Any

from cukernels._array.array import Array
from cukernels._array.elementwise import compute
from cukernels._array.operations import Op
from cukernels._array.value import Value


def _apply(op: Op, *operands: Any) -> Any:
    for operand in operands:
        if isinstance(operand, Value):
            return operand._call(op, *operands)
    result = compute(op, *operands)
    if result is NotImplemented:
        given = ", ".join(type(operand).__name__ for operand in operands)
        raise TypeError(f"{op.name.lower()} takes arrays of real numbers, or numbers, not {given}.")
    return result


def relu(x: Any) -> Any:
    """Return max(x, 0) for each element. NaN stays NaN. Host data gives a NumPy array."""
    return x._relu() if isinstance(x, Array) else _apply(Op.RELU, x)


def where(condition: Any, x: Any, y: Any, /) -> Any:
    """Return `x` where `condition` is not zero, and `y` elsewhere. The three broadcast."""
    return _apply(Op.WHERE, condition, x, y)


def maximum(x: Any, y: Any, /) -> Any:
    """Return the greater of each pair of elements, or NaN if either is."""
    return _apply(Op.MAXIMUM, x, y)


def minimum(x: Any, y: Any, /) -> Any:
    """Return the lesser of each pair of elements, or NaN if either is."""
    return _apply(Op.MINIMUM, x, y)


def exp(x: Any, /) -> Any:
    """Return e to the power of each element."""
    return _apply(Op.EXP, x)


def log(x: Any, /) -> Any:
    """Return the natural logarithm of each element."""
    return _apply(Op.LOG, x)


def sqrt(x: Any, /) -> Any:
    """Return the square root of each element."""
    return _apply(Op.SQRT, x)


def tanh(x: Any, /) -> Any:
    """Return the hyperbolic tangent of each element."""
    return _apply(Op.TANH, x)
