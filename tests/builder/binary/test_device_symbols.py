"""Symbols read from the front end's listing, against those of the machine code from ptxas."""

import re

import pytest

from cuwheel._binary.device_symbols import load_symbols, save_symbols, summarise
from harness import TOOLKITS, cuobjdump, run
from plans import plan

SOURCE = r"""
#include <cstdio>
namespace far { extern __constant__ int table[]; __device__ float grid[2][3] = {{1, 2, 3}}; }
extern __device__ int only_declared;
__device__ int elsewhere(int), never_called(int), for_hopper(), named_in_ptx = 0;
extern "C" __device__ __noinline__ int plain(int x) { return x; }
__device__ int (*pointer)(int) = plain;
__device__ __attribute__((weak)) int fallback() { return 1; }
inline __device__ int count() { static int calls; return ++calls; }
template <class T> __device__ T each;
static __constant__ int hidden;
__managed__ int managed;
__align__(16) __device__ char bytes[16];
template <class T> __global__ void fill(T* p) { *p = hidden; }
__global__ void __launch_bounds__(128) kernel(int* p) {
  extern __shared__ int scratch[];
  *p = elsewhere(far::table[1]) + count() + each<int> + pointer(scratch[0]) + sinf(*p);
  asm volatile("ld.global.u32 %0, [named_in_ptx];" : "=r"(*p));
#if __CUDA_ARCH__ >= 900
  *p += for_hopper();
#endif
}
int host() { fill<<<1, 1>>>((int*)0); return cudaGetLastError(); }
"""


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_the_listing_agrees_with_the_machine_code(tiny, toolkit, tmp_path):
    nvcc = re.search(r" at (.+) \(from", plan(tiny, CUWHEEL_TOOLKIT=toolkit).log)[1]
    (tmp_path / "a.cu").write_text(SOURCE)
    codes = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (80, 90)]
    run(
        nvcc,
        "-ccbin=g++",
        "-std=c++17",
        "--keep",
        "-rdc=true",
        *codes,
        "-fatbin",
        "a.cu",
        cwd=tmp_path,
    )
    symbols = summarise(tmp_path)

    rows = re.findall(
        r"(GLOBAL|WEAK|LOCAL) +\S+ +\S+ +(U?) +(\S+)$",
        cuobjdump("-symbols", tmp_path / "a.fatbin").replace("STB_", ""),
        re.M,
    )
    strong = {name for binding, undefined, name in rows if binding == "GLOBAL" and not undefined}
    assert symbols.defined == strong and "plain" in strong
    assert symbols.needed == {"_Z9elsewherei", "_Z10for_hopperv", "_ZN3far5tableE"}
    assert symbols.needed <= {name for _, undefined, name in rows if undefined}
    assert symbols.needed_variables == {"_ZN3far5tableE"}
    assert symbols.variables == {"_ZN3far4gridE", "named_in_ptx", "pointer", "managed", "bytes"}
    assert symbols.weak_variables == {"_Z4eachIiE", "_ZZ5countvE5calls"}
    assert symbols.weak_kernels == {"_Z4fillIiEvPT_"} and "_Z5countv" in symbols.weak
    assert "named_in_ptx" in symbols.in_assembly
    assert symbols.takes_addresses and symbols.has_function_pointers
    assert symbols.variables | {"_Z6kernelPi"} < symbols.registered <= {name for *_, name in rows}

    save_symbols(symbols, tmp_path / "saved")
    assert load_symbols(tmp_path / "saved") == symbols


def test_a_folder_without_a_listing_says_nothing(tmp_path):
    assert not summarise(tmp_path).known
