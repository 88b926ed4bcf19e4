"""From an extension to the tasks that build it. Nothing is run here."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cuwheel import _host, _plan_device, _plan_device_link, _plan_emulated, _plan_host
from cuwheel._context import Context, Recipe
from cuwheel._graph import Step, Task
from cuwheel._target import Target, language


@dataclass(frozen=True)
class Plan:
    tasks: tuple[Task, ...]
    """Each after the ones that it needs."""
    binaries: dict[str, str]
    """By backend."""


def backends(target: Target, have_toolkit: bool) -> list[str]:
    """Which binaries an extension gets. A library has no loader, and so only one."""
    with_cpu = target.cpu != "none" and not (have_toolkit and target.kind == "library")
    return ["cpu"] * with_cpu + ["cuda"] * have_toolkit


def plan(context: Context, target: Target, recipe: Recipe | None) -> Plan:
    wanted = backends(target, context.toolchain.toolkit is not None)
    users: dict[str, list[str]] = {}
    for backend in wanted:
        for source in target.sources_for(backend):
            users.setdefault(source, []).append(backend)

    tasks = []
    objects: dict[str, list[str]] = {backend: [] for backend in wanted}
    device_objects = []
    for source, names in users.items():
        if language(source) == "cuda":
            if "cpu" in names:
                tasks.append(_plan_emulated.compile_task(context, target, source))
                objects["cpu"] += tasks[-1].outputs
            if "cuda" in names:
                assert recipe
                tasks.append(_plan_device.compile_task(context, target, recipe, source))
                device_objects.append(tasks[-1].outputs[0])
                objects["cuda"].append(tasks[-1].outputs[-1])
            continue
        for group in [[name] for name in names] if target.cpu_compile_args else [names]:
            tasks.append(_plan_host.compile_task(context, target, source, group))
            for name, output in zip(group, tasks[-1].outputs, strict=True):
                objects[name].append(output)
    if recipe and recipe.linking:
        device_objects += context.archives
        tasks.append(_plan_device_link.link_task(context, target, recipe, device_objects))
        objects["cuda"] += tasks[-1].outputs

    if target.is_kernel_file:
        return Plan(tuple(tasks), {"cuda": tasks[-1].outputs[0]})
    links = {name: _link_task(context, target, name, objects[name]) for name in wanted}
    return Plan((*tasks, *links.values()), {name: t.outputs[0] for name, t in links.items()})


def file_name(target: Target) -> str:
    """Of a library or a kernel file."""
    if target.is_kernel_file:
        return f"{target.short_name}.{target.kind}"
    return f"lib{target.short_name}{_host.LIBRARY_SUFFIX}"


def library_folders(context: Context, target: Target) -> list[str]:
    """Where the user has the linker look."""
    args = [*context.flags.link, *target.extra_link_args, *target.cpu_link_args]
    folders = [b if a == "-L" else b[2:] for a, b in pairwise(["", *args]) if "-L" in (a, b[:2])]
    files = [path for path in (*target.extra_objects, *args) if ".so" in path]
    files += filter(None, (library.path for library in context.libraries.values()))
    return [*target.library_dirs, *folders, *map(os.path.dirname, files)]


def _link_task(context: Context, target: Target, backend: str, objects: Sequence[str]) -> Task:
    host, toolkit = context.toolchain.host, context.toolchain.toolkit
    folder = context.folder(target.name, target.name, backend)
    output = f"{folder}/{backend}.so"
    is_library = target.kind == "library"
    symbols = [*["PyInit*", "PyModExport*"] * (not is_library), *target.export_symbols]
    files = {"exports": _host.export_list(symbols, c_functions=not symbols)}

    own = [*context.flags.link, *target.extra_link_args, *target.cpu_link_args * (backend == "cpu")]
    own += [word for path in target.runtime_library_dirs for word in _host.run_path(path)]
    if not is_library:
        # The module lies in the loader's folder, one level below where it was declared.
        own = [re.sub(r"\$ORIGIN|\$\{ORIGIN\}|@loader_path", r"\g<0>/..", arg) for arg in own]
    has_own_exports = any("version-script" in arg for arg in own)
    command = [*host.command, *_host.platform_flags(), *context.flags.cxx]
    command += _host.link_flags(
        exports=None if has_own_exports else f"{folder}/exports",
        soname=file_name(target) if is_library else None,
        strip=context.release and not any(re.fullmatch(r"-g[1-3]?|-ggdb", a) for a in command),
    )
    if host.link_specs:
        files["specs"] = host.link_specs
        command.append(f"-specs={folder}/specs")
    command += ["-static-libstdc++"] * host.private_runtime
    command += [*objects, *target.extra_objects, *(f"-L{path}" for path in target.library_dirs)]
    # A shared runtime would tie the wheel to a toolkit; the static one below takes its place.
    command += [*own, *(f"-l{name}" for name in target.libraries if "cudart" not in name)]
    commands = []
    if toolkit and backend == "cuda":
        for library in context.libraries.values():
            if library.path:
                command += _link_to(library.path, target)
            else:
                # The driver's symbols have no versions, so all that its stub adds is its name.
                stub = f"{folder}/libcuda.so"
                flags = ("-shared", "-Wl,-soname,libcuda.so.1", "-x", "c", os.devnull)
                commands.append((*host.command, *flags, "-o", stub))
                command += ["-Wl,--no-as-needed", stub, "-Wl,--as-needed"]
        command += [toolkit.cudadevrt, toolkit.cudart, *_host.CUDART_NEEDS]
    return Task(
        folder,
        f"{target.name} ({backend})",
        (Step("link", (*commands, (*command, "-o", output)), cost=0.3),),
        outputs=(output,),
        inputs=tuple(objects),
        files=files,
        # It reads system libraries that no list names, and takes well under a second.
        cacheable=False,
    )


def _link_to(path: str, target: Target) -> list[str]:
    folder, name = os.path.split(path)
    flags = [f"-L{folder}", f"-l:{name}"]
    # A library has no loader to search for it, so it looks where pip would put NVIDIA's wheel.
    if target.kind == "library" and (wheel := re.search(r"/(nvidia/\w+/lib)$", folder)):
        flags += _host.run_path("/".join(["$ORIGIN", *[".."] * target.name.count("."), wheel[1]]))
    return flags
