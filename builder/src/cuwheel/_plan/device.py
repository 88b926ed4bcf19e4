"""Tasks for CUDA sources, filled in from nvcc's own steps."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags, preprocessor_flags
from cuwheel._plan.tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain.device.nvcc.dryrun import FOLDER, OBJECT, SOURCE, Call
from cuwheel._toolchain.device.nvcc.flags import for_cuda_host_code
from cuwheel._toolchain.device.nvcc.recipe import Recipe
from cuwheel._toolchain.host import gnu

# Shares of a source's cost.
_WEIGHTS = {"preprocess": 0.2, "cudafe++": 0.6, "cicc": 0.6, "ptxas": 0.3}
_CARRIER = Path(__file__).with_name("carrier.cpp").read_text(encoding="utf-8")
_CICC_OUTPUTS = ("-o", "--stub_file_name")


def host_command(context: TargetContext) -> Command:
    """The host compiler with our flags, for the steps in which nvcc would call it."""
    return (
        *context.host.command,
        *code_flags(context),
        *preprocessor_flags(context, "cuda"),
        *for_cuda_host_code(context.build.flags.cxx),
    )


def compile_task(context: TargetContext, source: str) -> Task:
    """The first output is for the device link, and the last for the host link.

    For a kernel file, there is only one: that for the device link, or else the file itself.
    """
    build, target, recipe = context.build, context.target, context.recipe
    assert recipe
    host = host_command(context)
    calls = [call.without("--gen_module_id_file") for call in recipe.compiling.calls]
    relocatable = build.release and not any(
        arg in ("-g", "-generate-line-info") for c in calls if c.tool == "cicc" for arg in c.args
    )
    # nvcc names the source by its absolute path, which only a debugger needs.
    names = {os.path.abspath(SOURCE): source if relocatable else os.path.abspath(source)}
    names[SOURCE] = source
    calls = [Call(c.tool, c.program, tuple(names.get(a, a) for a in c.args)) for c in calls]
    strip = recipe.linking is not None and (recipe.lto or not context.archs.virtual)
    if target.is_kernel_file:
        calls = [c for c in calls if c.tool not in ("cudafe++", "compile")]
        calls = [c for c in calls if not c.args[-1].endswith(".cpp4.ii")]
    folder = build.folder(os.path.basename(source), host, [c.args for c in calls], strip)
    cost = context.cost(source)

    def command(call: Call) -> Command:
        args = [arg.replace(FOLDER, folder) for arg in call.args]
        if call.tool == "fatbinary":
            return (call.program, *args)
        if call.tool == "preprocess":
            # GCC spends a third of its time on Thrust's headers noting where each token came from.
            quick = context.host.if_gcc("-ftrack-macro-expansion=0")
            return (*host, *quick, *gnu.depfile(args[-1]), *args)
        if call.tool == "compile":
            return build.launch(*host, *gnu.depfile(args[-1]), *args, "-fno-lto")
        # sccache takes cicc's third argument from the end for its input, where nvcc puts -lto.
        return build.launch(call.program, *sorted(args, key=lambda arg: arg != "-lto"))

    early = [call for call in calls if call.tool in _WEIGHTS]
    shortcuts = dict(_shortcuts(early, folder)) if recipe.lto else {}
    steps = []
    for call in early:
        shortcut = shortcuts.get(call)
        reads = {*call.args, *([shortcut.theirs.replace(folder, FOLDER)] if shortcut else [])}
        after = [_name(c) for c in early if c is not call and _output(c) in reads]
        weight = _WEIGHTS[call.tool] * cost
        steps.append(Step(_name(call), (command(call),), tuple(after), weight, shortcut))
    # nvcc derives this name from the absolute path and the clock, in a step that all others would
    # wait for.
    files = {"unit.module_id": "_" + os.path.basename(folder).replace("-", "_")}
    pack, finish = ([command(c) for c in calls if c.tool == t] for t in ("fatbinary", "compile"))
    outputs = []
    if recipe.linking:
        files |= {"carrier.cpp": _CARRIER, "unit.references.h": ""}
        outputs.append(f"{folder}/carrier.o")
        # Without the host's references, nvlink keeps every kernel.
        if not target.is_kernel_file:
            pack.append(_extract_references(recipe, folder))
        pack.append(_compile_carrier(context, folder, files["unit.module_id"]))
    elif target.is_kernel_file:
        ptx = recipe.compiling.first("cicc").value("-o").replace(FOLDER, folder)
        outputs.append(ptx if target.kind == "ptx" else f"{folder}/unit.fatbin")
    steps.append(Step("pack", tuple(pack), tuple(step.name for step in steps), 0.1))
    if finish:
        outputs.append(OBJECT.replace(FOLDER, folder))
        if strip:
            finish += _drop_relocatable_code(context.host.objcopy, folder, outputs[-1])
        steps.append(Step("host", tuple(finish), ("pack",), cost * 0.8))
    libdevice = recipe.compiling.variables.get("NVVMIR_LIBRARY_DIR", "")
    preprocess = next(call for call in calls if call.tool == "preprocess")
    return Task(
        folder,
        source,
        tuple(steps),
        tuple(outputs),
        inputs=(source, *target.depends),
        early={f"{folder}/carrier.o": "pack"},
        files=files,
        environment={"NVVMIR_LIBRARY_DIR": libdevice},
        header_searches=((*host, *preprocess.args[: preprocess.args.index(source)]),),
        relocatable=relocatable,
    )


def _output(call: Call) -> str:
    if call.tool == "cudafe++":
        return "split"
    # A ptxas that only checks PTX writes nothing.
    return call.value("-o") if "-o" in call.args else f"{call.args[-1]}.checked"


def _name(call: Call) -> str:
    return os.path.basename(_output(call)).removeprefix("unit.")


def _shortcuts(calls: Sequence[Call], folder: str) -> Iterator[tuple[Call, Shortcut]]:
    """Pair each architecture with the one before it in its family.

    If a file reads the same for both, LTO makes the later one's code from the earlier one's IR.
    """

    def text(call: Call) -> str:
        return next(arg for arg in call.args if arg.endswith(".ii")).replace(FOLDER, folder)

    def outputs(call: Call) -> list[str]:
        return [call.value(option).replace(FOLDER, folder) for option in _CICC_OUTPUTS]

    plain = [
        (int(match[1]), call)
        for call in calls
        if call.tool == "cicc" and (match := re.fullmatch(r"compute_(\d+)", call.value("-arch")))
    ]
    for (low, earlier), (high, call) in pairwise(sorted(plain, key=lambda pair: pair[0])):
        if low // 10 == high // 10:
            links = dict(zip(outputs(call), outputs(earlier), strict=True))
            yield call, Shortcut(text(call), text(earlier), links)


def _extract_references(recipe: Recipe, folder: str) -> Command:
    host_code = recipe.compiling.first("cudafe++").value("--gen_c_file_name")
    after_the_stub = """sed '1,/^#include ".*[.]stub[.]c"/d' "$0" >"$1" """
    files = (host_code.replace(FOLDER, folder), f"{folder}/unit.references.h")
    return ("sh", "-c", after_the_stub, *files)


def _compile_carrier(context: TargetContext, folder: str, module_id: str) -> Command:
    headers = gnu.system_includes(context.cuda_include_dirs)
    flags = (*headers, f"-D__NV_MODULE_ID={module_id}", "-w", "-fno-lto", "-c")
    files = (f"{folder}/carrier.cpp", "-o", f"{folder}/carrier.o")
    return (*context.host.command, *flags, *files)


def _drop_relocatable_code(objcopy: str, folder: str, path: str) -> list[Command]:
    """Once linked, the object's own device code is dead weight. An empty fat binary replaces it."""
    empty = f"{folder}/empty.fatbin"
    write = r"""printf '\120\355\125\272\1\0\20\0\0\0\0\0\0\0\0\0' >"$0" """
    change = ("--update-section", f"__nv_relfatbin={empty}")
    rename = ("--rename-section", "__nv_relfatbin=.rodata.unlinked")
    return [("sh", "-c", write, empty), (objcopy, *change, *rename, path)]
