"""`cuwheel emulate`, and through it what the emulation refuses and reports."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from cuwheel import _cli, _emulation
from emulated_library import kernels_of
from harness import exports, run

SOURCE = """\
#include "scale.h"
#define DEFINE(name, op) extern "C" __global__ void name(int* x, char by) { x[threadIdx.x] op by; }
DEFINE(add, += SCALE *)
__global__ void declared_only(int);
namespace a::b { namespace {
template <class T, int N> __global__ void fill(T* x, T value = 1) { x[threadIdx.x] = N * value; }
template __global__ void fill<unsigned long, 2>(unsigned long*, unsigned long);
__global__ void nothing() {}
} }
__global__ void check(int x) { assert(x > 0); printf("%s %d\\n", __func__, x); }
__global__ void trap() { if (threadIdx.x == 3) __trap(); __syncthreads(); }
__global__ void outside_mask() { __syncwarp(1); }
__global__ void forever(volatile int* x) { while (threadIdx.x && !*x) {} __syncthreads(); *x = 1; }
__global__ void odd_ones(int* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || (i > 600 && i % 2)) return; else x[i] += 1;
  int old = x[i]++;
  x[i] += old;
}
namespace a::b { namespace { template void fill<float, 1>(float*, float); } }
__global__ void takes_first(int* x) {
  int old = x[threadIdx.x]++;
  if (old < 5) x[threadIdx.x] *= 2;
}
__device__ int load(int* x) { return *(volatile int*)x; }
__global__ void waits(int* x) {
  if (threadIdx.x == 0) { while (!load(x)) {} atomicExch(x + 1, 1); }
  if (threadIdx.x == 32) { atomicExch(x, 1); while (!__ldcv(x + 1)) {} x[2] = 1; }
}
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emulate") / 'it\'s a "földer" $x'
    (folder / "include").mkdir(parents=True)
    (folder / "include/scale.h").write_text("#define SCALE FACTOR\n")
    (folder / "k.cu").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    options = ["-DFACTOR=10", f"-I{folder}/include", "-Wall", "-Wextra", "-Werror"]
    command = ["emulate", folder / "k.cu", "-o", folder / "k.so", "--", *options]
    assert run(sys.executable, "-m", "cuwheel", *command, cwd=folder.parent).stdout == ""
    return folder / "k.so"


@pytest.fixture(scope="module")
def kernels(library):
    return kernels_of(library)


@pytest.fixture
def emulate(tmp_path, monkeypatch, capfd):
    """Gives the status and the log."""
    monkeypatch.chdir(tmp_path)

    def compile_source(text, *options):
        Path("k.cu").write_text(text)
        return _cli.main(["emulate", "k.cu", "-o", "k.so", "--", *options]), capfd.readouterr().err

    return compile_source


def test_it_lists_kernels_and_instantiations_and_exports_nothing_else(library, kernels):
    sizes = {name: k.parameter_sizes[: k.parameter_count] for name, k in kernels.items()}
    assert list(sizes.items())[:4] == [
        ("add", [8, 1]),
        ("a::b::fill<unsigned long, 2>", [8, 8]),
        ("a::b::nothing", []),
        ("check", [4]),
    ]
    assert sizes["a::b::fill<float, 1>"] == [8, 4]
    assert sorted(exports(library)) == ["cuwheel_kernel_at", "cuwheel_parameter_types_at"]


def test_it_gives_the_types_of_each_kernels_parameters(library, kernels):
    types_at = ctypes.CDLL(str(library)).cuwheel_parameter_types_at
    types_at.restype, types_at.argtypes = ctypes.c_char_p, [ctypes.c_size_t]
    types = {name: types_at(at).replace(b" *", b"*") for at, name in enumerate(kernels)}
    assert (types["add"], types["a::b::nothing"]) == (b"(int*, char)", b"()")
    assert types["a::b::fill<float, 1>"] == b"(float*, float)"
    assert types_at(len(kernels)) is None


def test_kernels_take_their_arguments(kernels):
    x, y = np.arange(4, dtype=np.int32), np.zeros(3, np.uint64)
    assert kernels["add"](1, 4, x, np.int8(3)) is None
    assert kernels["a::b::fill<unsigned long, 2>"](1, 2, y, np.uint64(1 << 40)) is None
    assert (x.tolist(), y.tolist()) == ([30, 31, 32, 33], [1 << 41, 1 << 41, 0])


def test_a_vectorised_kernel_runs_each_thread_once(kernels):
    i = np.arange(1100, dtype=np.int32)
    x, y = i.copy(), i[:10].copy()
    assert (
        kernels["odd_ones"](11, 100, x, np.int32(1030)) is kernels["takes_first"](1, 10, y) is None
    )
    np.testing.assert_array_equal(x, np.where((i >= 1030) | (i > 600) & (i % 2 == 1), i, 2 * i + 3))
    assert y.tolist() == [2, 4, 6, 8, 10, 6, 7, 8, 9, 10]


