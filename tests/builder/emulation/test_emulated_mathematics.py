"""Every function and conversion on edge values, against what a GPU gave.

`python tests/builder/emulation/test_emulated_mathematics.py` records the answers, on a GPU.
"""

import re
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "support"))

import edge_values  # noqa: E402
from cuwheel import _emulation  # noqa: E402
from cuwheel._emulation.tokens import Tokens  # noqa: E402
from emulated_programs import compiled, emulated  # noqa: E402
from harness import run  # noqa: E402

PROGRAMS = sorted((HERE / "programs/mathematics").glob("*.cu"))
HEADERS = ("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h")
# CUDA has these conversions in one rounding, because they are exact.
ONLY_OURS = re.compile(r"__u?int2double_r[zud]")

each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)


def answers_of(program):
    return HERE / "answers/mathematics" / f"{program.stem}.txt.xz"


def check(program, command):
    cases = edge_values.parse(run(*command).stdout)
    differences = edge_values.differences(cases, edge_values.load(answers_of(program)))
    assert not differences, "\n".join(differences)


@each_program
@pytest.mark.parametrize("level", ["-O0", pytest.param("-O3", marks=pytest.mark.full)])
def test_the_emulation_gives_the_answers_of_a_gpu(program, level, tmp_path):
    check(program, emulated(program, tmp_path, level))


@each_program
@pytest.mark.gpu
def test_a_gpu_gives_the_recorded_answers(program, tmp_path):
    check(program, compiled(program, tmp_path, "-std=c++17"))


SWITCHED_OFF = """
struct __half;
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <type_traits>
static_assert(!std::is_constructible<float, __half>() && !std::is_constructible<__half, float>());
static_assert(std::is_convertible<__nv_bfloat16, float>() && std::is_trivial<__half2>());
__device__ __half operator+(const __half& a, const __half& b) { return __hsub(a, b); }
__global__ void add(__half* x) { atomicAdd(x, x[0] + __float2half(1)); }
int main() {
  __half* x;
  cudaMallocManaged(&x, sizeof *x);
  *x = __float2half(3);
  add<<<1, 1>>>(x);
  return cudaDeviceSynchronize() || __half2float(*x) != 5;
}
"""


def test_a_project_can_switch_off_the_operators_and_conversions_of_half(tmp_path):
    source = tmp_path / "own.cu"
    source.write_text(SWITCHED_OFF)
    macros = [f"-D__CUDA_NO_{what}__" for what in ("HALF_OPERATORS", "HALF_CONVERSIONS")]
    run(*emulated(source, tmp_path, "-O0", "-D__CUDA_NO_HALF2_OPERATORS__", *macros))


def offered(folder):
    """The functions that the headers of mathematics declare outside namespaces and classes."""
    source = folder / "all.cpp"
    source.write_text("".join(f"#include <{header}>\n" for header in HEADERS))
    text = run("c++", "-std=c++17", *_emulation.HOST_FLAGS, *_emulation.PREPROCESS, source).stdout
    _, *parts = re.split(r'(?m)^# \d+ "(.*)".*$', text)
    own = [
        code
        for file, code in zip(parts[::2], parts[1::2], strict=True)
        if "/cuwheel/math/" in file or file.endswith(HEADERS)
    ]
    tokens, at, names = Tokens("".join(own)), 0, set()
    while tokens[at]:
        if tokens.is_name(at) and tokens[at + 1] == "(" and tokens[tokens.after(at + 1)] == "{":
            names.add(tokens[at].removeprefix("cuwheel_"))
        at = tokens.after(at)
    return names - {"__attribute__"}


def test_every_function_and_constant_that_is_offered_has_an_answer(tmp_path):
    cases = [case for program in PROGRAMS for case in edge_values.load(answers_of(program))]
    answered = {word for case in cases for word in re.findall(r"\w+", case.text)}
    names = offered(tmp_path)
    assert {"__vadd4", "__float2bfloat16_rz", "erfcxf", "cuCdiv", "llround"} <= names
    for header in (*HEADERS, "math_constants.h", "cuwheel/math/fast.h"):
        text = Path(_emulation.INCLUDE, header).read_text()
        names.update(re.findall(r"#define (CUDART_\w+|__[a-z]\w+)", text))
    assert not {name for name in names - answered if not ONLY_OURS.fullmatch(name)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for source in PROGRAMS:
            output = run(*compiled(source, Path(scratch), "-std=c++17")).stdout
            edge_values.save(answers_of(source), output)
