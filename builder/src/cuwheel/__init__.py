"""Build CUDA into Python wheels that run on any machine, with or without a GPU."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cuwheel._setuptools.build_ext import BuildExt
    from cuwheel._setuptools.extension import CudaExtension

__all__ = ["BuildExt", "CudaExtension"]


def __getattr__(name: str) -> object:
    # Lazy, so that the command line starts without importing setuptools.
    if name == "BuildExt":
        from cuwheel._setuptools.build_ext import BuildExt

        return BuildExt
    if name == "CudaExtension":
        from cuwheel._setuptools.extension import CudaExtension

        return CudaExtension
    raise AttributeError(f"module 'cuwheel' has no attribute {name!r}")
