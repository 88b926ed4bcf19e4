"""What the rest of a build may ask of a device compiler, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Generic

from cuwheel._config.archs import Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._tasks import Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.objects import Compiled, R
from cuwheel._toolchain.job import Job


class Device(ABC, Generic[R]):
    """Each is a frozen dataclass, because the cache of whole builds compares them."""

    @abstractmethod
    def recipe(self, target: Target, archs: Archs, flags: Flags, settings: Settings) -> R:
        """For the sources that have `target`'s nvcc-args and rdc. Raises UserError."""

    @abstractmethod
    def alone(self, recipe: R) -> R:
        """For a source that must not be relocatable after all."""

    @abstractmethod
    def together(self, recipes: Sequence[R], target: Target, prebuilt: bool) -> list[R]:
        """Each, changed so that they can be linked with the first one's flags.

        `prebuilt` says that the link also takes archives, or the device runtime.
        """

    @abstractmethod
    def compile(self, job: Job, source: str, recipe: R) -> Compiled[R]: ...

    @abstractmethod
    def link(self, job: Job, link: DeviceLink[R]) -> Task:
        """Its outputs are objects for the host link, or else the one kernel file."""

    @abstractmethod
    def runtime_libraries(self) -> tuple[str, ...]:
        """The files that end the host link of a CUDA module."""

    @abstractmethod
    def for_editor(self, job: Job, stand_ins: str) -> list[str]:
        """A command for clangd, less the source. `stand_ins` has the headers that it expects."""

    @abstractmethod
    def notices(self, recipes: Collection[R], settings: Settings) -> list[str]:
        """How building with these departs from the settings."""
