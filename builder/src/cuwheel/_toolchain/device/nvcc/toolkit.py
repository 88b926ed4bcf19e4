"""What one CUDA toolkit can do and where its parts are, as it reports them itself."""

import glob
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

from cuwheel._config.archs import Arch
from cuwheel._config.arguments import split_command
from cuwheel._paths import with_slashes
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.device.nvcc import answers, dryrun
from cuwheel._toolchain.host.interface import Host


@dataclass
class Unfit(Exception):
    """Why a toolkit cannot do this build."""

    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause}\n{self.fix}"


@dataclass(frozen=True)
class Nvcc:
    path: str
    version: str
    """Such as "12.9"."""
    archs: frozenset[Arch]

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(map(int, self.version.split(".")))


@dataclass(frozen=True)
class Toolkit:
    """An nvcc, with the headers and libraries for one host compiler's processor."""

    nvcc: Nvcc
    root: str
    include_dirs: tuple[str, ...]
    library_dirs: tuple[str, ...]
    cudart: str
    cudadevrt: str
    libdevice: str
    libnvvm: str | None
    """None where the toolkit cannot do LTO."""
    prunes: bool = False
    """Unless told not to, its nvlink drops what the host code of the .cu files does not name."""


def probe_nvcc(path: str) -> Nvcc:
    """Raises ToolError."""
    # nvcc finds its files relative to the name that it was called by. A link to ccache is kept.
    if os.path.basename(os.path.realpath(path)).startswith("nvcc"):
        path = os.path.realpath(path)
    version = version_of(path)
    # Only the help lists the architectures with a suffix.
    names = re.findall(r"'sm_(\d+)([af]?)'", _optional(path, "--help"))
    names += re.findall(r"^sm_(\d+)([af]?)$", _optional(path, "--list-gpu-code"), re.M)
    return Nvcc(path, version, frozenset(Arch(int(n), suffix) for n, suffix in names))


def version_of(nvcc: str) -> str:
    """Raises ToolError."""
    if match := re.search(r"release (\d+\.\d+)", answers.about_itself(nvcc, "--version")):
        return match[1]
    raise ToolError("its --version names no CUDA release")


def root_of(nvcc: str) -> str:
    """The folder with the real nvcc in its bin, behind any link or wrapper. Raises ToolError."""
    here = os.path.dirname(os.path.realpath(nvcc))
    if not os.path.exists(f"{here}/nvcc.profile"):
        said = ask(nvcc, "--dryrun", "-E", "-x", "cu", os.devnull)
        if not (match := re.search(r"^#\$ _HERE_=(.*)", said, re.M)):
            raise ToolError("its --dryrun names no folder")
        here = os.path.realpath(match[1])
    return os.path.dirname(here)


def _optional(program: str, option: str) -> str:
    try:
        return answers.about_itself(program, option)
    except ToolError:
        return ""


def locate(nvcc: Nvcc, host: Host) -> Toolkit:
    """Raises ToolError."""
    link = dryrun.linking(nvcc.path, host.path, [])
    found = link.variables
    root = os.path.dirname(_real(found["_HERE_"]))
    top = found.get("TOP", root)
    includes = _folders(f"{found.get('INCLUDES', '')} {found.get('SYSTEM_INCLUDES', '')}")
    # NVIDIA's wheels have lib where nvcc expects lib64.
    libraries = _existing([*reversed(_folders(found.get("LIBRARIES", ""))), f"{top}/lib"])

    def library(name: str) -> str:
        # Not from the compiler's own folders, where another toolkit's may be.
        for path in _existing(f"{folder}/{name}" for folder in libraries):
            return path
        raise ToolError(f"the toolkit has no {name} for {host.machine}")

    libdevice = _real(found.get("NVVMIR_LIBRARY_DIR", f"{root}/nvvm/libdevice"))
    home = os.path.dirname(libdevice)
    if host.system == "windows":
        # CUDA 12's place, CUDA 13's, and that of its wheels.
        folders = [f"{home}/bin", f"{home}/bin/x64", f"{root}/bin/x86_64"]
        pattern, archive = "nvvm64_*.dll", "{}.lib"
    else:
        folders = [f"{home}/lib64", f"{root}/lib", *libraries]
        pattern, archive = "libnvvm.so*", "lib{}.a"
    nvvm = [p for f in folders for p in sorted(glob.glob(f"{glob.escape(f)}/{pattern}"))]
    options = _optional(link.first("nvlink").program, "--help")
    libnvvm = nvvm[0] if nvvm and "-emit-ptx" in options else None
    prunes = "-ignore-host-info" in options
    cudart, cudadevrt = (library(archive.format(name)) for name in ("cudart_static", "cudadevrt"))
    return Toolkit(nvcc, root, includes, libraries, cudart, cudadevrt, libdevice, libnvvm, prunes)


def _folders(options: str) -> tuple[str, ...]:
    return _existing(re.sub(r"^(-I|-L|-isystem|/LIBPATH:)", "", w) for w in split_command(options))


def _existing(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_real(path) for path in paths if os.path.exists(path)))


def _real(path: str) -> str:
    return with_slashes(os.path.realpath(path))
