"""What `target=win_amd64` changes: Windows' headers and libraries take the place of Linux's."""

import importlib.metadata
import os
import re
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from cuwheel._build import contexts
from cuwheel._cache import Cache
from cuwheel._config.environment import Flags
from cuwheel._config.includes import Scanner
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target, language
from cuwheel._messages import UserError, say
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._toolchain import downloads
from cuwheel._toolchain.device.clang import toolkit
from cuwheel._toolchain.device.clang.compiler import ClangDevice
from cuwheel._toolchain.host.mingw import python
from cuwheel._toolchain.host.mingw.compiler import Mingw

# The flags of CFLAGS and CXXFLAGS that mean the same for every system and compiler.
_PORTABLE = re.compile(r"-[DU].*|-O\w?|-g\d?|-std=.+|-w|-W[\w=+-]+|-pedantic")
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_NUMPY = "numpy/_numpyconfig.h"


def prepare(build: BuildContext, cache: Cache) -> BuildContext:
    say("building for Windows with clang and mingw-w64, which is experimental")
    toolchain, folder = build.toolchain, Path(build.work, "win_amd64")
    assert isinstance(toolchain.host, Mingw)
    host = replace(toolchain.host, library_dirs=(f"{folder}/libs",))
    python.write(host, folder)
    toolchain = replace(toolchain, host=host)
    if toolchain.toolkit:
        tools = toolkit.complete(host, toolchain.toolkit, folder, cache)
        toolchain = replace(
            toolchain, toolkit=tools.toolkit, device=ClangDevice(tools, toolchain.lto)
        )
    includes = (*_without_linux(build.include_dirs), f"{folder}/numpy", f"{folder}/include")
    flags = _portable(build.flags, build.settings)
    return replace(build, toolchain=toolchain, flags=flags, include_dirs=includes)


def gather(build: BuildContext, resolved: Sequence[Target], cache: Cache) -> list[TargetContext]:
    """In place of `contexts.gather`."""
    return contexts.gather(build, [_adapt(build, target, cache) for target in resolved])


def _adapt(build: BuildContext, target: Target, cache: Cache) -> Target:
    options = [target.for_source(source) for source in target.all_sources]
    flags = [flag for each in options for flag in (*each.extra_compile_args, *each.nvcc_args)]
    if "fopenmp" in " ".join([*flags, *target.cpu_compile_args]):
        raise UserError(
            f"{target.name} gets -fopenmp, but target=win_amd64 has no OpenMP runtime. Remove the "
            "flag, or build on Windows."
        )
    if build.settings.build_type == "check" and target.cpu == "emulate":
        raise UserError(
            f"{build.settings.origins['build-type']} asks for a check build, whose runtime is for "
            "Linux, and target=win_amd64 is set. Check the kernels in a build for this machine."
        )
    if isinstance(device := build.toolchain.device, ClangDevice):
        for name in target.cuda_libraries:
            toolkit.add_library(name, target, device.tools, cache)
    has_numpy = any(Path(folder, _NUMPY).exists() for folder in target.include_dirs)
    if has_numpy or _may_include_numpy(target):
        _fetch_numpy(Path(build.work, "win_amd64/numpy"), cache)
    return replace(target, include_dirs=_without_linux(target.include_dirs))


def _portable(flags: Flags, settings: Settings) -> Flags:
    """The environment describes a build for Linux."""

    def is_kept(before: str, word: str) -> bool:
        return before in ("-D", "-U") or bool(_PORTABLE.fullmatch(word))

    def those(words: Sequence[str], kept: bool) -> tuple[str, ...]:
        return tuple(b for a, b in pairwise(["", *words]) if is_kept(a, b) == kept)

    portable = replace(flags, c=those(flags.c, True), cxx=those(flags.cxx, True), link=())
    others = dict.fromkeys(those(flags.c, False) + those(flags.cxx, False))
    # clang would read these itself. This process ends with its build.
    ignored = [name for name in _SEARCH_PATHS if os.environ.pop(name, None)]
    if settings.host_compiler and not settings.is_own("host-compiler"):
        ignored.append(settings.origins["host-compiler"])
    if flags.link:
        ignored.append("LDFLAGS")
    if others:
        ignored.append(f"the compiler flags {shlex.join(others)}")
    if ignored:
        say(f"ignoring what the environment sets for Linux: {', '.join(ignored)}")
    return portable


def _without_linux(folders: Sequence[str]) -> tuple[str, ...]:
    """Less Python's and NumPy's, whose headers have Linux's sizes."""
    marks = ("pyconfig.h", _NUMPY)
    return tuple(f for f in folders if not any(Path(f, mark).exists() for mark in marks))


def _may_include_numpy(target: Target) -> bool:
    sources = target.all_sources
    cython = (Path(source).read_bytes() for source in sources if language(source) == "cython")
    packages = Scanner().packages(sources, target.include_dirs)
    return "numpy/" in packages or any(b"numpy" in text for text in cython)


def _fetch_numpy(folder: Path, cache: Cache) -> None:
    try:
        version = importlib.metadata.version("numpy")
    except importlib.metadata.PackageNotFoundError:
        return  # The compiler says what is missing.
    if not folder.exists():
        downloads.unpack(downloads.fetch(f"numpy=={version}", _numpy_headers, cache), folder)


def _numpy_headers(wheel: zipfile.ZipFile) -> dict[str, bytes]:
    found = (re.fullmatch(r"numpy/_?core/include/(numpy/[\w/]+\.\w+)", n) for n in wheel.namelist())
    return {match[1]: wheel.read(match[0]) for match in found if match}
