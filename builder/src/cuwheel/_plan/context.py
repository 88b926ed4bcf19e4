"""What a plan is computed from, and the parts that all of its tasks share."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from cuwheel import _emulation, _host
from cuwheel._dryrun import DryRun
from cuwheel._flags import Flags
from cuwheel._graph import Command
from cuwheel._libraries import Library
from cuwheel._places import Places
from cuwheel._settings import Settings
from cuwheel._target import Target
from cuwheel._toolchain import Toolchain


@dataclass(frozen=True)
class Recipe:
    """How nvcc would compile and link one extension's CUDA sources."""

    compiling: DryRun
    linking: DryRun | None
    """None without relocatable device code."""
    lto: bool


@dataclass(frozen=True)
class Context:
    settings: Settings
    toolchain: Toolchain
    flags: Flags
    work: str
    """The folder to build in. Its name needs no quoting."""
    include_dirs: tuple[str, ...] = ()
    """Of pybind11, NumPy and Python."""
    places: Places = field(default_factory=lambda: Places({}))
    costs: Mapping[str, float] = field(default_factory=dict)
    libraries: Mapping[str, Library] = field(default_factory=dict)
    """The extension's `cuda-libraries`."""
    archives: tuple[str, ...] = ()
    """Its prebuilt objects and static libraries, which may hold device code."""
    cccl: str | None = None
    """The folder with Thrust, if the emulation needs it."""

    @property
    def release(self) -> bool:
        return self.settings.build_type == "release"

    def folder(self, hint: str, *identity: object) -> str:
        """A folder for the task that `identity` describes, named alike in every checkout."""
        digest = hashlib.sha256(os.fsencode(self.places.hide(flattened(identity)))).hexdigest()
        return f"{self.work}/{re.sub(r'[^A-Za-z0-9]', '_', hint)[:40]}-{digest[:10]}"

    def launch(self, *command: str) -> Command:
        if not self.settings.launcher:
            return command
        # These options name this machine's folders, so a shared cache would never hit.
        local = self.places.prefix_maps()
        return (*self.settings.launcher, *(word for word in command if word not in local))

    def preprocessor_flags(self, target: Target, backend: str) -> list[str]:
        """For every source file, whatever its language."""
        flags = [f"-I{folder}" for folder in target.include_dirs]
        flags += [word for folder in self.include_dirs for word in ("-isystem", folder)]
        flags += [f"-D{macro}" for macro in target.define_macros]
        flags += ["-DCUWHEEL_WITH_CUDA"] * (backend == "cuda")
        if backend == "cpu" and target.cpu == "emulate":
            flags += [*_emulation.HOST_FLAGS, *(("-isystem", self.cccl) if self.cccl else ())]
        return flags + [f"-U{macro}" for macro in target.undef_macros]

    def cuda_headers(self) -> list[str]:
        """The toolkit's, and then those of libraries that lie elsewhere."""
        assert self.toolchain.toolkit
        folders = [*self.toolchain.toolkit.include_dirs]
        folders += filter(None, (library.include_dir for library in self.libraries.values()))
        return [word for folder in dict.fromkeys(folders) for word in ("-isystem", folder)]

    def code_flags(self, target: Target) -> list[str]:
        """Our own choices for the host compiler. They come first, so that the user's win."""
        flags = [*_host.platform_flags(), *_host.OPTIMISE[self.settings.build_type]]
        flags += ["-ffunction-sections", "-fdata-sections"]
        # Otherwise the list of headers has links resolved, and the cache misses one being moved.
        flags += self.toolchain.host.if_gcc("-fno-canonical-system-headers")
        if target.kind == "module" and not target.export_symbols:
            flags.append("-fvisibility=hidden")
        return flags + self.places.prefix_maps() * self.release


def flattened(value: object) -> str:
    """Nested sequences as text in which paths appear as they are, which repr does not give."""
    if isinstance(value, list | tuple):
        return "(" + "\0".join(map(flattened, value)) + ")"
    return str(value)
