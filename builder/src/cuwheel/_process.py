"""Running tools: their environment, and asking one a question."""

import atexit
import ctypes
import gc
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from cuwheel._messages import UserError, say

# The build folds these into its own commands, so nvcc must not apply them a second time.
_CONSUMED = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN")
# With these, GCC appends to a file of the user's.
_UNWANTED = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES")
_TIMEOUT = 120
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_PR_SET_PDEATHSIG = 1
_SYSTEM_FOLDERS = ("/tmp", "/var/tmp")
_MINIMUM_FREE = 32 << 20

TOOL_TEXT: dict[str, Any]
"""How to start a tool and read its output. With a console of its own, it uses this code page."""
if sys.platform == "win32":
    TOOL_TEXT = {"encoding": "oem", "creationflags": subprocess.CREATE_NO_WINDOW}
else:
    TOOL_TEXT = {"encoding": sys.getfilesystemencoding()}


class ToolError(Exception):
    """A tool could not be run, or failed. The text is what it said."""


def tool_environment() -> dict[str, str]:
    """For every compiler and linker. Raises UserError."""
    env = {k: v for k, v in os.environ.items() if k not in _CONSUMED and k not in _UNWANTED}
    return {**env, "TMPDIR": temporary_folder()}


def end_with_parent(signal: int) -> None:
    """Have this process sent `signal` when the one that started it ends. Only Linux can."""
    if _LIBC:
        _LIBC.prctl(_PR_SET_PDEATHSIG, int(signal))


def collect_garbage_rarely() -> None:
    """For a process that ends with its build. Collecting would take a fifth of a cached one."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def temporary_folder() -> str:
    """TMPDIR, unless the tools would fail in it, with messages that seem to blame themselves."""
    if sys.platform == "win32":
        return tempfile.gettempdir()
    return _temporary_folder(os.environ.get("TMPDIR") or _SYSTEM_FOLDERS[0], os.getcwd())


@cache
def _temporary_folder(wanted: str, current: str) -> str:
    first = os.path.join(current, wanted)
    if not (fault := _fault(first)):
        return first
    for folder in (*_SYSTEM_FOLDERS, os.curdir):
        if not _fault(folder):
            say(f"temporary files go to {os.path.abspath(folder)}: TMPDIR ({wanted}) {fault}")
            return folder
    raise UserError(
        f"TMPDIR ({wanted}) {fault}, and no other folder can hold the compilers' temporary files. "
        "Point TMPDIR at a folder that can be written and has free space."
    )


def _fault(folder: str) -> str | None:
    # nvcc puts the name in shell commands, and in lists that it splits at commas.
    if not re.fullmatch(r"[\w./+-]+", folder, re.ASCII):
        return "has characters that NVIDIA's tools do not accept"
    try:
        tempfile.TemporaryFile(dir=folder).close()
        usage = shutil.disk_usage(folder)
    except OSError as error:
        return f"cannot be written ({error.strerror})"
    # Some file systems report no size.
    return "is full" if usage.total and usage.free < _MINIMUM_FREE else None


def ask(*argv: str, timeout: int = _TIMEOUT, variables: Mapping[str, str] | None = None) -> str:
    """Both output streams of a command that is expected to succeed."""
    try:
        done = subprocess.run(
            argv,
            env={**tool_environment(), **(variables or {}), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=timeout,
            check=False,
            errors="surrogateescape",
            **TOOL_TEXT,
        )
    except OSError as error:
        raise ToolError(f"{argv[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ToolError(f"{argv[0]} gave no answer in {timeout} seconds") from None
    output = str(done.stdout)
    if done.returncode:
        raise ToolError(_gist(output.splitlines()) or f"{argv[0]} ended with {done.returncode}")
    return output


def _gist(lines: Sequence[str]) -> str:
    said = [line.strip() for line in lines if line.strip() and not line.startswith("#$")]
    errors = [line for line in said if "error" in line.lower() or "fatal" in line.lower()]
    return (errors or said or [""])[0]
