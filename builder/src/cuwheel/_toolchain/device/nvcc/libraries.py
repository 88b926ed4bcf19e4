"""Finding `cuda-libraries`: cuBLAS and its kin, in the toolkit or in NVIDIA's wheels."""

import glob
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cuwheel._config.target import Target
from cuwheel._messages import UserError, suggest
from cuwheel._runtime.libraries import wheel_dll_folders, wheel_folders
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.interface import Host

DRIVER = "cuda"
ALWAYS_LINKED = ("cudart", "cudart_static", "cudadevrt")

# NVIDIA's products, by the start of their libraries' names: the toolkit's parts, and the others.
_PARTS = (
    "cublas",
    "cufft",
    "cufile",
    "cupti",
    "curand",
    "cusolver",
    "cusparse",
    "npp",
    "nvfatbin",
    "nvjitlink",
    "nvjpeg",
    "nvrtc",
)
_SEPARATE = ("cudnn", "cusparselt", "nccl", "nvshmem")
_LINUX_ONLY = ("cufile", "nccl", "nvshmem")
# The toolkit supplies what these wheels of CUDA 12 hold.
_RUNTIME_FOLDERS = ("cuda_cccl", "cuda_nvcc", "cuda_runtime")
_HEADER_WHEELS = {
    "cuda_profiler_api.h": "nvidia-cuda-profiler-api",
    "nvml.h": "nvidia-nvml-dev",
    "nvtx3": "nvidia-nvtx",
}


@dataclass(frozen=True)
class Library:
    path: str | None
    """None for a driver without a stub."""
    in_wheel: bool = False


def part(name: str) -> str | None:
    """Which of NVIDIA's products holds a library: cublas for cublasLt."""
    return next((p for p in (*_SEPARATE, *_PARTS) if name.lower().startswith(p)), None)


def toolkit_extras(names: set[str]) -> list[str]:
    """The extras of NVIDIA's cuda-toolkit package that bring these libraries."""
    return sorted({p for name in names if (p := part(name)) in _PARTS and p})


def package(name: str, major: int) -> str | None:
    """The library's wheel on PyPI."""
    product = part(name)
    if product is None:
        return None
    wheel = f"nvidia-cuda-{product}" if product in ("cupti", "nvrtc") else f"nvidia-{product}"
    return f"{wheel}-cu{major}" if major < 13 or product in _SEPARATE else wheel


def header_package(header: str, major: int) -> str | None:
    """The wheel on PyPI that holds one of NVIDIA's headers."""
    if wheel := _HEADER_WHEELS.get(header.partition("/")[0]):
        return f"{wheel}-cu{major}" if major < 13 else wheel
    # cudnn_frontend.h, cublasmp.h and cufftdx.hpp belong to other products.
    if re.fullmatch(r"\w+\.h", header) and not re.search(r"frontend|mp\.h", header, re.I):
        return package(header, major)
    return None


def wheel_include_dirs(toolkit: Toolkit) -> list[str]:
    """Of NVIDIA's installed wheels for the toolkit's major release. See `link_wheel_headers`."""
    folders = wheel_folders(_sites(), toolkit.nvcc.release[0], "include")
    return [folder for folder in folders if Path(folder).parent.name not in _RUNTIME_FOLDERS]


def link_wheel_headers(toolkit: Toolkit, work: str) -> str:
    """A folder of links to, or on Windows copies of, the wheels' headers that the toolkit lacks.

    Searching the wheels' folders after the toolkit's is not enough. CUDA 13's wheels share one, so
    the `#include "driver_types.h"` in cuBLAS's header would find another release's beside it.
    """
    links = os.path.abspath(f"{work}/nvidia-headers")
    shutil.rmtree(links, ignore_errors=True)
    os.makedirs(links)
    own = list(toolkit.include_dirs)
    if not any(os.path.exists(f"{folder}/cuda_runtime.h") for folder in own):
        own.append("/usr/include")  # Debian's toolkit.
    for folder in wheel_include_dirs(toolkit):
        for name in os.listdir(folder):
            if not any(os.path.lexists(f"{place}/{name}") for place in (*own, links)):
                _link(f"{folder}/{name}", f"{links}/{name}")
    return links


