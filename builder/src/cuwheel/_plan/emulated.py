"""Tasks that compile CUDA sources with the host compiler, for `cpu = "emulate"`."""

import os
import re
import sys
from pathlib import Path

from cuwheel import _emulation, _flags, _plan_host
from cuwheel._context import Context
from cuwheel._graph import Command, Step, Task
from cuwheel._target import Target

# The build's own Python may find cuwheel only through pip's settings, or through backend-path.
_REWRITE = (
    "import os, sys; sys.path.append(os.path.dirname(sys.argv[1]));"
    "from cuwheel._emulation.rewrite import main; main(sys.argv[2:])"
)
_REWRITER = sorted(map(str, Path(_emulation.FOLDER).glob("*.py")))


def command(context: Context, target: Target) -> Command:
    """The compiler and its flags, without the files. nvcc's macros and standard count too."""
    standard, *nvcc = _flags.for_nvcc(context.flags, target.nvcc_args, target.rdc)
    return (
        *context.toolchain.host.command,
        *context.code_flags(target),
        *_emulation.CODE_FLAGS,
        *context.preprocessor_flags(target, "cpu"),
        *context.flags.cxx,
        "-std=c++17" if re.search(r"\+\+(03|11|14)", standard) else standard,
        *_flags.for_preprocessor(nvcc),
        *target.cpu_compile_args,
    )


def compile_task(context: Context, target: Target, source: str) -> Task:
    flags = command(context, target)
    folder = context.folder(os.path.basename(source), source, flags)
    raw, rewritten, output = f"{folder}/cuda.ii", f"{folder}/cpu.ii", f"{folder}/cpu.o"
    python = os.path.realpath(sys.executable)
    commands = (
        (*flags, *_emulation.PREPROCESS, source, *_plan_host.depfile(raw), "-o", raw),
        (python, "-I", "-S", "-c", _REWRITE, os.path.dirname(_emulation.FOLDER), raw, rewritten),
        context.launch(
            *flags, *context.toolchain.host.for_preprocessed(), "-c", rewritten, "-o", output
        ),
    )
    stem = os.path.splitext(os.path.basename(source))[0]
    return Task(
        folder,
        f"{source} (emulated)",
        (Step("emulate", commands, cost=context.costs.get(source, 1.0)),),
        outputs=(output,),
        inputs=(source, *target.depends, *_REWRITER),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=context.release,
        way_out=(
            f"If that is CUDA which cannot be emulated, add a {stem}.cpp to cpu-sources to stand "
            f"in for {source}, or put it under #ifndef CUWHEEL_EMULATED."
        ),
    )
