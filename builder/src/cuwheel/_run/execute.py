"""Bringing tasks' outputs about, from the cache or through ninja, and saying how it went."""

import os
import re
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from cuwheel._cache import Cache
from cuwheel._messages import UserError, counted, say
from cuwheel._plan.context import BuildContext
from cuwheel._plan.tasks import Task
from cuwheel._run import ninja
from cuwheel._run.diagnose import explain
from cuwheel._run.jobs import available_jobs
from cuwheel._run.task_cache import TaskCache


def execute(tasks: Sequence[Task], context: BuildContext, cache: Cache) -> None:
    began = time.monotonic()
    tasks = list({task.folder: task for task in tasks}.values())
    stored = TaskCache(cache, context.relocation, context.work)
    pending: list[Task] = []
    awaited: set[str] = set()
    warnings = []
    for task in tasks:
        shutil.rmtree(task.folder, ignore_errors=True)
        os.makedirs(task.folder)
        restored = None if awaited.intersection(task.inputs) else stored.restore(task)
        if restored is None:
            _prepare(task)
            pending.append(task)
            awaited.update(task.outputs)
        else:
            warnings.append(restored)
    hits = f"{len(tasks) - len(pending)} of {sum(task.cacheable for task in tasks)} from the cache"
    jobs = context.settings.jobs or available_jobs()

    def keep(task: Task) -> None:
        warnings.append(_warnings(task))
        stored.save(task, warnings[-1])

    failure = (
        ninja.run(pending, context.work, jobs, context.settings.verbose, keep) if pending else None
    )
    if any(task.cacheable for task in pending):
        cache.trim(context.settings.cache_size)
    print(*dict.fromkeys(warnings), sep="", end="", file=sys.stderr, flush=True)
    if failure:
        raise UserError(explain(failure, jobs))

    seconds = ninja.durations(context.work) if pending else {}
    slowest = sorted(pending, key=lambda task: -seconds[task.folder])[:3]
    times = ", ".join(f"{task.label} {seconds[task.folder]:.1f} s" for task in slowest)
    took = f"{time.monotonic() - began:.1f} s with {counted(jobs, 'job')}"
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
    logs = [ninja.log(task, step) for step in task.steps]
    blocks = [block.strip("\n") for log in logs for block in re.split(r"\n\n(?=\S)", log)]
    return "".join(f"{block}\n" for block in dict.fromkeys(blocks) if block)
