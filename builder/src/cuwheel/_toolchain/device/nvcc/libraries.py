"""Finding `cuda-libraries`: cuBLAS and its kin, in the toolkit or in NVIDIA's wheels."""

import glob
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass

from cuwheel._config.target import Target
from cuwheel._messages import UserError, suggest
from cuwheel._runtime.libraries import wheel_folders
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.gnu import Host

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


@dataclass(frozen=True)
class Library:
    path: str | None
    """None for a driver without a stub."""
    include_dir: str | None = None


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


def find_library(name: str, target: Target, toolkit: Toolkit, host: Host) -> Library:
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
    for folder in wheel_folders([*sys.path, sysconfig.get_path("platlib")], major):
        for path in _files(folder, name):
            return Library(path, os.path.join(os.path.dirname(folder), "include"))
    # Products with a release of their own are often installed beside the system's libraries.
    if part(name) not in _PARTS and (system := host.find_file(f"lib{name}.so")):
        return Library(system)
    wheel = package(name, major)
    raise UserError(
        f"{target.name} needs lib{name}, which is neither in CUDA {toolkit.nvcc.version} at "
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
