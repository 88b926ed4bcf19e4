"""Which folders of the C++ and CUDA sources may know of which."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def found_in(folder, pattern):
    files = [path for path in (ROOT / folder).rglob("*") if path.is_file()]
    assert files
    return {match for path in files for match in re.findall(pattern, path.read_text("utf-8"))}


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("csrc/core", ("core/",)),
        ("csrc/cpu", ("core/", "cpu/")),
        ("cuda", ("core/", "cuda/")),
        ("csrc/nocuda", ("core/", "cuda/entry_points.h")),
        ("csrc/bindings", ("core/", "bindings/", "cpu/runtime/", "cuda/entry_points.h")),
    ],
)
def test_a_folder_includes_only_its_own_headers_and_those_below_it(folder, allowed):
    included = found_in(folder, r'#\s*include\s*"(.*)"')
    assert included
    assert {name for name in included if not name.startswith(allowed)} == set()


def test_core_reaches_each_device_through_the_backend_interface():
    assert found_in("csrc/core", r"\b(?:cpu|cuda)::\w+|namespace (?:ck::)?cuda") == {"cpu::backend"}


def test_csrc_includes_none_of_cudas_headers():
    """The CPU module and the emulated GPU are linked from the same objects."""
    assert found_in("csrc", r"#\s*include\s*<(?:cuda|cublas|nvtx|mma).*") == set()


@pytest.mark.parametrize(
    ("pattern", "allowed"),
    [
        # Extensions, and what MSVC or its library lacks.
        (
            r"__attribute__|__builtin_|__GNUC__|__clang__|_MSC_VER|_Pragma|pragma +(GCC|clang)"
            r"|__int128|_Float16|__restrict\b|typeof|(?<!::)ssize_t|M_PI|alloca\b|aligned_alloc"
            r"|[{,] *\.\w+ = |<cpuid|__asm",
            {"csrc/cpu/runtime/compiler.h"},
        ),
        (
            r"_WIN32|__linux__|<(sys/.*|unistd|dlfcn|pthread|sched|cxxabi|windows)\.h>",
            {"csrc/core/runtime/process.cpp", "cuda/runtime/system.cpp"},
        ),
        # A long has 32 bits on Windows. These files pass one to an API that asks for it.
        (
            r"(?<!long )\blong\b(?! long)|\d[uU]?[lL]\b",
            {
                "csrc/bindings/bindings.h",
                "csrc/bindings/gil.cpp",
                "csrc/bindings/gil.h",
                "csrc/bindings/module.cpp",
                "csrc/core/runtime/process.cpp",
                "csrc/core/runtime/process.h",
                "csrc/core/runtime/thread_pool.cpp",
                "csrc/cpu/runtime/compiler.h",
            },
        ),
    ],
    ids=["compiler", "system", "long"],
)
def test_what_is_not_portable_stays_in_its_files(pattern, allowed):
    def code(path):
        return re.sub(r'//.*|"(\\.|[^"\n])*"', "", path.read_text("utf-8"))

    files = [path for folder in ("csrc", "cuda") for path in (ROOT / folder).rglob("*.*")]
    found = {path.relative_to(ROOT).as_posix() for path in files if re.search(pattern, code(path))}
    assert found == allowed
