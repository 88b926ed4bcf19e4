"""Tasks for CUDA sources in whole mode: ordinary calls of nvcc."""

import os
import re
from collections.abc import Sequence

from cuwheel._config.archs import Archs
from cuwheel._messages import UserError
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.dryrun import SOURCE, DryRun
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe, gencode
from cuwheel._toolchain.device.nvcc.steps.shared import (
    EMPTY_FATBIN,
    drop_device_code,
    host_command,
    keeps_device_code,
    link_command,
    nvlink_flags,
)
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.device.objects import SYMBOLS_READER, Compiled
from cuwheel._toolchain.host.gnu.compiler import Gnu, response_file
from cuwheel._toolchain.job import Job

_PLAIN_WORD = re.compile(r"[\w./+=:@%-]+", re.ASCII)
# nvcc puts paths in double quotes, and gives the line to a shell.
_EXPANDED = re.compile(r"[$`\\]")


def compile_source(
    job: Job, toolkit: Toolkit, source: str, recipe: NvccRecipe
) -> Compiled[NvccRecipe]:
    target = job.target
    _refuse_expansion(source)
    host = host_command(job)
    flags = list(recipe.flags)
    if not job.verbatim:
        flags += [f"-rdc={str(recipe.rdc).lower()}", *gencode(recipe.archs, recipe.lto)]
    if recipe.lto:
        # nvcc's device link emits no PTX, so the driver links the objects' own.
        flags += gencode(Archs(virtual=recipe.archs.virtual), lto=False)
    action = target.kind if target.is_kernel_file and not recipe.rdc else "c"
    folder = job.folder(os.path.basename(source), source, host, flags, action)
    output = f"{folder}/unit.{'o' if action == 'c' else action}"
    nvcc, files = _nvcc(job, toolkit.nvcc.path, (*host, "-MD", "-fno-lto"), folder)
    commands = [(*nvcc, *flags, "-x", "cu", f"-{action}", source, "-o", output)]
    result, relocatable, symbols = output, None, None
    if recipe.rdc:
        relocatable, symbols = output, f"{folder}/symbols.json"
        if isinstance(job.host, Gnu) and not keeps_device_code(recipe):
            result = f"{folder}/host.o"
            commands.append(drop_device_code(job.host, folder, output, result))
            files |= EMPTY_FATBIN
    cost = job.cost(source) * (1.6 + len(recipe.archs.all))
    preprocess = recipe.compiling.first("preprocess").args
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
        inputs=(source, *target.depends, SYMBOLS_READER, *_programs(recipe.compiling)),
        files=files,
        environment={"NVVMIR_LIBRARY_DIR": toolkit.libdevice},
        header_searches=((*host, *preprocess[: preprocess.index(SOURCE)]),),
        relocatable=job.release and not recipe.has_debug_info,
    )
    return Compiled(source, recipe, task, result, relocatable, symbols)


def link_task(job: Job, toolkit: Toolkit, link: DeviceLink[NvccRecipe]) -> Task:
    target, recipe = job.target, link.recipe
    assert recipe.linking
    host = (*link_command(job), *job.host.system_includes(toolkit.include_dirs), "-fno-lto")
    flags = [*recipe.flags, *gencode(Archs(frozenset(link.machine_archs)), lto=False)]
    flags += [f"-Xnvlink={flag}" for flag in nvlink_flags(link, toolkit)]
    if recipe.lto:
        flags.append("-dlto")
    folder = job.folder("device-link", target.kind, host, flags, link.objects())
    program, symlinks = _linker(toolkit, folder, recipe.lto)
    # nvlink goes by the suffix, and gets paths that no shell or comma can change.
    archives = {
        f"archive{n}{os.path.splitext(path)[1]}": path for n, path in enumerate(link.archives)
    }
    symlinks |= {name: os.path.abspath(path) for name, path in archives.items()}
    objects = [path for path in link.objects() if path not in link.archives]
    objects += [f"{folder}/{name}" for name in archives]
    output = f"{folder}/link.{'fatbin' if target.is_kernel_file else 'o'}"
    if target.is_kernel_file:
        flags.append("-fatbin")
    nvcc, files = _nvcc(job, program, host, folder)
    command = (*nvcc, *flags, f"-L{folder}", "-dlink", *objects, "-o", output)
    cost = sum(job.cost(member.source) for member in link.members) * len(link.machine_archs) / 3
    return Task(
        folder,
        link.label(target),
        (Step("nvcc", (command,), cost=cost),),
        outputs=(output,),
        inputs=(*link.objects(), *_programs(recipe.linking), *filter(None, [toolkit.libnvvm])),
        files=files,
        symlinks=symlinks,
        registered=link.registered(),
        relocatable=job.release,
    )


