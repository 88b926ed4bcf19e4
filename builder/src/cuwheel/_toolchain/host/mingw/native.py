"""MinGW's g++ on Windows itself, as with MSYS2's Python. nvcc refuses it, so it builds no CUDA."""

import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from cuwheel._process import ToolError, ask
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.interface import Link, Report
from cuwheel._toolchain.host.msvc import objects


@dataclass(frozen=True)
class NativeMingw(Gnu):
    can_emulate: ClassVar[bool] = False

    def platform_flags(self) -> tuple[str, ...]:
        # Python's headers set this for MSVC only.
        return () if self.machine == "i686" else ("-DMS_WIN64",)

    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        return super().code_flags(build_type, hide_symbols=False)

    def prefix_maps(self, folders: object) -> list[str]:
        return []

    def link(self, link: Link) -> Task:
        target, folder = link.target, link.folder
        output = f"{folder}/{objects.binary_name(target)}"
        exports = objects.exports(target, link.objects, self.machine.replace("i686", "i386"))
        # Python does not search PATH for the DLLs of GCC's runtime.
        command = [*self.command, "-shared", "-static", *link.flags.cxx, *link.objects]
        command += [f"{folder}/exports.def", *target.extra_objects, *link.args, "-Wl,-Bdynamic"]
        command += [f"-L{path}" for path in target.library_dirs]
        command += [*(f"-l{name}" for name in link.libraries), *_python(target.py_limited_api)]
        lines = ["EXPORTS", *(name.replace(",", " ") for name in exports), ""]
        return Task(
            folder,
            link.label,
            (Step("link", ((*command, "-Wl,-Bstatic", "-o", output),), cost=0.3),),
            outputs=(output,),
            inputs=tuple(link.objects),
            files={"exports.def": "\n".join(lines)},
            cacheable=False,
        )

    def report(self, command: Command, work: str) -> Report:
        raise ToolError("its results are not cached")

    def headers_read(self, folder: str) -> set[str]:
        return set()


def _python(limited: bool) -> list[str]:
    """MSYS2 has its own name and folder for the import library."""
    if release := sysconfig.get_config_var("LDVERSION"):
        return [f"-L{sys.base_prefix}/lib", f"-lpython{release}"]
    release = "3" if limited else sysconfig.get_config_var("py_version_nodot")
    return [f"-L{sys.base_prefix}", f"-lpython{release}"]


def probe(command: Sequence[str]) -> NativeMingw:
    """Raises ToolError."""
    if not (path := shutil.which(command[0])):
        raise ToolError(f"{command[0]} was not found")
    words = (path, *command[1:])
    machine, _, system = ask(*words, "-dumpmachine").strip().partition("-")
    if not system.endswith(("mingw32", "windows-gnu")):
        raise ToolError("it is neither MSVC's cl.exe nor MinGW's g++")
    version = ask(*words, "--version").partition("\n")[0].strip()
    return NativeMingw(words, path, version, machine, "windows")
