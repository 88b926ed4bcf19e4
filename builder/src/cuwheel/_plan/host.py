"""Tasks for C and C++ sources."""

import os
import sys

from cuwheel._config.target import language
from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags, job, preprocessor_flags
from cuwheel._tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain import trimming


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
        *(context.host.as_c(flags.c, own) if is_c else context.host.as_cxx(flags.cxx, own)),
    )


def compile_task(context: TargetContext, source: str, backends: list[str]) -> Task:
    """One object for each of `backends`, whose flags differ in macros and include folders at most.

    Where both backends preprocess to the same text, the second object is the first.
    """
    build, host, cost = context.build, context.host, context.cost(source)
    commands = {backend: command(context, source, backend) for backend in backends}
    folder = build.folder(os.path.basename(source), source, *commands.values())
    memory = context.memory.get(source, 0)
    objects = {name: f"{folder}/{name}{host.object_suffix}" for name in backends}
    texts = {name: f"{folder}/{name}.ii" for name in backends}
    first, steps = backends[0], []
    if len(backends) == 2:
        preprocess = [(*commands[name], *host.preprocess(source, texts[name])) for name in backends]
        steps.append(Step("preprocess", tuple(preprocess), cost=cost / 8))
    for name, flags in commands.items():
        args = build.launch(*flags, *host.compile(source, objects[name]))
        if name == first:
            steps.append(Step(name, (args,), cost=cost, memory=memory))
        else:
            shortcut = Shortcut(texts[name], texts[first], {objects[name]: objects[first]})
            # A link may precede its target, but on Windows it is a copy.
            after = ("preprocess", first) if sys.platform == "win32" else ("preprocess",)
            steps.append(Step(name, (args,), after, cost, shortcut, memory=memory))
    task = Task(
        folder,
        source,
        tuple(steps),
        outputs=tuple(objects.values()),
        inputs=(source, *context.target.depends),
        header_searches=tuple(commands.values()),
        relocatable=build.release,
    )
    # A launcher has a cache of its own, which preprocessed input would bypass.
    is_eligible = language(source) == "c++" and not build.settings.launcher
    own = job(context, first)
    if is_eligible and trimming.applies(own, source, list(commands.values())):
        return trimming.for_cxx(own, task, commands)
    return host.shortened(task)
