"""What `framework = "torch"` adds to an extension and to the settings."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from packaging.specifiers import SpecifierSet

from cuwheel._config.settings import Settings
from cuwheel._config.target import Provided, Target
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._frameworks.torch.toolkit import matching_toolkit
from cuwheel._messages import UserError, say, warn
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA

# The link keeps only those that the module uses.
_LIBRARIES = ("c10", "torch", "torch_cpu")
_CUDA_LIBRARIES = ("c10_cuda", "torch_cuda")


def complete(target: Target, builder: ModuleType) -> Target:
    """`builder` is torch.utils.cpp_extension. Its flags come first, so that the project's win."""
    torch = builder.torch
    with_python = not target.py_limited_api
    standard = f"-std=c++{_standard(torch)}"
    own = {macro.partition("=")[0] for macro in (*target.define_macros, *target.undef_macros)}
    macros = [m for m in _macros(target, torch) if m.partition("=")[0] not in own]
    nvcc = [f for f in builder.COMMON_NVCC_FLAGS if f.removeprefix("-D") not in own]
    # Tensors are converted by PyTorch's own pybind11, which no other may hide.
    rivals = [f for f in target.include_dirs if os.path.exists(f"{f}/pybind11/pybind11.h")]
    # The compiler searches this one last by itself, and libstdc++ breaks if it comes earlier.
    folders = [f for f in (*builder.include_paths(), *rivals) if Path(f) != Path("/usr/include")]
    libraries = [*_LIBRARIES, "torch_python"] if with_python else _LIBRARIES
    return replace(
        target,
        include_dirs=tuple(folder for folder in target.include_dirs if folder not in rivals),
        provided=Provided(tuple(folders), _CUDA_LIBRARIES),
        define_macros=(*macros, *target.define_macros),
        extra_compile_args=(standard, *target.extra_compile_args),
        nvcc_args=(standard, *nvcc, *target.nvcc_args),
        library_dirs=(*target.library_dirs, *builder.library_paths()),
        libraries=(*target.libraries, *libraries),
    )


def _macros(target: Target, torch: ModuleType) -> Iterator[str]:
    yield f"TORCH_EXTENSION_NAME={target.short_name}"
    yield f"_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"
    if not target.py_limited_api:
        yield "TORCH_API_INCLUDE_EXTENSION_H"
    # In older releases, these make the module share pybind11's types with PyTorch.
    for name in ("PYBIND11_COMPILER_TYPE", "PYBIND11_STDLIB", "PYBIND11_BUILD_ABI"):
        if value := getattr(torch._C, f"_{name}", None):
            yield f'{name}="{value}"'


def _standard(torch: ModuleType) -> str:
    """PyTorch's builder keeps it to itself, but its package for CMake declares it."""
    with contextlib.suppress(OSError):
        text = Path(torch.utils.cmake_prefix_path, "Torch/TorchConfig.cmake").read_text("utf-8")
        if found := re.search(r"CXX_STANDARD\s+(\d+)", text):
            return found[1]
    return "20"


def settings_for(torch: Torch, settings: Settings) -> Settings:
    """Limited to toolkits of PyTorch's major release. Raises UserError."""
    if settings.cuda == "off" or not CAN_BUILD_CUDA:
        return settings
    if settings.cuda == "auto" and not torch.cuda:
        origins = {**settings.origins, "cuda": f"{torch}, a build without CUDA,"}
        return replace(settings, cuda="off", origins=origins)
    if settings.cuda == "auto" and not settings.toolkit and not any(find.search(os.environ)):
        return settings
    try:
        match = matching_toolkit(torch, settings)
    except UserError as error:
        way_out = "To build for the CPU alone, set CUWHEEL_CUDA=off."
        raise UserError(f"{error}\n{way_out}" if torch.cuda else str(error)) from None
    if match.warning:
        warn(match.warning)
    origins = {**settings.origins, "toolkit-version": str(torch)}
    if settings.toolkit and not match.candidate.origin.startswith(origins["toolkit"]):
        # Such as a CUDA_HOME of another release. The search tells of the others that it skips.
        say(match.notices[0])
        settings = replace(settings, toolkit=None)
        del origins["toolkit"]
    major = match.version.partition(".")[0]
    wanted = f"=={major}.*"
    if "toolkit-version" in settings.origins:
        origins["toolkit-version"] += f" with {settings.origins['toolkit-version']}"
        wanted += f",{settings.toolkit_version}"
    return replace(settings, toolkit_version=SpecifierSet(wanted), origins=origins)
