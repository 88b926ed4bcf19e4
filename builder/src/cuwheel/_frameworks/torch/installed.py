"""The PyTorch of this environment."""

import importlib
import os
from dataclasses import dataclass
from types import ModuleType


@dataclass(frozen=True)
class Torch:
    version: str
    """Such as "2.14.1+cu130"."""
    cuda: str | None
    """The release that it was built with, such as "13.0"."""
    archs: str
    """That it was built for, as the `archs` setting reads them. Empty if it does not say."""

    def __str__(self) -> str:
        return f"PyTorch {self.version}"


def import_torch(name: str = "torch") -> ModuleType:
    """Raises ModuleNotFoundError, which says what to do."""
    try:
        importlib.import_module("torch")
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
    else:
        return importlib.import_module(name)
    raise ModuleNotFoundError(
        "No module named 'torch'. An extension must be built against the PyTorch that will run it, "
        "which an isolated build cannot see. Install PyTorch and cuwheel, then build with "
        "`pip install --no-build-isolation` (or `python -m build --no-isolation`).",
        name="torch",
    )


def installed() -> Torch:
    """It starts no CUDA."""
    torch = import_torch()
    # torch.cuda.get_arch_list() is empty where no GPU is visible.
    flags = getattr(torch._C, "_cuda_getArchFlags", None)
    archs = (flags() or "") if flags and torch.version.cuda else ""
    return Torch(str(torch.__version__), torch.version.cuda, archs)


def is_switched_on() -> bool:
    """Whether unchanged projects are to build through cuwheel."""
    return os.environ.get("CUWHEEL_TORCH", "").strip().lower() in ("1", "on", "true", "yes")
