"""Tasks for CUDA sources in split mode, filled in from nvcc's own steps."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cuwheel._tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain import trimming
from cuwheel._toolchain.device.nvcc.dryrun import FOLDER, OBJECT, SOURCE, Call
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe
from cuwheel._toolchain.device.nvcc.steps.shared import (
    EMPTY_FATBIN,
    drop_device_code,
    host_command,
    keeps_device_code,
)
from cuwheel._toolchain.device.nvcc.steps.split_trimmed import with_trimming
from cuwheel._toolchain.device.objects import SYMBOLS_READER, Compiled
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.gnu.inputs import depfile
from cuwheel._toolchain.job import Job

# Shares of a source's cost.
_WEIGHTS = {"preprocess": 0.2, "cudafe++": 0.85, "cicc": 0.6, "ptxas": 0.3}
_CARRIER = Path(__file__).with_name("carrier.cpp").read_text(encoding="utf-8")
_CICC_OUTPUTS = ("-o", "--stub_file_name")


def compile_source(job: Job, source: str, recipe: NvccRecipe) -> Compiled[NvccRecipe]:
    target, compiler = job.target, job.host
    assert isinstance(compiler, Gnu)
    host = host_command(job)
    relocatable = job.release and not recipe.has_debug_info
    calls = _calls(recipe, source, relocatable, target.is_kernel_file)
    strip = recipe.rdc and not keeps_device_code(recipe)
    folder = job.folder(os.path.basename(source), host, [c.args for c in calls], strip)
    cost, memory = job.cost(source), job.memory.get(source, 0)

    def command(call: Call) -> Command:
        args = [arg.replace(FOLDER, folder) for arg in call.args]
        # sccache takes the module id for cudafe++'s output, so it neither hashes nor sends ours.
        if call.tool in ("fatbinary", "cudafe++"):
            return (call.program, *args)
        if call.tool == "preprocess":
            # GCC spends a third of its time on Thrust's headers noting where each token came from.
            quick = compiler.if_gcc("-ftrack-macro-expansion=0")
            return (*host, *quick, *depfile(args[-1]), *args)
        if call.tool == "compile":
            return job.launch(*host, *depfile(args[-1]), *args, "-fno-lto")
        return job.launch(call.program, *(_input_last(args) if call.tool == "cicc" else args))

    early = [call for call in calls if call.tool in _WEIGHTS]
    shortcuts = dict(_shortcuts(early, folder)) if recipe.lto else {}
    steps = []
    for call in early:
        shortcut = shortcuts.get(call)
        reads = {*call.args, *([shortcut.theirs.replace(folder, FOLDER)] if shortcut else [])}
        after = [_name(c) for c in early if c is not call and _output(c) in reads]
        needs = memory if call.tool in ("cicc", "cudafe++") else memory // 10
        weight = _WEIGHTS[call.tool] * cost
        steps.append(Step(_name(call), (command(call),), tuple(after), weight, shortcut, needs))
    # nvcc derives this name from the absolute path and the clock, in a step that all others would
    # wait for.
    files = {"unit.module_id": "_" + os.path.basename(folder).replace("-", "_")}
    pack, finish = ([command(c) for c in calls if c.tool == t] for t in ("fatbinary", "compile"))
    result = carrier = symbols = None
    if recipe.rdc:
        files["carrier.cpp"] = _CARRIER
        carrier, symbols = f"{folder}/carrier.o", f"{folder}/symbols.json"
        pack.append(_compile_carrier(job, folder, files["unit.module_id"]))
    elif target.is_kernel_file:
        ptx = recipe.compiling.first("cicc").value("-o").replace(FOLDER, folder)
        result = ptx if target.kind == "ptx" else f"{folder}/unit.fatbin"
    device_steps = tuple(_name(call) for call in early if call.tool in ("cicc", "ptxas"))
    steps.append(Step("pack", tuple(pack), device_steps, 0.1, symbols=symbols))
    if finish:
        result = OBJECT.replace(FOLDER, folder)
        if strip:
            finish.append(drop_device_code(compiler, folder, result))
            files |= EMPTY_FATBIN
        steps.append(Step("host", tuple(finish), ("pack", "split"), cost * 0.8, memory=memory))
    libdevice = recipe.compiling.variables.get("NVVMIR_LIBRARY_DIR", "")
    preprocess = next(call for call in calls if call.tool == "preprocess")
    task = Task(
        folder,
        source,
        tuple(steps),
        outputs=tuple(filter(None, [carrier, symbols, result])),
        inputs=(source, *target.depends, SYMBOLS_READER),
        early=dict.fromkeys(filter(None, [carrier, symbols]), "pack"),
        files=files,
        environment={"NVVMIR_LIBRARY_DIR": libdevice},
        header_searches=((*host, *preprocess.args[: preprocess.args.index(source)]),),
        relocatable=relocatable,
    )
    # Device debug information describes declarations that nothing uses.
    debugs = any("-g" in call.args for call in calls if call.tool == "cicc")
    if not debugs and trimming.applies(job, source, [host, *(call.args for call in calls)]):
        passes = {
            _name(call): "host" if _output(call).endswith(".cpp4.ii") else "device"
            for call in calls
            if call.tool == "preprocess"
        }
        task = with_trimming(job, task, passes)
    return Compiled(source, recipe, task, result, carrier, symbols)


def _calls(recipe: NvccRecipe, source: str, relocatable: bool, device_only: bool) -> list[Call]:
    # nvcc names the source by its absolute path, which only a debugger needs.
    names = {os.path.abspath(SOURCE): source if relocatable else os.path.abspath(source)}
    names[SOURCE] = source
    calls = [call.without("--gen_module_id_file") for call in recipe.compiling.calls]
    calls = [Call(c.tool, c.program, tuple(names.get(a, a) for a in c.args)) for c in calls]
    if not device_only:
        return calls
    calls = [call for call in calls if call.tool not in ("cudafe++", "compile")]
    return [call for call in calls if not call.args[-1].endswith(".cpp4.ii")]


def _input_last(args: Sequence[str]) -> list[str]:
    """sccache reads cicc's input from just before -o, where nvcc may put flags."""
    at = args.index("-o")
    rest = sorted([*args[:at], *args[at + 2 :]], key=lambda arg: arg.endswith(".ii"))
    return [*rest, *args[at : at + 2]]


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


def _compile_carrier(job: Job, folder: str, module_id: str) -> Command:
    headers = job.host.system_includes(job.cuda_include_dirs)
    flags = (*headers, f"-D__NV_MODULE_ID={module_id}", "-w", "-fno-lto", "-c")
    files = (f"{folder}/carrier.cpp", "-o", f"{folder}/carrier.o")
    return (*job.host.command, *flags, *files)
