"""Refusing what cannot be emulated, above all what would compile and then give a wrong answer."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cuwheel._emulation.conditionals import check_branches
from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens, refusal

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
            check_branches(file, bodies.get(file, []))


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
