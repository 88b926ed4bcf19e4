"""Tasks for CUDA sources and the device link, filled in from nvcc's own steps."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cuwheel import _flags
from cuwheel._context import Context, Recipe
from cuwheel._dryrun import FOLDER, OBJECT, SOURCE, Call
from cuwheel._graph import Command, Step, Task, Twin
from cuwheel._plan_host import depfile
from cuwheel._target import Target

# Shares of a source's cost.
_WEIGHTS = {"preprocess": 0.2, "cudafe++": 0.6, "cicc": 0.6, "ptxas": 0.3}
_CARRIER = Path(__file__).with_name("_carrier.cpp").read_text(encoding="utf-8")
_CICC_OUTPUTS = ("-o", "--stub_file_name")


def host_command(context: Context, target: Target) -> Command:
    """The host compiler with our flags, for the steps in which nvcc would call it."""
    toolkit = context.toolchain.toolkit
    assert toolkit
    return (
        *context.toolchain.host.command,
        *context.code_flags(target),
        *context.preprocessor_flags(target, "cuda"),
        # Ahead of the user's flags, which may name another toolkit's headers.
        *(word for folder in toolkit.include_dirs for word in ("-isystem", folder)),
        *_flags.for_cuda_host_code(context.flags.cxx),
    )


def compile_task(context: Context, target: Target, recipe: Recipe, source: str) -> Task:
    """The first output is for the device link, and the last for the host link."""
    host = host_command(context, target)
    calls = [call.without("--gen_module_id_file") for call in recipe.compiling.calls]
    relocatable = context.release and not any(
        arg in ("-g", "-generate-line-info") for c in calls if c.tool == "cicc" for arg in c.args
    )
    # nvcc names the source by its absolute path, which only a debugger needs.
    names = {os.path.abspath(SOURCE): source if relocatable else os.path.abspath(source)}
    names[SOURCE] = source
    calls = [Call(c.tool, c.program, tuple(names.get(a, a) for a in c.args)) for c in calls]
    strip = recipe.linking is not None and (recipe.lto or not context.toolchain.archs.virtual)
    folder = context.folder(os.path.basename(source), host, [c.args for c in calls], strip)
    cost = context.costs.get(source, 1.0)

    def command(call: Call) -> Command:
        args = [arg.replace(FOLDER, folder) for arg in call.args]
        if call.tool == "fatbinary":
            return (call.program, *args)
        if call.tool == "preprocess":
            return (*host, *context.toolchain.host.quick_preprocessing, *depfile(args[-1]), *args)
        if call.tool == "compile":
            return context.launch(*host, *depfile(args[-1]), *args, "-fno-lto")
        # sccache takes cicc's third argument from the end for its input, where nvcc puts -lto.
        return context.launch(call.program, *sorted(args, key=lambda arg: arg != "-lto"))

    early = [call for call in calls if call.tool in _WEIGHTS]
    twins = dict(_twins(early, folder)) if recipe.lto else {}
    steps = []
    for call in early:
        twin = twins.get(call)
        reads = {*call.args, *([twin.theirs.replace(folder, FOLDER)] if twin else [])}
        after = [_name(c) for c in early if c is not call and c.tool != "cudafe++"
                 and c.value("-o") in reads]  # fmt: skip
        weight = _WEIGHTS[call.tool] * cost
        steps.append(Step(_name(call), (command(call),), tuple(after), weight, twin))
    # nvcc derives this name from the absolute path and the clock, in a step that all others would
    # wait for.
    files = {"unit.module_id": "_" + os.path.basename(folder).replace("-", "_")}
    pack, finish = ([command(c) for c in calls if c.tool == t] for t in ("fatbinary", "compile"))
    outputs = [OBJECT.replace(FOLDER, folder)]
    if recipe.linking:
        files["carrier.cpp"] = _CARRIER
        outputs.insert(0, f"{folder}/carrier.o")
        split = recipe.compiling.first("cudafe++").value("--gen_c_file_name")
        pack += _carry(context, folder, split.replace(FOLDER, folder), files["unit.module_id"])
    if strip:
        finish += _drop_relocatable_code(context.toolchain.host.objcopy, folder, outputs[-1])
    steps.append(Step("pack", tuple(pack), tuple(step.name for step in steps), 0.1))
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


def _name(call: Call) -> str:
    if call.tool == "cudafe++":
        return "split"
    return os.path.basename(call.value("-o")).removeprefix("unit.")


def _twins(calls: Sequence[Call], folder: str) -> Iterator[tuple[Call, Twin]]:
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
            yield call, Twin(text(call), text(earlier), links)


def _carry(context: Context, folder: str, host_code: str, module_id: str) -> list[Command]:
    assert context.toolchain.toolkit
    after_the_stub = """sed '1,/^#include ".*[.]stub[.]c"/d' "$0" >"$1" """
    includes = [f"-I{path}" for path in context.toolchain.toolkit.include_dirs]
    files = (f"{folder}/carrier.cpp", "-o", f"{folder}/carrier.o")
    flags = (*includes, f"-D__NV_MODULE_ID={module_id}", "-w", "-fno-lto", "-c")
    return [
        ("sh", "-c", after_the_stub, host_code, f"{folder}/unit.references.h"),
        (*context.toolchain.host.command, *flags, *files),
    ]


def _drop_relocatable_code(objcopy: str, folder: str, path: str) -> list[Command]:
    """Once linked, the object's own device code is dead weight. An empty fat binary replaces it."""
    empty = f"{folder}/empty.fatbin"
    write = r"""printf '\120\355\125\272\1\0\20\0\0\0\0\0\0\0\0\0' >"$0" """
    change = ("--update-section", f"__nv_relfatbin={empty}")
    rename = ("--rename-section", "__nv_relfatbin=.rodata.unlinked")
    return [("sh", "-c", write, empty), (objcopy, *change, *rename, path)]


