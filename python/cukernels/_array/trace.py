"""Turns a Python function into instructions for the native interpreter."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from cukernels import _core

NUMBERS = (int, float, np.integer, np.floating)


class Op(enum.IntEnum):
    """In the native order."""

    ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATIVE, RELU, COPY = range(7)


class Program(NamedTuple):
    code: bytes
    constants: list[float]  # They follow the numbers that the function is called with.


def _unsupported(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise TypeError(
            f"a fused function cannot use {what}. It may use +, -, *, / and ck.relu on its "
            "arguments and on numbers; do the rest outside of it."
        )

    return refuse


class Value:
    """Stands for an argument, or for something computed from the arguments."""

    __array_ufunc__ = None  # Makes NumPy's scalars leave the arithmetic to us.

    def __init__(self, trace: _Trace, operands: tuple[Value, ...] = (), op: Op = Op.COPY) -> None:
        self._trace, self._operands, self._op = trace, operands, op

    def _apply(self, op: Op, *operands: object) -> Value:
        return self._trace.operation(op, *operands)

    def __add__(self, other: object) -> Value:
        return self._apply(Op.ADD, self, other)

    def __radd__(self, other: object) -> Value:
        return self._apply(Op.ADD, other, self)

    def __sub__(self, other: object) -> Value:
        return self._apply(Op.SUBTRACT, self, other)

    def __rsub__(self, other: object) -> Value:
        return self._apply(Op.SUBTRACT, other, self)

    def __mul__(self, other: object) -> Value:
        return self._apply(Op.MULTIPLY, self, other)

    def __rmul__(self, other: object) -> Value:
        return self._apply(Op.MULTIPLY, other, self)

    def __truediv__(self, other: object) -> Value:
        return self._apply(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: object) -> Value:
        return self._apply(Op.DIVIDE, other, self)

    def __neg__(self) -> Value:
        return self._apply(Op.NEGATIVE, self, self)

    def _relu(self) -> Value:
        return self._apply(Op.RELU, self, self)

    __bool__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _unsupported("a comparison or a branch")
    __pow__ = __rpow__ = _unsupported("**")
    __matmul__ = __rmatmul__ = _unsupported("@")
    __float__ = __abs__ = _unsupported("other functions")
    sum = mean = reshape = transpose = astype = _unsupported("an array's methods")
    __hash__ = object.__hash__


class _Trace:
    def __init__(self) -> None:
        self.steps: dict[tuple[Op, int, int], Value] = {}
        self.constants: dict[str, Value] = {}  # By their hex form, which tells -0 from 0.

    def value_of(self, operand: Any) -> Value:
        if isinstance(operand, Value) and operand._trace is self:
            return operand
        if isinstance(operand, NUMBERS):
            return self.constants.setdefault(float(operand).hex(), Value(self))
        raise TypeError(
            f"a fused function computes one array from its arguments and numbers, but met "
            f"{type(operand).__name__}. Pass each array as an argument, and return one result."
        )

    def operation(self, op: Op, *operands: object) -> Value:
        a, b = map(self.value_of, operands)
        step = self.steps.setdefault((op, id(a), id(b)), Value(self, (a, b), op))
        _check_limit(len(self.steps), _core.MAX_INSTRUCTIONS, "operations")
        return step


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"a fused function may have at most {limit} {what}. Split it in two.")


def trace(function: Callable[..., Any], is_number: Sequence[bool]) -> Program:
    """Call `function` once, with stand-ins for arguments that are numbers or arrays."""
    recorded = _Trace()
    arguments = [Value(recorded) for _ in is_number]
    result = recorded.value_of(function(*arguments))
    if not result._operands:
        result = recorded.operation(Op.COPY, result, result)

    # Going backwards finds the steps that the result needs, and the last use of each value.
    last_use: dict[int, Value] = {id(result): result}
    for step in reversed(recorded.steps.values()):
        if id(step) in last_use:
            for operand in step._operands:
                last_use.setdefault(id(operand), step)

    arrays = [value for value, number in zip(arguments, is_number, strict=True) if not number]
    numbers = [value for value, number in zip(arguments, is_number, strict=True) if number]
    numbers += recorded.constants.values()
    _check_limit(len(arrays), _core.MAX_INPUTS, "arrays")
    _check_limit(len(numbers), _core.MAX_CONSTANTS, "numbers")
    slots = {id(value): slot for slot, value in enumerate(arrays)}
    slots |= {id(value): _core.MAX_SLOTS + i for i, value in enumerate(numbers)}
    taken = {slot for slot, value in enumerate(arrays) if id(value) in last_use}

    code = bytearray()
    for step in (step for step in recorded.steps.values() if id(step) in last_use):
        taken -= {slots[id(x)] for x in step._operands if last_use[id(x)] is step}
        slot = slots[id(step)] = min(set(range(len(taken) + 1)) - taken)
        _check_limit(slot + 1, _core.MAX_SLOTS, "arrays and results in use at once")
        taken.add(slot)
        code.extend([step._op, slot, *(slots[id(x)] for x in step._operands)])
    return Program(bytes(code), [float.fromhex(text) for text in recorded.constants])
