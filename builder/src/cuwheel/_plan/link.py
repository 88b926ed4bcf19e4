"""The task that links a module or a library."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product

from cuwheel import _emulation
from cuwheel._config.environment import option_values
from cuwheel._plan.context import TargetContext
from cuwheel._tasks import Task
from cuwheel._toolchain.host.interface import Link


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
    build, target = context.build, context.target
    args = [*build.flags.link, *target.extra_link_args]
    if backend == "cpu":
        args += target.cpu_link_args
    link = Link(
        target,
        backend,
        build.folder(target.name, target.name, backend),
        build.settings.build_type,
        build.flags,
        objects,
        private,
        args,
        _libraries(context, backend),
        checks=backend == "cpu" and context.checks,
    )
    if backend == "cuda":
        link = replace(
            link,
            libraries=[*link.libraries, *target.provided.cuda_libraries],
            cuda_libraries=[library.path for library in context.libraries.values()],
            cuda_runtime=context.device.runtime_libraries(),
        )
    # A run path goes into the binary as it is.
    words = (*args, *target.runtime_library_dirs)
    relocatable = all(build.relocation.hide(word) == word for word in words)
    return replace(context.host.link(link), relocatable=relocatable)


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
