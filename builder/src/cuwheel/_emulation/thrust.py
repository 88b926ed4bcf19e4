"""Marking the calls in which Thrust, which runs on the host here, would run functors on a GPU."""

import re

from cuwheel._emulation.tokens import Tokens

_TAKES_FUNCTORS = re.compile(
    r"for_each(_n)?|generate(_n)?|tabulate|copy(_n)?|count|\w+_if(_not)?|\w+_of|inner_product"
    r"|\w*(transform|reduce|scan|sort|partition|unique|merge|_element|adjacent_difference)\w*"
)
_CONFIGURES_DEVICE = (["::", "device", "."], ["::", "device", "("])


def mark_calls(tokens: Tokens, on_device: set[int]) -> None:
    """`include/cuwheel/functors.h` then tells from the first argument where they would run."""
    for at, word in enumerate(tokens.words):
        if word == "thrust" and tokens.words[at + 1 : at + 4] in _CONFIGURES_DEVICE:
            tokens.replace(at + 2, "cuda::par")  # Only that one has `on`.
        is_call = word == "thrust" and tokens[at + 1] == "::" and tokens[at + 3] == "("
        if not is_call or at in on_device or not _TAKES_FUNCTORS.fullmatch(tokens[at + 2]):
            continue
        policy = tokens[at + 6] if tokens.words[at + 4 : at + 6] == ["thrust", "::"] else ""
        if policy not in ("host", "seq") and not tokens[at + 2].endswith("_iterator"):
            tokens.append(at + 3, f"::cuwheel::LibraryCall({str(policy == 'device').lower()})->*")
