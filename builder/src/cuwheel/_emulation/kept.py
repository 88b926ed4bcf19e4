"""The variables that are in scope at a barrier, in a kernel that `phases.py` rewrites.

One that follows from the thread's index and the parameters alone is computed again in each phase.
It is made const, so that the compiler checks that nothing changes it. Any other is kept.
"""

import re
from collections.abc import Callable, Sequence

from cuwheel._emulation import statements, syntax
from cuwheel._emulation.statements import Declarator, is_const
from cuwheel._emulation.surroundings import COMPUTES, Surroundings
from cuwheel._emulation.syntax import TYPE_WORDS, Function
from cuwheel._emulation.tokens import Tokens

Edit = tuple[Callable[[int, str], None], int, str]
Scope = dict[str, bool]
"""For each variable, whether it is computed again."""

_SLOTS = 24
_GROUPS = ("this_thread_block", "this_grid")
_PURE_CALL = re.compile(rf"\w+_cast|sizeof|alignof|u?(min|max)|__u?mul24|{'|'.join(_GROUPS)}")
_BY_VALUE = re.compile(rf"{COMPUTES.pattern}|printf|(__|atomic|tex|surf)\w+")
_SMALL_TYPE = re.compile(
    r"auto|\w+_t|u(int|long|short|char)|dim3|(__)?half2?|u?(char|short|int|long|float|double)[1-4]"
)


class Unsuited(Exception):
    """The kernel has a form that cannot be rewritten."""


