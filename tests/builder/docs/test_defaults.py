"""Each default on the migration page is in force, and its undoing works."""

import re

import pytest

from harness import REPOSITORY, cuobjdump, exports, run
from plans import plan

PAGE = (REPOSITORY / "docs/cuwheel/migrating.md").read_text("utf-8")
UNDOINGS = [
    'undef-macros = ["NDEBUG"]',
    'export-symbols = ["*"]',
    'extra-compile-args = ["-std=gnu++17", "-fwrapv", "-O0"]',
    'nvcc-args = ["-Xcompiler=-O0"]',
    'extra-link-args = ["-Wl,--no-as-needed", "-Wl,--no-gc-sections"]',
]
HOST = """
#include <cassert>
int helper(int x) { assert(x); return x; }
#if defined(__STRICT_ANSI__) && defined(__OPTIMIZE__)
extern "C" const char* __attribute__((used, retain)) host_mode = "strict and optimised";
#endif
"""
DEVICE = """
#include <cassert>
__global__ void checked(int x) { assert(x); }
void check(int x) { checked<<<1, 1>>>(x); }
#ifdef __OPTIMIZE__
const char* __attribute__((used, retain)) cuda_mode = "optimised host half";
#endif
"""


@pytest.mark.parametrize("undone", [False, True])
def test_the_defaults_and_their_undoing(tiny, undone):
    tiny.join_kernels()
    tiny.append("src/module.cpp", HOST)
    tiny.append("src/scale.cu", DEVICE)
    tiny.option("\n".join(['libraries = ["resolv"]', *(UNDOINGS if undone else [])]))
    binary = tiny.build(CUWHEEL_ARCHS="90-virtual").binary("cuda")
    assert ("__assertfail" in cuobjdump("-ptx", binary)) == undone
    assert ("int helper(int)" in run("strings", binary).stdout) == undone
    assert ("_Z6helperi" in exports(binary)) == undone
    assert ("libresolv" in run("readelf", "-d", binary).stdout) == undone
    for mark in (b"strict and optimised", b"optimised host half"):
        assert (mark in binary.read_bytes()) != undone


def test_the_page_gives_these_undoings():
    for word in re.findall(r'"([^"]+)"', "".join(UNDOINGS)):
        assert f'"{word}"' in PAGE


def test_asserts_can_be_kept_in_cuda_sources_alone(tiny):
    tiny.option('nvcc-args = ["-UNDEBUG"]')
    planned = plan(tiny)
    assert not any("NDEBUG" in macros for macros in planned.macros("src/scale.cu"))
    assert all("NDEBUG" in macros for macros in planned.macros("src/module.cpp"))


def test_debug_information_keeps_the_symbols(tiny):
    assert "-s" in plan(tiny).link("cuda")
    assert "-s" not in plan(tiny, CXXFLAGS="-g").link("cuda")
