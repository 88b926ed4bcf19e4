"""Refusing what cannot be emulated, above all what would compile and then give a wrong answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens, refusal, unquoted

_HEADERS = {
    r"cub/.*\.cuh": "CUB",
    r"thrust/system/cuda/.*": "thrust::cuda",
    r"(cublas|cufft|curand|cusparse|cusolver|cudnn|nvrtc|nccl)\w*\.h": "NVIDIA's libraries",
    r"mma\.h": "tensor cores",
    r"cooperative_groups(\.h|/.*)": "cooperative groups",
    r"cuda/(std/)?(barrier|latch|semaphore|pipeline)": "libcu++'s ways of waiting",
}
_TEXTURES = re.compile(r"cuda(Create)?(Texture|Surface)Object(_t)?")
_SYNCHRONISES = re.compile(r"__(sync\w+|\w+_sync|threadfence\w*)")
_ASSIGNS = re.compile(r"[-+*/%&|^]?=|<<=|>>=")

_DIRECTIVE = re.compile(r"\s*#\s*(if|ifdef|ifndef|elif|else|endif)\b(.*)")
_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.S)
_VERSION = "__(?:CUDA_ARCH|CUDACC_VER_MAJOR)__"
_NVCC_MACRO = re.compile(rf"{_VERSION}|__CUDACC__|__NVCC__")
_COMPARES_VERSION = re.compile(rf"{_VERSION}[\s)]*[<>=]|[<>=][\s(]*{_VERSION}")
_COOPERATES = re.compile(r"\b(atomic[A-Z]\w*\s*\(|threadIdx|blockIdx|__sync[tw]|__\w+_sync\b)")
# Outside any braces, and so a statement of the function around it.
_STARTS_WITH_LAUNCH = re.compile(r"[^{#]*<<\s*<")


def check(tokens: Tokens, functions: Sequence[Function]) -> None:
    _check_headers(tokens)
    for at, word in enumerate(tokens.words):
        if _TEXTURES.fullmatch(word):
            raise tokens.refusal(at, "textures and surfaces cannot be emulated")
    bodies: dict[str, list[range]] = {}
    for function in functions:
        if function.body:
            _check_assembly(tokens, function.body)
            _check_lockstep(tokens, function)
            (file, first), (_, last) = map(tokens.place, (function.body[0], function.body[-1]))
            bodies.setdefault(file, []).append(range(first, last))
    for file in dict.fromkeys(marker.file for marker in tokens.markers):
        if file not in tokens.system_files:
            _check_branches(file, bodies.get(file, []))


def _check_headers(tokens: Tokens) -> None:
    for index, (outer, entered) in enumerate(pairwise(tokens.markers), 1):
        # The project's own file may have such a name, and then its contents decide.
        if (
            not entered.is_entry
            or entered.file not in tokens.system_files
            or outer.file in tokens.system_files
        ):
            continue
        for pattern, subject in _HEADERS.items():
            if re.search(rf"/({pattern})$", entered.file):
                back = next(m for m in tokens.markers[index:] if m.file == outer.file)
                raise refusal(back.file, back.line - 1, f"{subject} cannot be emulated")


def _check_assembly(tokens: Tokens, body: range) -> None:
    for at in body:
        if tokens[at] in ("asm", "__asm", "__asm__"):
            text = tokens.find(at, "(") + 1
            if tokens[text] != '""' or tokens[text + 1] not in (":", "::", ")"):
                raise tokens.refusal(at, "inline PTX cannot be emulated")


def volatile_names(tokens: Tokens, span: Iterable[int]) -> set[str]:
    """Of the variables that are declared volatile, or set from a cast to it."""
    names = set()
    for at in span:
        if tokens[at] == "volatile" and tokens[at + 1] != "(":
            if tokens[at - 1] == "<" and tokens[at - 3] == "=":
                names.add(tokens[at - 4])
            elif tokens[at - 1] == "(" and tokens[at - 2] == "=":
                names.add(tokens[at - 3])
            elif tokens.is_name(name := tokens.find(at, "=", ";", ",", "[", "(", "{") - 1):
                names.add(tokens[name])
    return names


def _check_lockstep(tokens: Tokens, function: Function) -> None:
    """Lanes that exchange values through a volatile array count on running in step."""
    names = volatile_names(tokens, range(function.parameters, function.body.stop))
    written: dict[str, list[str]] = {}
    at = function.body.start
    repeated: set[int] = set()
    while names and (at := at + 1) < function.body.stop:
        if tokens[at] == "}" and at not in repeated and _is_loop_body(tokens, tokens.partner[at]):
            repeated.add(at)  # The next turn's reads follow this one's writes.
            at = tokens.partner[at]
        if _SYNCHRONISES.fullmatch(tokens[at]):
            written.clear()
        elif tokens[at] == "while":  # Waiting in a loop is sound.
            at = tokens.after(at + 1) - 1
            written.clear()
        elif tokens[at] in names and tokens[at + 1] == "[" and not _is_declared(tokens, at):
            end = at + 1
            while tokens[end] == "[":
                end = tokens.after(end)
            subscript = tokens.words[at + 1 : end]
            if _ASSIGNS.fullmatch(tokens[end]):
                following = tokens.find(end, ";") + 1
                while tokens[following] == "}":
                    following += 1
                if not _SYNCHRONISES.fullmatch(tokens[following]):
                    written[tokens[at]] = subscript
            elif written.get(tokens[at], subscript) != subscript:
                raise tokens.refusal(
                    at,
                    f"the lanes of a warp do not run in step, so this read of the volatile "
                    f"'{tokens[at]}' may miss another's write. Put __syncwarp() between the two, "
                    "as GPUs since Volta need too",
                )


def _is_loop_body(tokens: Tokens, opening: int) -> bool:
    return tokens[tokens.before(opening - 1)] in ("for", "while")


def _is_declared(tokens: Tokens, at: int) -> bool:
    return tokens.is_name(at - 1) and tokens[at - 1] not in ("return", "else", "do")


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
            opened[-1].conditions.append(line * (directive[1] == "elif"))
            opened[-1].branches.append([])
        elif line.strip() and not re.match(r"\s*#\s*pragma", line):
            for each in opened:
                each.branches[-1].append(line)


def _check_branches(file: str, bodies: Sequence[range]) -> None:
    """nvcc's macros are not defined, so kernels get the branch for the host or the oldest GPU."""
    try:
        text = Path(unquoted(file)).read_bytes().decode("utf-8-sig", errors="replace")
    except OSError:
        return  # Such as "<built-in>".
    for found in _conditionals(text) if _NVCC_MACRO.search(text) else ():
        tests = (_NVCC_MACRO.search(condition) for condition in found.conditions)
        macro = next(filter(None, tests), None)
        if not macro:
            continue
        condition = macro.string
        # What a GPU runs, and what the emulation would.
        device = "\n".join(found.branches[found.conditions.index(condition)])
        host = "" if found.conditions[-1] else "\n".join(found.branches[-1])
        if re.search(rf"ifndef|!\s*defined[\s(]*{macro[0]}|{_VERSION}[\s)]*<", condition):
            device, host = host, device
        in_body = any(found.line in body for body in bodies)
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
                f"{macro[0]} is not defined in the emulation, which would skip what this "
                "branch does on a GPU. Say which branch to take, with defined(CUWHEEL_EMULATED)",
            )
