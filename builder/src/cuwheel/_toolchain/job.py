"""What the plan tells a compiler of one extension, so that it can make tasks of its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._tasks import Command
from cuwheel._toolchain.host.interface import Host


@dataclass(frozen=True)
class Job:
    target: Target
    """With the overrides of the source at hand."""
    settings: Settings
    flags: Flags
    host: Host
    code_flags: Command
    """Ours, for the host compiler."""
    preprocessor_flags: Command
    """The extension's folders and macros, as the host compiler spells them."""
    cuda_include_dirs: tuple[str, ...]
    verbatim: bool
    """The flags are another builder's, and complete."""
    checks: bool
    """Its CPU module reports races and bad accesses."""
    cost: Callable[[str], float]
    memory: Mapping[str, int]
    """Bytes, for the sources that require unusually many."""
    trimmed_memory: Mapping[str, int]
    """The same with trimmed headers, for the sources for which trimming them pays."""
    folder: Callable[..., str]
    """Names a task's folder, given a hint and all that tells the task from others."""
    launch: Callable[..., Command]
    """Puts the launcher in front of a command's words."""

    @property
    def release(self) -> bool:
        return self.settings.build_type == "release"
