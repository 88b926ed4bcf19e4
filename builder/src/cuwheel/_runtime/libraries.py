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


def wheel_folders(sites: Iterable[str], major: int) -> Iterator[str]:
    """The library folders of NVIDIA's wheels for one major release of CUDA."""
    for site in map(glob.escape, dict.fromkeys(map(os.path.abspath, sites))):
        yield from glob.glob(f"{site}/nvidia/cu{major}/lib")
        # Other folders are named for the product alone; only the metadata tells the release.
        for folder in sorted(glob.glob(f"{site}/nvidia/*/lib")):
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
                break
        else:
            raise ImportError(f"{soname} is missing. Run: pip install {wheel}")
