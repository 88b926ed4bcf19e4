"""Remembering what NVIDIA's programs have answered, where all that it follows from can be seen.

A script or a launcher may read anything, so it is asked every time.
"""

import os
import re
import sys
import time

from cuwheel._cache import Cache, signature
from cuwheel._process import ask, tool_environment

_ONLY_PASSES_ON = re.compile(rb'#!/bin/(?:ba)?sh\n+exec (/[\w./+-]+) "\$@"\n*')
_REAL_TOOL = re.compile(r"nvcc|nvlink|([\w-]+-)?(g\+\+|clang(\+\+)?)(-[\d.]+)?")
# Build front ends and shells change these from run to run, and no compiler reads them.
_IRRELEVANT = re.compile(r"_?(CUWHEEL|PIP|PEP517|PYPROJECT|PYTEST|PYTHON|UV)\w*|_|(OLD)?PWD|SHLVL")
_READS_MORE = re.compile(r"@|-optf|--options-file|native")
_CLOCK_GRAIN = 2.0

_cache = Cache(None)


def keep_in(cache: Cache) -> None:
    """For the rest of this process."""
    global _cache
    _cache = cache


def about_itself(program: str, option: str) -> str:
    """Such as its version. Raises ToolError."""
    return _ask((program, option), [_identity(program)])


def about_steps(nvcc: str, host: str, *args: str) -> str:
    """For a dry run, in which nvcc reads its profile and asks `host` its version."""
    if sys.platform == "win32":
        # It takes the first cl.exe on PATH, whatever -ccbin says.
        path = os.pathsep.join([os.path.dirname(host), *os.get_exec_path()])
        return ask(nvcc, *args, variables={"PATH": path})
    variables = sorted(v for v in tool_environment().items() if not _IRRELEVANT.fullmatch(v[0]))
    facts = [_identity(nvcc), _identity(host), repr([os.getcwd(), variables])]
    if real := _real(nvcc):
        folder = os.path.dirname(real)
        facts += map(_settled, (f"{folder}/nvcc.profile", f"{folder}/..", f"{folder}/../targets"))
    flags = [*args, *(value for name, value in variables if name.endswith("_FLAGS"))]
    if any(map(_READS_MORE.search, flags)):
        return ask(nvcc, *args)
    return _ask((nvcc, *args), facts)


def _ask(argv: tuple[str, ...], facts: list[str | None]) -> str:
    if None in facts:
        return ask(*argv)
    question = repr([argv, facts])
    if (answer := _cache.recall(question)) is None:
        answer = ask(*argv)
        _cache.remember(question, answer)
    return answer


def _identity(program: str) -> str | None:
    real = _real(program)
    state = real and _settled(real)
    return state and f"{real} {state}"


def _real(program: str, may_be_wrapper: bool = True) -> str | None:
    """The compiled program that runs, if that is certain."""
    path = os.path.realpath(program)
    try:
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError:
        return None
    if may_be_wrapper and (wrapper := _ONLY_PASSES_ON.fullmatch(start)):
        path = os.fsdecode(wrapper[1])
        # nvcc looks for its files beside the name that it is called by.
        return None if os.path.islink(path) else _real(path, may_be_wrapper=False)
    is_real = start.startswith(b"\x7fELF") and _REAL_TOOL.fullmatch(os.path.basename(path))
    return path if is_real else None


def _settled(path: str) -> str | None:
    """None while another edit could still leave the same times."""
    try:
        return signature(path) if time.time() - os.stat(path).st_ctime > _CLOCK_GRAIN else None
    except OSError:
        return "absent"
