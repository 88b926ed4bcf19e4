"""Running tasks through ninja.

Each step is a file of its own, so the ninja file holds no user's text. ninja schedules; what needs
building is decided before, from contents. Tasks that are planned later get a ninja of their own,
and all of them share one set of job slots.
"""

import contextlib
import os
import queue
import shutil
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._messages import UserError
from cuwheel._process import TOOL_TEXT, tool_environment
from cuwheel._run.jobs import available_memory, pool_depths, pool_of
from cuwheel._tasks import Step, Task

if sys.platform == "win32":
    from cuwheel._run import windows as system
else:
    from cuwheel._run import posix as system

__all__ = ["Ninjas", "Outcome", "log", "system"]

_PRIORITY_LEVELS = 48


@dataclass(frozen=True)
class Outcome:
    task: Task
    step: Step
    status: int
    seconds: float


def log(task: Task, step: Step) -> str:
    try:
        return Path(f"{task.stem(step)}.log").read_text(TOOL_TEXT["encoding"], "replace")
    except FileNotFoundError:
        return ""


def manifest(tasks: Sequence[Task], folder: str, jobs: int, rule: str, memory: float) -> str:
    """Steps start in order of the longest path that still follows them."""
    needs: dict[str, list[str]] = {}
    costs: dict[str, float] = {}
    pools: dict[str, str] = {}
    # A preprocessed file is megabytes for each architecture. Letting a source start only when an
    # earlier one has ended and been cleaned up bounds the disk in use.
    window = max(32, 4 * jobs)
    ordered = sorted(tasks, key=lambda task: -sum(step.cost for step in task.steps))
    for index, task in enumerate(ordered):
        gate = []
        if index >= window:
            earlier = ordered[index - window]
            gate = [earlier.stem(step) for step in earlier.steps]
        for step in task.steps:
            node = task.stem(step)
            needs[node] = [f"{task.folder}/{name}" for name in step.after] or gate
            costs[node], pools[node] = step.cost, pool_of(step.memory) or ""

    remaining = dict.fromkeys(needs, 0.0)
    for node in reversed(needs):
        remaining[node] += costs[node]
        for need in needs[node]:
            remaining[need] = max(remaining[need], remaining[node])
    order = sorted(remaining, key=lambda node: -remaining[node])
    depths = pool_depths({step.memory for task in tasks for step in task.steps}, jobs, memory)
    lines = [
        f"builddir = {folder}",
        f"rule step\n  command = {rule}\n  description = $out",
        *(f"pool {name}\n  depth = {depth}" for name, depth in depths.items()),
        *(f"build {node}: step {' '.join(needs[node])}\n  pool = {pools[node]}" for node in order),
    ]
    if system.NO_OP:
        lines += _padding(folder, order, remaining)
    return "\n".join([*lines, ""])


def _padding(folder: str, order: Sequence[str], remaining: Mapping[str, float]) -> list[str]:
    """Up to 1.11, ninja starts edges in the order of the file.

    Later ones start with the longest chain, counting edges, so each step feeds a chain of empty
    edges as long as its rank.
    """
    lines = [f"rule pad\n  command = {system.NO_OP}\n  description = pad"]
    ranks = sorted(set(remaining.values()))
    scale = min(1.0, _PRIORITY_LEVELS / len(ranks))
    level = {value: int(rank * scale) for rank, value in enumerate(ranks)}
    feeds: dict[int, list[str]] = {}
    for node in order:
        feeds.setdefault(level[remaining[node]], []).append(node)
    for rank, nodes in feeds.items():
        above = [f"{folder}/pad{rank + 1}"] if rank + 1 in feeds else []
        lines.append(f"build {folder}/pad{rank}: pad {' '.join(nodes + above)}")
    return lines


class Ninjas:
    """Any number of them, which together run at most `jobs` steps. Close it to stop them."""

    def __init__(self, work: str, jobs: int, variables: Mapping[str, str] | None = None) -> None:
        """`variables` are set for every step."""
        self._work, self._jobs, self._variables = work, jobs, variables or {}
        self._memory = available_memory()
        self._processes = system.Processes(jobs)
        self._running: list[subprocess.Popen[str]] = []
        self._steps: dict[str, tuple[Task, Step]] = {}
        self._lines: queue.Queue[str | subprocess.Popen[str]] = queue.Queue()
        self._said: list[str] = []

    def start(self, tasks: Sequence[Task]) -> None:
        """Their folders and inputs must exist."""
        for task in tasks:
            for step in task.steps:
                path = Path(f"{task.stem(step)}.{system.SCRIPT}")
                system.write_file(path, system.script(task, step))
                self._steps[task.stem(step)] = (task, step)
        folder = tasks[0].folder
        text = manifest(tasks, folder, self._jobs, self._processes.rule, self._memory)
        system.write_file(Path(folder, "build.ninja"), text)
        process = self._processes.start(
            [_program(), "-f", f"{folder}/build.ninja", f"-j{self._jobs}"],
            env={**tool_environment(), **self._variables, "NINJA_STATUS": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._running.append(process)
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()

    def next(self) -> Outcome:
        """Wait for a step to end."""
        while True:
            try:
                # On Windows, Ctrl-C cannot end an endless wait.
                event = self._lines.get(timeout=0.25)
            except queue.Empty:
                continue
            if isinstance(event, subprocess.Popen):
                if event.wait():
                    raise self._stopped(event.returncode)
            elif event not in self._steps:
                self._said.append(event)
            elif outcome := self._outcome(*self._steps.pop(event)):
                return outcome

    def close(self) -> None:
        for process in self._running:
            process.terminate()
        for process in self._running:
            process.wait()
        self._processes.close()

    def _listen(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        with process.stdout as lines:
            for line in map(str.strip, lines):
                if line != "pad":
                    self._lines.put(line)
        self._lines.put(process)

    @staticmethod
    def _outcome(task: Task, step: Step) -> Outcome | None:
        """None if the script itself failed, which ninja then reports."""
        began, status = (Path(f"{task.stem(step)}.{name}") for name in ("began", "status"))
        with contextlib.suppress(OSError, ValueError):
            seconds = status.stat().st_mtime - began.stat().st_mtime
            return Outcome(task, step, int(status.read_text()), seconds)
        return None

    def _stopped(self, status: int) -> UserError:
        if shutil.disk_usage(self._work).free < 1 << 24:
            return UserError(
                f"The disk that holds {self._work} is full. Free some space and build again."
            )
        return UserError("\n".join([f"ninja stopped with status {status}.", *self._said]))


def _program() -> str:
    # The package does not find its program from a venv that inherits it.
    inherited = sysconfig.get_path("scripts", vars={"base": sys.base_prefix})
    folders = [*os.get_exec_path(), inherited]
    with contextlib.suppress(ImportError):
        import ninja

        folders.insert(0, ninja.BIN_DIR)
    if path := shutil.which("ninja", path=os.pathsep.join(folders)):
        return path
    raise UserError("ninja was not found. Run: pip install ninja")
