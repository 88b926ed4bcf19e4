"""How a CUDA source is to be compiled, and what that gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from cuwheel._binary import device_symbols
from cuwheel._config.archs import Archs
from cuwheel._tasks import Task

SYMBOLS_READER = str(Path(device_symbols.__file__))
"""An input of each task that lists symbols, so that a cached list is this reader's."""


@dataclass(frozen=True)
class Recipe:
    """Each compiler adds what else it must remember."""

    flags: tuple[str, ...]
    """For the compiler, without those for architectures, rdc and LTO."""
    archs: Archs
    rdc: bool
    lto: bool

    @property
    def links_ptx(self) -> bool:
        """Otherwise each object keeps PTX of its own, which the driver links."""
        return self.lto


R = TypeVar("R", bound=Recipe)


@dataclass(frozen=True)
class Compiled(Generic[R]):
    source: str
    recipe: R
    task: Task
    result: str | None
    """The object for the host link, or else the kernel file, if no device link makes that."""
    relocatable: str | None = None
    """The object for the device link."""
    symbols: str | None = None
    """The file that lists the device symbols of `relocatable`."""
