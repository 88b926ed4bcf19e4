"""Tasks for C and C++ sources."""

import os

from cuwheel._context import Context
from cuwheel._graph import Command, Step, Task, Twin
from cuwheel._target import Target, language


def command(context: Context, target: Target, source: str, backend: str) -> Command:
    """The compiler and its flags for `source`, without the files."""
    is_c = language(source) == "c"
    own = target.extra_compile_args + target.cpu_compile_args * (backend == "cpu")
    # One list serves both languages, and each rejects the other's standard.
    own = tuple(f for f in own if not (f.startswith("-std=") and ("++" in f) == is_c))
    return (
        *context.toolchain.host.command,
        *context.code_flags(target),
        *context.preprocessor_flags(target, backend),
        *(context.cuda_headers() if backend == "cuda" else ()),
        *(context.flags.c if is_c else ("-std=c++17", *context.flags.cxx)),
        *own,
        *("-x", "c" if is_c else "c++"),
    )


def compile_task(context: Context, target: Target, source: str, backends: list[str]) -> Task:
    """One object for each of `backends`, whose flags differ in macros and include folders at most.

    Where both backends preprocess to the same text, the second object is the first.
    """
    commands = {backend: command(context, target, source, backend) for backend in backends}
    folder = context.folder(os.path.basename(source), source, *commands.values())
    cost = context.costs.get(source, 1.0)
    steps = []
    if len(backends) == 2:
        preprocess = [
            (*flags, "-E", source, *depfile(f"{folder}/{name}"), "-o", f"{folder}/{name}.ii")
            for name, flags in commands.items()
        ]
        steps.append(Step("preprocess", tuple(preprocess), cost=cost / 8))
    for name, flags in commands.items():
        stem, first = f"{folder}/{name}", f"{folder}/{backends[0]}"
        if stem == first:
            args = context.launch(*flags, "-c", source, *depfile(f"{stem}.o"), "-o", f"{stem}.o")
            steps.append(Step(name, (args,), cost=cost))
        else:
            args = context.launch(*flags, "-c", source, "-o", f"{stem}.o")
            twin = Twin(f"{stem}.ii", f"{first}.ii", {f"{stem}.o": f"{first}.o"})
            steps.append(Step(name, (args,), ("preprocess",), cost, twin))
    return Task(
        folder,
        source,
        tuple(steps),
        outputs=tuple(f"{folder}/{name}.o" for name in backends),
        inputs=(source, *target.depends),
        header_searches=tuple(commands.values()),
        relocatable=context.release,
    )


def depfile(stem: str) -> Command:
    return ("-MD", "-MT", "headers", "-MF", f"{stem}.d")
