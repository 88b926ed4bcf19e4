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


def wheel_folders(sites: Iterable[str], major: int, kind: str = "lib") -> Iterator[str]:
    """The "lib" or "include" folders of NVIDIA's wheels for one major release of CUDA."""
    for site in map(glob.escape, dict.fromkeys(map(os.path.abspath, sites))):
        yield from glob.glob(f"{site}/nvidia/cu{major}/{kind}")
        # Other folders are named for the product alone; only the metadata tells the release.
        for folder in sorted(glob.glob(f"{site}/nvidia/*/{kind}")):
            product = folder.split("/")[-2]
            if glob.glob(f"{site}/nvidia_{product}_cu{major}-*.dist-info"):
                yield folder


def _toolkit_folders(major: int) -> Iterator[str]:
    roots = [os.environ.get(name) for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")]
    roots += [os.path.dirname(f) for f in os.get_exec_path() if os.path.exists(f"{f}/nvcc")]
    roots += [sys.prefix, "/usr/local/cuda", *glob.glob(f"/usr/local/cuda-{major}*"), "/opt/cuda"]
    return (f"{root}/{lib}" for root in roots if root for lib in ("lib64", "lib"))


def load(libraries: Mapping[str, str], major: int) -> None:
    """`libraries` maps sonames to wheels. The CUDA module then finds them already loaded."""
    for soname, wheel in libraries.items():
        folder = os.path.dirname(_open(soname, wheel, major))
        if folder and (companion := _COMPANIONS.get(soname.partition(".")[0])):
            _open_matches(folder, companion)
    # cuBLAS, cuFFT and cuDNN may open NVRTC themselves. The name holds the release, so none clash.
    for folder in wheel_folders(sys.path, major):
        _open_matches(folder, _COMPANIONS["libnvrtc"])


def _open(soname: str, wheel: str, major: int) -> str:
    """Returns the path that worked."""
    # A copy that PyTorch or another library has loaded is the one to share.
    attempts = [(soname, os.RTLD_NOLOAD)]
    attempts += [(f"{folder}/{soname}", 0) for folder in wheel_folders(sys.path, major)]
    attempts += [(soname, 0), *((f"{folder}/{soname}", 0) for folder in _toolkit_folders(major))]
    for path, mode in attempts:
        with contextlib.suppress(OSError):
            ctypes.CDLL(path, mode)
            return path
    raise ImportError(f"{soname} is missing. Run: pip install {wheel}")


def _open_matches(folder: str, pattern: str) -> None:
    for path in glob.glob(f"{glob.escape(folder)}/{pattern}"):
        with contextlib.suppress(OSError):  # Only the calls that use it fail.
            ctypes.CDLL(path)
