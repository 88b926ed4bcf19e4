"""MSVC as the host compiler. Options are spelled with a dash, which nvcc and clangd read too."""

import os
import re
import subprocess
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.host.interface import Host, Link, Report
from cuwheel._toolchain.host.msvc import inputs, objects, options
from cuwheel._toolchain.host.msvc.link import link_task

_ALWAYS = ("-nologo", "-MD", "-EHsc", "-bigobj", "-utf-8", "-Zc:__cplusplus")
# Without it, std::mutex crashes in a process that has loaded an older msvcp140.dll.
_OLDER_RUNTIMES = "-D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR"
_OPTIMISE = {
    "release": ("-O2", "-DNDEBUG"),
    "profile": ("-O2", "-DNDEBUG", "-Z7"),
    # Not -MDd, which only a debug build of Python has.
    "debug": ("-Od", "-Z7"),
    "check": ("-O2", "-Z7"),
}
_LISTS_HEADERS = (19, 27)
_LONGEST_COMMAND = 32_000
# The name of each file, and the linker's line about the import library, in whatever language.
_CHATTER = re.compile(
    r"^(?!.*: )(\S.*\.(c|cc|cpp|cxx|c\+\+|cu|stub|obj|o|lib|a)|.*exports\.exp.*)\r?$\n?",
    re.M | re.I,
)


@dataclass(frozen=True)
class Msvc(Host):
    standard_preprocessor: bool = False
    """CCCL requires it from CUDA 13.2 on. It is not the default, as older code may not compile."""

    object_suffix: ClassVar[str] = ".obj"

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)))

    @property
    def environ(self) -> Mapping[str, str]:
        return {**os.environ, **self.variables}

    def program(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), name)

    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        flags = [*_ALWAYS, *_OPTIMISE[build_type], _OLDER_RUNTIMES]
        if self.standard_preprocessor:
            flags.append("-Zc:preprocessor")
        # On Windows, both builds of Python have the same headers.
        if sysconfig.get_config_var("Py_GIL_DISABLED"):
            flags.append("-DPy_GIL_DISABLED=1")
        return flags

    def flags_beside_others(self, build_type: str) -> list[str]:
        return [] if build_type == "release" else ["-Z7"]

    def prefix_maps(self, folders: Mapping[str, str]) -> list[str]:
        return []

    def includes(self, folders: Iterable[str]) -> list[str]:
        return [f"-I{folder}" for folder in folders]

    # /external:I would rank them behind the folders of nvcc and of the user's flags.
    system_includes = last_includes = includes

    def defines(self, macros: Iterable[str]) -> list[str]:
        return [f"-D{macro}" for macro in macros]

    def undefines(self, macros: Iterable[str]) -> list[str]:
        return [f"-U{macro}" for macro in macros]

    def as_c(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        return [*options.with_standard([*environment, *own], cxx=False), "-TC"]

    def as_cxx(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        return [*options.with_standard([*environment, *own], cxx=True), "-TP"]

    def preprocess(self, source: str, output: str) -> Command:
        return ("-P", f"-Fi{output}", source)

    def compile(self, source: str, output: str) -> Command:
        # Without a list, the result is not cached.
        lists = self.release >= _LISTS_HEADERS
        listing = ("-sourceDependencies", output + inputs.LIST_SUFFIX) if lists else ()
        return ("-c", *listing, f"-Fo{output}", source)

    def shortened(self, task: Task) -> Task:
        files = dict(task.files)

        def fit(command: Command) -> Command:
            if len(subprocess.list2cmdline(command)) <= _LONGEST_COMMAND:
                return command
            name, at = f"command{len(files)}.rsp", command.index(self.path) + 1
            files[name] = options.response_file(command[at:])
            return (*command[:at], "-nologo", f"@{task.folder}/{name}")

        steps: list[Step] = [replace(s, commands=tuple(map(fit, s.commands))) for s in task.steps]
        return replace(task, steps=tuple(steps), files=files)

    def link(self, link: Link) -> Task:
        return link_task(self, link)

    def defined_among(self, path: str, names: frozenset[str]) -> frozenset[str]:
        return frozenset(objects.placeholders(path, names).values())

    def for_editor(self, command: Command) -> list[str]:
        return list(command)

    def find_file(self, name: str) -> str | None:
        folders = filter(None, self.environ.get("LIB", "").split(";"))
        return next(filter(os.path.isfile, (os.path.join(f, name) for f in folders)), None)

    def report(self, command: Command, work: str) -> Report:
        return inputs.report(command, self.path, self.version, self.environ)

    def headers_read(self, folder: str) -> set[str]:
        return inputs.headers_read(folder)

    def warnings(self, log: str) -> str:
        return _CHATTER.sub("", log)
