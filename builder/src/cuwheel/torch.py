"""A drop-in for `torch.utils.cpp_extension`, with PyTorch's names, arguments and defaults.

A name that is not defined here is PyTorch's own. docs/cuwheel/pytorch.md has the details.
"""

import functools
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

from cuwheel._frameworks.torch import jit
from cuwheel._frameworks.torch.installed import import_torch

if TYPE_CHECKING:
    CUDA_HOME: str | None
    CppExtension: Any

_pytorch = import_torch("torch.utils.cpp_extension")

__all__ = [*dict.fromkeys([*_pytorch.__all__, "BuildExtension", "CUDA_HOME", "install"])]

install = jit.install
load = jit.entry("load")
load_inline = jit.entry("load_inline")
_jit_compile = jit.entry("_jit_compile")


@functools.wraps(_pytorch.CUDAExtension)
def CUDAExtension(*args: Any, **kwargs: Any) -> Any:
    _find_toolkit()
    if _pytorch.CUDA_HOME is None and not _pytorch.torch.version.hip and sys.platform == "linux":
        from cuwheel._frameworks.torch.home import why_no_toolkit

        raise OSError(why_no_toolkit())
    return _pytorch.CUDAExtension(*args, **kwargs)


@functools.cache
def _find_toolkit() -> None:
    # Not at import, which `load` of an unchanged extension would have to wait for.
    from cuwheel._frameworks.torch.home import adopt_cuda_home_now

    adopt_cuda_home_now(_pytorch)


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _find_toolkit()
    if name == "BuildExtension":
        from cuwheel._setuptools.torch_build_ext import BuildExtension

        return BuildExtension
    return getattr(_pytorch, name)


class _Module(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """A project that patches PyTorch's module through this one still patches PyTorch's."""
        if name in vars(self) or not hasattr(_pytorch, name):
            super().__setattr__(name, value)
        else:
            _find_toolkit()
            setattr(_pytorch, name, value)


sys.modules[__name__].__class__ = _Module
