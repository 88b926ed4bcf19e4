"""NumPy 2's rules for the type of a result, whichever NumPy is installed."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from cukernels._array.operations import COMPARISONS, Op, check_for_bools


def is_weak(value: object) -> bool:
    """Python's numbers take the type of the other operands, where that is of their kind."""
    return isinstance(value, int | float) and not isinstance(value, bool | np.generic)


def _common_type(values: Sequence[Any]) -> np.dtype[Any]:
    strong = (getattr(x, "dtype", np.bool_) for x in values if not is_weak(x))
    dtype = functools.reduce(np.promote_types, strong, np.dtype(np.bool_))
    weak = [x for x in values if is_weak(x)]
    if dtype.kind != "f" and any(isinstance(x, float) for x in weak):
        return np.dtype(np.float64)
    return np.dtype(np.int64) if weak and dtype.kind == "b" else dtype


def _fits(value: object, dtype: np.dtype[Any]) -> bool:
    if dtype.kind not in "iu" or not isinstance(value, int):
        return True
    return bool(np.iinfo(dtype).min <= value <= np.iinfo(dtype).max)


def working_type(op: Op, values: Sequence[Any]) -> np.dtype[Any]:
    """The type that the operands are converted to. Only a comparison's result has another."""
    dtype = _common_type(values[1:] if op is Op.WHERE else values)
    if dtype.kind == "f":
        return dtype
    if op is Op.DIVIDE:
        return np.dtype(np.float64)
    if op in (Op.EXP, Op.LOG, Op.SQRT, Op.TANH):
        return np.promote_types(dtype, np.float16)
    if op in COMPARISONS:  # Any of Python's integers can be compared with.
        # The array beside a uint64 has at most 32 bits, so float64 orders the two exactly.
        return np.dtype(np.float64) if dtype == np.uint64 else dtype
    if dtype.kind == "b":
        check_for_bools(op)
        return np.dtype(np.int8) if op is Op.POWER else dtype
    for value in values:
        if not _fits(value, dtype):
            raise OverflowError(f"{dtype} cannot hold {value}. Use astype for a wider type first.")
    return dtype
