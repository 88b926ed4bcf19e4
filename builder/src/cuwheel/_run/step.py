"""A program that runs one step without a shell: `step.py SEMAPHORE STEM`.

It reads STEM.json, and leaves what `posix.script` does. It starts often, so it imports little.
"""

import contextlib
import filecmp
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, BinaryIO

_NOT_RUN = 127


def run(stem: str) -> None:
    Path(f"{stem}.began").touch()
    step = json.loads(Path(f"{stem}.json").read_bytes())
    with open(f"{stem}.log", "wb", buffering=0) as log:
        try:
            status = 0 if _is_needless(step) else _run_commands(step, log)
        except OSError as error:
            log.write(f"{error}\n".encode("ascii", "backslashreplace"))
            status = _NOT_RUN
    if status and step["on_failure"]:
        Path(step["on_failure"]).touch()
        status = 0
    Path(f"{stem}.status").write_text(str(status))


def _is_needless(step: dict[str, Any]) -> bool:
    if step["on_failure"] and os.path.exists(step["on_failure"]):
        return True
    if step["only_if"] and not os.path.exists(step["only_if"]):
        return True
    if not (shortcut := step["shortcut"]):
        return False
    texts = (shortcut["ours"], shortcut["theirs"])
    if not (all(map(os.path.exists, texts)) and filecmp.cmp(*texts, shallow=False)):
        return False
    for ours, theirs in shortcut["links"].items():
        shutil.copyfile(theirs, ours)
    return True


def _run_commands(step: dict[str, Any], log: BinaryIO) -> int:
    # Windows looks for a program on this process's own PATH.
    os.environ.update(step["environment"])
    with open(step["trace"], "wb") if step["trace"] else contextlib.nullcontext(log) as output:
        for command in step["commands"]:
            try:
                status = subprocess.call(command, stdout=output, stderr=log)
            except OSError as error:
                raise OSError(f"{command[0]} cannot be run: {error.strerror}") from None
            if status:
                return status
    return 0


if __name__ == "__main__" and sys.platform == "win32":
    sys.path.append(str(Path(__file__).parents[2]))
    from cuwheel._win32 import Semaphore

    slots = Semaphore(sys.argv[1], 1)
    slots.acquire()
    try:
        run(sys.argv[2])
    finally:
        slots.release()
