"""Turning preprocessed CUDA into C++. `include/cuwheel/launch.h` has what the result calls."""

import re
from collections.abc import Collection

from cuwheel._emulation import elementwise, hazards, ptx, shared, syntax, variables, warps
from cuwheel._emulation.syntax import BOUNDS, DEVICE, GLOBAL, SHARED, Function
from cuwheel._emulation.tokens import Tokens

OPTIONAL = ("arithmetic", "loops")
"""Rewrites that a source does without if they stop it compiling, the last one first."""

_BUILT_INS = {
    "threadIdx": "uint3",
    "blockIdx": "uint3",
    "blockDim": "dim3",
    "gridDim": "dim3",
    "__syncthreads": "cuwheel::Barrier",
}


def rewrite(
    text: str,
    list_kernels: bool = False,
    optional: Collection[str] = OPTIONAL,
    check_branches: bool = False,
) -> str:
    """Raises Refusal. `list_kernels` fills the table of `include/cuwheel/library.h`."""
    tokens = Tokens(text)
    functions = list(syntax.functions(tokens))
    hazards.check_headers(tokens)
    if check_branches:
        hazards.check_branches(tokens, functions)
    kernels = [function for function in functions if tokens[function.marker] == GLOBAL]
    for kernel in kernels:
        if kernel.body:
            _wrap_body(tokens, kernel)
    if list_kernels:
        for kernel in [*kernels, *syntax.bare_instantiations(tokens, kernels)]:
            _list(tokens, kernel)
    in_kernels = {at for kernel in kernels for at in kernel.body}
    on_device = {at for function in functions for at in function.body}
    declared: set[str] = set()
    variables.enter(tokens, functions)
    ptx.translate(tokens, functions)
    warps.add_waits(tokens, functions)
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
    return tokens.edited()


def _launch(tokens: Tokens, opening: int) -> None:
    start, closing = (
        syntax.callee_start(tokens, opening - 1),
        syntax.configuration_end(tokens, opening),
    )
    tokens.prepend(start, f"(::cuwheel::Launch({tokens.spelled(opening + 1, closing)}), ")
    tokens.remove(opening, closing + 3)
    tokens.append(tokens.partner[closing + 3], ")")


def _wrap_body(tokens: Tokens, kernel: Function) -> None:
    head = range(kernel.start, kernel.body.start)
    bounds = ["()"]
    bounds += [tokens.spelled(at + 1, tokens.after(at + 1)) for at in head if tokens[at] == BOUNDS]
    # A nested function could not see parameters, so it reads the thread_local variables instead.
    nested = any(_starts_function(tokens, at) for at in kernel.body)
    taken = {tokens[at] for at in head}
    built_ins = ", ".join(
        f"::{kind}" if nested or name in taken else f"[[maybe_unused]] const ::{kind} {name}"
        for name, kind in _BUILT_INS.items()
    )
    condition = elementwise.condition(tokens, kernel)
    tokens.append(
        kernel.body[0],
        f"{_registration(tokens, kernel)} struct cuwheel_tag;"
        f" ::cuwheel::run<cuwheel_tag, ::cuwheel::bounds{bounds[-1]}"
        f", {condition}>("
        f"::cuwheel::Site::here(), [=]({built_ins}, {elementwise.GUARD}) mutable {{{{",
    )
    if condition != "false":
        elementwise.lift_guard(tokens, kernel)
    tokens.prepend(kernel.body[-1], "}});")
    for at in kernel.body:
        if tokens[at] in ("__func__", "__FUNCTION__"):
            tokens.replace(at, f'"{syntax.short_name(tokens, kernel)}"')


def _registration(tokens: Tokens, kernel: Function) -> str:
    """A statement by which the kernel can be found from its address."""
    start = syntax.name_start(tokens, kernel.parameters - 1)
    name = tokens.spelled(start, kernel.parameters)
    parameters = list(syntax.parameters(tokens, kernel.parameters))
    if any(tokens[each.stop - 1] in (name, "auto") for each in parameters):
        return ""
    if tokens[kernel.start] == "template" and not name.endswith(">"):
        name += f"<{', '.join(syntax.template_arguments(tokens, kernel.start + 1))}>"
    types = ", ".join(tokens.spelled(each.start, each.stop) for each in parameters)
    return (
        f" using cuwheel_type = void({types}); (void)::cuwheel::registered<cuwheel_type, &{name} >;"
    )


def _starts_function(tokens: Tokens, at: int) -> bool:
    if tokens[at] == "[":
        is_subscript = tokens[at - 1] in (")", "]") or tokens.is_name(at - 1)
        return not is_subscript or tokens[at - 1] == "return"
    return tokens[at] in ("struct", "class", "union")


def _list(tokens: Tokens, kernel: Function) -> None:
    head = tokens.words[kernel.start : kernel.start + 3]
    is_template = head[:2] == ["template", "<"] and head[2] != ">"
    is_instantiation = head[0] == "template" and head[1] != "<"
    if is_template or not (kernel.body or is_instantiation):
        return
    start = syntax.name_start(tokens, kernel.parameters - 1)
    own = tokens.spelled(start, kernel.parameters)
    tidy = re.sub(r"(?<!\w) | (?!\w)", "", own).replace(",", ", ")
    name = (
        tidy[2:] if tidy.startswith("::") else "::".join([*syntax.namespaces(tokens, start), tidy])
    )
    parameters = tokens.spelled(kernel.parameters, tokens.after(kernel.parameters))
    signature = f"cuwheel_signature_{start}"
    tokens.append(
        kernel.body[-1] if kernel.body else kernel.body.start,
        f" struct {signature} {{ static void of{parameters}; }}; static ::cuwheel::Listed "
        f'cuwheel_listed_{start}(::cuwheel::entry<{signature}, &{own} >(R"({name})"));',
    )
