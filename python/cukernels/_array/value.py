"""What a fused function is called with. Whatever it cannot record, it refuses."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from cukernels._array.operations import Op, Operators

if TYPE_CHECKING:
    from cukernels._array.trace import Node, Trace

_OUTSIDE = "Do that outside of it, and pass each array as an argument."
_FUNCTIONS = "Use ck.where, maximum, minimum, relu, exp, log, sqrt or tanh, or do that outside."

# What NumPy calls for an operator with one of its scalars on the left.
_REFLECTED = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.true_divide: "__rtruediv__",
    np.power: "__rpow__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
}


def _refuse(what: str, fix: str) -> NoReturn:
    raise TypeError(f"a fused function cannot use {what}. {fix}")


def _refusal(what: str, fix: str = _OUTSIDE) -> Callable[..., NoReturn]:
    return lambda *_, **__: _refuse(what, fix)


def _is_python(operand: object) -> bool:
    """Whether it would be one of Python's own numbers, if the function were not fused."""
    if isinstance(operand, Value):
        return operand._is_python
    return not isinstance(operand, np.generic | np.ndarray)


class Value(Operators):
    """Stands for an argument, or for something computed from the arguments."""

    def __init__(self, trace: Trace, node: Node, *, is_python: bool = False) -> None:
        self._trace, self._node, self._is_python = trace, node, is_python

    def _apply(self, op: Op, *operands: Any) -> Value:
        """Record an operator."""
        in_python = all(map(_is_python, operands))
        node = self._trace.operation(op, *operands, in_python=in_python)
        return Value(self._trace, node, is_python=in_python)

    def _call(self, op: Op, *operands: Any) -> Value:
        """Record one of cukernels' functions, which treat any number as an array."""
        return Value(self._trace, self._trace.operation(op, *operands))

    def _alike(self) -> Value:
        """The same value, which in-place operators on this one do not change."""
        return Value(self._trace, self._node, is_python=self._is_python)

    def _update(self, op: Op, other: object) -> Value:
        """Every name of an array sees the change. A number's name is bound anew."""
        result = self._apply(op, self, other)
        if self._node.is_number:
            return result
        self._node = result._node
        return self

    def __iadd__(self, other: object) -> Value:
        return self._update(Op.ADD, other)

    def __isub__(self, other: object) -> Value:
        return self._update(Op.SUBTRACT, other)

    def __imul__(self, other: object) -> Value:
        return self._update(Op.MULTIPLY, other)

    def __itruediv__(self, other: object) -> Value:
        return self._update(Op.DIVIDE, other)

    def __ipow__(self, other: Any) -> Value:
        return self._update(Op.POWER, other)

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
        return self._apply(Op.NEGATIVE, self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        left = inputs[0]
        if ufunc not in _REFLECTED or method != "__call__" or options or isinstance(left, Value):
            _refuse(f"NumPy's ufunc {ufunc.__name__}", _FUNCTIONS)
        return getattr(self, _REFLECTED[ufunc])(left)

    def __array_function__(self, function: Callable[..., Any], *_: object) -> NoReturn:
        _refuse(f"NumPy's {function.__name__}", _FUNCTIONS)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Libraries probe for protocols.
            raise AttributeError(name)
        _refuse(f"an array's methods or attributes, such as {name}", _OUTSIDE)

    __bool__ = _refusal(
        "a truth test, as in if, and, or, not, max() and min()",
        "Use ck.where, ck.maximum or ck.minimum. For comparisons, * is and, and + is or.",
    )
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __invert__ = _refusal(
        "&, |, ^ or ~", "For comparisons, use *, +, != and == 0."
    )
    __float__ = __int__ = __complex__ = __index__ = _refusal(
        "a value as a Python number, which math's functions do", _FUNCTIONS
    )
    __round__ = __trunc__ = _refusal("rounding")
    __array__ = _refusal("an array that is not its argument, or convert a value to one")
    __len__ = __iter__ = __contains__ = __getitem__ = __setitem__ = _refusal("len, in or indexing")
    __matmul__ = __rmatmul__ = _refusal("@")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refusal("// or %")
    __divmod__ = __rdivmod__ = _refusal("divmod")
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _refusal("<< or >>")
    __pos__ = _refusal("a unary +", "Leave it out.")
    __hash__ = __reduce_ex__ = _refusal("a value as a key, or copy one")
