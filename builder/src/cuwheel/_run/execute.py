"""Bringing tasks' outputs about, from the cache or through ninja, and saying how it went."""

import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from cuwheel import _jobs, _ninja
from cuwheel._cache import Cache
from cuwheel._context import Context
from cuwheel._graph import Task
from cuwheel._messages import UserError, say
from cuwheel._reuse import Reuse

_CURES = {
    r"Multiple definition of|symbol multiply defined": (
        "Two files define the same device name. Make it static or rename it; for variables, "
        "rdc = false on the extension, which compiles each file alone, works too."
    ),
    r"multiple definition of": (
        "Two files define the same function or variable. Make it static or inline, or rename it."
    ),
    r"Unresolved extern function": (
        "A device function from another file needs a device link: remove rdc = false."
    ),
    r"Undefined reference to": "Define that device function, or add its file to cuda-sources.",
    r"No space left on device": "The disk is full. Free some space and build again.",
    r"fatal error: Python\.h": "Install Python's headers (python3-dev or python3-devel).",
    r"fatal error: '?(thrust/(?!system/cuda)|cuda/std/)": (
        "Without a toolkit, those headers come from PyPI, on Linux: pip install nvidia-cuda-cccl, "
        "or add that to build-system.requires."
    ),
    r"fatal error: (pybind11|nanobind|numpy)/": "Add that package to build-system.requires.",
}


def execute(tasks: Sequence[Task], context: Context, cache: Cache) -> None:
    began = time.monotonic()
    tasks = list({task.folder: task for task in tasks}.values())
    reuse = Reuse(cache, context.places, context.work)
    pending: list[Task] = []
    awaited: set[str] = set()
    warnings = []
    for task in tasks:
        shutil.rmtree(task.folder, ignore_errors=True)
        os.makedirs(task.folder)
        restored = None if awaited.intersection(task.inputs) else reuse.restore(task)
        if restored is None:
            _prepare(task)
            pending.append(task)
            awaited.update(task.outputs)
        else:
            warnings.append(restored)
    hits = f"{len(tasks) - len(pending)} of {sum(task.cacheable for task in tasks)} from the cache"
    jobs = context.settings.jobs or _jobs.available()

    def keep(task: Task) -> None:
        warnings.append(_warnings(task))
        reuse.save(task, warnings[-1])

    failure = (
        _ninja.run(pending, context.work, jobs, context.settings.verbose, keep) if pending else None
    )
    if any(task.cacheable for task in pending):
        cache.trim(context.settings.cache_size)
    print(*dict.fromkeys(warnings), sep="", end="", file=sys.stderr, flush=True)
    if failure:
        raise UserError(_explain(failure, jobs))

    seconds = _ninja.durations(context.work) if pending else {}
    slowest = sorted(pending, key=lambda task: -seconds[task.folder])[:3]
    times = ", ".join(f"{task.label} {seconds[task.folder]:.1f} s" for task in slowest)
    took = f"{time.monotonic() - began:.1f} s with {jobs} job{'s' * (jobs > 1)}"
    say(f"{hits}, {took}; slowest: {times}" if pending else hits)


def _prepare(task: Task) -> None:
    for name, text in task.files.items():
        Path(task.folder, name).write_bytes(os.fsencode(text))
    for name, target in task.symlinks.items():
        link = Path(task.folder, name)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(target)


def _warnings(task: Task) -> str:
    """Each once, though every architecture repeats it."""
    logs = [_ninja.log(task, step) for step in task.steps]
    blocks = [block.strip("\n") for log in logs for block in re.split(r"\n\n(?=\S)", log)]
    return "".join(f"{block}\n" for block in dict.fromkeys(blocks) if block)


def _explain(failure: _ninja.Failure, jobs: int) -> str:
    output = _ninja.log(failure.task, failure.step).rstrip()
    label = failure.task.label
    if failure.status == 128 + signal.SIGKILL or "Killed signal terminated" in output:
        fewer = f", or set CUWHEEL_JOBS below {jobs}" if jobs > 1 else ""
        return (
            f"the compiler was killed while building {label}, most likely for lack of memory. "
            f"Give the build more memory{fewer}."
        )
    cures = [cure for pattern, cure in _CURES.items() if re.search(pattern, output)]
    script = f"{failure.task.folder}/{failure.step.name}.sh"
    ending = cures[:1] or [f"{failure.task.way_out} The command is in {script}.".lstrip()]
    return "\n".join([f"building {label} failed:", output or f"status {failure.status}", *ending])
