"""The task that links a group's device code, as LLVM's IR, and registers it with the runtime."""

import hashlib
import os
from pathlib import Path

from cuwheel._config.archs import Arch
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.clang.compile import ir_file, kernel_file
from cuwheel._toolchain.device.clang.recipe import ClangRecipe
from cuwheel._toolchain.device.clang.tools import Tools
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.objects import Compiled
from cuwheel._toolchain.job import Job

_REGISTER = str(Path(__file__).with_name("register.c"))


def link_task(tools: Tools, job: Job, link: DeviceLink[ClangRecipe]) -> Task:
    link.arch_with_all()
    recipe, archs = link.recipe, link.archs
    recipes = [member.recipe for member in link.members]
    irs = {arch: [_ir_for(member, arch) for member in link.members_in(arch)] for arch in archs.all}
    folder = job.folder("device-link", job.target.kind, recipe.flags, archs.names(), *irs.values())
    # These hold for a whole link, so the most exact of the members' choices counts.
    division = max(each.division_flags() for each in recipes)
    contract = ["-ffp-contract=fast"] if all(each.options.fmad for each in recipes) else []
    level = "-O0" if recipe.options.debug else "-O3"

    def write_ptx(arch: Arch, ptx: str) -> list[Command]:
        linked = f"{folder}/sm_{arch}.bc"
        # Each source was optimised alone, so only calls between them leave more to gain.
        back_end = tools.back_end(arch, optimise=recipe.lto and len(irs[arch]) > 1)
        return [
            (tools.host.tool("llvm-link"), *irs[arch], "-o", linked),
            (*back_end, level, *contract, *division, "-S", linked, "-o", ptx),
        ]

    cost = sum(job.cost(member.source) for member in link.members) / 2
    steps = tools.image_steps(folder, archs, recipe, write_ptx, cost)
    output = kernel_file(job, folder, archs.all[0])
    if not job.target.is_kernel_file:
        output = f"{folder}/link.o"
        members = " ".join(f"X({_module_id(member.source)})" for member in link.members)
        flags = ("-x", "c", "-std=c23", "-O2", f"--embed-dir={folder}", f"-DMEMBERS(X)={members}")
        register = (*tools.host.command, *flags, "-c", _REGISTER, "-o", output)
        steps.append(Step("register", (register,), (steps[-1].name,), 0.1))
    return Task(
        folder,
        link.label(job.target),
        tuple(steps),
        outputs=(output,),
        inputs=tuple(dict.fromkeys(path for paths in irs.values() for path in paths)),
        relocatable=job.release,
    )


def _ir_for(member: Compiled[ClangRecipe], arch: Arch) -> str:
    """Its own code for `arch`, or else that for the nearest earlier GPU, which runs there too."""
    own = member.recipe.archs.all
    nearest = arch if arch in own else max(a for a in own if a <= arch and not a.suffix)
    return ir_file(member.task.folder, nearest)


def _module_id(source: str) -> str:
    """What clang puts in the name of the function by which a source's host code registers."""
    symbol = os.fsencode(f"{source};__cuda_fatbin_wrapper")
    digest = hashlib.md5(symbol, usedforsecurity=False).digest()
    return f"{int.from_bytes(digest[:8], 'little'):x}"
