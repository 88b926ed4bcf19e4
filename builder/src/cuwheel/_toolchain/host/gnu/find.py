"""Finding GCC or Clang, and asking it what it is."""

import glob
import os
import platform
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence

from cuwheel._config.environment import LAUNCHERS
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host.gnu import linker
from cuwheel._toolchain.host.gnu.compiler import Gnu

_MACOS = sys.platform == "darwin"
_SYSTEM_PREFIXES = ("/usr/lib", "/lib", "/opt/rh/")


def probe(command: Sequence[str]) -> Gnu:
    """Raises ToolError."""
    words = list(command)
    at = int(len(words) > 1 and os.path.basename(words[0]) in LAUNCHERS)
    path = _cxx_driver(words[at])
    words[at] = path
    version = ask(*words, "--version").partition("\n")[0].strip()
    machine = ask(*words, "-dumpmachine").strip().partition("-")[0]
    if _MACOS:
        return Gnu(tuple(words), path, version, machine, "macos")
    objcopy = ask(*words, "-print-prog-name=objcopy").strip()
    archive = os.path.realpath(ask(*words, "-print-file-name=libstdc++.a").strip())
    shared_prefixes = (*_SYSTEM_PREFIXES, os.path.realpath(sys.base_prefix) + "/lib")
    private = os.path.exists(archive) and not archive.startswith(shared_prefixes)
    specs, ld = _link_specs(words), linker.probe(words)
    return Gnu(tuple(words), path, version, machine, "linux", objcopy, specs, private, ld)


def _cxx_driver(name: str) -> str:
    """nvcc's -ccbin may name a folder or the C driver, neither of which links C++."""
    path = shutil.which(os.path.join(name, "g++") if os.path.isdir(name) else name)
    if not path:
        raise ToolError(f"{name} was not found")
    folder, base = os.path.split(os.path.abspath(path))
    sibling = re.sub(r"(gcc|clang|cc)(?=(-[\d.]+)?$)", lambda m: _CXX_NAMES[m[1]], base)
    return shutil.which(os.path.join(folder, sibling)) or os.path.join(folder, base)


_CXX_NAMES = {"gcc": "g++", "clang": "clang++", "cc": "c++"}


def _link_specs(command: Sequence[str]) -> str:
    # conda's GCC adds its own folder as a run path; its built-in link command does not.
    try:
        if "-rpath" not in ask(*command, "-###", "-shared", os.devnull):
            return ""
        match = re.search(r"^\*link_command:\n.*?\n\n", ask(*command, "-dumpspecs"), re.M | re.S)
    except ToolError:
        return ""
    return match[0] if match else ""


def installed(near: str | None = None) -> Iterator[str]:
    """C++ compilers to try, the default first. `near` is a toolkit's folder of programs."""
    seen = set()
    for path in filter(None, _candidates(near)):
        if os.path.realpath(path) not in seen:
            seen.add(os.path.realpath(path))
            yield path


def _candidates(near: str | None) -> Iterator[str | None]:
    yield from (shutil.which("c++" if _MACOS else "g++"), shutil.which("c++"))
    folders = [*os.get_exec_path(), *filter(None, [near])]
    for pattern in (f"{platform.machine()}-conda-linux-gnu-g++", "g++-[0-9]*", "clang++*"):
        matches = [p for f in folders for p in glob.glob(os.path.join(glob.escape(f), pattern))]
        yield from sorted(matches, key=lambda path: _numbers(os.path.basename(path)), reverse=True)
    yield from newest_first(glob.glob("/opt/rh/gcc-toolset-*/root/usr/bin/g++"))


def newest_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=_numbers, reverse=True)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
