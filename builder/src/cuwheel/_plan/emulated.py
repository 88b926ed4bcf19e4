"""Tasks that compile CUDA sources with the host compiler, for `cpu = "emulate"`."""

import os
import re
import sys
from pathlib import Path

from cuwheel import _emulation
from cuwheel._emulation import REWRITTEN, VARIABLES, checking
from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags, preprocessor_flags
from cuwheel._plan.tasks import Command, Step, Task
from cuwheel._toolchain import checker
from cuwheel._toolchain.device.nvcc.flags import for_nvcc, for_preprocessor
from cuwheel._toolchain.host import gnu

# The build's own Python may find cuwheel only through pip's settings, or through backend-path.
_DRIVE = (
    "import os, sys; sys.path.append(os.path.dirname(sys.argv[1]));"
    "from cuwheel._emulation.driver import main; main(sys.argv[2:])"
)
_REWRITER = sorted(map(str, Path(_emulation.FOLDER).rglob("*.py")))


def command(context: TargetContext) -> Command:
    """The compiler and its flags, without the files. nvcc's macros and standard count too."""
    target = context.target
    standard, *nvcc = for_nvcc(context.build.flags, target.nvcc_args, target.rdc)
    return (
        *context.host.command,
        *code_flags(context),
        *_emulation.CODE_FLAGS,
        *preprocessor_flags(context, "cpu"),
        *context.build.flags.cxx,
        "-std=c++17" if re.search(r"\+\+(03|11|14)", standard) else standard,
        *for_preprocessor(nvcc),
        *target.cpu_compile_args,
    )


def compile_task(context: TargetContext, source: str) -> Task:
    build, target, flags = context.build, context.target, command(context)
    hooks = checking.instrumentation(context.host.is_clang) if context.checks else ()
    folder = build.folder(os.path.basename(source), source, flags)
    rewritten, output = f"{folder}/{REWRITTEN}", f"{folder}/cpu.o"
    python = (os.path.realpath(sys.executable), "-I", "-S", "-c", _DRIVE)
    first = (*flags, *_emulation.PREPROCESS, source)
    files = (*context.host.for_preprocessed(), "-c", rewritten, "-o", output)
    second = build.launch(*flags, *hooks, *files)
    drive = (*python, os.path.dirname(_emulation.FOLDER), folder, str(len(first)), *first, *second)
    stem = os.path.splitext(os.path.basename(source))[0]
    return Task(
        folder,
        f"{source} (emulated)",
        (Step("emulate", (drive,), cost=context.cost(source)),),
        outputs=(output, f"{folder}/{VARIABLES}"),
        inputs=(source, context.host.path, *target.depends, *_REWRITER),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=build.release,
        advice=(
            f"If that is CUDA which cannot be emulated, add a {stem}.cpp to cpu-sources to stand "
            f"in for {source}, or put it under #ifndef CUWHEEL_EMULATED."
        ),
    )


def checker_task(context: TargetContext) -> Task:
    """The runtime of a `check` build."""
    users = [*context.build.flags.cxx, *context.target.cpu_compile_args]
    *flags, option, source = checker.compile_runtime(context.host, users)
    folder = context.build.folder("checker", flags)
    output = f"{folder}/checker.o"
    args = (*flags, option, source, *gnu.depfile(output), "-o", output)
    return Task(
        folder,
        "the checker",
        (Step("compile", (args,), cost=5),),
        outputs=(output,),
        inputs=(source,),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=False,
    )


def c_interface_task(context: TargetContext) -> Task:
    """The functions of the runtime and the libraries, for the extension's C sources."""
    linked = {*context.target.libraries, *context.target.cuda_libraries}
    macros = [f"-DCUWHEEL_LINKS_{name.upper()}" for name in _emulation.LIBRARIES if name in linked]
    flags, source = (*command(context), *macros), os.path.join(_emulation.FOLDER, "c_interface.cpp")
    folder = context.build.folder("c_interface", flags)
    output = f"{folder}/c_interface.o"
    return Task(
        folder,
        "the emulated runtime for C",
        (Step("compile", ((*flags, "-c", source, *gnu.depfile(output), "-o", output),)),),
        outputs=(output,),
        inputs=(source,),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=context.build.release,
    )
