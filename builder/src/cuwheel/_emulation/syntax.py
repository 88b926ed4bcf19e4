"""Finding CUDA's constructs among the tokens, with as little of C++'s grammar as will do."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuwheel._emulation.tokens import Tokens

GLOBAL, DEVICE = "__cuwheel_global__", "__cuwheel_device__"
HOST = "__cuwheel_host__"
"""Gone before the rewriter starts."""
SHARED, BOUNDS = "__cuwheel_shared__", "__cuwheel_bounds__"
ASSIGNS = re.compile(r"[-+*/%&|^]?=|<<=|>>=")
TYPE_WORDS = ("bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double")

# Words whose parentheses hold neither parameters nor arguments.
_SPECIFIERS = (BOUNDS, "__attribute__", "alignas", "decltype", "noexcept", "requires")
_QUALIFIERS = {"const", "volatile", "struct", "class", "enum", "__restrict__", "__restrict"}
_CONDITIONS = ("if", "while", "for", "switch", "constexpr")
_BEFORE_EXPRESSIONS = ("return", "else", "do", "co_return", *_CONDITIONS)


class Function(NamedTuple):
    """A kernel or a device function, by the positions of its tokens."""

    start: int
    marker: int
    parameters: int
    """The opening parenthesis."""
    body: range
    """From brace to brace. Empty for a declaration."""


def statement_start(tokens: Tokens, at: int) -> int:
    at -= 1
    # The braces of `template <bool = is_empty<T>{}>` end nothing.
    while tokens[at] not in (";", "{", "}", ":", "(", "") or (
        tokens[at] == "}" and tokens[at + 1] in (",", ">", "&", "|")
    ):
        at = tokens.before(at)
    return at + 1


def functions(tokens: Tokens) -> Iterator[Function]:
    for marker, word in enumerate(tokens.words):
        if word in (GLOBAL, DEVICE) and (found := function(tokens, marker)):
            yield found


def function(tokens: Tokens, marker: int) -> Function | None:
    """None for a variable."""
    at, depth = marker, 0
    while tokens[at] != "(" or depth or tokens[at - 1] in _SPECIFIERS:
        if tokens[at] == "operator":
            at = tokens.find(tokens.after(at + 1), "(")
            break
        if tokens[at] == "{" and tokens[marker - 1 - (tokens[marker - 1] == HOST)] == "]":
            return Function(marker, marker, at, range(at, tokens.after(at)))  # A bare lambda.
        if tokens[at] in (";", "{", ")", "}", "") or (tokens[at] == "=" and not depth):
            return None
        depth += (tokens[at] == "<" and tokens.is_name(at - 1)) - (tokens[at] == ">" and depth > 0)
        at = tokens.after(at)
    if tokens[at + 1] == "*" and tokens[tokens.find(at + 1, "(")] != "(":
        return None  # A pointer to a function.
    end = tokens.find(at, "{", ";", ":")
    if tokens[end] == ":":  # A constructor, whose initialisers may have braces too.
        while tokens[end := tokens.find(end, "{", ";")] == "{" and tokens[end - 1] not in ")}...":
            end = tokens.after(end)
    body = range(end, tokens.after(end) if tokens[end] == "{" else end)
    return Function(statement_start(tokens, marker), marker, at, body)


def bare_instantiations(tokens: Tokens, kernels: Sequence[Function]) -> Iterator[Function]:
    """Explicit instantiations of kernels that do not repeat `__global__`."""
    names = {short_name(tokens, kernel) for kernel in kernels}
    for at, word in enumerate(tokens.words):
        if word == "template" and tokens[at + 1] == "void" and tokens[at + 2] != GLOBAL:
            found = function(tokens, at + 1)
            if found and short_name(tokens, found) in names:
                yield found


def parameters(tokens: Tokens, opening: int) -> Iterator[range]:
    """Of a function or a template, each without its default."""
    start = at = opening + 1
    depth, default = 0, None
    while True:
        word = tokens[at]
        is_last = word in (")", "]", "}", "") or (
            word == ">" and not depth and tokens[opening] == "<"
        )
        if is_last or (word == "," and not depth):
            if at > start:
                yield range(start, default or at)
            if is_last:
                return
            start, default = at + 1, None
        elif word == "=" and not depth:
            default = at
        else:
            # A comparison such as `N < 4` or `4 < N` opens nothing.
            opens = word == "<" and tokens.is_name(at - 1) and _closes_later(tokens, at)
            depth += opens - (word == ">" and depth > 0)
        at = tokens.after(at)


def is_named(tokens: Tokens, parameter: range) -> bool:
    """Of a function's parameter."""
    *kind, last = (tokens[at] for at in parameter)
    has_type = bool(kind) and kind[-1] != "::" and not _QUALIFIERS.issuperset(kind)
    return has_type and last.isidentifier() and last not in (*_QUALIFIERS, *TYPE_WORDS)


