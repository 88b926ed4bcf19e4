"""What becomes of a source whose branch for the GPU cannot be emulated."""

import re
from pathlib import Path

import numpy as np
import pytest

from cuwheel import _cli
from emulated_library import kernels_of

SOURCE = """\
#if __CUDA_ARCH__ >= 700
__device__ int helper(int x) { asm("unheard.of %0;" : "+r"(x)); return x; }
#endif
__device__ int increment(int x) {
#if __CUDA_ARCH__ >= 700
  return helper(x);
#else
  return x + 1;
#endif
}
__global__ void falls_back(int* x) { *x = increment(*x); }
__global__ void stub(int* x) {
#if __CUDA_ARCH__ >= 700
  *x = __unheard_of(*x);
#else
  assert(false && "requires Volta");
#endif
}
__global__ void untouched(int* x) {
#if __CUDA_ARCH__ >= 530
  *x = 9;
#endif
}
__global__ void chosen(int* x) {
#ifdef __CUDA_ARCH__
  __unheard_of(x);
#elif defined(CUWHEEL_EMULATED)
#endif
}
"""


@pytest.fixture
def emulate(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def compile_source(text, *options):
        Path("k.cu").write_text(text)
        status = _cli.main(["emulate", "k.cu", "-o", "k.so", "--", "-O0", "-DNDEBUG", *options])
        return kernels_of(tmp_path / "k.so") if status == 0 else None, capfd.readouterr().err

    return compile_source


def after(kernel):
    x = np.int32([1])
    return kernel(1, 1, x) or x[0]


def test_each_function_falls_back_alone_and_one_without_a_fallback_fails_when_it_runs(emulate):
    kernels, log = emulate(SOURCE)
    assert re.findall(r"k\.cu:(\d+): warning: (this|a kernel).*\(k\.cu:(\d+)\)", log) == [
        ("4", "this", "2"),
        ("12", "a kernel", "14"),
    ]
    assert [after(kernels[name]) for name in ("falls_back", "untouched", "chosen")] == [2, 9, 1]
    assert re.match(r"k\.cu:12: .*cannot be emulated", after(kernels["stub"]))


def test_a_source_that_only_builds_without_nvccs_macros_is_built_so(emulate):
    kernels, log = emulate(
        "#ifdef __CUDACC__\n#include <unheard_of.h>\n#endif\n__global__ void k(int* x) { *x = 2; }"
    )
    assert after(kernels["k"]) == 2
    assert re.fullmatch(r"warning: emulated without nvcc's macros.*unheard_of.*k\.cu:2\)\n", log)


def test_a_kernel_whose_body_cannot_name_its_type_is_only_not_found_by_its_address(emulate):
    kernels, log = emulate(
        "struct row;\n__global__ void odd(row* row[2]) {}\n__global__ void k(int* x) { *x = 2; }"
    )
    assert after(kernels["k"]) == 2 and "cannot be found by their addresses" in log


def test_a_declaration_that_loses_the_devices_form_is_named(emulate):
    kernels, log = emulate(
        "#ifdef __CUDA_ARCH__\nconstexpr int kTile = unheard_of;\n#else\n"
        "constexpr int kTile = 2;\n#endif\n__global__ void k(int* x) { *x = kTile; }"
    )
    assert after(kernels["k"]) == 2 and "k.cu:2: warning: this declaration" in log


def test_only_the_devices_pass_includes_a_header_from_a_relative_folder(emulate):
    Path("vendor").mkdir()
    Path("vendor/five.h").write_text("#pragma once\nconstexpr int kFive = 5;")
    kernels, log = emulate(
        "#ifdef __CUDA_ARCH__\n#include <five.h>\n#endif\n"
        "__global__ void k(int* x) {\n#ifdef __CUDA_ARCH__\n*x = kFive;\n#endif\n}",
        *("-isystem", "vendor", "-Wshadow", "-Werror"),
    )
    assert after(kernels["k"]) == 5 and not log


@pytest.mark.parametrize(
    "branches",
    [
        "#if __CUDA_ARCH__ >= 530\n*x = unheard_of;\n#endif",
        "#ifdef __CUDA_ARCH__\natomicAdd(x, unheard_of);\n#else\n++*x;\n#endif",
        "#ifdef __CUDACC__\n*x = unheard_of;\n#endif",
    ],
)
def test_a_branch_that_would_vanish_or_race_is_refused(emulate, branches):
    kernels, log = emulate(f"__global__ void k(int* x) {{\n{branches}\n}}")
    assert not kernels and re.search(r"^k\.cu:3:\d+: error: .*unheard_of", log, re.M)
    assert re.search(r"^k\.cu:2: error: .*defined\(CUWHEEL_EMULATED\)", log, re.M)
