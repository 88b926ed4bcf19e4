"""Running tasks through ninja.

Each step is a shell script, so users' text is quoted once, by shlex, and the ninja file holds only
names that we made. ninja schedules; what needs building is decided before, from contents.
"""

import contextlib
import ctypes
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._messages import UserError, say
from cuwheel._plan.tasks import Step, Task

_PRIORITY_LEVELS = 48
_DONE = "done"
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Failure:
    task: Task
    step: Step
    status: int


def log(task: Task, step: Step) -> str:
    try:
        return Path(task.folder, f"{step.name}.log").read_text(errors="replace")
    except FileNotFoundError:
        return ""


def script(task: Task, step: Step) -> str:
    stem = f"{task.folder}/{step.name}"
    lines = [f"exec >{stem}.log 2>&1", "set -e", f"trap 'echo $? >{stem}.status' EXIT"]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in task.environment.items()]
    if shortcut := step.shortcut:
        links = [f"ln -s {os.path.basename(to)} {name}" for name, to in shortcut.links.items()]
        same = f"cmp -s {shortcut.ours} {shortcut.theirs} 2>/dev/null"
        lines.append(f"if {same}; then {'; '.join(links)}; exit; fi")
    return "\n".join([*lines, *map(shlex.join, step.commands), ""])


def manifest(tasks: Sequence[Task], work: str, jobs: int) -> str:
    """Steps start in order of the longest path that still follows them."""
    makers = {output: f"{task.folder}/{_DONE}" for task in tasks for output in task.outputs}
    makers |= {out: f"{t.folder}/{step}.sh.ran" for t in tasks for out, step in t.early.items()}
    needs: dict[str, list[str]] = {}
    costs: dict[str, float] = {}
    edges = {}
    # A preprocessed file is megabytes for each architecture. Letting a source start only when an
    # earlier one has ended and been cleaned up bounds the disk in use.
    window = max(32, 4 * jobs)
    sources = sorted(
        (task for task in tasks if task.header_searches),
        key=lambda task: -sum(step.cost for step in task.steps),
    )
    waits = {
        task.folder: [f"{earlier.folder}/{_DONE}"]
        for earlier, task in zip(sources, sources[window:], strict=False)
    }
    for task in [*sources, *(task for task in tasks if not task.header_searches)]:
        gate = [makers[i] for i in task.inputs if i in makers] + waits.get(task.folder, [])
        names = {step.name: f"{task.folder}/{step.name}.sh.ran" for step in task.steps}
        for step in task.steps:
            node = names[step.name]
            needs[node], costs[node] = [names[name] for name in step.after] or gate, step.cost
            edges[node] = f"step {' '.join(needs[node])}\n  script = {node.removesuffix('.ran')}"
        node = f"{task.folder}/{_DONE}"
        needs[node], costs[node] = list(names.values()), 0.0
        edges[node] = f"end {' '.join(needs[node])}\n  folder = {task.folder}"

    remaining = dict.fromkeys(needs, 0.0)
    for node in reversed(needs):
        remaining[node] += costs[node]
        for need in needs[node]:
            remaining[need] = max(remaining[need], remaining[node])
    order = sorted(remaining, key=lambda node: -remaining[node])
    lines = [
        f"builddir = {work}",
        "rule step\n  command = sh $script\n  description = step",
        "rule end\n  command = rm -f $folder/*.ii $folder/*.gpu $folder/*.cudafe1.cpp; : >$out"
        "\n  description = $folder",
        "rule pad\n  command = :\n  description = pad",
        *(f"build {node}: {edges[node]}" for node in order),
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
        above = [f"{work}/pad{rank + 1}"] if rank + 1 in feeds else []
        lines.append(f"build {work}/pad{rank}: pad {' '.join(nodes + above)}")
    return "\n".join([*lines, ""])


def run(
    tasks: Sequence[Task], work: str, jobs: int, verbose: bool, on_finish: Callable[[Task], None]
) -> Failure | None:
    """Run `tasks`, whose folders exist, until all are finished or one fails."""
    for task in tasks:
        for step in task.steps:
            Path(task.folder, f"{step.name}.sh").write_bytes(os.fsencode(script(task, step)))
            if verbose:
                for command in step.commands:
                    say(shlex.join(command))
    Path(work, "build.ninja").write_text(manifest(tasks, work, jobs))
    left = {task.folder: task for task in tasks}
    said = []
    with _ninja(f"{work}/build.ninja", jobs) as ninja:
        assert ninja.stdout
        for line in map(str.strip, ninja.stdout):
            if line in left:
                task = left.pop(line)
                say(f"[{len(tasks) - len(left)}/{len(tasks)}] {task.label}")
                on_finish(task)
            elif line not in ("step", "pad"):
                said.append(line)
    if ninja.returncode == 0:
        return None
    for task in tasks:
        for step in task.steps:
            status = Path(task.folder, f"{step.name}.status")
            if status.exists() and status.read_text().strip() not in ("0", ""):
                return Failure(task, step, int(status.read_text()))
    if shutil.disk_usage(work).free < 1 << 24:
        raise UserError(f"The disk that holds {work} is full. Free some space and build again.")
    raise UserError("\n".join([f"ninja stopped with status {ninja.returncode}.", *said]))


def durations(work: str) -> dict[str, float]:
    """Seconds by task folder, over all of its steps."""
    seconds: dict[str, float] = {}
    for line in Path(work, ".ninja_log").read_text().splitlines()[1:]:
        start, end, _, output, _ = line.split("\t")
        folder = os.path.dirname(output)
        seconds[folder] = seconds.get(folder, 0.0) + (int(end) - int(start)) / 1000
    return seconds


@contextlib.contextmanager
def _ninja(path: str, jobs: int) -> Iterator["subprocess.Popen[str]"]:
    """ninja, which stops its compilers and itself however this process ends."""
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
    with subprocess.Popen(
        [_program(), "-f", path, f"-j{jobs}"],
        env={**os.environ, "NINJA_STATUS": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))) if prctl else None,
    ) as process:
        try:
            yield process
        except BaseException:
            process.terminate()
            process.communicate()
            raise


def _program() -> str:
    folders = os.get_exec_path()
    with contextlib.suppress(ImportError):
        import ninja

        folders.insert(0, ninja.BIN_DIR)
    if path := shutil.which("ninja", path=os.pathsep.join(folders)):
        return path
    raise UserError("ninja was not found. Run: pip install ninja")
