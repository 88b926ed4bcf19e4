"""Paths, files, macros and flags as they occur in real projects."""

import json
import re

import pytest

from harness import cuobjdump, images, run

pytestmark = pytest.mark.xdist_group("awkward")

RUN = "from tiny._core import *; print(backend(), scale(21))"
AWKWARD = "a b,c$HOME:d é'`x`#%(1)"
TEXT = 'a,b "c" $HOME `id` \\ é; CUWHEEL_FOLDER'
# These compile only if each macro and flag arrives.
IN_KERNELS = f"""
static_assert(sizeof(TEXT) == {len(TEXT.encode()) + 1});
constexpr int pair[] = {{PAIR}};
static_assert(pair[1] == BARE + 1);
static_assert(FACTOR == 7 && _OPENMP);
static_assert(__cplusplus == 202002L && A + B + C == 6);
#include <cstdio>
int show() {{ return std::puts(__FILE__); }}
"""
IN_MODULE = """
#include <first.h>
#include <second.h>
#ifdef CUWHEEL_WITH_CUDA
#include <cuda_runtime.h>
#endif
"""
OWN_KERNEL = "static __global__ void own() {}\nstatic int launched = (own<<<1, 1>>>(), 0);"


@pytest.fixture(scope="module")
def project(copy_project):
    """All that is awkward at once, because compiling is what takes the time."""
    project = copy_project("tiny", f"in {AWKWARD}")
    literal = json.dumps(TEXT, ensure_ascii=False)
    project.option(f"define-macros = {json.dumps([f'TEXT={literal}', 'PAIR=1,2', 'BARE'])}")
    project.option(
        'nvcc-args = ["--threads", "0", "-std=c++20", "--use_fast_math", "-DB=2", "-MD"]'
    )
    project.option('libraries = ["cudart"]')
    project.replace("src/scale.cu", "= times_factor(x)", "= 100 * sinf(times_factor(x))")
    project.append("src/scale.cu", IN_KERNELS + OWN_KERNEL)
    project.append("src/factor.cu", OWN_KERNEL)
    project.append("src/module.cpp", IN_MODULE)
    for folder in ("first", "second"):
        project.write(f"{folder}/cuda_runtime.h", "#error the wrong toolkit")
        project.write(f"{folder}/{folder}.h", "")
    project.env |= {
        "CUWHEEL_ARCHS": "90+PTX",
        "CXXFLAGS": "-flto -Wp,-DFACTOR=7,-DOTHER -fopenmp -Wall -Wpedantic -Ifirst",
        "CPATH": "second",
        "LDFLAGS": "-flto -Wl,-z,now,--build-id=0xabcdef12 -fopenmp",
        "NVCC_PREPEND_FLAGS": "-ccbin g++ -rdc=true -DA=1 --keep-dir elsewhere",
        "NVCC_APPEND_FLAGS": "-t4 -Xcompiler -Wall,-DC=3 -Xptxas -v",
    }
    for path in project.root.glob("src/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))

    # The CUDA sources get one name, and one of them lies above the project.
    sources = (project.root / "src").rename(project.root / AWKWARD)
    outside = project.root.parent / f"include {AWKWARD}"
    outside.mkdir()
    (sources / "tiny.h").rename(outside / "tiny.h")
    (sources / "scale.cu").rename(sources / f"-{AWKWARD}.CU")
    (sources / "factor.cu").rename(project.root.parent / f"-{AWKWARD}.CU")
    project.replace("pyproject.toml", '*.cu"', '*.[cC][uU]", "../*.CU"')
    project.replace("pyproject.toml", "src/", f"{AWKWARD}/")
    project.option(f"include-dirs = [{json.dumps(str(outside))}]")
    return project


@pytest.fixture(scope="module")
def wheel(project):
    return project.build({"verbose": "on"}, TMPDIR=project.root.parent / f"include {AWKWARD}")


def test_awkward_paths_and_files_build_and_are_cached(project, wheel):
    assert images(wheel.binary("cuda")) == ["sm_90.cubin", "sm_90.ptx"]
    assert "5 of 5 from the cache" in project.build().log


def test_a_macro_arrives_as_written(wheel):
    assert wheel.python("from tiny._core import *; print(text())", CUWHEEL_BACKEND="cpu") == TEXT


def test_flags_from_the_environment_reach_the_host_tools(wheel):
    assert wheel.python(RUN, CUWHEEL_BACKEND="cpu") == "cpu 147"
    assert "abcdef12" in run("readelf", "-n", wheel.binary("cuda")).stdout
    assert "line directive" not in wheel.log


def test_nvccs_flags_reach_the_device_compiler(wheel):
    assert "MUFU.SIN" in cuobjdump("-sass", wheel.binary("cuda"))


def test_sources_of_one_name_keep_their_own_kernels(wheel):
    assert len(re.findall(r"Function : .*own", cuobjdump("-sass", wheel.binary("cuda")))) == 2


def test_no_path_of_this_machine_is_in_the_wheel(project, wheel):
    toolkit = re.search(r" at (\S+)/bin/nvcc", wheel.log)[1]
    for name in wheel.names:
        data = (wheel.site / name).read_bytes()
        assert str(project.root).encode() not in data and f"{toolkit}/".encode() not in data
    assert "cudart" not in run("readelf", "-d", wheel.binary("cuda")).stdout


def test_verbose_shows_every_command(wheel):
    for words in ("cicc", "-arch compute_90", "nvlink", "fatbinary", "/cpu.cpp' -MD", "-shared"):
        assert words in wheel.log
