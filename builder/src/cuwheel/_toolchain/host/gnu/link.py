"""Linking a module or a library for Linux or macOS."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cuwheel._config.target import Target
from cuwheel._emulation import checking
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.host.gnu import linker
from cuwheel._toolchain.host.interface import Link

if TYPE_CHECKING:
    from cuwheel._toolchain.host.gnu.compiler import Gnu

_CUDART_NEEDS = ("-lrt", "-lpthread", "-ldl")


def link_task(host: "Gnu", link: Link) -> Task:
    target, folder, macos = link.target, link.folder, host.system == "macos"
    output = f"{folder}/{link.backend}.so"
    is_library = target.kind == "library"
    symbols = [*target.export_symbols]
    if not is_library:
        symbols = ["PyInit*", "PyModExport*", *symbols]
    files = {"exports": _export_list(symbols, c_functions=not symbols, macos=macos)}

    copies = {path: f"{folder}/private{number}.o" for number, path in enumerate(link.private)}
    commands = [_localise(host, link.private[path], path, copy) for path, copy in copies.items()]
    own = _users_flags(link)
    command = [*host.command, *host.platform_flags(), *link.flags.cxx]
    exports = None if any("version-script" in flag for flag in own) else f"{folder}/exports"
    soname = target.file_name if is_library else None
    if macos:
        command += _macos_flags(exports, soname)
    else:
        has_debug_info = any(re.fullmatch(r"-g[1-3]?|-ggdb", flag) for flag in command)
        strip = link.build_type == "release" and not has_debug_info
        command += _linux_flags(exports, soname, strip)
    if host.link_specs:
        files["specs"] = host.link_specs
        command.append(f"-specs={folder}/specs")
    command += host.runtime_flags()
    if link.checks:
        command += checking.LINK_FLAGS
    command += [copies.get(path, path) for path in link.objects]
    command += [*target.extra_objects, *(f"-L{path}" for path in target.library_dirs)]
    command += [*own, *(f"-l{name}" for name in link.libraries)]
    for path in link.cuda_libraries:
        if path:
            command += _link_to(path, target)
        else:
            # The driver's symbols have no versions, so all that its stub adds is its name.
            stub = f"{folder}/libcuda.so"
            empty = ("-shared", "-Wl,-soname,libcuda.so.1", "-x", "c", os.devnull)
            commands.append((*host.command, *empty, "-o", stub))
            command += ["-Wl,--no-as-needed", stub, "-Wl,--as-needed"]
    if link.cuda_runtime:
        command += [*link.cuda_runtime, *_CUDART_NEEDS]
    inputs, trace = list(link.objects), None
    if host.linker and linker.is_plain([*host.command[1:], *link.flags.cxx, *own]):
        command.append(linker.TRACE)
        inputs += host.linker.files
        files["linker"], trace = host.linker.identity, f"{folder}/trace"
    return Task(
        folder,
        link.label,
        (Step("link", (*commands, (*command, "-o", output)), cost=0.3, trace=trace),),
        outputs=(output,),
        inputs=tuple(inputs),
        files=files,
        environment={"LC_ALL": "C"},
        cacheable=trace is not None,
    )


def self_contained(host: "Gnu") -> list[str]:
    """For a library with no undefined symbol, which stays loaded as its threads may be running."""
    strict = [] if host.system == "macos" else ["-Wl,-z,defs", "-Wl,-z,nodelete"]
    return ["-shared", *strict, *host.runtime_flags()]


def _linux_flags(exports: str | None, soname: str | None, strip: bool) -> list[str]:
    flags = ["-shared", "-Wl,--gc-sections", "-Wl,--as-needed"]
    if strip:
        flags.append("-s")
    if soname:
        flags += [f"-Wl,-soname,{soname}", "-Wl,--exclude-libs,ALL"]
    if exports:
        flags.append(f"-Wl,--version-script={exports}")
    return flags


def _macos_flags(exports: str | None, soname: str | None) -> list[str]:
    flags = ["-dynamiclib", f"-Wl,-install_name,@rpath/{soname}"] if soname else ["-bundle"]
    flags += ["-undefined", "dynamic_lookup", "-Wl,-dead_strip"]
    if exports:
        flags.append(f"-Wl,-exported_symbols_list,{exports}")
    return flags


def _export_list(symbols: Sequence[str], c_functions: bool, macos: bool) -> str:
    """The file that limits a binary's exports to `symbols`, and perhaps all C names."""
    if c_functions:
        symbols = [*symbols, "[A-Za-z]*" if macos else "*"]
    if macos:
        return "".join(f"_{name}\n" for name in symbols)
    public = "".join(f" {name};" for name in symbols)
    private = "_Z*; __*; _init; _fini; hostRef*; fatbinData*" if c_functions else "*"
    return f"{{ global:{public} local: {private}; }};\n"


def _localise(host: "Gnu", symbols: Iterable[str], path: str, copy: str) -> Command:
    return (host.objcopy, *(f"--localize-symbol={name}" for name in sorted(symbols)), path, copy)


def _users_flags(link: Link) -> list[str]:
    target = link.target
    flags = [*link.args]
    flags += [word for path in target.runtime_library_dirs for word in _run_path(path)]
    if target.kind == "library":
        return flags
    # The module lies in the loader's folder, one level below where it was declared.
    return [re.sub(r"\$ORIGIN|\$\{ORIGIN\}|@loader_path", r"\g<0>/..", flag) for flag in flags]


def _link_to(path: str, target: Target) -> list[str]:
    folder, name = os.path.split(path)
    flags = [f"-L{folder}", f"-l:{name}"]
    # A library has no loader to search for it, so it looks where pip would put NVIDIA's wheel.
    if target.kind == "library" and (wheel := re.search(r"/(nvidia/\w+/lib)$", folder)):
        up = [".."] * target.name.count(".")
        flags += _run_path("/".join(["$ORIGIN", *up, wheel[1]]))
        if name.startswith(("libcufile", "libcupti", "libnvrtc")):
            # The older kind of run path also serves their own search for their companions.
            flags.append("-Wl,--disable-new-dtags")
    return flags


def _run_path(folder: str) -> list[str]:
    # Not -Wl, which splits on commas.
    return ["-Xlinker", "-rpath", "-Xlinker", folder]
