"""How ninja runs a step on Windows: as a JSON file for `step.py`, so that cmd reads no user's text.

The job slots are a semaphore. Links are copies, because making one requires a privilege.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cuwheel import _win32
from cuwheel._tasks import Step, Task

assert sys.platform == "win32"

SCRIPT = "json"
NO_OP: str | None = None
"""Starting a process costs too much here."""
quote = subprocess.list2cmdline


def write_file(path: Path, text: str) -> None:
    """Microsoft's tools read a response file as UTF-16 if it has a byte-order mark."""
    path.write_bytes(text.encode("utf-16-le" if text.startswith("\ufeff") else "utf-8"))


def link(path: Path, target: str) -> None:
    source = path.parent / target
    if source.is_dir():
        # Windows would refuse to remove a copy that is read-only, like its original.
        shutil.copytree(source, path, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(source, path)


def script(task: Task, step: Step) -> str:
    return json.dumps({**asdict(step), "environment": dict(task.environment)}, indent=1)


class Processes:
    """The ninjas of one build, which together run at most `jobs` steps."""

    def __init__(self, jobs: int) -> None:
        name = f"cuwheel-{os.urandom(8).hex()}"
        self._handles = contextlib.ExitStack()
        self._handles.enter_context(_win32.Semaphore(name, jobs))
        self._job = _win32.Job()
        self._handles.enter_context(self._job)
        program = quote([sys.executable, "-I", "-S", str(Path(__file__).with_name("step.py"))])
        self.rule = f"{program.replace('$', '$$')} {name} $out"

    def start(self, command: Sequence[str], **options: Any) -> "subprocess.Popen[str]":
        # With a console of their own, the tools write in the system's code page, whatever ours is.
        process = subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **options)
        self._job.add(process.pid)
        return process

    def close(self) -> None:
        self._handles.close()
