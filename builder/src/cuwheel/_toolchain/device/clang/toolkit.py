"""Making a toolkit for Linux serve clang: its programs and headers, with Windows' libraries."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from cuwheel._cache import Cache
from cuwheel._config.archs import Arch
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._process import ask
from cuwheel._toolchain import downloads
from cuwheel._toolchain.device.clang.tools import Tools
from cuwheel._toolchain.device.nvcc import libraries
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc, Toolkit, Unfit, locate
from cuwheel._toolchain.host.mingw import find as mingw
from cuwheel._toolchain.host.mingw.compiler import Mingw
from cuwheel._toolchain.host.mingw.python import import_library

# NVIDIA's headers test this before they give inline PTX a pointer of 64 bits, and not of 32.
_ONLY_MSVC = b"defined(_MSC_VER) && defined(_WIN64)"
_RUNTIME = ("cudart_static.lib", "cuda.lib")


def pair(nvcc: Nvcc, settings: Settings) -> Tools:
    """With the architectures that both have. `complete` must follow. Raises ToolError or Unfit."""
    host = mingw.find(settings)
    listed = ask(host.path, "--no-default-config", "--target=nvptx64", "-print-supported-cpus")
    known = {Arch(int(number), suffix) for number, suffix in re.findall(r"sm_(\d+)(\w?)", listed)}
    toolkit = locate(replace(nvcc, archs=nvcc.archs & known), replace(host, system="linux"))
    has_headers = any(Path(folder, "cuda_runtime.h").exists() for folder in toolkit.include_dirs)
    if nvcc.release < (12, 0) or not has_headers:
        raise Unfit(
            "cannot serve target=win_amd64, which requires CUDA 12.0 or later, with its headers "
            "apart from Linux's.",
            "Point CUWHEEL_TOOLKIT at such a toolkit, or set CUWHEEL_TOOLKIT=pip.",
        )
    return Tools(host, toolkit)


def complete(host: Mingw, toolkit: Toolkit, folder: Path, cache: Cache) -> Tools:
    """Writes the runtime for Windows, and the corrected headers, into `folder`."""
    major, version = toolkit.nvcc.release[0], toolkit.nvcc.version
    wheel = "nvidia-cuda-runtime" + (f"-cu{major}" if major < 13 else "")
    downloads.unpack(downloads.fetch(f"{wheel}=={version}.*", _runtime, cache), folder)
    replaced = []
    for include in map(Path, toolkit.include_dirs):
        for header in sorted([*include.glob("*.hpp"), *include.glob("crt/*.hpp")]):
            if _ONLY_MSVC in (text := header.read_bytes()):
                (folder / header.name).write_bytes(text.replace(_ONLY_MSVC, b"defined(_WIN64)"))
                replaced.append((str(header), str(folder / header.name)))
    folders = (str(folder), *toolkit.library_dirs)
    toolkit = replace(toolkit, cudart=str(folder / _RUNTIME[0]), library_dirs=folders)
    return Tools(host, toolkit, tuple(replaced))


def add_library(name: str, target: Target, tools: Tools, cache: Cache) -> None:
    """Writes an import library for NVIDIA's DLL, unless the build would find one."""
    folder = tools.toolkit.library_dirs[0]
    wheel = libraries.package(name, tools.toolkit.nvcc.release[0])
    if not wheel or any(libraries.windows_file(f, name) for f in (*target.library_dirs, folder)):
        return
    # The headers are those that came with Linux's library, so its release is the one to match.
    linux = libraries.find_library(name, target, tools.toolkit, replace(tools.host, system="linux"))
    major = re.search(r"\.so\.(\d+)", Path(linux.path or "").resolve().name)
    dlls = downloads.fetch(f"{wheel}=={major[1]}.*", _exports, cache) if major else {}
    for dll, exports in dlls.items():
        if re.fullmatch(rf"{name}(64)?(_[\d_.]+)?\.dll", dll, re.I):
            import_library(tools.host, dll, exports.decode().split(), Path(folder, f"{name}.lib"))


def _runtime(wheel: zipfile.ZipFile) -> dict[str, bytes]:
    return {Path(n).name: wheel.read(n) for n in wheel.namelist() if Path(n).name in _RUNTIME}


def _exports(wheel: zipfile.ZipFile) -> dict[str, bytes]:
    """For each DLL. The wheels have no import libraries."""
    from cuwheel._binary import pe  # It requires pefile, which only such a build has.

    return {
        Path(name).name: " ".join(sorted(pe.read(io.BytesIO(wheel.read(name))).exported)).encode()
        for name in wheel.namelist()
        if name.endswith(".dll")
    }
