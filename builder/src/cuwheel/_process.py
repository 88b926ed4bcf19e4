"""Asking a tool a question."""

import os
import subprocess
from collections.abc import Sequence

# The build folds these into its own commands, so nvcc must not apply them a second time.
_CONSUMED = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN")
_TIMEOUT = 120


class ToolError(Exception):
    """A tool could not be run, or failed. The text is what it said."""


def tool_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _CONSUMED}


def ask(*argv: str) -> str:
    """Both output streams of a command that is expected to succeed."""
    try:
        done = subprocess.run(
            argv,
            env={**tool_environment(), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT,
            check=False,
        )
    except OSError as error:
        raise ToolError(f"{argv[0]}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise ToolError(f"{argv[0]} gave no answer in {_TIMEOUT} seconds") from None
    output = os.fsdecode(done.stdout)
    if done.returncode:
        raise ToolError(_gist(output.splitlines()) or f"{argv[0]} ended with {done.returncode}")
    return output


def _gist(lines: Sequence[str]) -> str:
    said = [line.strip() for line in lines if line.strip() and not line.startswith("#$")]
    errors = [line for line in said if "error" in line.lower() or "fatal" in line.lower()]
    return (errors or said or [""])[0]
