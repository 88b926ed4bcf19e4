"""How ninja runs a step on Linux and macOS: as a shell script, which starts fastest.

Users' text is quoted once, by shlex. The job slots are the lines in a pipe.
"""

import os
import shlex
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cuwheel._process import end_with_parent
from cuwheel._tasks import Step, Task

SCRIPT = "sh"
NO_OP: str | None = ":"
quote = shlex.join


def write_file(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))


def link(path: Path, target: str) -> None:
    path.symlink_to(target)


def script(task: Task, step: Step) -> str:
    stem = task.stem(step)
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


class Processes:
    """The ninjas of one build, which together run at most `jobs` steps."""

    def __init__(self, jobs: int) -> None:
        self._slots = os.pipe()
        # A pipe holds no more than a page on some systems.
        os.write(self._slots[1], b"\n" * min(jobs, 4096))
        take, give = f"read _ </dev/fd/{self._slots[0]}", f"echo >/dev/fd/{self._slots[1]}"
        self.rule = f"{take}; : >$out.began; sh $out.sh; s=$$?; {give}; exit $$s"

    def start(self, command: Sequence[str], **options: Any) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            command,
            pass_fds=self._slots,
            # However this process ends, ninja then stops its compilers and itself.
            preexec_fn=lambda: end_with_parent(signal.SIGTERM),
            **options,
        )

    def close(self) -> None:
        for end in self._slots:
            os.close(end)
