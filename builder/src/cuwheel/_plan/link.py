"""The task that links a module or a library."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import product

from cuwheel import _emulation
from cuwheel._config.environment import option_values
from cuwheel._config.target import Target
from cuwheel._emulation import checking
from cuwheel._plan.context import TargetContext
from cuwheel._plan.tasks import Step, Task
from cuwheel._toolchain.host import gnu, linker


def library_folders(context: TargetContext) -> list[str]:
    """Where the user has the linker look."""
    target = context.target
    args = [*context.build.flags.link, *target.extra_link_args, *target.cpu_link_args]
    files = [path for path in (*target.extra_objects, *args) if ".so" in path]
    files += filter(None, (library.path for library in context.libraries.values()))
    return [*target.library_dirs, *option_values(args, "-L"), *map(os.path.dirname, files)]


def link_task(
    context: TargetContext,
    backend: str,
    objects: Sequence[str],
    private: Mapping[str, Collection[str]],
) -> Task:
    """`private` names, for some of the objects, the symbols that the others must not see."""
    build, target, host = context.build, context.target, context.host
    folder = build.folder(target.name, target.name, backend)
    output = f"{folder}/{backend}.so"
    is_library = target.kind == "library"
    symbols = [*target.export_symbols]
    if not is_library:
        symbols = ["PyInit*", "PyModExport*", *symbols]
    files = {"exports": gnu.export_list(symbols, c_functions=not symbols)}

    copies = {path: f"{folder}/private{number}.o" for number, path in enumerate(private)}
    commands = [host.localise(private[path], path, copy) for path, copy in copies.items()]
    own = _users_flags(context, backend)
    command = [*host.command, *gnu.platform_flags(), *build.flags.cxx]
    command += gnu.link_flags(
        exports=None if gnu.lists_exports(own) else f"{folder}/exports",
        soname=target.file_name if is_library else None,
        strip=build.release and not gnu.asks_for_debug_info(command),
    )
    if host.link_specs:
        files["specs"] = host.link_specs
        command.append(f"-specs={folder}/specs")
    command += host.runtime_flags()
    if backend == "cpu" and context.checks:
        command += checking.LINK_FLAGS
    command += [copies.get(path, path) for path in objects]
    command += [*target.extra_objects, *(f"-L{path}" for path in target.library_dirs)]
    command += [*own, *(f"-l{name}" for name in _libraries(context, backend))]
    if backend == "cuda" and (toolkit := build.toolchain.toolkit):
        command += [f"-l{name}" for name in target.provided.cuda_libraries]
        for library in context.libraries.values():
            if library.path:
                command += _link_to(library.path, target)
            else:
                # The driver's symbols have no versions, so all that its stub adds is its name.
                commands.append(host.empty_library(f"{folder}/libcuda.so", "libcuda.so.1"))
                command += gnu.always_needed(f"{folder}/libcuda.so")
        command += [toolkit.cudadevrt, toolkit.cudart, *gnu.CUDART_NEEDS]
    inputs, trace = list(objects), None
    if host.linker and linker.is_plain([*host.command[1:], *build.flags.cxx, *own]):
        command.append(linker.TRACE)
        inputs += host.linker.files
        files["linker"], trace = host.linker.identity, f"{folder}/trace"
    return Task(
        folder,
        f"{target.name} ({backend})",
        (Step("link", (*commands, (*command, "-o", output)), cost=0.3, trace=trace),),
        outputs=(output,),
        inputs=tuple(inputs),
        files=files,
        environment={"LC_ALL": "C"},
        cacheable=trace is not None,
        # A run path goes into the binary as it is.
        relocatable=all(build.relocation.hide(flag) == flag for flag in own),
    )


def _libraries(context: TargetContext, backend: str) -> list[str]:
    # A shared runtime would tie the wheel to a toolkit; the static one replaces it.
    names = [name for name in context.target.libraries if "cudart" not in name]
    if backend == "cuda" or context.target.cpu != "emulate":
        return names

    def is_supplied(name: str) -> bool:
        files = (f"lib{name}.{suffix}" for suffix in ("so", "dylib", "a"))
        paths = product(library_folders(context), files)
        return any(os.path.isfile(os.path.join(*path)) for path in paths)

    # The project may have a stand-in of its own under that name.
    return [name for name in names if name not in _emulation.LIBRARIES or is_supplied(name)]


def _users_flags(context: TargetContext, backend: str) -> list[str]:
    target = context.target
    flags = [*context.build.flags.link, *target.extra_link_args]
    if backend == "cpu":
        flags += target.cpu_link_args
    flags += [word for path in target.runtime_library_dirs for word in gnu.run_path(path)]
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
        flags += gnu.run_path("/".join(["$ORIGIN", *up, wheel[1]]))
        if name.startswith(("libcufile", "libcupti", "libnvrtc")):
            # The older kind of run path also serves their own search for their companions.
            flags.append("-Wl,--disable-new-dtags")
    return flags
