"""Inline PTX, tensor cores and asynchronous copies, against the answers of an H200."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from cuwheel._emulation.rewrite import rewrite
from cuwheel._emulation.tokens import Refusal
from emulated_library import kernels_of
from emulated_programs import compiled, emulated
from harness import run

HERE = Path(__file__).parent
PROGRAMS = ("ptx_arithmetic", "ptx_threads", "wmma", "async_copies")
STRICT = ("-Wall", "-Wextra", "-Werror")


def compare(name, command):
    """digests.cuh says what the lines are, and how to see the values behind them."""
    answers = (HERE / f"answers/{name}.txt").read_text().splitlines()
    for line, answer in zip(run(*command).stdout.splitlines(), answers, strict=True):
        if not answer.startswith("~"):
            assert line == answer
            continue
        (title, values), (_, wanted) = line.split(" = "), answer.split(" = ")
        np.testing.assert_allclose(
            np.float64(values.split()),
            np.float64(wanted.split()),
            rtol=1e-2 if "f16" in title else 2e-5,
            atol=2e-7 if "lg2" in title else 0,
            err_msg=title,
        )


@pytest.mark.parametrize("level", ["-O1", pytest.param("-O3", marks=pytest.mark.full)])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_the_answers_of_a_gpu(name, level, tmp_path):
    compare(name, emulated(HERE / f"programs/{name}.cu", tmp_path, level, *STRICT))


@pytest.mark.gpu
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_gpu_gives_them(name, tmp_path):
    if "9.0" not in run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv").stdout:
        pytest.skip("the answers are those of compute capability 9.0")
    compare(name, compiled(HERE / f"programs/{name}.cu", tmp_path))


def rewritten(statement, qualifiers="__cuwheel_device__"):
    return rewrite(f'# 1 "k.cu"\n{qualifiers} void f(int x) {{\n{statement}\n}}\nint after;\n')


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ('asm("wgmma.fence.sync.aligned;");', "the instruction 'wgmma.fence.sync.aligned'"),
        ('asm("add.relu.s32 %0, %0, 1;" : "+r"(x));', "the instruction 'add.relu.s32'"),
        ('asm("add.s32 %0, %0;" : "+r"(x));', "these operands of 'add.s32'"),
        ('asm("mov.u32 %0, %%pm0;" : "=r"(x));', "the operand '%pm0'"),
        ('asm("mov.u32 %0, %1;" : "=r"(x));', "the operand '%1'"),
        ('asm("mov.u32 %0, abort();" : "=r"(x));', "the operand 'abort'"),
        ('asm("vadd4.u32.u32.u32 %0.b0, 1, 2, 3;" : "=r"(x));', "the destination '%0 .b0'"),
        ('asm("{.reg .u32 t;} mov.u32 t, 1;");', "the destination 't'"),
        ('asm("{.reg .u32 t;");', "a brace that it does not close"),
        ('asm(".shared .u32 t;");', "the instruction '.shared.u32'"),
        ('asm(".reg .v4 .f32 t;");', "the declaration"),
        ('asm("bra ELSEWHERE;");', "the instruction 'bra'"),
        ('asm("trap");', "no semicolon after 'trap'"),
        ('asm("mov.u32 %0, 1;" : "=m"(x));', "the constraint '=m'"),
        ('asm("exit;");', "'exit' outside a kernel's own body"),
    ],
)
def test_a_refusal_names_the_line_and_what_is_not_known(statement, words):
    with pytest.raises(Refusal, match=re.escape(f"k.cu:2: error: inline PTX with {words}")):
        rewritten(statement)


def test_a_lambda_cannot_end_its_thread():
    assert "return;" in rewritten('if (x) { for (;;) { asm("exit;"); } }', "__cuwheel_global__")
    with pytest.raises(Refusal, match="'exit' outside"):
        rewritten('[&] { asm("exit;"); }();', "__cuwheel_global__")


def test_operands_and_what_follows_keep_their_lines():
    lines = rewritten('asm("mov.u32 "\n"%[to], 1;"\n: [to] "=r"(x\n+ 0)\n);').splitlines()
    assert "(x" in lines[4] and "+ 0)" in lines[5] and lines[8] == "int after;"


@pytest.mark.parametrize(
    "statement", ['asm volatile("" : "+r"(x) :: "memory");', 'asm("rdtsc" : "=a"(x) :: "edx");']
)
def test_assembly_for_the_host_stays(statement):
    assert statement in rewritten(statement, "__cuwheel_host__ __cuwheel_device__")


FAULTS = {
    'asm("trap;");': "__trap",
    'asm("ld.v2.u32 {%0, _}, [%1+4];" : "=r"(*x) : "l"(x));': "not aligned for an access of 8",
    'asm("st.shared.u32 [%0], 1;" :: "r"(4));': "0x4 is not an address of shared memory",
    'asm("bar.sync 1, 5;");': "a multiple of 32",
    "__pipeline_memcpy_async(x, x, 12);": "4, 8 or 16 bytes",
    "__pipeline_memcpy_async(x, x + 1, 8);": "aligned to that size",
    "__mbarrier_t none = 0; __mbarrier_arrive(&none);": "more threads arrive",
    "fragment<accumulator, 16, 16, 16, int> c; load_matrix_sync(c, x, 0, {});": "all 32 lanes",
}


def test_a_fault_names_its_line(tmp_path):
    head = ["#include <cuda_pipeline.h>", "#include <mma.h>", "using namespace nvcuda::wmma;"]
    kernels = [f"__global__ void k{i}(int* x) {{ {code} }}" for i, code in enumerate(FAULTS)]
    (tmp_path / "k.cu").write_text("\n".join([*head, *kernels]))
    run(sys.executable, "-m", "cuwheel", "emulate", "k.cu", "-o", "k.so", "--", "-O0", cwd=tmp_path)
    library = kernels_of(tmp_path / "k.so")
    for i, words in enumerate(FAULTS.values()):
        message = library[f"k{i}"](1, 1, np.zeros(16, np.int32))
        assert message.startswith(f"k.cu:{len(head) + 1 + i}: ") and words in message, message
