"""Kernels that run on the GPU where there is one, and on the CPU elsewhere."""

from cuwheel._cli.template import _core
from cuwheel._cli.template._core import saxpy

__all__ = ["backend", "saxpy"]


def backend() -> str:
    """Which module was loaded: "cuda" or "cpu"."""
    return _core.__cuwheel__["backend"]
