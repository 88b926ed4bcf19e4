"""Tasks that compile CUDA sources with the host compiler, for `cpu = "emulate"`."""

import os
import re
import sys
from pathlib import Path

from cuwheel import _emulation
from cuwheel._emulation import REWRITTEN, VARIABLES, checking
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain import checker
from cuwheel._toolchain.device.nvcc.flags import for_nvcc, for_preprocessor
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.gnu.inputs import depfile
from cuwheel._toolchain.job import Job

# The build's own Python may find cuwheel only through pip's settings, or through backend-path.
_DRIVE = (
    "import os, sys; sys.path.append(os.path.dirname(sys.argv[1]));"
    "from cuwheel._emulation.driver import main; main(sys.argv[2:])"
)
_REWRITER = sorted(map(str, Path(_emulation.FOLDER).rglob("*.py")))
# clang parses launches only as CUDA, which without a toolkit it can do against the emulation.
_FOR_EDITOR = (
    "-x",
    "cuda",
    "--cuda-host-only",
    "-nocudainc",
    "-nocudalib",
    "-include",
    f"{_emulation.INCLUDE}/cuda_runtime.h",
)


def command(job: Job) -> Command:
    """The compiler and its flags, without the files. nvcc's macros and standard count too."""
    target = job.target
    standard, *nvcc = for_nvcc(job.flags, target.nvcc_args, target.rdc)
    return (
        *job.host.command,
        *job.code_flags,
        *_emulation.CODE_FLAGS,
        *job.preprocessor_flags,
        *job.flags.cxx,
        "-std=c++17" if re.search(r"\+\+(03|11|14)", standard) else standard,
        *for_preprocessor(nvcc),
        *target.cpu_compile_args,
    )


def for_editor(job: Job) -> Command:
    return (*command(job), *_FOR_EDITOR)


def compile_task(job: Job, source: str) -> Task:
    assert isinstance(job.host, Gnu)
    target, flags = job.target, command(job)
    hooks = checking.instrumentation(job.host.is_clang) if job.checks else ()
    folder = job.folder(os.path.basename(source), source, flags)
    rewritten, output = f"{folder}/{REWRITTEN}", f"{folder}/cpu.o"
    python = (os.path.realpath(sys.executable), "-I", "-S", "-c", _DRIVE)
    first = (*flags, *_emulation.PREPROCESS, source)
    files = (*job.host.for_preprocessed(), "-c", rewritten, "-o", output)
    second = job.launch(*flags, *hooks, *files)
    drive = (*python, os.path.dirname(_emulation.FOLDER), folder, str(len(first)), *first, *second)
    stem = os.path.splitext(os.path.basename(source))[0]
    return Task(
        folder,
        f"{source} (emulated)",
        (Step("emulate", (drive,), cost=job.cost(source)),),
        outputs=(output, f"{folder}/{VARIABLES}"),
        inputs=(source, job.host.path, *target.depends, *_REWRITER),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=job.release,
        advice=(
            f"If that is CUDA which cannot be emulated, add a {stem}.cpp to cpu-sources to stand "
            f"in for {source}, or put it under #ifndef CUWHEEL_EMULATED."
        ),
    )


def checker_task(job: Job) -> Task:
    """The runtime of a `check` build."""
    assert isinstance(job.host, Gnu)
    users = [*job.flags.cxx, *job.target.cpu_compile_args]
    *flags, option, source = checker.compile_runtime(job.host, users)
    folder = job.folder("checker", flags)
    output = f"{folder}/checker.o"
    args = (*flags, option, source, *depfile(output), "-o", output)
    return Task(
        folder,
        "the checker",
        (Step("compile", (args,), cost=5),),
        outputs=(output,),
        inputs=(source,),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=False,
    )


def c_interface_task(job: Job) -> Task:
    """The functions of the runtime and the libraries, for the extension's C sources."""
    linked = {*job.target.libraries, *job.target.cuda_libraries}
    macros = [f"-DCUWHEEL_LINKS_{name.upper()}" for name in _emulation.LIBRARIES if name in linked]
    flags, source = (*command(job), *macros), os.path.join(_emulation.FOLDER, "c_interface.cpp")
    folder = job.folder("c_interface", flags)
    output = f"{folder}/c_interface.o"
    return Task(
        folder,
        "the emulated runtime for C",
        (Step("compile", ((*flags, "-c", source, *depfile(output), "-o", output),)),),
        outputs=(output,),
        inputs=(source,),
        header_searches=((*flags, "-x", "c++"),),
        relocatable=job.release,
    )