def test_a_thread_that_waits_through_a_function_lets_the_others_run(kernels):
    x = np.zeros(3, np.int32)
    assert kernels["waits"](1, 64, x) is None and x.all()


def test_printf_prints(kernels, capfd):
    assert kernels["check"](1, 2, np.int32(7)) is None
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == "check 7\n" * 2


@pytest.mark.parametrize(
    "name, threads, shared, message",
    [
        ("check", 1, 0, r"k\.cu:10: assertion `x > 0` failed \(block"),
        ("trap", 8, 0, r"k\.cu:11: .*__trap.*thread 3,0,0"),
        ("outside_mask", 2, 0, r"k\.cu:12: the mask 0x00000001 leaves out"),
        ("check", 2000, 0, "1024 threads"),
        ("check", 1, 1 << 20, "shared memory"),
    ],
)
def test_an_error_is_returned_and_forgotten(name, threads, shared, message, kernels):
    assert re.search(message, kernels[name](5, threads, np.int32(0), shared=shared))
    assert kernels["trap"](5, 3) is None


@pytest.mark.full
def test_a_loop_that_waits_for_a_thread_at_a_barrier_ends(kernels):
    assert "k.cu:13: this loop has waited" in kernels["forever"](1, 2, np.zeros(1, np.int32))


IN_KERNEL = "__global__ void k(int* x) {{\n{}\n}}\n"
REFUSED = {
    "ptx": (IN_KERNEL.format('asm volatile("nop;");'), "inline PTX"),
    "ptx in a method": ('struct S { __device__ S() : a{1} {\nasm("exit;"); } int a; };', "PTX"),
    "libcu++'s latch": ("\n#include <cuda/latch>\n", "libcu++"),
    "cub": ("\n#include <cub/agent/agent_scan.cuh>\n", "CUB"),
    "thrust::cuda": ("\n#include <thrust/system/cuda/vector.h>\n", "thrust::cuda"),
    "cufft": ("\n#include <cufft.h>\n", "NVIDIA's libraries"),
    "groups": ("\n#include <cooperative_groups/details/sync.h>\n", "cooperative groups"),
    "syntax": (IN_KERNEL.format("*x = undeclared;"), "undeclared"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_line(name, emulate, tmp_path):
    source, words = REFUSED[name]
    for header in re.findall("#include <(.*)>", source):
        (tmp_path / "system" / header).parent.mkdir(parents=True)
        (tmp_path / "system" / header).touch()
    status, log = emulate(source, "-isystem", "system")
    assert status == 1 and re.search(r"^k\.cu:2:(\d+:)? error: ", log, re.M) and words in log, log
    assert {path.name for path in tmp_path.iterdir()} <= {"k.cu", "system"}


def test_what_is_inactive_or_has_a_fallback_is_not_refused(emulate):
    source = """
#ifndef CUWHEEL_EMULATED
#include <mma.h>
#endif
#ifdef __CUDACC__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int bits(int x) {
#ifdef __CUDA_ARCH__
  return __popc(x);
#else
  return __builtin_popcount(x);
#endif
}
__global__ void k(int* x) {
#if __CUDA_ARCH__ >= 800
  asm("popc.b32 %0, %0;" : "+r"(*x));
#else
  *x = bits(*x);
#endif
  asm volatile("" ::: "memory");
}
"""
    assert emulate(source) == (0, "")
    x = np.int32([7])
    assert kernels_of(Path("k.so").absolute())["k"](1, 1, x) is None and x[0] == 3


@pytest.mark.parametrize(
    "source, output", [("none.cu", "k.so"), ("k.cu", "no/k.so"), ("k.cu", "k.cu")]
)
def test_a_wrong_call_is_status_2(source, output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.cu").write_text("int x;")
    assert _cli.main(["emulate", source, "-o", output]) == 2
    assert Path("k.cu").read_text() == "int x;"


def test_the_headers_are_clean_where_warnings_apply():
    # The public ones declare themselves system headers.
    headers = sorted(Path(_emulation.INCLUDE, "cuwheel").rglob("*.h"))
    # The others are included once for each type, by cuda_fp16.h and cuda_bf16.h.
    headers = [path for path in headers if "#pragma once" in path.read_text()]
    headers = [path for path in headers if not path.name.startswith("windows_")]
    flags = [word for path in headers for word in ("-include", path)]
    warnings = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    assert run("g++", *warnings, *flags, "-x", "c++", "/dev/null").stdout == ""
