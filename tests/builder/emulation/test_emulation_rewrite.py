"""The rewriter, on text as the preprocessor would give it."""

import random
import re

import pytest

from cuwheel._emulation.rewrite import rewrite
from cuwheel._emulation.tokens import Refusal

CALLEES = [
    "k",
    "::a::b::k",
    "k<int, 3>",
    "a<b<c>>::template k<(1 > 2), d<e>>",
    "(*table[i])",
    "table[f(1, 2)]",
    "self->kernels.at(0)",
    "(n < 4 ? k<1> : k<2>)",
    "pick<float>(x)",
]
CONFIGURATIONS = [
    "1, 2",
    "n >> 3, 1'024",
    "dim3{a, b}, f<x, y>(z), 0, s",
    "f<g<h<int>>>(n), a > b",
    "size<t<u>>::value, ';'",
]
ARGUMENTS = ["", "a, b", '">>>(", \'"\'', "f<g<h<i>>>(x), {1, 2}", "[&] { return 1; }()"]
BEFORE = [
    "",
    "if (a < b) ",
    "else ",
    "return ",
    "case 1: ",
    "x = y; ",
    "for (;;) ",
    "(void)",
    "{} ",
]
UNTOUCHED = [
    'auto s = R"x(k<<<1, 1>>>(\n# 9 "no.cu"\n)" )x";',
    'auto t = "\\"k<<<1, 1>>>()";',
    "friend O& operator<<<T>(O&, V<V<V<T>>>);",
    "int n = 1'000 << 2; char c = '\\'';",
    "__attribute__((__noinline__)) void f();",
]


def bare(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("seed", range(5))
def test_launches_become_calls_and_every_line_keeps_its_number(seed):
    rng = random.Random(seed)
    given, expected = [], []
    for number in range(200):
        before, callee, configuration, arguments, other = map(
            rng.choice, (BEFORE, CALLEES, CONFIGURATIONS, ARGUMENTS, UNTOUCHED)
        )
        opening, closing = rng.choice([("<<<", ">>>"), ("<< <", ">> >")])
        parts = (before, callee, opening, configuration, closing, f"({arguments})", ";")
        given += [part + rng.choice(["", " ", "\n", "\r\n"]) for part in parts]
        given.append(f" mark{number}; {other}\n")
        call = f"(::cuwheel::Launch({configuration}), {callee}({arguments}));"
        expected.append(f"{before}{call} mark{number}; {other}")
    source = "".join(given)
    result = rewrite(source)
    assert bare(result) == bare("".join(expected))
    marks = [[re.findall(r"mark\d+", line) for line in t.split("\n")] for t in (source, result)]
    assert marks[0] == marks[1]


@pytest.mark.parametrize("seed", range(3))
def test_damaged_code_is_rewritten_or_refused_with_a_place(seed):
    rng = random.Random(seed)
    words = """template < class T > __cuwheel_global__ void __cuwheel_bounds__ ( 4 ) k ( T * x ) {
        extern __cuwheel_shared__ T s [ ] ; volatile T * v = s ; while ( v [ 0 ] ) ; }
        __cuwheel_global__ void e ( int * x ) { int i = threadIdx . x ; if ( i ) x [ i ] = 1 ; }
        struct S { __cuwheel_device__ S ( ) : a { 1 } { } } ; template __cuwheel_global__ void
        k < int > ( int * ) ; void f ( ) { k < int > <<< 1 , 2 >>> ( 0 ) ; }""".split()  # noqa: SIM905
    refusals = 0
    for _ in range(1500):
        damaged = [word for word in words if word in "(){}[]" or rng.random() > 0.1]
        damaged.insert(rng.randrange(len(damaged)), rng.choice(words))
        try:
            result = rewrite('# 7 "k.cu"\n' + " ".join(damaged), list_kernels=True)
            assert all(line.startswith('# 7 "k.cu"') for line in result.split("\n")[::2])
        except Refusal as refusal:
            assert str(refusal).startswith("k.cu:7: error: ")
            refusals += 1
    assert 0 < refusals < 1500


@pytest.mark.parametrize(
    ("statement", "elements"),
    [
        ("sum += a * s[t];", 1),
        ("return a * s[t];", 1),
        ("if (a > s[t]) f(a, s[0]);", 2),
        ("x = a ? s[0] : a * s[1];", 2),
        ("int a = s[0], b = a * s[1];", 2),
        ("a = 1, s[s[0]] = 2;", 2),
        ("*(s + t) = a * *(s + 1);", 2),
        ("{ volatile int **p, *q = s; f(a, *q, q[1]); }", 2),
        ("while (!*s) {}", 0),
        ("{ int* s[2]; }", 0),
        ("{ Pair<int, 2> s[2]; }", 0),
        ("{ unsigned a[2], *s[2]; }", 0),
        ("{ int a = 0, s[2][3]; }", 0),
    ],
)
def test_lanes_meet_at_a_volatile_element_and_not_at_a_declaration(statement, elements):
    result = rewrite(f"__cuwheel_device__ int f(volatile int* s) {{ {statement} }}")
    assert result.count("in_step") == elements


@pytest.mark.parametrize(
    "body, is_elementwise",
    [
        ("int i = threadIdx.x; if (i < n) x[i] = fmaxf(x[i], 0);", True),
        ("x[threadIdx.x] = helper();", False),
        ("Cursor c; x[0] = c;", False),
        ("x[0] = view[1];", False),
        ("__syncthreads();", False),
        ("for (int i = 0; i < n; ++i) x[i] = 0;", False),
    ],
)
def test_only_a_kernel_that_runs_no_other_code_is_vectorised(body, is_elementwise):
    result = rewrite(f"__cuwheel_global__ void k(float* x, int n) {{ {body} }}")
    assert ("are_numbers" in result) == is_elementwise
