"""Giving shifts, divisions and conversions in device code the GPU's result where C++ has none.

The right operand is cast to a type from `include/cuwheel/math/operators.h`. Unless the operation is
one of those, that is the operand's own type, so overloads are looked up and chosen as before.
"""

import re
from collections.abc import Sequence

from cuwheel._emulation import c_library, syntax
from cuwheel._emulation.expressions import ADJACENT, Body, Chain
from cuwheel._emulation.names import ASSIGNMENTS, INTEGER, Names
from cuwheel._emulation.syntax import DEVICE, GLOBAL, Function
from cuwheel._emulation.tokens import Tokens

_SHIFTS = ("<<", ">>", "<<=", ">>=")
_DIVISIONS = ("/", "%", "/=", "%=")
_SMALL_COUNT = re.compile(r"([12]?\d|3[01])[uUlL]*")
_SAFE_DIVISOR = re.compile(r"[1-9][\w'.+-]*|0[xX]0*[1-9a-fA-F]\w*|0?\.[\w+-]*")
_MAKES_INTEGERS = re.compile(r"make_(u?(?:char|short|int|long|longlong)([1-4]))")
_COMPUTES = {*["+", "-", "*", "/", "%", "?", ".", "->", "="]}
_SPECIFIERS = {
    DEVICE,
    GLOBAL,
    *["const", "volatile", "inline", "register", "static", "constexpr", "friend"],
}
# Other parts of the rewriter replace these, and a lambda cannot stand in decltype.
_NOT_TO_COPY = re.compile(r";|<<<|__func__|__FUNCTION__|__cuwheel_\w+|.*\n.*", re.S)


def translate(tokens: Tokens, functions: Sequence[Function]) -> None:
    """Must come before other edits, so that those fall inside the casts."""
    names, lambda_ends = Names(tokens, functions), set[int]()
    for function in functions:
        if function.body and function.body.stop not in lambda_ends:
            body = Body(tokens, names, function)
            lambda_ends.update(span.stop for span in body.lambdas)
            _Editor(tokens, names, function, body).edit()
    c_library.rename(tokens, names, {at for function in functions for at in function.body})