def link_task(context: Context, target: Target, recipe: Recipe, objects: Sequence[str]) -> Task:
    """Link each architecture on its own, and wrap the images in one object."""
    toolkit, archs = context.toolchain.toolkit, context.toolchain.archs
    assert toolkit and recipe.linking
    nvlink = recipe.linking.first("nvlink")
    register = next(arg for arg in nvlink.args if arg.startswith("--register-link-binaries"))
    nvlink = nvlink.without("--arch", "-nvvmpath", "-L", "-report-arch", OBJECT, register)
    fatbinary = recipe.linking.first("fatbinary").without("--image")
    stub = recipe.linking.first("compile")
    host = (*context.toolchain.host.command, *context.code_flags(target))
    host += (*_flags.for_cuda_host_code(context.flags.cxx), "-w")
    folder = context.folder("device-link", nvlink.args, fatbinary.args, host, archs, objects)

    # Links spare nvlink the commas in paths, and give it libnvvm under lib64, the only place where
    # it looks, which NVIDIA's wheels lack.
    symlinks = {"libcudadevrt.a": toolkit.cudadevrt}
    if recipe.lto and toolkit.libnvvm:
        symlinks |= {"lib64/libnvvm.so": toolkit.libnvvm, "libdevice": toolkit.libdevice}
    common = [arg for arg in nvlink.args if arg not in ("-o", nvlink.value("-o"))]
    common += [f"-L{folder}", *[f"-nvvmpath={folder}"] * recipe.lto]
    cost = sum(context.costs.get(source, 1.0) for source in target.sources_for("cuda")) / 10

    # Without LTO there is no linked PTX: the driver links the objects' own. One link to machine
    # code always runs, because only that reports undefined device functions.
    jobs = [(arch, "elf") for arch in sorted(archs.real) or archs.all[:1]]
    jobs += [(arch, "ptx") for arch in sorted(archs.virtual) if recipe.lto]
    steps: list[Step] = []
    images = []
    for arch, kind in jobs:
        image = f"{folder}/sm_{arch}.{'ptx' if kind == 'ptx' else 'cubin'}"
        extra = ["-emit-ptx"] if kind == "ptx" else [register] * (not steps)
        link = [nvlink.program, f"--arch=sm_{arch}", *extra, *objects, *common, "-o", image]
        steps.append(Step(os.path.basename(image), (_fill(link, folder),), cost=cost))
        if kind == "ptx" or arch in archs.real:
            images.append(f"--image3=kind={kind},sm={arch},file={image}")
    # The driver compiles PTX with these options, and linked PTX must come out ready to run.
    options = [arg.replace("--compile-only", "") for arg in fatbinary.args]
    wrap = (
        _fill([fatbinary.program, *options, *images], folder),
        _fill([*host, *stub.args, "-fno-lto"], folder),
    )
    steps.append(Step("wrap", wrap, tuple(step.name for step in steps), 0.3))
    return Task(
        folder,
        f"device link of {target.name}",
        tuple(steps),
        outputs=(f"{folder}/link.o",),
        inputs=tuple(objects),
        symlinks=symlinks,
        relocatable=context.release,
    )


def _fill(command: Sequence[str], folder: str) -> Command:
    return tuple(arg.replace(FOLDER, folder) for arg in command)