def _closes_later(tokens: Tokens, at: int) -> bool:
    return tokens[tokens.find(at, ">")] == ">"


def template_arguments(tokens: Tokens, opening: int) -> list[str]:
    """A template's own parameters, as its arguments. An unnamed one is given a name."""
    names = []
    for each in parameters(tokens, opening):
        last = each.stop - 1
        is_named = len(each) > 1 and tokens.is_name(last) and tokens[last - 1] != "::"
        if is_named and tokens[last] not in ("class", "typename", *TYPE_WORDS):
            name, is_pack = tokens[last], tokens[last - 1] == "..."
        else:
            name, is_pack = f"cuwheel_unnamed_{last}", tokens[last] == "..."
            tokens.append(last, f" {name} ")
        names.append(f"{name}..." if is_pack else name)
        if is_pack:  # It takes all further arguments, so the rest are deduced.
            break
    return names


def starts_function(tokens: Tokens, at: int) -> bool:
    if tokens[at] == "[":
        is_subscript = tokens[at - 1] in (")", "]") or tokens.is_name(at - 1)
        return not is_subscript or tokens[at - 1] == "return"
    return tokens[at] in ("struct", "class", "union")


def short_name(tokens: Tokens, kernel: Function) -> str:
    last = kernel.parameters - 1
    return tokens[tokens.opening_angle(last) - 1 if tokens[last] == ">" else last]


def name_start(tokens: Tokens, at: int) -> int:
    """Where the name such as `a::b<int>` begins that ends here."""
    while True:
        if tokens[at] == ">":
            at = tokens.opening_angle(at) - 1
        if tokens[at - 1] == "template" and tokens[at - 2] in ("::", ".", "->"):
            at -= 1
        if tokens[at - 1] != "::":
            return at
        outer = tokens[at - 2]
        if outer != ">" and (not tokens.is_name(at - 2) or outer in (*_BEFORE_EXPRESSIONS, "void")):
            return at - 1
        at -= 2


def callee_start(tokens: Tokens, at: int) -> int:
    """Where the expression begins that ends here, and names the kernel of a launch."""
    while True:
        if tokens[at] in (")", "]"):
            start = tokens.partner[at]
            if not _ends_operand(tokens, start - 1):
                return start
            at = start - 1
        elif tokens[at] == ">" or tokens.is_name(at):
            start = name_start(tokens, at)
            if tokens[start - 1] not in (".", "->"):
                return start
            at = start - 2
        else:
            raise tokens.refusal(at + 1, "no kernel comes before this '<<<'")


def _ends_operand(tokens: Tokens, at: int) -> bool:
    if tokens[at] == ")":
        start = tokens.partner[at]
        return tokens[start - 1] not in _CONDITIONS and tokens[start + 1] != "void"
    return tokens[at] in ("]", ">") or (
        tokens.is_name(at) and tokens[at] not in _BEFORE_EXPRESSIONS
    )


def configuration_end(tokens: Tokens, opening: int) -> int:
    """The first `>` of the `>>>` that closes a launch's configuration."""
    at = opening
    while tokens[at := tokens.find(at + 1, ">", ";")] == ">":
        if _may_end_configuration(tokens, at):
            # In `<<<f<g<h<int>>>(n), 1>>>(x)` the first one closes templates.
            following = tokens.find(tokens.after(at + 3), "<<<", ";", ">")
            while tokens[following] == ">" and not _may_end_configuration(tokens, following):
                following = tokens.find(following + 1, "<<<", ";", ">")
            if tokens[following] != ">":
                return at
    raise tokens.refusal(opening, "this '<<<' has no '>>>' with arguments after it")


def _may_end_configuration(tokens: Tokens, at: int) -> bool:
    return tokens.words[at : at + 4] == [">", ">", ">", "("]


def namespaces(tokens: Tokens, at: int) -> list[str]:
    """The named ones around a token, from the outside in."""
    names: list[str] = []
    while at >= 0:
        if tokens[at] == "{":
            head = tokens.words[statement_start(tokens, at) : at]
            if head[:1] == ["namespace"]:
                head = head[: head.index("__attribute__")] if "__attribute__" in head else head
                names[:0] = [word for word in head[1:] if word != "::"]
        at = tokens.before(at)
    return names
