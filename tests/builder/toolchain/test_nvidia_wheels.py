"""The toolkit, the libraries and the headers that come from NVIDIA's wheels."""

import os
import sys

import pytest

from cuwheel._config.settings import merge_settings
from cuwheel._runtime import libraries as runtime_libraries
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.libraries import header_package
from cuwheel._toolchain.device.nvcc.toolkit import version_of
from harness import environment, run
from plans import misses

# Like CUDA 13.0's NVRTC, it has no run path, and opens a companion by name.
OPENER = """
#include <dlfcn.h>
int opens(const char* name) { return dlopen(name, RTLD_NOW) != 0; }
"""


@pytest.mark.parametrize(
    ("glibc", "allowed", "release"),
    [
        (41, ">=11", "13.0"),
        (42, ">=11", "13.2"),
        (43, ">=11", "13.2"),
        (43, ">=13.4", "13.4"),
        (43, "13.1", "13.1"),
        (28, "!=13.0", "13.1"),
    ],
)
def test_pip_fetches_the_oldest_toolkit_that_suits_the_compilers_glibc(
    tmp_path, glibc, allowed, release
):
    (tmp_path / "features.h").write_text(f"#define __GLIBC__ 2\n#define __GLIBC_MINOR__ {glibc}\n")
    config = {"toolkit-version": allowed, "host-compiler": f"g++ -I{tmp_path}"}
    requirement = find.pip_requirement(merge_settings(config, {}, {}))
    assert requirement == f"cuda-toolkit[nvcc,nvvm,crt,cccl,cudart]=={release}.*"


def library(path, source=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name("source.c").write_text(source)
    soname = f"-Wl,-soname,{path.name}"
    run("gcc", "-shared", "-fPIC", soname, path.with_name("source.c"), "-o", path)


@pytest.mark.parametrize(
    ("soname", "companion"),
    [
        ("libnvrtc.so.99", "libnvrtc-builtins.so.99.1"),
        ("libcufft.so.98", "libnvrtc-builtins.so.99.1"),
        ("libcupti.so.99", "libnvperf_host.so"),
        ("libcufile.so.0", "libcufile_rdma.so.1"),
    ],
)
def test_a_library_finds_its_companion(tmp_path, soname, companion):
    library(tmp_path / "nvidia/cu99/lib" / soname, OPENER)
    library(tmp_path / "nvidia/cu99/lib" / companion)
    code = f"""
import ctypes, runpy
runpy.run_path({runtime_libraries.__file__!r})["load"]({{{soname!r}: "wheel"}}, 99)
print(ctypes.CDLL({soname!r}).opens({companion.encode()!r}))
"""
    assert run(sys.executable, "-c", code, PYTHONPATH=tmp_path).stdout == "1\n"


def test_a_wheels_header_is_found_and_includes_the_toolkits_own(tiny, tmp_path):
    nvcc = next(find.search(environment())).nvcc
    headers = tmp_path / f"nvidia/cu{version_of(nvcc).partition('.')[0]}/include"
    headers.mkdir(parents=True)
    (headers / "driver_types.h").write_text("#error from another release\n")
    (headers / "cusample.h").write_text('#include "driver_types.h"\ncudaError_t sample();\n')
    tiny.write("src/user.cpp", "#include <cusample.h>\n")
    tiny.replace("pyproject.toml", '"src/*.cu"', '"src/user.cpp", "src/cpu.cpp"')
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    tiny.env |= {"PYTHONPATH": path, "CUWHEEL_TOOLKIT": nvcc}
    tiny.build()
    (headers / "cusample.h").write_text("// Upgraded.\n")
    assert misses(tiny) == ["src/user.cpp"]


def test_a_missing_header_names_its_package(tiny):
    tiny.append("src/module.cpp", "#include <cusparse_absent.h>")
    message = tiny.fail(no_toolkit=True)
    assert "nvidia-cusparse for CUDA 13, and nvidia-cusparse-cu12 for CUDA 12" in message


@pytest.mark.parametrize(
    ("header", "package"),
    [
        ("curand_kernel.h", "nvidia-curand"),
        ("cusparseLt.h", "nvidia-cusparselt-cu13"),
        ("nvtx3/nvtx3.hpp", "nvidia-nvtx"),
        ("nvrtc.h", "nvidia-cuda-nvrtc"),
        ("cuda_profiler_api.h", "nvidia-cuda-profiler-api"),
        ("cudnn_frontend.h", None),
        ("cufftdx.hpp", None),
        ("mine.h", None),
    ],
)
def test_the_package_of_a_header(header, package):
    assert header_package(header, 13) == package
