"""With CUWHEEL_TORCH=1, Python starts with this, which waits for PyTorch's builder to load."""

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_BUILDER = "torch.utils.cpp_extension"


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _BUILDER:
            return None
        sys.meta_path.remove(self)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            sys.meta_path.insert(0, self)
        if spec and spec.loader:
            run = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                run(module)
                _take_over(module)

            vars(spec.loader)["exec_module"] = exec_module
        return spec


def _take_over(builder: ModuleType) -> None:
    try:
        from cuwheel._frameworks.torch import jit
        from cuwheel._frameworks.torch.home import adopt_cuda_home_now
    except ImportError as error:
        # pip's isolation hides this environment's packages after Python has started.
        print(f"cuwheel: PyTorch builds this itself: {error}", file=sys.stderr)
        return
    jit.install()
    adopt_cuda_home_now(builder)


def activate() -> None:
    from cuwheel._frameworks.torch.installed import is_switched_on

    if is_switched_on() and not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