def _link(original: str, link: str) -> None:
    if sys.platform != "win32":
        os.symlink(original, link)
    elif os.path.isdir(original):
        shutil.copytree(original, link, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(original, link)


def _sites() -> list[str]:
    # pip's isolation takes the environment's own packages off sys.path.
    return [*sys.path, sysconfig.get_path("platlib")]


def find_library(name: str, target: Target, toolkit: Toolkit, host: Host) -> Library:
    """For Windows it may be a DLL: see `import_library.linkable`."""
    if host.system == "windows":
        return _find_for_windows(name, target, toolkit, host)
    if name == DRIVER:
        stubs = [
            f"{folder}/{sub}libcuda.so" for folder in toolkit.library_dirs for sub in ("stubs/", "")
        ]
        return Library(next(filter(os.path.isfile, stubs), None))
    major = toolkit.nvcc.release[0]
    real = [folder for folder in toolkit.library_dirs if not folder.endswith("stubs")]
    for folder in (*target.library_dirs, *real):
        for path in _files(folder, name):
            return Library(path)
    for folder in wheel_folders(_sites(), major):
        for path in _files(folder, name):
            return Library(path, in_wheel=True)
    # Products with a release of their own are often installed beside the system's libraries.
    if part(name) not in _PARTS and (system := host.find_file(f"lib{name}.so")):
        return Library(system)
    raise _missing(name, f"lib{name}", target, toolkit)


def _find_for_windows(name: str, target: Target, toolkit: Toolkit, host: Host) -> Library:
    if part(name) in _LINUX_ONLY:
        raise UserError(
            f"{target.name} needs {name}, which NVIDIA does not make for Windows. Leave it out of "
            "cuda-libraries there."
        )
    major = toolkit.nvcc.release[0]
    dlls = [f"{toolkit.root}/{folder}" for folder in ("bin/x86_64", "bin/x64", "bin")]
    for folder in (*target.library_dirs, *toolkit.library_dirs, *dlls):
        if path := windows_file(folder, name):
            return Library(path)
    imports = [f"{folder}/x64" for folder in wheel_folders(_sites(), major)]
    for folder in (*imports, *wheel_dll_folders(_sites(), major)):
        if path := windows_file(folder, name):
            return Library(path, in_wheel=True)
    if part(name) not in _PARTS and (system := host.find_file(f"{name}.lib")):
        return Library(system)
    raise _missing(name, f"{name}.lib or its DLL", target, toolkit)


def windows_file(folder: str, name: str) -> str | None:
    """The import library, or else a DLL such as cublas64_13.dll or nvJitLink_130_0.dll."""
    files = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    for ending in (r"\.lib", r"(64)?(_[\d_.]+)?\.dll"):
        for file in files:
            if re.fullmatch(re.escape(name) + ending, file, re.I):
                return f"{folder}/{file}"
    return None


def _missing(name: str, file: str, target: Target, toolkit: Toolkit) -> UserError:
    wheel = package(name, toolkit.nvcc.release[0])
    return UserError(
        f"{target.name} needs {file}, which is neither in CUDA {toolkit.nvcc.version} at "
        f"{toolkit.root} nor in NVIDIA's wheels. "
        + (
            f"Add {wheel} to build-system.requires, or install it into the toolkit."
            if wheel
            else f"Add its folder to library-dirs. {suggest(name, (DRIVER, *_PARTS, *_SEPARATE))}"
        )
    )


def _files(folder: str, name: str) -> Iterator[str]:
    # NVIDIA's wheels have only the name with the version.
    for ending in (".so", ".so.[0-9]*", ".a"):
        yield from sorted(glob.glob(glob.escape(f"{folder}/lib{name}") + ending))


def at_run_time(needed: tuple[str, ...], major: int) -> dict[str, str]:
    """Those of a binary's shared libraries that are NVIDIA's, each with its wheel."""
    wheels = {soname: package(re.sub(r"^lib|\.so.*", "", soname), major) for soname in needed}
    return {soname: wheel for soname, wheel in wheels.items() if wheel}
