"""Turns a Python function into instructions for the native interpreter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cukernels import _core
from cukernels._array.operations import COMPARISONS, NUMBERS, Op, cheaper_power, check_for_bools
from cukernels._array.value import Value

# These give a bool when their operands are bools.
_LOGICAL = frozenset({Op.MAXIMUM, Op.MINIMUM, Op.MULTIPLY, Op.ABSOLUTE, Op.RELU, Op.COPY})


class Program(NamedTuple):
    code: bytes
    constants: list[float]  # They follow the numbers that the function is called with.
    gives_bools: bool


class Trace:
    def __init__(self) -> None:
        self.steps: dict[tuple[Op, int, int, bool], Value] = {}
        # By their hex form, which tells -0 from 0, and by whether they are bools.
        self.constants: dict[tuple[str, bool], Value] = {}

    def value_of(self, operand: Any) -> Value:
        if isinstance(operand, Value) and operand._trace is self:
            return operand
        if isinstance(operand, NUMBERS):
            is_bool = isinstance(operand, bool | np.bool_)
            key = float(operand).hex(), is_bool
            return self.constants.setdefault(key, Value(self, is_bool=is_bool))
        raise TypeError(
            f"a fused function computes one array from its arguments and numbers, but met "
            f"{type(operand).__name__}. Pass each array as an argument, and return one result."
        )

    def operation(self, op: Op, *operands: object) -> Value:
        if op is Op.POWER and (cheaper := cheaper_power(operands[1])) is not None:
            base = self.value_of(operands[0])
            return self._step(cheaper, base, base, is_bool=False)
        values = list(map(self.value_of, operands))
        a, b = values[0], values[-1]
        if op is Op.WHERE:
            x, y = self._step(Op.WHEN, a, values[1]), self._step(Op.UNLESS, a, b)
            return self._step(Op.ADD, x, y, is_bool=values[1]._is_bool and b._is_bool)
        on_bools = a._is_bool and b._is_bool
        if on_bools:
            check_for_bools(op)
            op = Op.MAXIMUM if op is Op.ADD else op
        return self._step(op, a, b, is_bool=op in COMPARISONS or (on_bools and op in _LOGICAL))

    def _step(self, op: Op, a: Value, b: Value, *, is_bool: bool = False) -> Value:
        step = self.steps.setdefault((op, id(a), id(b), is_bool), Value(self, (a, b), op, is_bool))
        _check_limit(len(self.steps), _core.MAX_INSTRUCTIONS, "operations")
        return step


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"a fused function may have at most {limit} {what}. Split it in two.")


def trace(function: Callable[..., Any], is_number: Sequence[bool]) -> Program:
    """Call `function` once, with stand-ins for arguments that are numbers or arrays."""
    recorded = Trace()
    arguments = [Value(recorded) for _ in is_number]
    result = recorded.value_of(function(*arguments))
    if not result._operands:
        result = recorded.operation(Op.COPY, result)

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
    constants = [float.fromhex(text) for text, _ in recorded.constants]
    return Program(bytes(code), constants, result._is_bool)
