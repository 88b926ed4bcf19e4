"""Tasks for C and C++ sources."""

import os

from cuwheel._config.target import language
from cuwheel._plan import trimming
from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags, preprocessor_flags
from cuwheel._plan.tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain.host import gnu


def command(context: TargetContext, source: str, backend: str) -> Command:
    """The compiler and its flags for `source`, without the files."""
    target, flags = context.target, context.build.flags
    own = target.extra_compile_args
    if backend == "cpu":
        own += target.cpu_compile_args
    # PyTorch gives every source to the C++ compiler.
    is_c = language(source) == "c" and not context.verbatim
    return (
        *context.host.command,
        *code_flags(context),
        *preprocessor_flags(context, backend),
        *(gnu.as_c(flags.c, own) if is_c else gnu.as_cxx(flags.cxx, own)),
    )


def compile_task(context: TargetContext, source: str, backends: list[str]) -> Task:
    """One object for each of `backends`, whose flags differ in macros and include folders at most.

    Where both backends preprocess to the same text, the second object is the first.
    """
    build, cost = context.build, context.cost(source)
    commands = {backend: command(context, source, backend) for backend in backends}
    folder = build.folder(os.path.basename(source), source, *commands.values())
    memory = context.memory.get(source, 0)
    steps = []
    if len(backends) == 2:
        preprocess = [
            (*flags, "-E", source, *gnu.depfile(f"{folder}/{name}"), "-o", f"{folder}/{name}.ii")
            for name, flags in commands.items()
        ]
        steps.append(Step("preprocess", tuple(preprocess), cost=cost / 8))
    for name, flags in commands.items():
        stem, first = f"{folder}/{name}", f"{folder}/{backends[0]}"
        if stem == first:
            args = build.launch(*flags, "-c", source, *gnu.depfile(f"{stem}.o"), "-o", f"{stem}.o")
            steps.append(Step(name, (args,), cost=cost, memory=memory))
        else:
            args = build.launch(*flags, "-c", source, "-o", f"{stem}.o")
            shortcut = Shortcut(f"{stem}.ii", f"{first}.ii", {f"{stem}.o": f"{first}.o"})
            steps.append(Step(name, (args,), ("preprocess",), cost, shortcut, memory=memory))
    task = Task(
        folder,
        source,
        tuple(steps),
        outputs=tuple(f"{folder}/{name}.o" for name in backends),
        inputs=(source, *context.target.depends),
        header_searches=tuple(commands.values()),
        relocatable=build.release,
    )
    # A launcher has a cache of its own, which preprocessed input would bypass.
    is_eligible = language(source) == "c++" and not build.settings.launcher
    if is_eligible and trimming.applies(context, source, list(commands.values())):
        return trimming.for_cxx(context, task, commands)
    return task
