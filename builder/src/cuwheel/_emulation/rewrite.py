"""Turning preprocessed CUDA into C++. `include/cuwheel/launch.h` has what the result calls."""

from collections.abc import Collection

from cuwheel._emulation import (
    arithmetic,
    hazards,
    kernels,
    ptx,
    shared,
    syntax,
    thrust,
    variables,
    warps,
)
from cuwheel._emulation.surroundings import Surroundings
from cuwheel._emulation.syntax import BOUNDS, DEVICE, GLOBAL, SHARED
from cuwheel._emulation.tokens import Tokens

OPTIONAL = {
    "loops": "",
    "arithmetic": "shifts and casts are the CPU's",
    "addresses": "kernels and variables cannot be found by their addresses",
}
"""Rewrites that a source does without if they stop it compiling, and what that changes."""


def rewrite(
    text: str,
    list_kernels: bool = False,
    optional: Collection[str] = tuple(OPTIONAL),
    check_branches: bool = False,
) -> str:
    """Raises Refusal. `list_kernels` fills the table of `include/cuwheel/library.h`."""
    tokens = Tokens(text)
    functions = list(syntax.functions(tokens))
    hazards.check_headers(tokens)
    if check_branches:
        hazards.check_branches(tokens, functions)
    if "arithmetic" in optional:
        arithmetic.translate(tokens, functions)
    found = [function for function in functions if tokens[function.marker] == GLOBAL]
    if "addresses" in optional:
        variables.enter(tokens, functions)
        for kernel in found:
            if kernel.body:
                kernels.register(tokens, kernel)
    in_phases = "loops" in optional and "cuwheel_runs_in_phases" in text
    around = Surroundings(tokens, functions) if in_phases else None
    last = [
        edit for kernel in found if kernel.body for edit in kernels.wrap(tokens, kernel, around)
    ]
    if list_kernels:
        for kernel in [*found, *syntax.bare_instantiations(tokens, found)]:
            kernels.enter_in_table(tokens, kernel)
    in_kernels = {at for kernel in found for at in kernel.body}
    on_device = {at for function in functions for at in function.body}
    declared: set[str] = set()
    warps.add_waits(tokens, functions, ptx.translate(tokens, functions))
    if "::cuwheel::on_device()" in text:
        thrust.mark_calls(tokens, on_device)
    for at, word in enumerate(tokens.words):
        if word in (GLOBAL, DEVICE):
            tokens.remove(at, at + 1)
        elif word == BOUNDS:
            tokens.remove(at, tokens.after(at + 1))
        elif word == SHARED:
            shared.declare(tokens, at, at in in_kernels, set() if at in on_device else declared)
        elif word == "<<<" and tokens[at - 1] != "operator":
            _launch(tokens, at)
        elif word == "__noinline__" and tokens[at - 1] not in ("(", ",", "::"):
            # Not a macro, because the standard library uses the word inside attributes.
            tokens.replace(at, "__attribute__((noinline))")
        elif word == "clock" and at in on_device and tokens.words[at + 1 : at + 3] == ["(", ")"]:
            if tokens[at - 1] not in (".", "->", "::"):
                tokens.replace(at, "::cuwheel::cycles")
        elif word == "__assert_fail" and at in on_device:
            tokens.replace(at, "::cuwheel::assert_fail")
    for edit, at, addition in last:
        edit(at, addition)
    return tokens.edited()


def _launch(tokens: Tokens, opening: int) -> None:
    start, closing = (
        syntax.callee_start(tokens, opening - 1),
        syntax.configuration_end(tokens, opening),
    )
    tokens.prepend(start, f"(::cuwheel::Launch({tokens.spelled(opening + 1, closing)}), ")
    tokens.remove(opening, closing + 3)
    tokens.append(tokens.partner[closing + 3], ")")