class _Editor:
    def __init__(self, tokens: Tokens, names: Names, function: Function, body: Body) -> None:
        self._tokens, self._names, self._function, self._body = tokens, names, function, body

    def edit(self) -> None:
        for cast in self._body.casts:
            self._convert(cast.type, cast.operand)
        for call in self._body.calls:
            self._make_vector(call)
        for chain in self._body.chains:
            if chain.returns is not None:
                self._return(chain, chain.returns)
            self._initialise_directly(chain)
            for index, operator in enumerate(chain.operators):
                if operator in ASSIGNMENTS:
                    self._assign(chain, index)
                elif operator in _SHIFTS or operator in _DIVISIONS:
                    self._operate(chain.left(index), operator, chain.right(index))

    def _make_vector(self, call: range) -> None:
        """Of all calls, only those such as `make_uchar4` have parameters of a known type."""
        tokens, name = self._tokens, self._tokens[call.start]
        if not (found := _MAKES_INTEGERS.fullmatch(name)):
            return
        for own in self._names.functions.get(name, ()):
            if {"float", "double"} & {*tokens.words[own : tokens.after(own + 1)]}:
                return
        values, at = [], call.start + 1
        while at < call.stop:
            values.append(range(at + 1, at := tokens.find(at + 1, ",")))
        if len(values) == int(found[2]) and "..." not in tokens.words[call.start : call.stop]:
            for value in values:
                if self._may_be_real(value, is_number=True):
                    self._cast(value, "Converted", f"decltype(::{found[1]}::x)", range(0))

    def _assign(self, chain: Chain, index: int) -> None:
        operator, target, value = chain.operators[index], chain.operands[index], chain.right(index)
        before = chain.operators[index - 1] if index else ""
        if before == ADJACENT or (before == "," and self._declares(chain)):
            if len(target) == 1:
                self._convert(self._declared_type(chain), value)
        elif not (before in ("", ",", "?", ":") or before in ASSIGNMENTS):
            return  # As in `T* p = q`.
        elif operator != "=":
            if not self._is_unbindable(target):
                self._operate(target, operator, value)
        elif not self._is_declarator(target) and self._may_be_real(value):
            self._cast(value, "Assigned", f"decltype(({self._text(target)}))", copied=target)

    def _initialise_directly(self, chain: Chain) -> None:
        """As `int i(x)` does."""
        tokens, last = self._tokens, chain.operands[-1]
        if (
            chain.is_statement
            and {*chain.operators} == {ADJACENT}
            and tokens[last.start + 1] == "("
        ):
            value = range(last.start + 2, last.stop - 1)
            is_one = tokens.find(value.start, ",", "...") == value.stop
            if is_one and tokens[value.start] in self._body.variables:
                self._convert(self._declared_type(chain), value)

    def _operate(self, left: range, operator: str, right: range) -> None:
        if not right or self._is_unbindable(right):
            return
        bare, kind = self._text(self._bare(right)), "Term"
        if operator in _SHIFTS:
            kind = "Count"
            if _SMALL_COUNT.fullmatch(bare) or self._may_be_function(right):
                return
        elif operator in _DIVISIONS:
            kind = "Divisor"
            if (_SAFE_DIVISOR.fullmatch(bare) and "." not in bare) or self._is_braced(right):
                return
        elif (
            operator not in ("+=", "-=", "*=")
            or self._is_braced(right)
            or bare.isdigit()
            or self._may_be_function(right)
        ):
            return
        a, b = self._text(left), self._text(right)
        if operator in ASSIGNMENTS:
            self._cast(right, f"Compound{kind}", f"decltype(({a}))", copied=left)
        elif "." not in bare or not bare[0].isdigit():
            # Only the operation itself tells what a bit-field is promoted to.
            self._cast(right, kind, f"decltype(({a})), decltype({a} {operator} {b})", copied=left)

    def _convert(self, kind: range, value: range, category: str = "") -> None:
        tokens = self._tokens
        if not kind or not value or {"*", "&", "auto"} & {*tokens.words[kind.start : kind.stop]}:
            return
        is_dependent = "typename" in tokens.words[kind.start : kind.stop]
        if is_dependent or self._names.may_be_integer(tokens[kind[-1]]):
            is_integer = INTEGER.fullmatch(tokens[kind[-1]]) is not None
            if self._may_be_real(value, is_number=is_integer):
                words = [tokens[at] for at in kind if tokens[at] not in _SPECIFIERS]
                self._cast(value, "Converted", " ".join(words), kind, category)

    def _return(self, chain: Chain, head: range) -> None:
        tokens, kind = self._tokens, self._result_type(head)
        if not kind or {",", ADJACENT} & {*chain.operators}:
            return
        value = range(chain.operands[0].start, chain.operands[-1].stop)
        bare = self._bare(value)
        declared = self._body.variables.get(tokens[bare.start]) if len(bare) == 1 else None
        if declared in (None, "float", "double") or INTEGER.fullmatch(tokens[kind[-1]]):
            self._convert(kind, value)
        elif declared != tokens[kind[-1]] and declared in self._names.aliases:
            words = tokens.words[head.stop : self._function.body.stop]
            is_own = head.start == self._function.start and "static" not in words
            if is_own:  # The variable must still be moved.
                self._convert(kind, value, f"decltype({tokens[bare.start]})&&")

    def _result_type(self, head: range) -> range:
        tokens = self._tokens
        arrow = tokens.find(head.start, "->", "{")
        if tokens[arrow] == "->" and tokens[arrow - 1] != "operator":
            return range(arrow + 1, head.stop)
        if head.start != self._function.start:
            return range(0)
        name = min(tokens.find(head.start, "operator", "{"), self._function.parameters - 1)
        if not tokens.is_name(name) and tokens[name] != ">":
            return range(0)
        end = syntax.name_start(tokens, name)
        while tokens[end - 1] in _SPECIFIERS or tokens[end - 1] == "__noinline__":
            end -= 1
        start = end
        while INTEGER.fullmatch(tokens[start - 1]) and tokens[start - 2] != "::":
            start -= 1
        if start == end and self._names.may_be_integer(tokens[end - 1]):
            start = syntax.name_start(tokens, end - 1)
            start -= tokens[start - 1] == "typename"
        return range(start, end)

    def _declares(self, chain: Chain) -> bool:
        first = chain.operators[0]
        return first in (ADJACENT, "*", "&", "&&", "<") or self._is_declarator(chain.operands[0])

    def _is_declarator(self, operand: range) -> bool:
        """As `auto [a, b]` and `T (*p)[4]` are, or a designator."""
        words = self._tokens.words[operand.start : operand.stop]
        is_type = self._names.is_type(words[0]) and words[0] not in self._body.variables
        is_pointer = words[1:3] in (["(", "*"], ["(", "&"])
        return (is_type and words[1:2] != ["::"]) or (
            is_pointer and self._tokens.is_name(operand.start)
        )

    def _declared_type(self, chain: Chain) -> range:
        words = len(chain.operators)
        words = next((i for i, word in enumerate(chain.operators) if word != ADJACENT), words)
        if not words or chain.operators[words : words + 1] in (["*"], ["&"], ["&&"]):
            return range(0)
        kind = range(chain.operands[0].start, chain.operands[words].start)
        text = self._text(kind)
        is_plain = not re.search(r"\b(__attribute__|alignas|thread_local|constexpr)\b", text)
        while self._tokens[kind.stop - 1] in _SPECIFIERS and kind:
            kind = kind[:-1]
        return kind if is_plain else range(0)

    def _may_be_real(self, value: range, is_number: bool = False) -> bool:
        """Constants saturate as they are. A cast would also spoil a null pointer or a string."""
        tokens = self._tokens
        if not value or self._is_braced(value) or self._is_unbindable(value):
            return False
        has_name = any(tokens.is_name(at) and tokens[at] != "__null" for at in value)
        return has_name and (is_number or not self._may_be_function(value))

    def _may_be_function(self, value: range) -> bool:
        """An overloaded one has no type."""
        tokens, value = self._tokens, self._bare(value)
        last = value.stop - 1
        if tokens[value.start] == "&" or tokens[last] in (">", '"') or tokens[value.start] == "{":
            return True
        if not tokens.is_name(last) or _COMPUTES.intersection(tokens.words[value.start : last]):
            return False
        word = tokens[last]
        if len(value) == 1 and word in self._body.variables:
            return False
        return word not in self._names.variables or word in self._names.functions

    def _is_braced(self, value: range) -> bool:
        return self._tokens[value.start] == "{"

    def _is_unbindable(self, value: range) -> bool:
        """Whether it may name a bit-field or a packed member, and not just compute with one."""
        tokens, value = self._tokens, self._bare(value)
        at = value.start
        while at < value.stop:
            is_last = at + 1 == value.stop or tokens[at + 1] in (":", "[", ".")
            if is_last and tokens[at] in self._names.unbindable:
                return True
            if tokens[at] == "(" and self._is_unbindable(range(at, tokens.after(at))):
                return True
            at = tokens.after(at)
        return False

    def _bare(self, value: range) -> range:
        tokens = self._tokens
        while tokens[value.start] == "(" and tokens.after(value.start) == value.stop:
            value = value[1:-1]
        return value

    def _text(self, span: range) -> str:
        return self._tokens.spelled(span.start, span.stop)

    def _cast(
        self, value: range, alias: str, first: str, copied: range, category: str = ""
    ) -> None:
        tokens = self._tokens
        if any(_NOT_TO_COPY.fullmatch(tokens[at]) for at in (*copied, *value)):
            return
        for span in self._body.lambdas:
            if span.start in value or span.start in copied or self._is_uncaptured(value, span):
                return
        category = category or f"decltype(({self._text(value)}))"
        tokens.append(
            value.start - 1, f" static_cast<::cuwheel::operands::{alias}<{first}, {category}>>("
        )
        tokens.append(value.stop - 1, ")")

    def _is_uncaptured(self, value: range, within: range) -> bool:
        """A lambda may read a constant that it does not capture, but not refer to it."""
        tokens, value = self._tokens, self._bare(value)
        if value.start not in within or len(value) != 1:
            return False
        has_default = tokens[within.start + 1] in "&=" and tokens[within.start + 2] in ",]"
        return not has_default and tokens[value.start] not in self._names.variables_in(within)
