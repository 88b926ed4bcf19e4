"""A host compiler that takes GCC's options."""

import os
import re
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from cuwheel._binary import elf
from cuwheel._binary.reading import FormatError
from cuwheel._process import ask
from cuwheel._tasks import Command, Task
from cuwheel._toolchain.host.gnu import inputs
from cuwheel._toolchain.host.gnu.link import link_task
from cuwheel._toolchain.host.gnu.linker import Linker
from cuwheel._toolchain.host.interface import Host, Link, Report

_OPTIMISE = {
    "release": ("-O3", "-DNDEBUG"),
    "profile": ("-O3", "-DNDEBUG", "-g"),
    "debug": ("-O0", "-g"),
    "check": ("-O3", "-gdwarf-4"),
}
# clang does not know the first.
_FOR_THE_CACHE = re.compile(r"-fno-canonical-system-headers|-ffile-prefix-map=")


@dataclass(frozen=True)
class Gnu(Host):
    objcopy: str = "objcopy"
    link_specs: str = ""
    """Specs that take back a run path which this compiler would add to every link."""
    private_runtime: bool = False
    """Its libstdc++ is not the one that this Python will find, so it is linked statically."""
    linker: Linker | None = field(default=None, repr=False)
    """None if its links cannot be cached."""

    can_emulate = True

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def if_gcc(self, *flags: str) -> tuple[str, ...]:
        return flags if re.match(r"\S*[gc]\+\+\S* \(", self.version) else ()

    def for_preprocessed(self) -> tuple[str, ...]:
        """To compile preprocessed C++, with the options that it was preprocessed with."""
        # These would warn of what only a macro or a comment, now gone, shows to be meant.
        clang = ("-Qunused-arguments", "-Wno-parentheses-equality")
        quiet = clang if self.is_clang else ("-Wno-implicit-fallthrough",)
        return (*quiet, "-x", "c++-cpp-output")

    def platform_flags(self) -> tuple[str, ...]:
        """For compiling and linking alike."""
        if self.system != "macos":
            return ("-fPIC", "-pthread")
        name = "MACOSX_DEPLOYMENT_TARGET"
        oldest = os.environ.get(name) or sysconfig.get_config_var(name)
        archs = os.environ.get("ARCHFLAGS", "").split()
        return ("-fPIC", f"-mmacosx-version-min={oldest}", *archs)

    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        flags = [*self.platform_flags(), *_OPTIMISE[build_type]]
        flags += ["-ffunction-sections", "-fdata-sections"]
        flags += self.flags_beside_others("release")
        if hide_symbols:
            flags.append("-fvisibility=hidden")
        return flags

    def flags_beside_others(self, build_type: str) -> list[str]:
        # Otherwise the list of headers has links resolved, and the cache misses one being moved.
        flags = [*self.if_gcc("-fno-canonical-system-headers")]
        return flags if build_type == "release" else [*flags, "-g"]

    def runtime_flags(self) -> list[str]:
        """For a link."""
        return ["-static-libstdc++"] if self.private_runtime else []

    def prefix_maps(self, folders: Mapping[str, str]) -> list[str]:
        return [f"-ffile-prefix-map={folder}={name}" for name, folder in sorted(folders.items())]

    def includes(self, folders: Iterable[str]) -> list[str]:
        return [f"-I{folder}" for folder in folders]

    def system_includes(self, folders: Iterable[str]) -> list[str]:
        return [word for folder in folders for word in ("-isystem", folder)]

    def last_includes(self, folders: Iterable[str]) -> list[str]:
        return [f"-idirafter{folder}" for folder in folders]

    def defines(self, macros: Iterable[str]) -> list[str]:
        return [f"-D{macro}" for macro in macros]

    def undefines(self, macros: Iterable[str]) -> list[str]:
        return [f"-U{macro}" for macro in macros]

    def as_c(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        # Each language rejects the other's standard.
        return [*environment, *(f for f in own if not re.match(r"-std=.*\+\+", f)), "-x", "c"]

    def as_cxx(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        kept = [flag for flag in own if not flag.startswith("-std=") or "++" in flag]
        return ["-std=c++17", *environment, *kept, "-x", "c++"]

    def preprocess(self, source: str, output: str) -> Command:
        return ("-E", source, *inputs.depfile(output), "-o", output)

    def compile(self, source: str, output: str) -> Command:
        return ("-c", source, *inputs.depfile(output), "-o", output)

    def link(self, link: Link) -> Task:
        return link_task(self, link)

    def defined_among(self, path: str, names: frozenset[str]) -> frozenset[str]:
        try:
            return elf.symbol_table(path).defined & names
        except FormatError:
            return frozenset()  # With clang's -flto, an object is not an ELF file.

    def for_editor(self, command: Command) -> list[str]:
        return [word for word in command if not _FOR_THE_CACHE.match(word)]

    def find_file(self, name: str) -> str | None:
        path = ask(*self.command, f"-print-file-name={name}").strip()
        return os.path.realpath(path) if os.path.isabs(path) and os.path.exists(path) else None

    def report(self, command: Command, work: str) -> Report:
        return inputs.report(command, work)

    def headers_read(self, folder: str) -> set[str]:
        return inputs.headers_read(folder)


def response_file(words: Iterable[str]) -> str:
    """The text from which `@FILE` gives these words."""
    return "".join(re.sub(r"[\s'\"\\]", r"\\\g<0>", word) + "\n" for word in words)
