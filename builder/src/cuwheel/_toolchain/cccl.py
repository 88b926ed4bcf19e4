"""Thrust and libcu++ for the emulation, which has no toolkit to take them from."""

import glob
import os
import sys
from collections.abc import Iterator

from cuwheel._config.includes import Scanner
from cuwheel._config.target import Target
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit

REQUIREMENT = "nvidia-cuda-cccl>=13,<14"


def is_needed(target: Target, scanner: Scanner) -> bool:
    if target.cpu != "emulate":
        return False
    included = scanner.packages(target.sources_for("cpu"), target.include_dirs)
    return bool(included & {"thrust/", "cub/", "cuda/"})


def include_dir(toolkit: Toolkit | None) -> str | None:
    return next((f for f in _candidates(toolkit) if os.path.isfile(f"{f}/thrust/version.h")), None)


def _candidates(toolkit: Toolkit | None) -> Iterator[str]:
    """The CUDA module's own come first, so that both modules have one version."""
    yield from toolkit.include_dirs if toolkit else ()
    for folder in map(os.path.abspath, sys.path):
        yield from glob.glob(f"{glob.escape(folder)}/nvidia/cu[0-9]*/include/cccl")
        yield f"{folder}/nvidia/cuda_cccl/include"
    # With cuda=off, a toolkit's headers still serve.
    for found in find.search(os.environ):
        yield os.path.normpath(f"{os.path.realpath(found.nvcc)}/../../include/cccl")
