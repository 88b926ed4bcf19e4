"""A source as a list of declarations, so that two preprocessings of it can be compared."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from cuwheel._emulation import statements, syntax
from cuwheel._emulation.syntax import BOUNDS, DEVICE, GLOBAL, HOST
from cuwheel._emulation.tokens import Tokens

_ACCESS = ("public", "protected", "private")
_CLASSES = ("struct", "class", "union")
# What a macro may expand to in one pass only, while the function stays the same one.
_INCIDENTAL = (HOST, DEVICE, "inline", "__inline__", "static", "__noinline__")
_INCIDENTAL_GROUPS = (BOUNDS, "__attribute__", "alignas")


@dataclass(frozen=True, eq=False)
class Declaration:
    tokens: Tokens
    span: range
    scope: tuple[str, ...]
    """What opens each namespace around it. For a member, its access."""
    names: frozenset[str]
    """What it declares."""
    body: range
    """Of a function or a class, from brace to brace. Otherwise empty, and at the end."""
    kind: str
    """One of "function", "class" and "other"."""

    @property
    def head(self) -> list[str]:
        return self.tokens.words[self.span.start : self.initialisers.start]

    @property
    def specifiers(self) -> int:
        """Where one can be added."""
        tokens, at = self.tokens, self.span.start
        while tokens[at] == "template":
            at = tokens.closing_angle(at + 1) + 1
        while tokens[at] in ("[", "extern") or tokens[at][0] == '"':
            at = tokens.after(at)
        return at

    @cached_property
    def initialisers(self) -> range:
        """Of a constructor, from the colon on. Otherwise empty, and where the body starts."""
        is_defined = self.kind == "function" and self.body
        start = self.tokens.find(self.span.start, ":", "{") if is_defined else self.body.start
        return range(start if self.tokens[start] == ":" else self.body.start, self.body.start)

    @property
    def is_member(self) -> bool:
        return bool(self.scope) and self.scope[-1] in _ACCESS

    @property
    def is_qualified(self) -> bool:
        """Whether it defines what a class or a namespace has declared."""
        return any(a == "::" and b in self.names for a, b in pairwise(self._declarator))

    @property
    def is_method(self) -> bool:
        return self.is_qualified or (self.is_member and "static" not in self.head)

    @property
    def _declarator(self) -> list[str]:
        end = self.tokens.find(self.span.start + _past_templates(self.head), "=", "(", "{", ":")
        return self.tokens.words[self.span.start : min(end, self.span.stop)]

    @property
    def words(self) -> list[str]:
        return self.tokens.words[self.span.start : self.span.stop]

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for the same declaration in both passes, whatever its body."""
        tokens, words, at = self.tokens, [], self.span.start
        while at < self.initialisers.start:
            if tokens[at] in _INCIDENTAL_GROUPS and self.kind == "function":
                at = tokens.after(at + 1)
                continue
            if tokens[at] not in _INCIDENTAL or self.kind != "function":
                words.append(tokens[at])
            at += 1
        return (*(() if self.is_member else self.scope), self.kind, *sorted(self.names), *words)

    @property
    def is_device_only(self) -> bool:
        head = self.head if self.kind == "function" else self.head[: _initialiser(self.head)]
        return GLOBAL in head or (DEVICE in head and HOST not in head)

    def members(self) -> list["Declaration"]:
        access = "private" if "class" in self.head[_past_templates(self.head) :] else "public"
        return list(declarations(self.tokens, self.body[1:-1], (access,)))


def declarations(tokens: Tokens, span: range, scope: tuple[str, ...] = ()) -> Iterator[Declaration]:
    at = span.start
    while at < span.stop:
        stop = tokens.find(at, "{", ";")
        head = tokens.words[at:stop]
        is_linkage = len(head) == 2 and head[0] == "extern" and head[1][0] == '"'
        if tokens[at] in _ACCESS and tokens[at + 1] == ":":
            scope, at = (tokens[at],), at + 2
        elif tokens[stop] == "{" and ("namespace" in head[:2] or is_linkage):
            inside = range(stop + 1, tokens.partner[stop])
            yield from declarations(tokens, inside, (*scope, tokens.spelled(at, stop + 1)))
            at = inside.stop + 1
        else:
            found = _declaration(tokens, at, stop, scope, span.stop)
            if len(found.span) > 1:
                yield found
            at = found.span.stop


def _declaration(
    tokens: Tokens, start: int, stop: int, scope: tuple[str, ...], limit: int
) -> Declaration:
    end = min(tokens.find(start, ";") + 1, limit)
    first = start + _past_templates(tokens.words[start:stop])
    is_alias = tokens[first] in ("using", "typedef", "static_assert")
    if not is_alias and (function := syntax.function(tokens, start)):
        name = function.parameters - 1
        if tokens[name] == ">" and first > start and "operator" not in tokens.words[first:name]:
            name = tokens.opening_angle(name) - 1
        names = frozenset([tokens[name]] if tokens.is_name(name) else [])
        if function.body:
            end = function.body.stop
        body = function.body or range(end, end)
        return Declaration(tokens, range(start, end), scope, names, body, "function")
    first += tokens[first] == "typedef" and tokens[stop] == "{"
    span, head = range(start, end), tokens.words[first:stop]
    has_body = tokens[stop] == "{" and "=" not in head
    if has_body and (head[:1] == ["enum"] or set(_CLASSES).intersection(head[:1])):
        names = frozenset(_last_name(tokens, first, tokens.find(first, ":", "{", "<", "final")))
        body = range(stop, tokens.after(stop))
        if is_alias:
            names |= {tokens[at] for at in range(body.stop, end) if tokens[at + 1] in (",", ";")}
        if head[0] != "enum":
            return Declaration(tokens, span, scope, names, body, "class")
        if not set(_CLASSES).intersection(head):
            names |= {tokens[at] for at in body if tokens[at - 1] in ("{", ",")} - {"}"}
    elif tokens[first] == "static_assert" or (tokens[first] == "using" and "=" not in head):
        names = frozenset()
    elif not is_alias and (found := statements.variables(tokens, range(_type(tokens, first), end))):
        names = frozenset(tokens[each.name] for each in found.declarators)
    else:
        names = frozenset(_last_name(tokens, first, tokens.find(first, "=", "[", ";")))
    return Declaration(tokens, span, scope, names, range(end, end), "other")


def _type(tokens: Tokens, at: int) -> int:
    while tokens[at] in (*_INCIDENTAL, "extern"):
        at += 1
    return at


def _last_name(tokens: Tokens, start: int, end: int) -> list[str]:
    at = end - 1
    while at >= start and (not tokens.is_name(at) or tokens[at] in _INCIDENTAL_GROUPS):
        at = tokens.before(at)
    return [tokens[at]] if at >= start and tokens[at] not in ("enum", *_CLASSES) else []


def _past_templates(words: list[str]) -> int:
    depth = 0
    for at, word in enumerate(words):
        if not depth and word not in ("template", "<"):
            return at
        depth += (word == "<") - (word == ">")
    return 0


def _initialiser(words: list[str]) -> int:
    return words.index("=") if "=" in words else len(words)
