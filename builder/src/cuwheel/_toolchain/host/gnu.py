"""Everything that depends on the operating system or the host compiler's command line."""

import glob
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cuwheel._config.environment import LAUNCHERS
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host import linker
from cuwheel._toolchain.host.linker import Linker

CAN_BUILD_CUDA = sys.platform == "linux"
MACOS = sys.platform == "darwin"

_OPTIMISE = {
    "release": ("-O3", "-DNDEBUG"),
    "profile": ("-O3", "-DNDEBUG", "-g"),
    "debug": ("-O0", "-g"),
    "check": ("-O3", "-gdwarf-4"),
}
# A library with no undefined symbol, which stays loaded because threads of its own may be running.
SELF_CONTAINED = () if MACOS else ("-Wl,-z,defs", "-Wl,-z,nodelete")
CUDART_NEEDS = ("-lrt", "-lpthread", "-ldl")

_SYSTEM_PREFIXES = ("/usr/lib", "/lib", "/opt/rh/")


@dataclass(frozen=True)
class Host:
    """A C++ compiler that takes GCC's options."""

    command: tuple[str, ...]
    """As the user gave it, with any wrapper in front and options behind."""
    path: str
    version: str
    machine: str
    """The processor that it builds for."""
    objcopy: str = "objcopy"
    link_specs: str = ""
    """Specs that take back a run path which this compiler would add to every link."""
    private_runtime: bool = False
    """Its libstdc++ is not the one that this Python will find, so it is linked statically."""
    linker: Linker | None = field(default=None, repr=False)
    """None if its links cannot be cached."""

    def __str__(self) -> str:
        return f"{self.path} ({self.version})"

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

    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        flags = [*platform_flags(), *_OPTIMISE[build_type]]
        flags += ["-ffunction-sections", "-fdata-sections"]
        flags += self.flags_beside_others("release")
        if hide_symbols:
            flags.append("-fvisibility=hidden")
        return flags

    def flags_beside_others(self, build_type: str) -> list[str]:
        """Those that may be added to another builder's, as they leave its code as it is."""
        # Otherwise the list of headers has links resolved, and the cache misses one being moved.
        flags = [*self.if_gcc("-fno-canonical-system-headers")]
        return flags if build_type == "release" else [*flags, "-g"]

    def runtime_flags(self) -> list[str]:
        """For a link."""
        return ["-static-libstdc++"] if self.private_runtime else []

    def empty_library(self, path: str, soname: str) -> tuple[str, ...]:
        flags = ("-shared", f"-Wl,-soname,{soname}", "-x", "c", os.devnull)
        return (*self.command, *flags, "-o", path)

    def localise(self, symbols: Iterable[str], path: str, copy: str) -> tuple[str, ...]:
        return (
            self.objcopy,
            *(f"--localize-symbol={name}" for name in sorted(symbols)),
            path,
            copy,
        )

    def find_file(self, name: str) -> str | None:
        """A file on the compiler's own library path."""
        path = ask(*self.command, f"-print-file-name={name}").strip()
        return os.path.realpath(path) if os.path.isabs(path) and os.path.exists(path) else None


def probe(command: Sequence[str]) -> Host:
    """Raises ToolError."""
    words = list(command)
    at = int(len(words) > 1 and os.path.basename(words[0]) in LAUNCHERS)
    path = _cxx_driver(words[at])
    words[at] = path
    version = ask(*words, "--version").partition("\n")[0].strip()
    machine = ask(*words, "-dumpmachine").strip().partition("-")[0]
    if not CAN_BUILD_CUDA:
        return Host(tuple(words), path, version, machine)
    objcopy = ask(*words, "-print-prog-name=objcopy").strip()
    archive = os.path.realpath(ask(*words, "-print-file-name=libstdc++.a").strip())
    shared_prefixes = (*_SYSTEM_PREFIXES, os.path.realpath(sys.base_prefix) + "/lib")
    private = os.path.exists(archive) and not archive.startswith(shared_prefixes)
    specs, ld = _link_specs(words), linker.probe(words)
    return Host(tuple(words), path, version, machine, objcopy, specs, private, ld)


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
    yield from (shutil.which("c++" if MACOS else "g++"), shutil.which("c++"))
    folders = [*os.get_exec_path(), *filter(None, [near])]
    for pattern in (f"{os.uname().machine}-conda-linux-gnu-g++", "g++-[0-9]*", "clang++*"):
        matches = [p for f in folders for p in glob.glob(os.path.join(glob.escape(f), pattern))]
        yield from sorted(matches, key=lambda path: _numbers(os.path.basename(path)), reverse=True)
    yield from newest_first(glob.glob("/opt/rh/gcc-toolset-*/root/usr/bin/g++"))