def verbatim_link_task(
    job: Job, toolkit: Toolkit, flags: Sequence[str], objects: Sequence[str]
) -> Task:
    """nvcc's device link, with another builder's flags."""
    host = (*job.host.command, *job.host.system_includes(toolkit.include_dirs))
    folder = job.folder("device-link", host, flags, objects)
    program, symlinks = _linker(toolkit, folder, lto=True)
    nvcc, files = _nvcc(job, program, host, folder)
    command = (*nvcc, *objects, *flags, f"-L{folder}", "-o", f"{folder}/link.o")
    return Task(
        folder,
        f"device link of {job.target.name}",
        (Step("nvcc", (command,)),),
        outputs=(f"{folder}/link.o",),
        inputs=tuple(objects),
        files=files,
        symlinks=symlinks,
        # It searches folders for libraries.
        cacheable=False,
    )


def _nvcc(
    job: Job, program: str, host: Sequence[str], folder: str
) -> tuple[Command, dict[str, str]]:
    """The start of a call that gives the host compiler our flags, and the files that it reads.

    nvcc splits a value at commas and spaces, so a flag with any such character goes in a file.
    """
    words = [program, "-ccbin", job.host.path, "--keep", "--keep-dir", folder]
    files: dict[str, str] = {}
    for flag in host[host.index(job.host.path) + 1 :]:
        if not _PLAIN_WORD.fullmatch(flag):
            name = f"flag{len(files)}"
            files[name] = response_file([flag])
            flag = f"@{folder}/{name}"
        words.append(f"-Xcompiler={flag}")
    return tuple(words), files


def _programs(run: DryRun) -> list[str]:
    """What nvcc calls, so that the cache notices when one is replaced."""
    return list(dict.fromkeys(call.program for call in run.calls))


def _linker(toolkit: Toolkit, folder: str, lto: bool) -> tuple[str, dict[str, str]]:
    """The nvcc to link with, and the links that it requires in `folder`.

    nvlink finds libnvvm only under nvvm/lib64, so a toolkit that lacks that gets a double.
    """
    links = {"libcudadevrt.a": toolkit.cudadevrt}
    if not (lto and toolkit.libnvvm) or os.path.exists(f"{toolkit.libdevice}/../lib64/libnvvm.so"):
        return toolkit.nvcc.path, links
    for name in ("nvcc", "nvcc.profile", "crt", "nvlink", "fatbinary"):
        if os.path.exists(f"{toolkit.root}/bin/{name}"):
            links[f"cuda/bin/{name}"] = f"{toolkit.root}/bin/{name}"
    links["cuda/nvvm/lib64/libnvvm.so"] = toolkit.libnvvm
    links["cuda/nvvm/libdevice"] = toolkit.libdevice
    return f"{folder}/cuda/bin/nvcc", links


def _refuse_expansion(source: str) -> None:
    # The folder's name reaches only debug information, where a lone `$` does no harm.
    found = _EXPANDED.search(source) or re.search(r"\$[({]|`", os.path.realpath(source))
    if found:
        raise UserError(
            f"nvcc would let a shell interpret the {found[0]} in {os.path.realpath(source)}, which "
            "it has to compile itself (see nvcc-mode). Rename that file or folder."
        )
