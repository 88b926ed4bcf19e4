"""Written by cuwheel: loads cuBLAS and its kin, from wherever this machine has them."""

from __future__ import annotations

import contextlib
import ctypes
import glob
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

# These open a companion by name, and in CUDA 13.0 have no run path that leads to it.
_COMPANIONS = {
    "libcufile": "libcufile_rdma.so.*",
    "libcupti": "libnvperf_host.so",
    "libnvrtc": "libnvrtc-builtins.so.*",
}
# Windows does not look for them beside the DLL that asks.
_DLL_COMPANIONS = {
    "cudnn64": "cudnn_*.dll",
    "cupti64": "nvperf_host.dll",
    "nvrtc64": "nvrtc-builtins64_*.dll",
}


def wheel_folders(sites: Iterable[str], major: int, kind: str = "lib") -> Iterator[str]:
    """The "lib", "bin" or "include" folders of NVIDIA's wheels for one major release of CUDA."""
    for site in map(glob.escape, dict.fromkeys(map(os.path.abspath, sites))):
        yield from glob.glob(f"{site}/nvidia/cu{major}/{kind}")
        # Other folders are named for the product alone; only the metadata tells the release.
        for folder in sorted(glob.glob(f"{site}/nvidia/*/{kind}")):
            product = os.path.basename(os.path.dirname(folder))
            if glob.glob(f"{site}/nvidia_{product}_cu{major}-*.dist-info"):
                yield folder


def wheel_dll_folders(sites: Iterable[str], major: int) -> list[str]:
    """Where those wheels have their DLLs: from CUDA 13 on, one level down."""
    folders = wheel_folders(sites, major, "bin")
    return [path for f in folders for path in (f"{f}/x86_64", f) if os.path.isdir(path)]


def _toolkit_folders(major: int) -> Iterator[str]:
    roots = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")]
    roots += [os.path.dirname(f) for f in os.get_exec_path() if os.path.exists(f"{f}/nvcc")]
    roots += [sys.prefix, "/usr/local/cuda", *glob.glob(f"/usr/local/cuda-{major}*"), "/opt/cuda"]
    return (f"{root}/{lib}" for root in roots if root for lib in ("lib64", "lib"))


def _toolkit_dll_folders(major: int) -> Iterator[str]:
    # NVIDIA's installer sets CUDA_PATH for the last toolkit, and CUDA_PATH_V12_9 for each.
    each = sorted(name for name in os.environ if name.startswith(f"CUDA_PATH_V{major}_"))
    roots = [os.environ.get(name, "").strip('"') for name in ("CUDA_HOME", "CUDA_PATH", *each)]
    roots += [
        f"{prefix}/Library" for prefix in (os.environ.get("CONDA_PREFIX"), sys.prefix) if prefix
    ]
    below = ("bin/x64", "bin/x86_64", "bin", "extras/CUPTI/lib64")
    folders = [f"{root}/{folder}" for root in roots if root for folder in below]
    # A relative entry would load whatever lies in the current folder.
    return filter(os.path.isabs, [*folders, *(f.strip('"') for f in os.get_exec_path())])


def _open_matches(folder: str, pattern: str) -> None:
    for path in glob.glob(f"{glob.escape(folder)}/{pattern}"):
        with contextlib.suppress(OSError):  # Only the calls that use it fail.
            ctypes.CDLL(path)


if sys.platform == "win32":

    def load(libraries: Mapping[str, str], major: int) -> None:
        """`libraries` maps DLLs to wheels. The CUDA module then finds them already loaded."""
        wheels = wheel_dll_folders(sys.path, major)
        with contextlib.ExitStack() as searched:
            # They need each other, as cuSPARSE does nvJitLink, and CUDA 12's share no folder.
            for folder in wheels:
                searched.enter_context(os.add_dll_directory(os.path.abspath(folder)))
            for name, wheel in libraries.items():
                folder = os.path.dirname(_open(name, wheel, wheels, major))
                if folder and (companion := _DLL_COMPANIONS.get(name.lower().partition("_")[0])):
                    _open_matches(folder, companion)
            for folder in wheels:
                _open_matches(folder, _DLL_COMPANIONS["nvrtc64"])

    def _open(name: str, wheel: str, wheels: list[str], major: int) -> str:
        """Returns the path that worked."""
        find_loaded = ctypes.WinDLL("kernel32").GetModuleHandleW
        find_loaded.restype = ctypes.c_void_p
        if find_loaded(name):
            ctypes.CDLL(name)
            return name
        fault = f"{name} is missing"
        # Python looks for a bare name neither in the current folder nor on PATH.
        for path in (os.path.join(f, name) for f in (*wheels, "", *_toolkit_dll_folders(major))):
            try:
                ctypes.CDLL(path)
                return path
            except OSError:
                if os.path.isabs(path) and os.path.isfile(path):
                    fault = f"{os.path.abspath(path)} is damaged, or a DLL that it needs is missing"
        raise ImportError(f"{fault}. Run: pip install {wheel}")

else:

    def load(libraries: Mapping[str, str], major: int) -> None:
        """`libraries` maps sonames to wheels. The CUDA module then finds them already loaded."""
        for soname, wheel in libraries.items():
            folder = os.path.dirname(_open(soname, wheel, major))
            if folder and (companion := _COMPANIONS.get(soname.partition(".")[0])):
                _open_matches(folder, companion)
        # cuBLAS, cuFFT and cuDNN may open NVRTC themselves. No two releases share this name.
        for folder in wheel_folders(sys.path, major):
            _open_matches(folder, _COMPANIONS["libnvrtc"])

    def _open(soname: str, wheel: str, major: int) -> str:
        """Returns the path that worked."""
        # A copy that PyTorch or another library has loaded is the one to share.
        attempts = [(soname, os.RTLD_NOLOAD)]
        attempts += [(f"{folder}/{soname}", 0) for folder in wheel_folders(sys.path, major)]
        attempts += [
            (soname, 0),
            *((f"{folder}/{soname}", 0) for folder in _toolkit_folders(major)),
        ]
        for path, mode in attempts:
            with contextlib.suppress(OSError):
                ctypes.CDLL(path, mode)
                return path
        raise ImportError(f"{soname} is missing. Run: pip install {wheel}")