class Keeper:
    def __init__(self, tokens: Tokens, kernel: Function, around: Surroundings) -> None:
        self._tokens, self._kernel, self._around = tokens, kernel, around
        head = range(kernel.start, kernel.parameters)
        self._generic = {tokens[at + 1] for at in head if tokens[at] in ("class", "typename")}
        self.slots = 0
        self._constants: set[str] = set()
        self.edits: list[Edit] = []

    def parameters(self) -> Scope:
        tokens, body = self._tokens, self._kernel.body
        scope = {}
        for parameter in syntax.parameters(tokens, self._kernel.parameters):
            *kind, name = tokens.words[parameter.start : parameter.stop]
            if "..." in kind or name in (")", "]"):
                raise Unsuited
            if syntax.is_named(tokens, parameter):
                scope[name] = not self._may_change(name, kind, body)
                if not scope[name]:
                    kept = f"{self._keep(kind)} return {name}; }});"
                    other = f"cuwheel_kept_{name}"
                    text = f" auto& {other} = {kept} {_reference(kind)} {name} = {other};"
                    self.edits.append((tokens.append, body.start, text))
        return scope

    def declare(self, found: statements.Variables, life: range, scope: Scope) -> None:
        """Each declarator becomes a statement of its own."""
        tokens = self._tokens
        specifiers = tokens.words[found.specifiers.start : found.specifiers.stop]
        for each in found.declarators:
            name, end = tokens[each.name], each.span.stop
            kind = [*specifiers, *tokens.words[each.span.start : each.name]]
            is_first = each is found.declarators[0]
            before = found.specifiers.start - 1 if is_first else each.span.start - 1
            scope[name] = self._is_recomputed(each, kind, range(end, life.stop), scope)
            if scope[name]:
                opening, closing = "", ";"
                if not (is_const(kind) or "&" in kind):
                    self.edits.append((tokens.prepend, each.name, "const "))
            elif "&" in kind or tokens[each.name + 1] == "[":
                raise Unsuited
            else:
                opening = f" [[maybe_unused]] {_reference(kind)} {name} = {self._keep(kind)} "
                closing = f"{'{}' if end == each.name + 1 else ''}; return {name}; }});"
            again = "" if is_first else f" {' '.join(specifiers)} "
            self.edits += [(tokens.append, before, opening + again), (tokens.replace, end, closing)]

    def _keep(self, kind: Sequence[str]) -> str:
        """The start of an expression, up to the inside of a lambda."""
        if self.slots == _SLOTS or not self._is_small(kind):
            raise Unsuited
        self.slots += 1
        return f"cuwheel_phase.keep<{self.slots - 1}>([&]() __attribute__((always_inline)) {{"

    def _is_small(self, kind: Sequence[str]) -> bool:
        last = next(word for word in reversed(kind) if word not in ("const", "__restrict__"))
        return last in ("*", *TYPE_WORDS, *self._generic) or bool(_SMALL_TYPE.fullmatch(last))

    def _is_recomputed(self, each: Declarator, kind: list[str], life: range, scope: Scope) -> bool:
        tokens, name = self._tokens, self._tokens[each.name]
        value = range(each.name + 2, each.span.stop)
        is_array = tokens[each.name + 1] == "["
        if is_const(kind) and any(self._escapes(at, is_array) for at in self._uses(name, life)):
            if "constexpr" in kind:
                raise Unsuited
            return False
        if "constexpr" in kind:
            return True
        if tokens[each.name + 1] != "=" or not all(self._is_pure(at, scope) for at in value):
            return False
        words = tokens.words[value.start : value.stop]
        if set(_GROUPS).intersection(words):
            return True
        if "*" not in kind and self._around.names.classes.intersection([*kind, *words[:1]]):
            return False  # Its constructor or its destructor may do anything.
        if is_const(kind) and self._constants.issuperset(scope.keys() & words):
            self._constants.add(name)
            return True
        return "&" not in kind and not self._may_change(name, kind, life)

    def _is_pure(self, at: int, scope: Scope) -> bool:
        tokens, word = self._tokens, self._tokens[at]
        if word in ("[", "->", "++", "--", "new") or syntax.ASSIGNS.fullmatch(word):
            return False
        if word in ("*", "&"):
            is_type = tokens[at + 1] in (")", ">")
            return is_type or (self._follows_operand(at) and not self._follows_cast(at))
        if word == "(" and tokens[at - 1] == ")":
            return self._follows_cast(at)
        if not tokens.is_name(at) or word in TYPE_WORDS:
            return True
        after = tokens.closing_angle(at + 1) + 1 if tokens[at + 1] == "<" else at + 1
        if tokens[after] == "(":
            is_own = tokens[at - 1] == "." or word in self._around.impure
            return not is_own and bool(_PURE_CALL.fullmatch(word))
        return tokens[at - 1] == "." or scope.get(word, word not in self._around.variables)

    def _follows_operand(self, at: int) -> bool:
        before = self._tokens[at - 1]
        return (
            before in (")", "]") or (before[-1:].isalnum() and before != "return") or "_" in before
        )

    def _follows_cast(self, at: int) -> bool:
        tokens = self._tokens
        if tokens[at - 1] != ")" or tokens[tokens.before(at - 1)] == "sizeof":
            return False
        inside = tokens.words[tokens.partner[at - 1] + 1 : at - 1]
        if not set(inside) - {"const", "__restrict__"}:
            return False
        is_type = inside[-1] in ("&", ">") or self._around.names.is_type(inside[-1])
        return is_type or "typename" in inside or self._is_small(inside)

    def _uses(self, name: str, life: range) -> list[int]:
        tokens = self._tokens
        return [at for at in life if tokens[at] == name and tokens[at - 1] not in (".", "->", "::")]

    def _escapes(self, at: int, is_array: bool = False) -> bool:
        """Whether this use of a variable takes its address, or casts it to a reference."""
        tokens = self._tokens
        if is_array and tokens[at + 1] != "[":
            return "sizeof" not in tokens.words[at - 2 : at]
        while tokens[at - 1] == "(":
            at -= 1
        if tokens[at - 1] in (")", ">"):
            return tokens[at - 2] == "&"
        is_unary = not self._follows_operand(at - 1) or self._follows_cast(at - 1)
        is_and = tokens.spelled(at - 2, at) == "&&"
        return tokens[at - 1] == "&" and is_unary and not is_and

    def _may_change(self, name: str, kind: Sequence[str], life: range) -> bool:
        """Or be referred to from elsewhere, which requires an address that lasts."""
        tokens = self._tokens
        for at in self._uses(name, life):
            start, end = at, at + 1
            while tokens[end] == "." or (tokens[end] == "[" and "*" not in kind and end == at + 1):
                end = end + 2 if tokens[end] == "." else tokens.after(end)
            if tokens[end] in ("[", "->"):
                continue
            while (tokens[start - 1], tokens[end]) == ("(", ")") and not self._follows_operand(
                start - 1
            ):
                start, end = start - 1, end + 1
            before, after = tokens[start - 1], tokens[end]
            is_argument = before in ("(", ",", "{") and after in (")", ",", "}")
            is_bound = before == "=" and tokens[start - 3] == "&"
            if self._escapes(at) or is_bound or (is_argument and not self._is_by_value(start)):
                return True
            is_target = syntax.ASSIGNS.fullmatch(after) and before != "*"
            is_called = after == "(" and not is_const(kind)
            if is_target or is_called or {"++", "--"}.intersection((before, after)):
                return True
        return False

    def _is_by_value(self, argument: int) -> bool:
        tokens = self._tokens
        callee = tokens.before(tokens.find(argument))
        if tokens[callee] == ">":
            callee = tokens.opening_angle(callee) - 1
        word = tokens[callee]
        return word in self._around.by_value or bool(_BY_VALUE.fullmatch(word))


def _reference(kind: Sequence[str]) -> str:
    return "const auto&" if is_const(kind) else "auto&"
