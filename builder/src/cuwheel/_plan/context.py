"""What a plan is computed from."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cuwheel._config.archs import Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._plan.relocation import Relocation
from cuwheel._tasks import Command
from cuwheel._toolchain.choose import Toolchain
from cuwheel._toolchain.device.interface import Device
from cuwheel._toolchain.device.nvcc.libraries import Library
from cuwheel._toolchain.device.objects import Recipe
from cuwheel._toolchain.host.interface import Host


@dataclass(frozen=True)
class BuildContext:
    """What all extensions of one build share."""

    settings: Settings
    toolchain: Toolchain
    flags: Flags
    work: str
    """The folder to build in. Its name needs no quoting."""
    include_dirs: tuple[str, ...] = ()
    """Of pybind11, NumPy and Python."""
    relocation: Relocation = field(default_factory=lambda: Relocation({}))

    @property
    def release(self) -> bool:
        return self.settings.build_type == "release"

    def folder(self, hint: str, *identity: object) -> str:
        """A folder for the task that `identity` describes, named alike in every checkout."""
        digest = hashlib.sha256(os.fsencode(self.relocation.hide(_flattened(identity))))
        return f"{self.work}/{re.sub(r'[^A-Za-z0-9]', '_', hint)[:40]}-{digest.hexdigest()[:10]}"

    def launch(self, *command: str) -> Command:
        if not self.settings.launcher:
            return command
        # These options name this machine's folders, so a shared cache would never hit.
        local = self.toolchain.host.prefix_maps(self.relocation.folders)
        return (*self.settings.launcher, *(word for word in command if word not in local))


@dataclass(frozen=True)
class TargetContext:
    """One extension, with what the disk and the toolkit say about it."""

    build: BuildContext
    target: Target
    archs: Archs = field(default_factory=Archs)
    """Those that decide whether a GPU can run it. An override may add others."""
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """For each CUDA source of its CUDA build."""
    link_recipe: Recipe | None = None
    """For linking `archives` where no source goes with them."""
    plain_inits: frozenset[str] = frozenset()
    """Sources that define the module's init function without asking for it to be exported."""
    costs: Mapping[str, float] = field(default_factory=dict)
    memory: Mapping[str, int] = field(default_factory=dict)
    """Bytes that a compiler requires, for the sources that require unusually many."""
    trimmed_memory: Mapping[str, int] = field(default_factory=dict)
    """The same with trimmed headers, for the sources for which trimming them pays."""
    verbatim: bool = False
    """Its flags are another builder's, and complete. Ours would change what it builds."""
    libraries: Mapping[str, Library] = field(default_factory=dict)
    """Its `cuda-libraries`."""
    archives: tuple[str, ...] = ()
    """Its prebuilt objects and static libraries that hold relocatable device code."""
    cccl: str | None = None
    """The folder with Thrust, if the emulation needs it."""
    wheel_headers: str | None = None
    """The folder with those headers of NVIDIA's wheels that the toolkit lacks."""

    @property
    def checks(self) -> bool:
        """Whether its CPU module reports races and bad accesses."""
        return self.build.settings.build_type == "check" and self.target.cpu == "emulate"

    @property
    def host(self) -> Host:
        return self.build.toolchain.host

    @property
    def device(self) -> Device[Any]:
        """Only a build with CUDA has one."""
        assert self.build.toolchain.device
        return self.build.toolchain.device

    @property
    def cuda_include_dirs(self) -> list[str]:
        """The toolkit's, and then those of libraries that lie elsewhere."""
        toolkit = self.build.toolchain.toolkit
        folders = [*toolkit.include_dirs] if toolkit else []
        if self.wheel_headers and any(library.in_wheel for library in self.libraries.values()):
            folders.append(self.wheel_headers)
        return folders

    @cached_property
    def built_archs(self) -> Archs:
        return Archs.union({recipe.archs for recipe in self.recipes.values()})

    def for_source(self, source: str) -> "TargetContext":
        """With the options of the overrides that name it."""
        target, plain_inits = self.target.for_source(source), self.plain_inits & {source}
        if target is self.target and plain_inits == self.plain_inits:
            return self
        return replace(self, target=target, plain_inits=plain_inits)

    def cost(self, source: str) -> float:
        return self.costs.get(source, 1.0)


def _flattened(value: object) -> str:
    """Nested sequences as text in which paths appear as they are, which repr does not give."""
    if isinstance(value, list | tuple):
        return "(" + "\0".join(map(_flattened, value)) + ")"
    return str(value)
