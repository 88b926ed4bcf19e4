"""The elementwise operations, which an Array computes and a fused function records."""

import enum
from typing import Any, TypeVar

import numpy as np

NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Op(enum.IntEnum):
    """In the native order."""

    ADD, SUBTRACT, MULTIPLY, DIVIDE, NEGATIVE, RELU, COPY = range(7)
    ABSOLUTE, MAXIMUM, MINIMUM, LESS, LESS_EQUAL, EQUAL, NOT_EQUAL = range(7, 14)
    WHEN, UNLESS, POWER, EXP, LOG, SQRT, TANH = range(14, 21)
    WHERE = 21  # It is run as when(condition, x) + unless(condition, y).


COMPARISONS = frozenset({Op.LESS, Op.LESS_EQUAL, Op.EQUAL, Op.NOT_EQUAL})


def cheaper_power(exponent: object) -> Op | None:
    """An operation on the base alone that gives the power. It is exact, as NumPy's is."""
    if not isinstance(exponent, NUMBERS):
        return None
    return Op.MULTIPLY if exponent == 2 else Op.SQRT if exponent == 0.5 else None


def check_for_bools(op: Op) -> None:
    if op in (Op.SUBTRACT, Op.NEGATIVE):
        raise TypeError("bools have no -. Use a != b, a == 0, or ck.where(a, 1, 0) for numbers.")


Self = TypeVar("Self", bound="Operators")


class Operators:
    """Python's operators, apart from the plain arithmetic that an Array has natively."""

    __slots__ = ()

    def _apply(self: Self, op: Op, *operands: Any) -> Self:
        raise NotImplementedError

    def __lt__(self: Self, other: Any) -> Self:
        return self._apply(Op.LESS, self, other)

    def __le__(self: Self, other: Any) -> Self:
        return self._apply(Op.LESS_EQUAL, self, other)

    def __gt__(self: Self, other: Any) -> Self:
        return self._apply(Op.LESS, other, self)

    def __ge__(self: Self, other: Any) -> Self:
        return self._apply(Op.LESS_EQUAL, other, self)

    def __eq__(self: Self, other: Any) -> Self:  # type: ignore[override]
        return self._apply(Op.EQUAL, self, other)

    def __ne__(self: Self, other: Any) -> Self:  # type: ignore[override]
        return self._apply(Op.NOT_EQUAL, self, other)

    def __pow__(self: Self, other: Any) -> Self:
        return self._apply(Op.POWER, self, other)

    def __rpow__(self: Self, other: Any) -> Self:
        return self._apply(Op.POWER, other, self)

    def __abs__(self: Self) -> Self:
        return self._apply(Op.ABSOLUTE, self)
