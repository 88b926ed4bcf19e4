"""Finds cuBLAS and NVRTC, which are used where they are installed and never required."""

import contextlib
import ctypes
import functools
import glob
import os
import sys
from collections.abc import Iterator

from cukernels import _core
from cukernels._devices.placement import properties
from cukernels._messages import log

# For each library, its file and the one that it loads by name.
if sys.platform == "win32":
    _FILES = {
        "cublas": ("cublas64_{major}.dll", "cublasLt64_{major}.dll"),
        "nvrtc": ("nvrtc64_{major}0_0.dll", "nvrtc-builtins64_{major}*.dll"),
    }
    _NVRTC_11 = "nvrtc64_112_0.dll"
    _IF_LOADED = 0  # A bare name finds a DLL that is loaded, and is not sought along PATH.
else:
    _FILES = {
        "cublas": ("libcublas.so.{major}", "libcublasLt.so.{major}"),
        "nvrtc": ("libnvrtc.so.{major}", "libnvrtc-builtins.so.{major}.*"),
    }
    _NVRTC_11 = "libnvrtc.so.11.2"
    _IF_LOADED = os.RTLD_NOLOAD


def folders(kind: str) -> list[str]:
    """The "lib" or "include" folders of NVIDIA's wheels, and then those of toolkits."""
    sites = dict.fromkeys(map(os.path.abspath, sys.path))
    roots = [root for site in sites for root in sorted(glob.glob(f"{glob.escape(site)}/nvidia/*"))]
    roots += [os.environ.get(name, "") for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")]
    roots.append(sys.prefix)
    if sys.platform == "win32":
        # NVIDIA's installer names each toolkit in a variable, and PyTorch bundles the libraries.
        roots += [root for name, root in os.environ.items() if name.startswith("CUDA_PATH_V")]
        roots += [f"{site}/torch" for site in sites]
        parts = ["bin", "bin/x64", "bin/x86_64", "lib"] if kind == "lib" else [kind]
        patterns = [*parts, *(f"Library/{part}" for part in parts)]  # conda's are in Library.
    else:
        roots += ["/usr/local/cuda", "/opt/cuda"]
        patterns = [kind, f"{kind}64", f"targets/*/{kind}"]
    return [
        f for root in roots if root for p in patterns for f in glob.glob(f"{glob.escape(root)}/{p}")
    ]


def usable_releases(driver: int, capability: tuple[int, int]) -> range:
    """The releases of CUDA that a driver can run on a GPU, newest first."""
    newest = driver // 1000
    if capability < (7, 5):  # CUDA 13 dropped these GPUs.
        newest = min(newest, 12)
    return range(newest, 10, -1)


def _attempts(name: str, releases: range) -> Iterator[tuple[str, int]]:
    library, companion = _FILES[name]
    files = {major: library.format(major=major) for major in releases}
    if name == "nvrtc" and 11 in files:
        files[11] = _NVRTC_11
    # A copy that PyTorch or another library has loaded is the one to share.
    yield from ((file, _IF_LOADED) for file in files.values())
    lib_folders = folders("lib")
    for major, file in files.items():
        for folder in (f for f in lib_folders if os.path.exists(f"{f}/{file}")):
            for path in glob.glob(f"{glob.escape(folder)}/{companion.format(major=major)}"):
                with contextlib.suppress(OSError):
                    ctypes.CDLL(path)
            yield f"{folder}/{file}", 0
        yield file, 0


@functools.cache
def load(name: str, releases: range) -> ctypes.CDLL | None:
    for path, mode in _attempts(name, releases):
        with contextlib.suppress(OSError):
            library = ctypes.CDLL(path, mode)
            log.debug("using %s", path)
            return library
    log.debug("%s was not found for CUDA %s", name, list(releases))
    return None


@functools.cache
def offer_cublas() -> None:
    """Tell the native module, at the first product, about a cuBLAS that suits every GPU."""
    setting = os.environ.get("CUKERNELS_CUBLAS", "").strip().lower() or "auto"
    if setting not in ("auto", "off"):
        raise ValueError(f"CUKERNELS_CUBLAS must be auto or off, not {setting!r}.")
    oldest = min(properties(gpu)[1] for gpu in range(_core.gpu_count()))
    library = None
    if setting == "auto":
        library = load("cublas", usable_releases(_core.driver_version(), oldest))
    _core.use_cublas(library._handle if library else 0)
