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

# Of an argument: whether it is passed as a constant, whether it is a number (NumPy's are passed as
# arrays, for their types), and whether it is a mask.
Kind = tuple[bool, bool, bool]


class Program(NamedTuple):
    code: bytes
    constants: list[float]  # They follow the numbers that the function is called with.
    gives_bools: bool


class Node:
    """An argument, a constant, or one operation on two earlier nodes."""

    def __init__(
        self,
        op: Op = Op.COPY,
        operands: tuple[Node, ...] = (),
        *,
        is_number: bool,
        is_bool: bool = False,
    ) -> None:
        self.op, self.operands, self.is_number, self.is_bool = op, operands, is_number, is_bool
        self.has_comparison: bool = op in COMPARISONS or any(x.has_comparison for x in operands)


class Trace:
    def __init__(self) -> None:
        self.steps: dict[tuple[Op, Node, Node, bool], Node] = {}
        # By their hex form, which tells -0 from 0, and by whether they are bools.
        self.constants: dict[tuple[str, bool], Node] = {}

    def node_of(self, operand: Any) -> Node:
        if isinstance(operand, Value) and operand._trace is self:
            return operand._node
        if type(operand) is np.ndarray and operand.ndim == 0:  # Such as ck.sqrt(2).
            operand = operand[()]
        if isinstance(operand, NUMBERS):
            is_bool = isinstance(operand, bool | np.bool_)
            new = Node(is_number=True, is_bool=is_bool)
            return self.constants.setdefault((float(operand).hex(), is_bool), new)
        raise TypeError(
            f"a fused function computes one array from its arguments and numbers, but met "
            f"{type(operand).__name__}. Pass each array as an argument, and return one result."
        )

    def operation(self, op: Op, *operands: object, in_python: bool = False) -> Node:
        """`in_python` means Python's own arithmetic, in which bools are numbers."""
        if op is Op.POWER and (cheaper := cheaper_power(operands[1])) is not None:
            base = self.node_of(operands[0])
            return self._step(cheaper, base, base)
        nodes = list(map(self.node_of, operands))
        a, b = nodes[0], nodes[-1]
        if op is Op.WHERE:
            x, y = self._step(Op.WHEN, a, nodes[1]), self._step(Op.UNLESS, a, b)
            return self._step(Op.ADD, x, y, is_bool=nodes[1].is_bool and b.is_bool)
        on_bools = a.is_bool and b.is_bool and not in_python
        if on_bools:
            # Release 0.1.0, which has no comparisons, negates and subtracts masks as numbers.
            if a.has_comparison or b.has_comparison:
                check_for_bools(op)
            op = Op.MAXIMUM if op is Op.ADD else op
        return self._step(op, a, b, is_bool=op in COMPARISONS or (on_bools and op in _LOGICAL))

    def _step(self, op: Op, a: Node, b: Node, *, is_bool: bool = False) -> Node:
        new = Node(op, (a, b), is_number=a.is_number and b.is_number, is_bool=is_bool)
        step = self.steps.setdefault((op, a, b, is_bool), new)
        _check_limit(len(self.steps), _core.MAX_INSTRUCTIONS, "operations")
        return step


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"a fused function may have at most {limit} {what}. Split it in two.")


def trace(function: Callable[..., Any], kinds: Sequence[Kind]) -> Program:
    """Call `function` once, with stand-ins for arguments that are numbers or arrays."""
    recorded = Trace()
    arguments = [Node(is_number=number, is_bool=mask) for _, number, mask in kinds]
    values = [
        Value(recorded, node, is_python=constant)
        for node, (constant, _, _) in zip(arguments, kinds, strict=True)
    ]
    returned = function(*values)
    result = recorded.node_of(returned)
    if not result.operands:
        result = recorded.operation(Op.COPY, returned)

    # Going backwards finds the steps that the result needs, and the last use of each node.
    last_use = {result: result}
    for step in reversed(recorded.steps.values()):
        if step in last_use:
            for operand in step.operands:
                last_use.setdefault(operand, step)

    arrays = [node for node, (constant, _, _) in zip(arguments, kinds, strict=True) if not constant]
    numbers = [node for node in arguments if node not in arrays] + list(recorded.constants.values())
    _check_limit(len(arrays), _core.MAX_INPUTS, "arrays")
    _check_limit(len(numbers), _core.MAX_CONSTANTS, "numbers")
    slots = {node: slot for slot, node in enumerate(arrays)}
    slots |= {node: _core.MAX_SLOTS + i for i, node in enumerate(numbers)}
    taken = {slot for slot, node in enumerate(arrays) if node in last_use}

    code = bytearray()
    for step in (step for step in recorded.steps.values() if step in last_use):
        taken -= {slots[x] for x in step.operands if last_use[x] is step}
        slot = slots[step] = min(set(range(len(taken) + 1)) - taken)
        _check_limit(slot + 1, _core.MAX_SLOTS, "arrays and results in use at once")
        taken.add(slot)
        code.extend([step.op, slot, *(slots[x] for x in step.operands)])
    constants = [float.fromhex(text) for text, _ in recorded.constants]
    return Program(bytes(code), constants, result.is_bool)
