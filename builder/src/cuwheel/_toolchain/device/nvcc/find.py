"""Where toolkits are looked for, in order."""

import contextlib
import glob
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cuwheel._config.environment import split_cudacxx
from cuwheel._config.settings import FIELDS, Settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host.choose import hosts
from cuwheel._toolchain.host.gnu.find import newest_first

SYSTEM_FOLDERS = ("/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/opt/cuda-*", "/usr")
_WINDOWS = sys.platform == "win32"
_NVCC = "nvcc.exe" if _WINDOWS else "nvcc"
_IN_CONDA = "Library/bin" if _WINDOWS else "bin"

# From 2.42 on, glibc declares rsqrt in a way that clashes with the headers of earlier toolkits.
NEW_GLIBC = (2, 42)
FOR_NEW_GLIBC = (13, 2)


class Candidate(NamedTuple):
    nvcc: str
    origin: str


def named(settings: Settings) -> Candidate | None:
    """The toolkit that the user asked for, if any."""
    value = settings.toolkit
    if value is None:
        return None
    origin = settings.origins["toolkit"]
    if value.lower() == "pip":
        for nvcc in in_wheels():
            return Candidate(os.path.normpath(nvcc), f"{origin}=pip")
        raise UserError(
            f"{origin} asks for NVIDIA's toolkit from PyPI, which is not in this environment. It "
            "is fetched for isolated builds that use cuwheel.backend. For any other, run: "
            f"pip install '{pip_requirement(settings)}'"
        )
    # To CMake, this variable is a list.
    for place in value.split(os.pathsep) if origin == "CUDAToolkit_ROOT" else [value]:
        if program := _nvcc_in(place):
            return Candidate(program, origin)
    if not os.path.exists(value):
        fault = "does not exist"
    elif os.path.isdir(value):
        fault = f"has no bin/{_NVCC}, so it holds a CUDA runtime at most"
    else:
        fault = "is not a program"
    raise UserError(
        f"{origin} names the toolkit {value!r}, which {fault}. Point it at a full CUDA toolkit, "
        "unset it to let cuwheel search, or set CUWHEEL_CUDA=off to build for the CPU alone."
    )


def _nvcc_in(value: str) -> str | None:
    # `export CUDA_HOME=$CUDA_HOME:/usr/local/cuda` is a common slip.
    parts = set(filter(None, value.split(os.pathsep)))
    for place in (value, *(parts if len(parts) == 1 else ())):
        # Debian's /usr/lib/cuda has an empty bin, and a link into the real toolkit.
        beside = f"{place}/nvvm/libdevice/../bin/nvcc"
        inside = (f"{place}/{folder}/{_NVCC}" for folder in ("bin", ".", _IN_CONDA))
        # Before Python 3.12, `which` adds .exe only to a bare name.
        for path in (*inside, place, f"{place}.exe", beside):
            if program := shutil.which(path):
                return os.path.realpath(program) if ".." in path else os.path.abspath(program)
    return None


def outranked(chosen: Candidate, environ: Mapping[str, str]) -> Iterator[Candidate]:
    """Other toolkits that the environment points to, which the user may expect to be used."""
    places = {name: environ.get(name) for name in FIELDS["toolkit"].metadata["aliases"]}
    with contextlib.suppress(ValueError):
        places["CUDACXX"] = split_cudacxx(places["CUDACXX"] or "")[0]
    places["PATH"] = shutil.which("nvcc", path=environ.get("PATH"))
    seen = {os.path.realpath(chosen.nvcc)}
    for origin, place in places.items():
        if place and (nvcc := _nvcc_in(place)) and os.path.realpath(nvcc) not in seen:
            seen.add(os.path.realpath(nvcc))
            yield Candidate(nvcc, origin)


def search(environ: Mapping[str, str]) -> Iterator[Candidate]:
    """Every nvcc on this machine that nobody named, once each."""
    conda = [environ.get("CONDA_PREFIX"), environ.get("BUILD_PREFIX"), sys.prefix, sys.base_prefix]
    installer = (
        glob.escape(environ.get("PROGRAMFILES", "")) + "/NVIDIA GPU Computing Toolkit/CUDA/v*"
    )
    patterns = [installer] if _WINDOWS else SYSTEM_FOLDERS
    system = [folder for pattern in patterns for folder in newest_first(glob.glob(pattern))]
    places = {
        "PATH": [f"{folder}/{_NVCC}" for folder in os.get_exec_path(environ) if folder],
        "conda": [
            f"{prefix}/{_IN_CONDA}/{_NVCC}" for prefix in conda if _is_conda(prefix, environ)
        ],
        "NVIDIA's wheels": in_wheels(),
        "a system folder": [f"{folder}/bin/{_NVCC}" for folder in system],
    }
    seen = set()
    for origin, paths in places.items():
        for path in filter(shutil.which, paths):
            if os.path.realpath(path) not in seen:
                seen.add(os.path.realpath(path))
                yield Candidate(os.path.abspath(path), origin)


def _is_conda(prefix: str | None, environ: Mapping[str, str]) -> bool:
    return bool(prefix) and (
        prefix == environ.get("CONDA_PREFIX") or os.path.isdir(f"{prefix}/conda-meta")
    )


def in_wheels() -> list[str]:
    pattern = f"nvidia/cu[0-9]*/bin/{_NVCC}"
    # pip's isolation takes the environment's own packages off sys.path.
    folders = dict.fromkeys(map(os.path.abspath, [*sys.path, sysconfig.get_path("platlib")]))
    return [p for f in folders for p in newest_first(glob.glob(f"{glob.escape(f)}/{pattern}"))]


def pip_requirement(settings: Settings, extras: Sequence[str] = ()) -> str:
    """NVIDIA's toolkit on PyPI, in the oldest release that `toolkit-version` and glibc allow.

    The oldest has the PTX that most drivers can compile. Before 13.0, the wheels hold no nvcc.
    """
    releases = [(major, minor) for major in (13, 14) for minor in range(10)]
    if not _WINDOWS and _glibc(settings) >= NEW_GLIBC:
        # Where toolkit-version allows none that suits, the build says how to resolve the clash.
        releases.sort(key=lambda release: release < FOR_NEW_GLIBC)
    # nvcc's wheel would take any release of nvvm and crt.
    parts = ",".join(["nvcc", "nvvm", "crt", "cccl", "cudart", *extras])
    for release in settings.toolkit_version.filter(f"{a}.{b}" for a, b in releases):
        return f"cuda-toolkit[{parts}]=={release}.*"
    raise UserError(
        f"toolkit=pip gives CUDA 13.0 or later, but toolkit-version is {settings.toolkit_version}. "
        "Allow 13.0, or install an older toolkit from conda-forge or NVIDIA."
    )


def _glibc(settings: Settings) -> tuple[int, ...]:
    """That of the host compiler's headers: conda's brings its own. Empty if it is not known."""
    try:
        command = next(hosts(settings)).command
        macros = ask(*command, "-E", "-dM", "-include", "features.h", "-x", "c++", os.devnull)
    except (UserError, ToolError):
        return ()  # The build reports a compiler that does not work.
    found = dict(re.findall(r"^#define (__GLIBC__|__GLIBC_MINOR__) (\d+)$", macros, re.M))
    return tuple(int(found.get(name, 0)) for name in ("__GLIBC__", "__GLIBC_MINOR__"))
