"""Refusing what cannot be emulated, above all what would compile and then give a wrong answer."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cuwheel._emulation import INCLUDE, conditionals
from cuwheel._emulation.syntax import Function
from cuwheel._emulation.tokens import Tokens, refusal, unquoted

_HEADERS = {
    r"cub/.*\.cuh": "this part of CUB",
    r"thrust/system/cuda/.*": "thrust::cuda",
    r"(cublas|cufft|curand|cusparse|cusolver|cudnn|nvrtc|nccl)\w*\.h": "NVIDIA's libraries",
    r"cooperative_groups/.*": "the internals of cooperative groups",
    r"cuda/(std/)?(barrier|latch|semaphore|pipeline)": "libcu++'s ways of waiting",
}


def check_branches(tokens: Tokens, functions: Sequence[Function]) -> None:
    """For a source that was read without nvcc's macros."""
    bodies: dict[str, list[range]] = {}
    for function in functions:
        if function.body:
            file, lines = tokens.lines(function.body)
            bodies.setdefault(file, []).append(lines[:-1])
    for file in dict.fromkeys(marker.file for marker in tokens.markers):
        if file not in tokens.system_files:
            conditionals.check_branches(file, bodies.get(file, []))


def check_headers(tokens: Tokens) -> None:
    for index, (outer, entered) in enumerate(pairwise(tokens.markers), 1):
        # The project's own file may have such a name, and then its contents decide.
        if (
            not entered.is_entry
            or entered.file not in tokens.system_files
            or outer.file in tokens.system_files
            or unquoted(entered.file).startswith(INCLUDE)
        ):
            continue
        for pattern, subject in _HEADERS.items():
            if re.search(rf"/({pattern})$", entered.file):
                back = next(m for m in tokens.markers[index:] if m.file == outer.file)
                raise refusal(back.file, back.line - 1, f"{subject} cannot be emulated")
