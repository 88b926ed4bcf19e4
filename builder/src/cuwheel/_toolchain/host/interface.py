"""What the rest of a build may ask of a host compiler, whichever it is."""

import sys
import sysconfig
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from cuwheel._config.environment import Flags
from cuwheel._config.target import Target
from cuwheel._tasks import Command, Task

CAN_BUILD_CUDA = sys.platform == "linux" or sysconfig.get_platform() == "win-amd64"

System = Literal["linux", "macos", "windows"]


@dataclass(frozen=True)
class Link:
    """One module or library to make."""

    target: Target
    backend: str
    folder: str
    build_type: str
    flags: Flags
    objects: Sequence[str]
    private: Mapping[str, Collection[str]]
    """For some of the objects, the symbols that the others must not see."""
    args: Sequence[str]
    """The user's."""
    libraries: Sequence[str]
    """By name."""
    cuda_libraries: Sequence[str | None] = ()
    """By path. None is the driver, where the toolkit has no stub of it."""
    cuda_runtime: Sequence[str] = ()
    """The toolkit's static libraries."""
    checks: bool = False
    """The objects hold the runtime of a `check` build."""

    @property
    def label(self) -> str:
        return f"{self.target.name} ({self.backend})"


@dataclass(frozen=True)
class Report:
    """What a compiler says of itself, under one set of options."""

    text: str
    """Differs whenever it could make other code of the same files."""
    folders: tuple[str, ...]
    """Its search path for headers."""
    files: tuple[str, ...]
    """Its programs, and the files that configure them."""
    arguments: tuple[str, ...]
    """What the compiler proper gets after wrappers and variables, as GCC would spell it."""


@dataclass(frozen=True)
class Host(ABC):
    """A C++ compiler and its linker. Most methods give arguments, which follow `command`."""

    command: Command
    """As the user gave it, with any wrapper in front and options behind."""
    path: str
    version: str
    machine: str
    """The processor that it builds for."""
    system: System
    """That it builds for."""
    variables: Mapping[str, str] = field(
        default_factory=dict, kw_only=True, repr=False, compare=False
    )
    """What it must find in its environment, as must nvcc."""

    object_suffix: ClassVar[str] = ".o"
    can_emulate: ClassVar[bool] = False
    """It compiles the headers that run CUDA on the CPU."""

    def __str__(self) -> str:
        return f"{self.path} ({self.version})"

    @abstractmethod
    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        """Our own choices for a build type."""

    @abstractmethod
    def flags_beside_others(self, build_type: str) -> list[str]:
        """Those that may be added to another builder's, as they leave its code as it is."""

    @abstractmethod
    def prefix_maps(self, folders: Mapping[str, str]) -> list[str]:
        """Put each name in place of its folder, in `__FILE__` and debug information."""

    @abstractmethod
    def includes(self, folders: Iterable[str]) -> list[str]: ...

    @abstractmethod
    def system_includes(self, folders: Iterable[str]) -> list[str]:
        """Searched after `includes`, and without warnings."""

    @abstractmethod
    def last_includes(self, folders: Iterable[str]) -> list[str]:
        """Searched after all others."""

    @abstractmethod
    def defines(self, macros: Iterable[str]) -> list[str]: ...

    @abstractmethod
    def undefines(self, macros: Iterable[str]) -> list[str]: ...

    @abstractmethod
    def as_c(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        """The user's flags, for C. An extension has one list for both languages."""

    @abstractmethod
    def as_cxx(self, environment: Sequence[str], own: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def preprocess(self, source: str, output: str) -> Command:
        """It also leaves a list for `headers_read` beside `output`."""

    @abstractmethod
    def compile(self, source: str, output: str) -> Command:
        """It also leaves a list for `headers_read` beside `output`."""

    @abstractmethod
    def link(self, link: Link) -> Task:
        """Its one output is the binary."""

    @abstractmethod
    def defined_among(self, path: str, names: frozenset[str]) -> frozenset[str]:
        """Those device variables for which an object defines the host's placeholder."""

    @abstractmethod
    def for_editor(self, command: Command) -> list[str]:
        """Less the options that serve only the cache."""

    @abstractmethod
    def find_file(self, name: str) -> str | None:
        """A file on the compiler's own library path."""

    @abstractmethod
    def report(self, command: Command, work: str) -> Report:
        """For the cache. It may write into the folder `work`. Raises ToolError."""

    @abstractmethod
    def headers_read(self, folder: str) -> set[str]:
        """By the task that ran in `folder`, with its source. Folders are separated by "/"."""

    def shortened(self, task: Task) -> Task:
        """With a response file for each of its commands that the system would find too long."""
        return task

    def warnings(self, log: str) -> str:
        """The output of a step, less what the tools print when all is well."""
        return log
