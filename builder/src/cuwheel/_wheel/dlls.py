"""Checking that a Windows binary imports no DLL that its users will lack."""

import re
import sys
import sysconfig

from cuwheel._binary.binary import Binary
from cuwheel._config.target import Target
from cuwheel._messages import UserError, warn

_PYTHON = re.compile(r"python\d+t?(_d)?\.dll")
_CUDA_RUNTIME = re.compile(r"cudart64_\d+\.dll")
_DEBUG_RUNTIME = re.compile(
    r"(ucrtbase|(vcruntime|msvcp|msvcr|concrt|vcomp)\d+(_\d|_threads)?)d(_\w+)?\.dll"
)
_MINGW_RUNTIME = re.compile(
    r"lib(stdc\+\+-6|c\+\+|unwind|winpthread-1|gcc_s_\w+-1|gomp-1|ssp-0|atomic-1)\.dll"
)


def check_dlls(name: str, binary: Binary, backend: str, target: Target, release: bool) -> None:
    """`name` begins the sentence."""
    for dll in binary.needed:
        needs, lower = f"{name} needs {dll}", dll.lower()
        if _PYTHON.fullmatch(lower) and lower not in (own := _python_dlls(target)):
            raise UserError(
                f"{needs}, where its wheel can rely only on {own[0]}. Take that library out of "
                "libraries and library-dirs, and rebuild any prebuilt object that asks for it."
            )
        if _DEBUG_RUNTIME.fullmatch(lower) and not _is_debug_python():
            message = (
                f"{needs}, a debug runtime that only machines with Visual Studio have. Remove /MDd "
                "and _DEBUG from the flags, and link the release build of each library."
            )
            if release:
                raise UserError(message)
            warn(message)
        if _MINGW_RUNTIME.fullmatch(lower):
            raise UserError(
                f"{needs}, which is mingw-w64's and no part of Windows. Link its static library "
                "instead: look for a .dll.a file or a -shared-lib flag among the link options."
            )
        # PyTorch, for one, has loaded the runtime by then.
        if _CUDA_RUNTIME.fullmatch(lower) and not target.preload:
            raise UserError(
                f"{needs}, which only machines with a CUDA toolkit have. Take cudart.lib out of "
                "the link options, because the static runtime is linked already, or name the "
                "package that loads the DLL in preload."
            )
        if lower == "nvcuda.dll" and backend == "cpu" and dll not in binary.delayed:
            raise UserError(
                f"{needs}, NVIDIA's driver, and would not import without a GPU. Move cuda from "
                "libraries to cuda-libraries, and the code that calls it to cuda-sources."
            )


def _is_debug_python() -> bool:
    return sys.platform == "win32" and hasattr(sys, "gettotalrefcount")


def _python_dlls(target: Target) -> list[str]:
    """A cross-build too is for the release of Python that runs it."""
    threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    debug = "_d" if _is_debug_python() else ""
    releases = [f"3{sys.version_info.minor}", "3"]
    is_limited = any(macro.startswith("Py_LIMITED_API") for macro in target.define_macros)
    if target.py_limited_api and is_limited and not threads:
        releases = ["3"]
    return [f"python{release}{threads}{debug}.dll" for release in releases]
