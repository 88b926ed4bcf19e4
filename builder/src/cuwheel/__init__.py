"""Build CUDA into Python wheels that run on any machine, with or without a GPU."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cuwheel._setuptools.build_ext import BuildExt
    from cuwheel._setuptools.extension import CudaExtension

__all__ = ["BuildExt", "CudaExtension"]


def __getattr__(name: str) -> object:
    # Lazy, so that the command line starts without importing setuptools.
    if name not in __all__:
        raise AttributeError(f"module 'cuwheel' has no attribute {name!r}")
    from cuwheel._setuptools import hook
    from cuwheel._setuptools.build_ext import BuildExt
    from cuwheel._setuptools.extension import CudaExtension

    hook.attach()
    return BuildExt if name == "BuildExt" else CudaExtension
