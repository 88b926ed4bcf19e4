"""The task that compiles one CUDA source."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from cuwheel._cache import sha256
from cuwheel._config.archs import Arch
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.clang import listing
from cuwheel._toolchain.device.clang.recipe import ClangRecipe
from cuwheel._toolchain.device.clang.tools import Tools
from cuwheel._toolchain.device.objects import SYMBOLS_READER, Compiled
from cuwheel._toolchain.host.gnu.inputs import depfile
from cuwheel._toolchain.job import Job

# The build's own Python may find cuwheel only through pip's settings, or through backend-path.
_LIST = (
    "import os, sys; sys.path.append(os.path.dirname(sys.argv[1]));"
    f"from {listing.__name__} import main; main(sys.argv[2], sys.argv[3:])"
)
_PACKAGE = str(Path(__file__).parents[3])


def ir_file(folder: str, arch: Arch) -> str:
    return f"{folder}/sm_{arch}.ll"


def compile_source(
    tools: Tools, job: Job, source: str, recipe: ClangRecipe
) -> Compiled[ClangRecipe]:
    front = tools.front_end(job, recipe)
    folder = job.folder(
        os.path.basename(source), source, front, recipe.flags, recipe.archs.names(), recipe.rdc
    )
    # All passes must give the same names to what is local to the file.
    common = (*front, f"-cuid={sha256(source)[:16]}", *(["-fgpu-rdc"] if recipe.rdc else []))
    cost, output = job.cost(source), f"{folder}/cuda.o"

    def device(arch: Arch, path: str, *flags: str) -> Command:
        files = (source, *depfile(path), "-o", path)
        return (*common, *tools.device_pass(recipe, arch), *flags, "-S", *files)

    def host(fatbin: str, *after: str) -> Step:
        embed = ("-Xclang", "-fcuda-include-gpubinary", "-Xclang", f"{folder}/{fatbin}")
        flags = ("--cuda-host-only", *recipe.options.host, *embed)
        command = (*common, *flags, *job.host.compile(source, output))
        return Step("host", (command,), after, cost)

    task = Task(
        folder,
        source,
        (),
        (),
        inputs=(source, *job.target.depends),
        # The default -cuid is a hash of the command, with the folders that pip moves.
        header_searches=((*tools.for_search(job, recipe), "--cuda-host-only", "-cuid=0"),),
        relocatable=job.release,
        advice=(
            "For target=win_amd64, clang compiles CUDA. It defines neither __NVCC__ nor _MSC_VER, "
            "and is stricter than nvcc."
        ),
    )
    if not recipe.rdc:
        steps = tools.image_steps(
            folder,
            recipe.archs,
            recipe,
            lambda arch, ptx: [device(arch, ptx, *recipe.division_flags())],
            cost,
        )
        if job.target.is_kernel_file:
            output = kernel_file(job, folder, recipe.archs.all[0])
        else:
            steps.append(host("images.fatbin", steps[-1].name))
        return Compiled(
            source, recipe, replace(task, steps=tuple(steps), outputs=(output,)), output
        )

    irs, symbols = {a: ir_file(folder, a) for a in recipe.archs.all}, f"{folder}/symbols.json"
    steps = [Step(f"sm_{a}", (device(a, ir, "-emit-llvm"),), cost=cost) for a, ir in irs.items()]
    python = (os.path.realpath(sys.executable), "-I", "-S", "-c", _LIST, _PACKAGE)
    after = tuple(step.name for step in steps)
    steps.append(Step("list", ((*python, symbols, *irs.values()),), after, 0.1))
    early = dict.fromkeys([symbols, *irs.values()], "list")
    if not job.target.is_kernel_file:
        # Without some fat binary, clang writes no code to register the kernels.
        steps.append(host("empty.fatbin"))
    result = None if job.target.is_kernel_file else output
    task = replace(
        task,
        steps=tuple(steps),
        outputs=(*early, *filter(None, [result])),
        inputs=(*task.inputs, listing.__file__, SYMBOLS_READER),
        early=early,
        files={"empty.fatbin": ""},
    )
    return Compiled(source, recipe, task, result, symbols=symbols)


def kernel_file(job: Job, folder: str, arch: Arch) -> str:
    """Among the results of `Tools.image_steps`."""
    return f"{folder}/sm_{arch}.ptx" if job.target.kind == "ptx" else f"{folder}/images.fatbin"
