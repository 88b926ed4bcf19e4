"""A kernel's body, as a lambda for `include/cuwheel/launch.h` to run."""

import re

from cuwheel._emulation import elementwise, phases, syntax
from cuwheel._emulation.kept import Edit
from cuwheel._emulation.surroundings import Surroundings
from cuwheel._emulation.syntax import BOUNDS, Function
from cuwheel._emulation.tokens import Tokens

_BUILT_INS = {
    "threadIdx": "uint3",
    "blockIdx": "uint3",
    "blockDim": "dim3",
    "gridDim": "dim3",
    "__syncthreads": "cuwheel::Barrier",
}


def wrap(tokens: Tokens, kernel: Function, around: Surroundings | None) -> list[Edit]:
    """Returns the edits to make last. With `around`, the threads may become loops in phases."""
    head = range(kernel.start, kernel.body.start)
    bounds = ["()"]
    bounds += [tokens.spelled(at + 1, tokens.after(at + 1)) for at in head if tokens[at] == BOUNDS]
    # A nested function could not see parameters, so it reads the thread_local variables instead.
    nested = any(syntax.starts_function(tokens, at) for at in kernel.body)
    taken = {tokens[at] for at in head}
    built_ins = ", ".join(
        f"::{kind}" if nested or name in taken else f"[[maybe_unused]] const ::{kind} {name}"
        for name, kind in _BUILT_INS.items()
    )
    references = _references(tokens, kernel)
    plan = phases.plan(tokens, kernel, around) if around and not (nested or references) else None
    condition = "false" if plan or references else elementwise.condition(tokens, kernel)
    if plan:
        body = f"{plan.wrapper}([=]({built_ins}, {phases.PARAMETER}) __attribute__((always_inline))"
    else:
        captures = "".join(f", &{name}" for name in references if name)
        body = f"([={captures}]({built_ins}, {elementwise.GUARD}) mutable"
    tokens.append_quietly(
        kernel.body[0],
        f"{_no_other_references(tokens, kernel, references)} struct cuwheel_tag; "
        f"::cuwheel::run<cuwheel_tag, ::cuwheel::bounds{bounds[-1]}, {condition}>({body} {{{{",
    )
    if condition != "false":
        elementwise.lift_guard(tokens, kernel)
    tokens.prepend(kernel.body[-1], "}}));")
    for at in kernel.body:
        if tokens[at] in ("__func__", "__FUNCTION__"):
            tokens.replace(at, f'"{syntax.short_name(tokens, kernel)}"')
    return plan.edits if plan else []


def register(tokens: Tokens, kernel: Function) -> None:
    """Lets the kernel be found from its address. Must come before `wrap`."""
    start = syntax.name_start(tokens, kernel.parameters - 1)
    name = tokens.spelled(start, kernel.parameters)
    parameters = list(syntax.parameters(tokens, kernel.parameters))
    words = {tokens[at] for each in parameters for at in each}
    if "auto" in words:
        return
    if name in words:
        name = "::".join(["", *syntax.namespaces(tokens, start), name])
    if tokens[kernel.start] == "template" and not name.endswith(">"):
        name += f"<{', '.join(syntax.template_arguments(tokens, kernel.start + 1))}>"
    names = {tokens[each[-1]] for each in parameters if syntax.is_named(tokens, each)}
    # In the body, a parameter hides a type of its name.
    types = ", ".join(
        f"decltype({tokens[each[-1]]}){'...' if tokens[each[-1] - 1] == '...' else ''}"
        if syntax.is_named(tokens, each) and names.intersection(tokens[at] for at in each[:-1])
        else tokens.spelled(each.start, each.stop)
        for each in parameters
    )
    tokens.append_quietly(
        kernel.body[0],
        f"using cuwheel_type = void({types}); (void)::cuwheel::registered<cuwheel_type, &{name} >;",
    )


def _references(tokens: Tokens, kernel: Function) -> list[str]:
    """The parameters that the lambda must not copy. An unnamed one is an empty string."""
    found = []
    for each in syntax.parameters(tokens, kernel.parameters):
        words = [tokens[at] for at in each if tokens[at] not in ("__restrict__", "__restrict")]
        # An array's name is in parentheses, before its sizes.
        if match := re.search(r"& ?(\w*)( ?\) \[.*)?$", " ".join(words)):
            found.append(match[1])
    return found


def _no_other_references(tokens: Tokens, kernel: Function, known: list[str]) -> str:
    """Refuses those that an alias or a pack hides."""
    tests = ["false"]
    for each in syntax.parameters(tokens, kernel.parameters):
        if syntax.is_named(tokens, each) and tokens[each[-1]] not in known:
            test = f"::std::is_reference_v<decltype({tokens[each[-1]]})>"
            tests.append(f"({test} || ...)" if tokens[each[-1] - 1] == "..." else test)
    advice = "write each reference parameter of an emulated kernel as `Type& name`"
    return f'static_assert(!({" || ".join(tests)}), "{advice}");'


def enter_in_table(tokens: Tokens, kernel: Function) -> None:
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
