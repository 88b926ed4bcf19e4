"""How the tables describe an instruction."""

from typing import NamedTuple

SIGNED, UNSIGNED, BITS = "s16|s32|s64", "u16|u32|u64", "b16|b32|b64"
INTEGER, WORD, LONG = f"{SIGNED}|{UNSIGNED}", "s32|u32", "s32|u32|s64|u64"
BYTE, REAL, HALF, HALVES = "s8|u8", "f32|f64", "f16|bf16", "f16x2|bf16x2"
FLOAT = f"{REAL}|{HALF}|{HALVES}"
REGISTER = f"{BITS}|{INTEGER}|{REAL}"


class Form(NamedTuple):
    opcode: str
    """With its modifiers, in any order. Each may be a choice `a|b`, and optional with `?`."""
    types: str
    """A choice for each of the types that follow, which are then called T, S, R and Q."""
    operands: str
    """The type of each. The destination is before `=`, and W is twice as wide as T.

    `raw:T` is a result that is bits already, `T*2` a vector, `[]` an address in the instruction's
    space, and `[shared]` one in that space.
    """
    code: str
    """C++, in which `$` is the namespace of the support headers.

    {a} to {d} are the sources' values, and {A} to {D} their bits. {T} is a type, {N} its width,
    {round} the rounding, and {mode} its suffix in CUDA's functions.
    """
    second: str = ""
    """For the predicate of a destination `d|p`. The first result is {first}."""
    meets: bool = False
    """Whether lanes meet at it without a mask."""
