"""Shifts, divisions and conversions in device code: found where they are, and nowhere else."""

import random
from pathlib import Path
from typing import NamedTuple

import pytest

from emulated_programs import compiled, emulated
from harness import run

VALID = Path(__file__).parent / "programs/valid_operators.cu"


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O3", marks=pytest.mark.full)])
def test_valid_code_keeps_its_meaning(level, tmp_path):
    command = emulated(VALID, tmp_path, level, "-Wall", "-Wextra", "-Werror")
    assert run(*command).stdout == "cudaSuccess\n"


@pytest.mark.gpu
def test_a_gpu_agrees_on_that_meaning(tmp_path):
    assert run(*compiled(VALID, tmp_path, "-std=c++17")).stdout == "cudaSuccess\n"


class Type(NamedTuple):
    """They are ordered as the usual arithmetic conversions prefer them."""

    bits: int
    is_unsigned: bool
    name: str

    @property
    def least(self):
        return 0 if self.is_unsigned else -(1 << self.bits - 1)

    def wrap(self, value):
        return (value - self.least) % (1 << self.bits) + self.least

    def clamp(self, value):
        return min(max(int(value), self.least), self.wrap(self.least - 1))


class Expression(NamedTuple):
    text: str
    level: int
    type: Type
    value: int


INT = Type(32, False, "int")
TYPES = [INT, Type(32, True, "unsigned"), Type(64, False, "Long"), Type(64, True, "uint64_t")]
LEVELS = [["*", "/", "%"], ["+", "-"], ["<<", ">>"], ["<", ">"], ["=="], ["&"], ["|"], ["&&"]]
NUMBERS = [0, 1, -1, 3, 31, 32, 33, 64, -(1 << 31), 1 << 40]
REALS = [2.5, -2.5, 3e9, -3e9, 1e30, -1e30]


def result(operator, a, b):
    """By the rules that `answers/mathematics/operators.txt.xz` shows."""
    if operator in ("<<", ">>"):
        count = min(b.value % (1 << 32), 64)
        return a.type, a.value << count if operator == "<<" else a.value >> count
    kind = max(a.type, b.type)
    x, y = kind.wrap(a.value), kind.wrap(b.value)
    if operator in ("/", "%"):
        if not y:
            return kind, (1 << 32) - 1 if 0 <= x < 1 << 32 else -1
        quotient = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
        return kind, quotient if operator == "/" else x - quotient * y
    truths = {"<": x < y, ">": x > y, "==": x == y, "&&": bool(x and y)}
    if operator in truths:
        return INT, int(truths[operator])
    return kind, {"*": x * y, "+": x + y, "-": x - y, "&": x & y, "|": x | y}[operator]


def within(level, expression):
    return expression.text if expression.level <= level else f"({expression.text})"


def leaf(rng):
    kind, i, j = rng.choice(TYPES), rng.randrange(len(NUMBERS)), rng.randrange(len(REALS))
    name, real = f"{kind.name}_{i}", f"reals[{j}]"
    if rng.random() < 0.2:
        casts = [
            f"({kind.name}){real}",
            f"{kind.name}({real})",
            f"static_cast<{kind.name}>({real})",
        ]
        return Expression(rng.choice(casts), -1, kind, kind.clamp(REALS[j]))
    forms = [name, f"({name})", f"*&{name}", f"same<{kind.name}>({name})"]
    forms += [f"Box<Box<{kind.name}>>{{{{{name}}}}}.content.content", f"({kind.name})+{name}"]
    return Expression(rng.choice(forms), -1, kind, kind.wrap(NUMBERS[i]))


def expression(rng, depth):
    if not depth or rng.random() < 0.15:
        return leaf(rng)
    a, b = expression(rng, depth - 1), expression(rng, depth - 1)
    if rng.random() < 0.1:
        test, kind, level = expression(rng, depth - 1), max(a.type, b.type), len(LEVELS)
        text = f"{within(level - 1, test)} ? {a.text} : {b.text}"
        return Expression(text, level, kind, kind.wrap((a if test.value else b).value))
    level = rng.choice([0, 0, 2, 2, *range(len(LEVELS))])
    operator = rng.choice(LEVELS[level])
    kind, value = result(operator, a, b)
    text = f"{within(level, a)} {operator} {within(level - 1, b)}"
    return Expression(text, level, kind, kind.wrap(value))


def statement(rng):
    """It leaves its value in x."""
    a, b = expression(rng, 3), expression(rng, 2)
    operator = rng.choice(["<<", ">>", "/", "%", "+"])
    value = a.type.wrap(result(operator, a, b)[1])
    return f"{a.type.name} x = {a.text}; x {operator}= {b.text};", value % (1 << 64)


PROGRAM = """
using Long = int64_t;
template <class T> struct Box { T content; };
template <class T> __device__ T same(T x) { return x; }
__global__ void all(int zero) {
%s
}
int main() { all<<<1, 1>>>(0); return cudaDeviceSynchronize(); }
"""


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 2, 3))])
def test_random_expressions_have_the_values_that_a_gpu_defines(seed, tmp_path):
    rng = random.Random(seed)
    statements = [statement(rng) for _ in range(300)]
    lines = [f"const double reals[] = {{{', '.join(f'zero + {x}' for x in REALS)}}};"]
    for kind in TYPES:
        lines += [f"{kind.name} {kind.name}_{i} = zero + {n}ll;" for i, n in enumerate(NUMBERS)]
    lines += [f'{{ {text} printf("%llu\\n", (unsigned long long)x); }}' for text, _ in statements]
    source = tmp_path / "random.cu"
    source.write_text(PROGRAM % "\n".join(lines))
    printed = run(*emulated(source, tmp_path, "-O0", "-fwrapv", "-w")).stdout.split()
    assert len(printed) == len(statements)
    for (text, value), got in zip(statements, printed, strict=True):
        assert int(got) == value, text
