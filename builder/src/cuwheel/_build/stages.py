"""Running the planners' stages, and reading between them what the last one has made."""

import filecmp
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from cuwheel._binary.device_symbols import Symbols, load_symbols
from cuwheel._plan.context import TargetContext
from cuwheel._plan.extension import Planner
from cuwheel._run.runner import Runner
from cuwheel._tasks import Task

# With fewer, an entry for the whole build costs each edit more than it saves when nothing changes.
MANY_SOURCES = 8


class Built(TypedDict):
    binaries: dict[str, str]
    """By backend."""
    archs: list[str]
    """Of all the device code."""
    lto: bool


def run_stages(contexts: Sequence[TargetContext], runner: Runner, has_changed: bool) -> list[Built]:
    """For each extension."""

    def build() -> tuple[list[str], list[Built]]:
        planners = list(map(Planner, contexts))
        built = [
            Built(
                binaries=binaries,
                archs=planner.archs.names(),
                lto=any(compiled.recipe.lto for compiled in planner.compiled.values()),
            )
            for planner, binaries in zip(planners, _run(planners, runner), strict=True)
        ]
        return [path for each in built for path in each["binaries"].values()], built

    if has_changed or sum(len(context.target.all_sources) for context in contexts) < MANY_SOURCES:
        return build()[1]
    name = " ".join(context.target.name for context in contexts)
    # Emulated sources are rewritten by this Python.
    return runner.unless_unchanged(name, [contexts, os.path.realpath(sys.executable)], build)


def _run(planners: Sequence[Planner], runner: Runner) -> list[dict[str, str]]:
    """For each extension, its binaries by backend."""
    runner.submit([task for planner in planners for task in planner.compile()])
    runner.wait(each.symbols for p in planners for each in p.compiled.values() if each.symbols)
    symbols = [_symbols(planner) for planner in planners]
    pairs = list(zip(planners, symbols, strict=True))
    runner.submit([task for planner, own in pairs for task in planner.link_device_code(own)])
    runner.wait()
    binaries = []
    links: list[Task] = []
    for planner, own in pairs:
        if planner.context.target.is_kernel_file:
            (path,) = planner.device_links or planner.objects["cuda"].values()
            binaries.append({"cuda": path})
            continue
        tasks = {
            backend: planner.link(backend, _private(planner, backend, own))
            for backend in planner.objects
            if backend == "cpu" or not _is_host_only(planner)
        }
        links += tasks.values()
        binaries.append({backend: task.outputs[0] for backend, task in tasks.items()})
    runner.submit(links)
    runner.wait()
    return binaries


def _symbols(planner: Planner) -> dict[str, Symbols]:
    compiled = planner.compiled.items()
    return {source: load_symbols(Path(each.symbols)) for source, each in compiled if each.symbols}


def _is_host_only(planner: Planner) -> bool:
    """Whether the CUDA module would hold nothing that the CPU module lacks."""
    context, cpu = planner.context, planner.objects.get("cpu")
    target = context.target
    if cpu is None or target.cuda_only or target.cuda_libraries or planner.device_links:
        return False
    return all(
        source in cpu and filecmp.cmp(path, cpu[source], shallow=False)
        for source, path in planner.objects["cuda"].items()
    )


def _private(planner: Planner, backend: str, symbols: dict[str, Symbols]) -> dict[str, set[str]]:
    """For each object, its device variables whose names another object defines too.

    The host knows each by a placeholder of that name, which plain nvcc makes static.
    """
    objects, rdc = planner.objects[backend], planner.context.target.rdc
    if backend == "cuda":
        variables = {objects[source]: each.variables for source, each in symbols.items()}
    else:
        variables = {
            objects[source]: frozenset(Path(path).read_text(encoding="utf-8").split())
            for source, path in planner.emulated_variables.items()
        }
    names = frozenset().union(*variables.values())
    if rdc is True or not names:
        return {}
    seen: set[str] = set()
    repeated: set[str] = set()
    for path in objects.values():
        defined = planner.context.host.defined_among(path, names)
        repeated |= seen & defined
        seen |= defined
    return {path: repeated & own for path, own in variables.items() if repeated & own}
