"""Running tasks through ninja.

Each step is a shell script, so users' text is quoted once, by shlex, and the ninja file holds only
names that we made. ninja schedules; what needs building is decided before, from contents. Tasks
that are planned later get a ninja of their own, and all of them share one set of job slots.
"""

import contextlib
import os
import queue
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._messages import UserError
from cuwheel._process import end_with_parent, tool_environment
from cuwheel._run.jobs import available_memory, pool_depths, pool_of
from cuwheel._tasks import Step, Task

_PRIORITY_LEVELS = 48


@dataclass(frozen=True)
class Outcome:
    task: Task
    step: Step
    status: int
    seconds: float


def log(task: Task, step: Step) -> str:
    try:
        return Path(f"{_stem(task, step)}.log").read_text(errors="replace")
    except FileNotFoundError:
        return ""


def script(task: Task, step: Step) -> str:
    stem = _stem(task, step)
    lines = [f"exec >{stem}.log 2>&1", "set -e", f"trap 'echo $? >{stem}.status' EXIT"]
    if failed := step.on_failure:
        lines[-1] = f"trap '[ $? = 0 ] || : >{failed}; echo 0 >{stem}.status; exit 0' EXIT"
        lines.append(f"[ ! -e {failed} ] || exit 0")
    if step.only_if:
        lines.append(f"[ -e {step.only_if} ] || exit 0")
    lines += [f"export {name}={shlex.quote(value)}" for name, value in task.environment.items()]
    if step.trace:
        lines.append(f"exec >{step.trace}")
    if shortcut := step.shortcut:
        links = [f"ln -s {os.path.basename(to)} {name}" for name, to in shortcut.links.items()]
        same = f"cmp -s {shortcut.ours} {shortcut.theirs} 2>/dev/null"
        lines.append(f"if {same}; then {'; '.join(links)}; exit; fi")
    return "\n".join([*lines, *map(shlex.join, step.commands), ""])


def manifest(
    tasks: Sequence[Task], folder: str, jobs: int, slots: tuple[int, int], memory: float
) -> str:
    """Steps start in order of the longest path that still follows them.

    `slots` are the ends of a pipe that holds a line for each job that may start.
    """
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
            gate = [_stem(earlier, step) for step in earlier.steps]
        for step in task.steps:
            node = _stem(task, step)
            needs[node] = [f"{task.folder}/{name}" for name in step.after] or gate
            costs[node], pools[node] = step.cost, pool_of(step.memory) or ""

    remaining = dict.fromkeys(needs, 0.0)
    for node in reversed(needs):
        remaining[node] += costs[node]
        for need in needs[node]:
            remaining[need] = max(remaining[need], remaining[node])
    order = sorted(remaining, key=lambda node: -remaining[node])
    depths = pool_depths({step.memory for task in tasks for step in task.steps}, jobs, memory)
    take, give = f"read _ </dev/fd/{slots[0]}", f"echo >/dev/fd/{slots[1]}"
    lines = [
        f"builddir = {folder}",
        f"rule step\n  command = {take}; : >$out.began; sh $out.sh; s=$$?; {give}; exit $$s"
        "\n  description = $out",
        "rule pad\n  command = :\n  description = pad",
        *(f"pool {name}\n  depth = {depth}" for name, depth in depths.items()),
        *(f"build {node}: step {' '.join(needs[node])}\n  pool = {pools[node]}" for node in order),
    ]
    # Up to 1.11, ninja starts edges in the order above. Later ones start with the longest chain,
    # counting edges, so each step feeds a chain of empty edges as long as its rank.
    ranks = sorted(set(remaining.values()))
    scale = min(1.0, _PRIORITY_LEVELS / len(ranks))
    level = {value: int(rank * scale) for rank, value in enumerate(ranks)}
    feeds: dict[int, list[str]] = {}
    for node in order:
        feeds.setdefault(level[remaining[node]], []).append(node)
    for rank, nodes in feeds.items():
        above = [f"{folder}/pad{rank + 1}"] if rank + 1 in feeds else []
        lines.append(f"build {folder}/pad{rank}: pad {' '.join(nodes + above)}")
    return "\n".join([*lines, ""])


def _stem(task: Task, step: Step) -> str:
    return f"{task.folder}/{step.name}"


class Ninjas:
    """Any number of them, which together run at most `jobs` steps. Close it to stop them."""

    def __init__(self, work: str, jobs: int) -> None:
        self._work, self._jobs = work, jobs
        self._memory = available_memory()
        self._slots = os.pipe()
        # A pipe holds no more than a page on some systems.
        os.write(self._slots[1], b"\n" * min(jobs, 4096))
        self._running: list[subprocess.Popen[str]] = []
        self._steps: dict[str, tuple[Task, Step]] = {}
        self._lines: queue.Queue[str | subprocess.Popen[str]] = queue.Queue()
        self._said: list[str] = []

    def start(self, tasks: Sequence[Task]) -> None:
        """Their folders and inputs must exist."""
        for task in tasks:
            for step in task.steps:
                Path(f"{_stem(task, step)}.sh").write_bytes(os.fsencode(script(task, step)))
                self._steps[_stem(task, step)] = (task, step)
        folder = tasks[0].folder
        Path(folder, "build.ninja").write_text(
            manifest(tasks, folder, self._jobs, self._slots, self._memory)
        )
        process = subprocess.Popen(
            [_program(), "-f", f"{folder}/build.ninja", f"-j{self._jobs}"],
            env={**tool_environment(), "NINJA_STATUS": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=self._slots,
            text=True,
            errors="replace",
            # However this process ends, ninja then stops its compilers and itself.
            preexec_fn=lambda: end_with_parent(signal.SIGTERM),
        )
        self._running.append(process)
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()

    def next(self) -> Outcome:
        """Wait for a step to end."""
        while True:
            event = self._lines.get()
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
        for end in self._slots:
            os.close(end)

    def _listen(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        with process.stdout as lines:
            for line in map(str.strip, lines):
                if line != "pad":
                    self._lines.put(line)
        self._lines.put(process)

    @staticmethod
    def _outcome(task: Task, step: Step) -> Outcome | None:
        """None if the shell itself failed, which ninja then reports."""
        began, status = (Path(f"{_stem(task, step)}.{name}") for name in ("began", "status"))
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
    folders = os.get_exec_path()
    with contextlib.suppress(ImportError):
        import ninja

        folders.insert(0, ninja.BIN_DIR)
    if path := shutil.which("ninja", path=os.pathsep.join(folders)):
        return path
    raise UserError("ninja was not found. Run: pip install ninja")
