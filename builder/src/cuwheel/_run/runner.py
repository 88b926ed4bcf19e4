"""Bringing tasks' outputs about, from the cache or through ninja, and saying how it went."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar, cast

from cuwheel._binary.device_symbols import save_symbols, summarise
from cuwheel._cache import Cache
from cuwheel._messages import UserError, counted, end_live_line, on_terminal, say, say_live
from cuwheel._plan.context import BuildContext
from cuwheel._run import ninja
from cuwheel._run.build_cache import BuildCache
from cuwheel._run.diagnose import explain
from cuwheel._run.jobs import available_jobs
from cuwheel._run.task_cache import TaskCache
from cuwheel._tasks import Task
from cuwheel._toolchain.host.interface import Host
from cuwheel._trim.verify import verdict

Result = TypeVar("Result")

_BULKY = ("*.ii", "*.gpu", "*.cudafe1.cpp")
# Between the ends of tasks, progress is reported at least this often.
_REPORTS = 10
_SHOWN = 10


class Runner:
    """A context manager. Tasks run in the background, from `submit` until a `wait` returns."""

    def __init__(self, context: BuildContext, cache: Cache, check: Callable[[Task], None]) -> None:
        """`check` may refuse what a task has made, which is then not stored."""
        self._settings, self._cache, self._check = context.settings, cache, check
        self._began = time.monotonic()
        self._jobs = context.settings.jobs or available_jobs()
        self._host = context.toolchain.host
        self._stored = TaskCache(cache, context.relocation, context.work, self._host)
        self._ninjas = ninja.Ninjas(context.work, self._jobs, self._host.variables)
        self._tasks: dict[str, Task] = {}
        self._held: list[Task] = []
        self._awaited: set[str] = set()
        self._steps_left: dict[str, int] = {}
        self._seconds: dict[str, float] = {}
        self._warnings: list[str] = []
        self._steps = self._done = self._reported = 0

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        end_live_line()
        self._ninjas.close()
        if any(self._tasks[folder].cacheable for folder in self._seconds):
            self._cache.trim(self._settings.cache_size)
        print(*dict.fromkeys(self._warnings), sep="", end="", file=sys.stderr, flush=True)
        if kind is None and self._tasks:
            say(self._summary())

    @property
    def headers(self) -> frozenset[str]:
        """Every file that the compilers read, now or when their results were stored."""
        return frozenset(self._stored.headers)

    @property
    def read(self) -> set[str]:
        """The same, with the tools and all else that is known, less what the build has made."""
        keys = self._stored.keys
        return {path for path in (*self.headers, *keys.digested) if not keys.is_built(path)}

    def unless_unchanged(
        self, name: str, plan_inputs: object, build: Callable[[], tuple[list[str], Result]]
    ) -> Result:
        """What `build` gives: the outputs to keep, and any result that JSON can hold.

        It must submit and await tasks that follow from `plan_inputs` alone.
        """
        whole = BuildCache(self._cache, self._stored, name, plan_inputs)
        if saved := whole.restore():
            self._warnings += saved["warnings"]
            say(f"{saved['count']} of {saved['count']} from the cache")
            return cast(Result, saved["result"])
        outputs, result = build()
        warnings = list(dict.fromkeys(self._warnings))
        saved = {"result": result, "warnings": warnings, "count": len(self._counted())}
        whole.save(self._tasks, outputs, saved)
        return result

    def submit(self, tasks: Iterable[Task]) -> None:
        """Each after those whose outputs it reads."""
        for task in (each for given in tasks for each in (*given.tools, given)):
            if self._tasks.setdefault(task.folder, task) is task:
                self._held.append(task)
                self._awaited.update(task.outputs)
        self._release()

    def wait(self, outputs: Iterable[str] | None = None) -> None:
        """Until these exist, or else all."""
        wanted = self._awaited if outputs is None else set(outputs)
        while not self._awaited.isdisjoint(wanted):
            self._note(self._ninjas.next())

    def _release(self) -> None:
        """Restore or start each task whose inputs exist."""
        held, self._held, pending = self._held, [], []
        for task in held:
            if not self._awaited.isdisjoint(task.inputs):
                self._held.append(task)
                continue
            _clear(task)
            if (warnings := self._stored.restore(task)) is None:
                pending.append(task)
            else:
                self._warnings.append(warnings)
                self._awaited.difference_update(task.outputs)
        for task in pending:
            self._prepare(task)
        if pending:
            self._ninjas.start(pending)
            self._show_live()

    def _prepare(self, task: Task) -> None:
        for name, text in task.files.items():
            ninja.system.write_file(Path(task.folder, name), text)
        for name, target in task.symlinks.items():
            link = Path(task.folder, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            ninja.system.link(link, target)
        if self._settings.verbose:
            for command in (command for step in task.steps for command in step.commands):
                say(ninja.system.quote(command))
        self._steps_left[task.folder], self._seconds[task.folder] = len(task.steps), 0.0
        self._steps += len(task.steps)

    def _note(self, outcome: ninja.Outcome) -> None:
        task, step = outcome.task, outcome.step
        if outcome.status:
            raise UserError(explain(outcome, self._jobs))
        if step.symbols:
            save_symbols(summarise(Path(task.folder)), Path(step.symbols))
        self._done += 1
        self._seconds[task.folder] += outcome.seconds
        self._steps_left[task.folder] -= 1
        finished = not self._steps_left[task.folder]
        if on_terminal():
            self._show_live()
        elif finished or self._done - self._reported >= max(2, self._steps / _REPORTS):
            say(f"[{self._done}/{self._steps}] {task.label}")
            self._reported = self._done
        if finished:
            self._finish(task)
        ready = task.outputs if finished else [o for o, s in task.early.items() if s == step.name]
        if ready:
            self._awaited.difference_update(ready)
            self._release()

    def _show_live(self) -> None:
        """With the tasks that are left, those that have begun first."""
        if on_terminal():
            left = [self._tasks[folder] for folder, steps in self._steps_left.items() if steps]
            left.sort(key=lambda task: not self._seconds[task.folder])
            labels = ", ".join(task.label for task in left[:_SHOWN])
            say_live(f"[{self._done}/{self._steps}] {labels}")

    def _finish(self, task: Task) -> None:
        self._check(task)
        self._warnings.append(_warnings(task, self._host))
        if task.verifies_trimming:
            self._warnings[-1] += f"{verdict(Path(task.folder), task.label)}\n"
        self._stored.save(task, self._warnings[-1])
        for path in (path for pattern in _BULKY for path in Path(task.folder).glob(pattern)):
            path.unlink()

    def _counted(self) -> set[str]:
        """Host links are too quick to be worth counting."""
        return {name for name, task in self._tasks.items() if task.cacheable and not task.trace}

    def _summary(self) -> str:
        folders = self._counted()
        hits = f"{len(folders.difference(self._seconds))} of {len(folders)} from the cache"
        if not self._seconds:
            return hits
        slowest = sorted(self._seconds.items(), key=lambda item: -item[1])[:3]
        times = ", ".join(f"{self._tasks[name].label} {took:.1f} s" for name, took in slowest)
        took = f"{time.monotonic() - self._began:.1f} s with {counted(self._jobs, 'job')}"
        return f"{hits}, {took}; slowest: {times}"


def _clear(task: Task) -> None:
    shutil.rmtree(task.folder, ignore_errors=True)
    os.makedirs(task.folder)


def _warnings(task: Task, host: Host) -> str:
    """Each once, though every architecture repeats it."""
    logs = [host.warnings(ninja.log(task, step)) for step in task.steps]
    blocks = [block.strip("\n") for log in logs for block in re.split(r"\n\n(?=\S)", log)]
    return "".join(f"{block}\n" for block in dict.fromkeys(blocks) if block)
