"""Tasks for CUDA sources in whole mode: ordinary calls of nvcc."""

import os
from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

from cuwheel._config.archs import Archs
from cuwheel._paths import with_slashes
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.dryrun import SOURCE, DryRun
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe, gencode
from cuwheel._toolchain.device.nvcc.steps import with_gnu
from cuwheel._toolchain.device.nvcc.steps.shared import Invocation, keeps_device_code, nvlink_flags
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.device.objects import SYMBOLS_READER, Compiled
from cuwheel._toolchain.job import Job


class _Habits(Protocol):
    """What differs with the host compiler. `host` is the result of one of the first two."""

    def host_command(self, job: Job) -> Command: ...

    def link_command(self, job: Job) -> Command: ...

    def compiling(
        self, job: Job, toolkit: Toolkit, host: Command, folder: str, source: str
    ) -> Invocation: ...

    def linking(
        self, job: Job, toolkit: Toolkit, host: Command, folder: str, lto: bool
    ) -> Invocation: ...

    def drop_device_code(
        self, job: Job, folder: str, *paths: str
    ) -> tuple[Command, dict[str, str]]: ...


def compile_source(
    job: Job, toolkit: Toolkit, source: str, recipe: NvccRecipe
) -> Compiled[NvccRecipe]:
    target, habits, suffix = job.target, _habits(job), job.host.object_suffix
    host = habits.host_command(job)
    flags = list(recipe.flags)
    if not job.verbatim:
        flags += [f"-rdc={str(recipe.rdc).lower()}", *gencode(recipe.archs, recipe.lto)]
    if recipe.lto:
        # nvcc's device link emits no PTX, so the driver links the objects' own.
        flags += gencode(Archs(virtual=recipe.archs.virtual), lto=False)
    action = target.kind if target.is_kernel_file and not recipe.rdc else "c"
    folder = job.folder(os.path.basename(source), source, host, flags, action)
    output = f"{folder}/unit{suffix if action == 'c' else f'.{action}'}"
    nvcc = habits.compiling(job, toolkit, host, folder, source)
    commands = [(*nvcc.words, *flags, "-x", "cu", f"-{action}", nvcc.source, "-o", output)]
    files = dict(nvcc.files)
    result, relocatable, symbols = output, None, None
    if recipe.rdc:
        relocatable, symbols = output, f"{folder}/symbols.json"
        if not keeps_device_code(recipe):
            result = f"{folder}/host{suffix}"
            command, more = habits.drop_device_code(job, folder, output, result)
            commands.append(command)
            files |= more
    cost = job.cost(source) * (1.6 + len(recipe.archs.all))
    # nvcc.exe names the source by its absolute path.
    args = recipe.compiling.first("preprocess").args
    preprocess = takewhile(lambda arg: not with_slashes(arg).endswith(SOURCE), args)
    task = Task(
        folder,
        source,
        (
            Step(
                "nvcc",
                tuple(commands),
                cost=cost,
                memory=job.memory.get(source, 0),
                symbols=symbols,
            ),
        ),
        outputs=tuple(dict.fromkeys(filter(None, [output, symbols, result]))),
        inputs=(
            source,
            *target.depends,
            SYMBOLS_READER,
            *_programs(recipe.compiling),
            *nvcc.inputs,
        ),
        files=files,
        environment=nvcc.environment,
        header_searches=((*host, *preprocess),),
        relocatable=job.release and not recipe.has_debug_info,
    )
    return Compiled(source, recipe, task, result, relocatable, symbols)


def link_task(job: Job, toolkit: Toolkit, link: DeviceLink[NvccRecipe]) -> Task:
    target, recipe, habits = job.target, link.recipe, _habits(job)
    assert recipe.linking
    host = (*habits.link_command(job), *job.host.system_includes(toolkit.include_dirs))
    flags = [*recipe.flags, *gencode(Archs(frozenset(link.machine_archs)), lto=False)]
    flags += [f"-Xnvlink={flag}" for flag in nvlink_flags(link, toolkit)]
    if recipe.lto:
        flags.append("-dlto")
    folder = job.folder("device-link", target.kind, host, flags, link.objects())
    nvcc = habits.linking(job, toolkit, host, folder, recipe.lto)
    # nvlink goes by the suffix, and gets paths that no shell or comma can change.
    archives = {
        f"archive{n}{os.path.splitext(path)[1]}": path for n, path in enumerate(link.archives)
    }
    symlinks = {name: os.path.abspath(path) for name, path in archives.items()}
    objects = [path for path in link.objects() if path not in link.archives]
    objects += [f"{folder}/{name}" for name in archives]
    output = f"{folder}/link{'.fatbin' if target.is_kernel_file else job.host.object_suffix}"
    if target.is_kernel_file:
        flags.append("-fatbin")
    # A command line on Windows holds only some hundreds of them.
    listing = {"objects.txt": "\n".join(objects)}
    command = (*nvcc.words, *flags, f"-L{folder}", "-dlink", f"-optf={folder}/objects.txt")
    cost = sum(job.cost(member.source) for member in link.members) * len(link.machine_archs) / 3
    return Task(
        folder,
        link.label(target),
        (Step("nvcc", ((*command, "-o", output),), cost=cost),),
        outputs=(output,),
        inputs=(
            *link.objects(),
            *_programs(recipe.linking),
            *filter(None, [toolkit.libnvvm]),
            *nvcc.inputs,
        ),
        files={**nvcc.files, **listing},
        symlinks={**nvcc.symlinks, **symlinks},
        environment=nvcc.environment,
        tools=nvcc.tools,
        registered=link.registered(),
        relocatable=job.release,
    )


def verbatim_link_task(
    job: Job, toolkit: Toolkit, flags: Sequence[str], objects: Sequence[str]
) -> Task:
    """nvcc's device link, with another builder's flags."""
    host = (*job.host.command, *job.host.system_includes(toolkit.include_dirs))
    folder = job.folder("device-link", host, flags, objects)
    nvcc = with_gnu.linking(job, toolkit, host, folder, lto=True)
    command = (*nvcc.words, *objects, *flags, f"-L{folder}", "-o", f"{folder}/link.o")
    return Task(
        folder,
        f"device link of {job.target.name}",
        (Step("nvcc", (command,)),),
        outputs=(f"{folder}/link.o",),
        inputs=tuple(objects),
        files=nvcc.files,
        symlinks=nvcc.symlinks,
        # It searches folders for libraries.
        cacheable=False,
    )


def _programs(run: DryRun) -> list[str]:
    """What nvcc calls, so that the cache notices when one is replaced."""
    return list(dict.fromkeys(call.program for call in run.calls))


def _habits(job: Job) -> _Habits:
    if job.host.system != "windows":
        return with_gnu
    from cuwheel._toolchain.device.nvcc.steps import with_msvc

    return with_msvc
