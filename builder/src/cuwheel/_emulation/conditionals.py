"""Refusing an `#if` on nvcc's macros whose other branch would give a wrong answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cuwheel._emulation.tokens import read, refusal

_DIRECTIVE = re.compile(r"\s*#\s*(if|ifdef|ifndef|elif|else|endif)\b(.*)")
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.S)
_VERSION = "__(?:CUDA_ARCH|CUDACC_VER_MAJOR)__"
NVCC_MACRO = re.compile(rf"{_VERSION}|__CUDACC__|__NVCC__")
_COMPARES_VERSION = re.compile(rf"{_VERSION}[\s)]*[<>=]|[<>=][\s(]*{_VERSION}")
_COOPERATES = re.compile(r"\b(atomic[A-Z]\w*\s*\(|threadIdx|blockIdx|__sync[tw]|__\w+_sync\b)")
# Outside any braces, and so a statement of the function around it.
_STARTS_WITH_LAUNCH = re.compile(r"[^{#]*<<\s*<")


@dataclass
class _Conditional:
    line: int
    conditions: list[str]
    """Of each branch. That of `#else` is empty."""
    branches: list[list[str]] = field(default_factory=lambda: [[]])


def _conditionals(text: str) -> Iterator[_Conditional]:
    """Those in which, and around which, the author has not thought of the emulation."""
    text = _COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), text)
    opened: list[_Conditional] = []
    for number, line in enumerate(text.split("\n"), 1):
        directive = _DIRECTIVE.match(line)
        if directive and directive[1].startswith("if"):
            opened.append(_Conditional(number, [line]))
        elif directive and opened and directive[1] == "endif":
            if not any("CUWHEEL_EMULATED" in c for each in opened for c in each.conditions):
                yield opened[-1]
            opened.pop()
        elif directive and opened:
            opened[-1].conditions.append(line if directive[1] == "elif" else "")
            opened[-1].branches.append([])
        elif line.strip() and not re.match(r"\s*#\s*pragma", line):
            for each in opened:
                each.branches[-1].append(line)


def names_the_emulation(file: str, lines: range) -> bool:
    return "CUWHEEL_EMULATED" in "".join(read(file).split("\n")[lines.start - 1 : lines.stop - 1])


def check_branches(file: str, bodies: Sequence[range], only_inside: bool = False) -> None:
    """For code that gets the branch for the host or the oldest GPU. `bodies` are its lines."""
    text = read(file)
    for found in _conditionals(text) if NVCC_MACRO.search(text) else ():
        tests = (NVCC_MACRO.search(condition) for condition in found.conditions)
        macro = next(filter(None, tests), None)
        in_body = any(found.line in body for body in bodies)
        if not macro or (only_inside and not in_body):
            continue
        condition = macro.string
        # What a GPU runs, and what the emulation would.
        device = "\n".join(found.branches[found.conditions.index(condition)])
        host = "" if found.conditions[-1] else "\n".join(found.branches[-1])
        if re.search(rf"ifndef|!\s*defined[\s(]*{macro[0]}|{_VERSION}[\s)]*<", condition):
            device, host = host, device
        only_on_device = _COOPERATES.search(device) and not _COOPERATES.search(host)
        # The branch for an old GPU is sound, unless it counts on lanes that run in step.
        is_sound = _COMPARES_VERSION.search(condition) and "__syncwarp" not in device
        is_skipped = device and not host and (in_body or _STARTS_WITH_LAUNCH.match(device))
        if is_skipped or (
            only_on_device and not is_sound and (in_body or (host and "define" in device))
        ):
            raise refusal(
                file,
                found.line,
                f"the other branch of this #if on {macro[0]} would skip what a GPU does. Say "
                "which branch to take, with defined(CUWHEEL_EMULATED)",
            )