def newest_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=_numbers, reverse=True)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def platform_flags() -> tuple[str, ...]:
    """For compiling and linking alike."""
    if not MACOS:
        return ("-fPIC", "-pthread")
    oldest = os.environ.get("MACOSX_DEPLOYMENT_TARGET") or sysconfig.get_config_var(
        "MACOSX_DEPLOYMENT_TARGET"
    )
    return ("-fPIC", f"-mmacosx-version-min={oldest}", *os.environ.get("ARCHFLAGS", "").split())


def includes(folders: Iterable[str]) -> list[str]:
    return [f"-I{folder}" for folder in folders]


def system_includes(folders: Iterable[str]) -> list[str]:
    return [word for folder in folders for word in ("-isystem", folder)]


def defines(macros: Iterable[str]) -> list[str]:
    return [f"-D{macro}" for macro in macros]


def undefines(macros: Iterable[str]) -> list[str]:
    return [f"-U{macro}" for macro in macros]


def as_c(environment: Sequence[str], own: Sequence[str]) -> list[str]:
    """An extension has one list for both languages, and each rejects the other's standard."""
    return [*environment, *(f for f in own if not re.match(r"-std=.*\+\+", f)), "-x", "c"]


def as_cxx(environment: Sequence[str], own: Sequence[str]) -> list[str]:
    kept = [flag for flag in own if not flag.startswith("-std=") or "++" in flag]
    return ["-std=c++17", *environment, *kept, "-x", "c++"]


def depfile(stem: str) -> tuple[str, ...]:
    """Options that list the headers that were read in `stem`.d."""
    return ("-MD", "-MT", "headers", "-MF", f"{stem}.d")


def prefix_maps(folders: Mapping[str, str]) -> list[str]:
    """Options that put each name in place of its folder, in `__FILE__` and debug information."""
    return [f"-ffile-prefix-map={folder}={name}" for name, folder in sorted(folders.items())]


def export_list(symbols: Sequence[str], c_functions: bool) -> str:
    """The file that limits a binary's exports to `symbols`, and perhaps all C names."""
    if c_functions:
        symbols = [*symbols, "[A-Za-z]*" if MACOS else "*"]
    if MACOS:
        return "".join(f"_{name}\n" for name in symbols)
    public = "".join(f" {name};" for name in symbols)
    private = "_Z*; __*; _init; _fini; hostRef*; fatbinData*" if c_functions else "*"
    return f"{{ global:{public} local: {private}; }};\n"


def lists_exports(flags: Sequence[str]) -> bool:
    return any("version-script" in flag for flag in flags)


def asks_for_debug_info(flags: Sequence[str]) -> bool:
    return any(re.fullmatch(r"-g[1-3]?|-ggdb", flag) for flag in flags)


def link_flags(*, exports: str | None, soname: str | None, strip: bool) -> list[str]:
    """For a shared library called `soname`, or for an extension module without one."""
    if MACOS:
        flags = ["-dynamiclib", f"-Wl,-install_name,@rpath/{soname}"] if soname else ["-bundle"]
        flags += ["-undefined", "dynamic_lookup", "-Wl,-dead_strip"]
        if exports:
            flags.append(f"-Wl,-exported_symbols_list,{exports}")
        return flags
    flags = ["-shared", "-Wl,--gc-sections", "-Wl,--as-needed"]
    if strip:
        flags.append("-s")
    if soname:
        flags += [f"-Wl,-soname,{soname}", "-Wl,--exclude-libs,ALL"]
    if exports:
        flags.append(f"-Wl,--version-script={exports}")
    return flags


def always_needed(library: str) -> list[str]:
    return ["-Wl,--no-as-needed", library, "-Wl,--as-needed"]


def run_path(folder: str) -> list[str]:
    # Not -Wl, which splits on commas.
    return ["-Xlinker", "-rpath", "-Xlinker", folder]


def response_file(words: Iterable[str]) -> str:
    """The text from which `@FILE` gives these words."""
    return "".join(re.sub(r"[\s'\"\\]", r"\\\g<0>", word) + "\n" for word in words)
