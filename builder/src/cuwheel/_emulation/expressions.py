"""Splitting a function's body into operands and the operators between them.

Without types, C++ is ambiguous. Where the names do not settle it, the expression is left out.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from cuwheel._emulation.names import ASSIGNMENTS, Names
from cuwheel._emulation.syntax import SHARED, Function
from cuwheel._emulation.tokens import Tokens

ADJACENT = " "
"""What stands between the words of a declaration."""
_LEVELS = (
    "* / %",
    "+ -",
    "<< >>",
    "<=> < <= > >= == != not_eq & bitand ^ xor | bitor && and || or",
    " ".join(["? :", *ASSIGNMENTS]),
    ",",
)
_LEVEL = {word: level for level, words in enumerate(_LEVELS) for word in words.split()}
_PREFIXES = {
    *[
        "+",
        "-",
        "*",
        "&",
        "!",
        "~",
        "++",
        "--",
        "not",
        "compl",
        "typename",
        "__extension__",
        "__real__",
        "__imag__",
    ]
}
_CONDITIONS = ("if", "while", "for", "switch", "constexpr")
_UNEVALUATED = {
    *["sizeof", "alignof", "__alignof__", "decltype", "__typeof__", "typeof", "noexcept", "typeid"],
    *["alignas", "__attribute__", "__builtin_offsetof", "__builtin_constant_p", "requires"],
}
_NO_EXPRESSIONS = {
    *[
        "using",
        "typedef",
        "static_assert",
        "template",
        "namespace",
        "goto",
        "struct",
        "class",
        "union",
        "enum",
    ],
    *["asm", "__asm", "__asm__", "extern"],
    SHARED,
}
_IRREGULAR = {
    *["new", "delete", "throw", "operator", "co_await", "co_yield", "co_return", "...", "<<<"],
    SHARED,
}
_CASTS = ("static_cast", "reinterpret_cast", "const_cast", "dynamic_cast")


@dataclass
class Chain:
    """`operators[i]` stands between `operands[i]` and `operands[i + 1]`."""

    is_statement: bool
    returns: range | None = None
    """For a return statement, the head of its function or lambda."""
    operands: list[range] = field(default_factory=list)
    operators: list[str] = field(default_factory=list)
    is_certain: bool = True

    def left(self, index: int) -> range:
        """Of an operator that groups from the left."""
        level, first = _LEVEL[self.operators[index]], index
        while first and _LEVEL.get(self.operators[first - 1], level + 1) <= level:
            first -= 1
        return range(self.operands[first].start, self.operands[index].stop)

    def right(self, index: int) -> range:
        """Empty if it does not end as an expression does."""
        operator, last, open_conditions = self.operators[index], index + 1, 0
        level = _LEVEL[operator] + (operator in ASSIGNMENTS)
        for following in self.operators[last:]:
            if following == ADJACENT:
                return range(0)
            if not open_conditions and (_LEVEL[following] >= level or following == ":"):
                break
            open_conditions += (following == "?") - (following == ":")
            last += 1
        return range(self.operands[index + 1].start, self.operands[last].stop)


class Cast(NamedTuple):
    type: range
    operand: range


class Body:
    """The chains and the explicit casts of a function, at every depth."""

    def __init__(self, tokens: Tokens, names: Names, function: Function) -> None:
        self._tokens, self._names = tokens, names
        self.variables = names.variables_in(range(function.start, function.body.stop))
        self.chains: list[Chain] = []
        self.casts: list[Cast] = []
        self.calls: list[range] = []
        """Of a plain name, from there to the closing parenthesis."""
        self.lambdas: list[range] = []
        self._head = range(function.start, function.body.start)
        at = tokens.find(function.parameters, ":", "{")
        while (at := tokens.find(at, "(", "{")) < function.body.start:  # Members' initialisers.
            self._read_group(at)
            at = tokens.after(at)
        self._read_group(function.body.start, is_statement=True)

    def _read_group(self, opening: int, is_statement: bool = False) -> list[Chain]:
        tokens, at, chains = self._tokens, opening + 1, []
        end = tokens.partner[opening]
        while at < end:
            word = tokens[at]
            if word in (";", ":", "else", "do", "try") or (word == "if" and tokens[at + 1] != "("):
                at += 1
            elif word in _CONDITIONS and tokens[at + 1] == "(":
                self._read_group(at + 1, is_statement=word == "for")
                at = tokens.after(at + 1)
            elif word in ("case", "catch") or word == tokens[at + 1] == "[":
                at = tokens.after(at) if word == "[" else tokens.find(at, ":", "{")
            elif word in _NO_EXPRESSIONS:
                at = tokens.find(at, ";")
            elif word == "{" and (is_statement or tokens[tokens.find(at + 1, ";")] == ";"):
                self._read_group(at, is_statement=True)
                at = tokens.after(at)
            else:
                is_return = word == "return"
                chain = Chain(is_statement and not is_return, self._head if is_return else None)
                at = self._read_chain(at + is_return, end, chain)
                chains.append(chain)
        self.chains += [chain for chain in chains if chain.is_certain and chain.operands]
        return chains

    def _read_chain(self, at: int, end: int, chain: Chain) -> int:
        tokens = self._tokens
        while at < end and tokens[at] != ";":
            start, at = at, self._read_operand(at, chain)
            chain.operands.append(range(start, at))
            word = tokens[at]
            is_label = word == ":" and chain.operators.count("?") == chain.operators.count(":")
            if at >= end or word == ";" or is_label:
                return at
            if word in (">", "&", "|") and tokens.spelled(at, at + 2) == 2 * word:
                word *= 2
            chain.operators.append(word if word in _LEVEL else ADJACENT)
            at += 2 if word in (">>", "&&", "||") else word in _LEVEL
        del chain.operators[len(chain.operands) - 1 :]  # After a trailing comma.
        return at

    def _read_operand(self, at: int, chain: Chain) -> int:
        """Returns its end."""
        tokens, word = self._tokens, self._tokens[at]
        if word in (";", ")", "]", "}"):
            chain.is_certain = False
            return at
        if word in _PREFIXES or (word == "sizeof" and tokens[at + 1] not in ("(", "...")):
            return self._read_operand(at + 1, chain)
        if word == "(" and self._is_cast(at, chain):
            start = tokens.after(at)
            end = self._read_operand(start, chain)
            if self._is_type(at):
                self.casts.append(Cast(range(at + 1, start - 1), range(start, end)))
            elif tokens[start] == "(":
                self._read_group(at)
            return end
        if word in _UNEVALUATED:
            at = tokens.after(at + 1 + (tokens[at + 1] == "..."))
        elif word == "[":
            at = self._read_lambda(at, chain)
        elif word in ("(", "{"):
            self._read_group(at)
            at = tokens.after(at)
        elif word == "::" or tokens.is_name(at):
            at = self._read_named(at, chain)
        else:
            is_literal = word[-1] in "'\"" or word.lstrip(".")[:1].isdigit()
            chain.is_certain &= is_literal
            at += 1
        return self._read_suffixes(at, chain)

    def _read_named(self, start: int, chain: Chain) -> int:
        """A name, and its operand if it makes a cast."""
        tokens, end = self._tokens, self._name_end(start, chain)
        if tokens[end] != "(":
            return end
        inner = self._read_group(end)
        if end == start + 1:
            self.calls.append(range(start, tokens.partner[end]))
        may_declare = chain.operators[-1:] == [ADJACENT] or (
            chain.is_statement and not chain.operands
        )
        if len(inner) == 1 and inner[0].is_certain and not {",", ADJACENT} & {*inner[0].operators}:
            operand = range(end + 1, tokens.partner[end])
            if tokens[start] == "static_cast":
                self.casts.append(Cast(range(start + 2, end - 1), operand))
            elif not may_declare and chain.is_certain and self._names.is_type(tokens[end - 1]):
                self.casts.append(
                    Cast(range(start - (tokens[start - 1] == "typename"), end), operand)
                )
        return tokens.after(end)

    def _read_suffixes(self, at: int, chain: Chain) -> int:
        tokens = self._tokens
        while True:
            if tokens[at] in ("(", "[", "{"):
                self._read_group(at)
                at = tokens.after(at)
            elif tokens[at] in ("++", "--"):
                at += 1
            elif tokens[at] in (".", "->") and tokens[at + 1] == "*":
                return self._read_operand(at + 2, chain)
            elif tokens[at] in (".", "->", "::"):
                at = self._name_end(at + 1, chain)
            else:
                return at

    def _read_lambda(self, start: int, chain: Chain) -> int:
        tokens = self._tokens
        body = tokens.find(start, "{", ";", "=", ":")
        if tokens[body] != "{":  # The names of a structured binding.
            chain.is_certain = False
            return tokens.after(start)
        self.lambdas.append(range(start, tokens.after(body)))
        outer, self._head = self._head, range(start, body)
        self._read_group(body, is_statement=True)
        self._head = outer
        return tokens.after(body)

    def _name_end(self, at: int, chain: Chain) -> int:
        tokens = self._tokens
        while True:
            while tokens[at] in ("::", "template", "~"):
                at += 1
            if not tokens.is_name(at):
                chain.is_certain = False
                return at
            chain.is_certain &= tokens[at] not in _IRREGULAR
            at = self._arguments_end(at, chain) if tokens[at + 1] == "<" else at + 1
            if tokens[at] != "::":
                return at

    def _arguments_end(self, name: int, chain: Chain) -> int:
        """Beyond the template arguments after a name, if its `<` is not a comparison."""
        tokens = self._tokens
        if self._is_variable(name):
            return name + 1
        at, depth, may_compare = name + 2, 1, False
        while depth:
            word = tokens[at]
            if word in (";", ")", "]", "}", "") or word in ASSIGNMENTS:
                return name + 1
            depth += word == "<" and tokens.is_name(at - 1) and not self._is_variable(at - 1)
            depth -= word == ">"
            may_compare |= word in ("&", "|", "?", "==", "!=", ",", "and", "or")
            at = tokens.after(at)
        is_known = tokens[name] in _CASTS or tokens[name] in self._names.templates
        is_known |= (
            tokens[name - 1] == "template" or tokens[name - 2] == "std" or tokens[at] == "::"
        )
        if tokens[at] == ">" or tokens[at][:1].isdigit():
            chain.is_certain &= not is_known
            return name + 1
        chain.is_certain &= is_known or not may_compare or self._names.is_type(tokens[name + 2])
        return at

    def _is_variable(self, at: int) -> bool:
        tokens, word = self._tokens, self._tokens[at]
        if tokens[at - 1] in ("::", "template") or word in self._names.templates:
            return False
        return word in self._names.variables or (tokens[at - 1] == "." and word in "xyzw")

    def _is_cast(self, opening: int, chain: Chain) -> bool:
        """Or a call of a function in parentheses, which ends at the same place."""
        tokens, at = self._tokens, self._tokens.after(opening)
        if tokens[at] in ("++", "--"):
            return tokens[at + 1] in ("(", "*") or tokens.is_name(at + 1)
        if tokens[at] in ("+", "-", "*", "&", "[", "::"):
            last = tokens[at - 2]
            is_both = self._names.is_type(last) and last in self._names.variables
            chain.is_certain &= last in self.variables or not (is_both or last == ">")
            return self._is_type(opening)
        return tokens[at] not in (*_LEVEL, ")", "]", "}", ";", ".", "->", "...")

    def _is_type(self, opening: int) -> bool:
        tokens = self._tokens
        last = tokens.partner[opening] - 1
        if tokens[last] in ("*", "&") or tokens[opening + 1] in ("typename", "const"):
            return True
        is_plain = all(tokens.is_name(at) or tokens[at] == "::" for at in range(opening + 1, last))
        is_plain |= tokens[opening + 1] == "decltype"
        return is_plain and self._names.is_type(tokens[last]) and tokens[last] not in self.variables
