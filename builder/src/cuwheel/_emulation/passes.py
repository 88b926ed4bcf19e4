"""One text from nvcc's two passes over a source, of which only the device's has `__CUDA_ARCH__`.

The host's text is changed where the device's differs:

- A kernel, a device function or a device variable is the device's.
- A function for both gets both bodies, and picks one when it runs. So do initialisers.
- What only the device declares is added.
- A constant or a type that differs is declared again under another name, which device code uses.
  So is whatever depends on it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from cuwheel._emulation import INCLUDE, syntax
from cuwheel._emulation.declarations import Declaration, declarations
from cuwheel._emulation.syntax import DEVICE, GLOBAL, HOST
from cuwheel._emulation.tokens import Tokens, unquoted

_PUNCTUATION = (":", ",", ")", "}")
_CCCL = re.compile(r"/(cuda/(std/|__|\w+$)|nv/|thrust/|cub/)")


@dataclass(frozen=True, eq=False)
class Change:
    replaced: range
    """Of the host's tokens."""
    text: str
    origin: range = range(0)
    """The device's tokens that it brings. Without any, it removes what only the host has."""
    bodies: tuple[range, range] | None = None
    """The host's and the device's, if it concerns a function that both have."""
    adds: frozenset[str] = frozenset()
    """The names that it declares, if it replaces nothing."""


@dataclass
class _Found:
    """What concerns earlier declarations too, so that they are gone through again."""

    copied: set[tuple[tuple[str, ...], str]] = field(default_factory=set)
    """Names with their scopes. Overloads and a primary template must be copied as well."""
    two_sided: set[str] = field(default_factory=set)
    """The functions that have both bodies, or lead to one that has."""


def is_for_host_compiler(file: str, is_system: bool) -> bool:
    """Our own headers, and Thrust and libcu++, from which nvcc's macros are hidden."""
    is_cccl = is_system and _CCCL.search(file) is not None
    return is_cccl or unquoted(file).startswith(INCLUDE)


def changes(host: Tokens, device: Tokens) -> list[Change]:
    ours, theirs = (
        [
            each
            for each in declarations(tokens, range(len(tokens.words)))
            if not _is_left_alone(tokens, each.span.start)
        ]
        for tokens in (host, device)
    )
    found = _Found()
    while True:
        before = len(found.copied), len(found.two_sided)
        result = list(_Merge(host, device, found).scope(ours, theirs, len(host.words), ()))
        if (len(found.copied), len(found.two_sided)) == before:
            return result


def _is_left_alone(tokens: Tokens, at: int) -> bool:
    file = tokens.place(at)[0]
    return is_for_host_compiler(file, file in tokens.system_files)


def _pairs(
    ours: Sequence[Declaration], theirs: Sequence[Declaration]
) -> dict[Declaration, Declaration]:
    """For each of the device's declarations, the same one of the host, if there is one."""
    pairs: dict[Declaration, Declaration] = {}
    waiting = defaultdict(list)
    for each in ours:
        waiting[each.identity].append(each)
    for each in theirs:
        if waiting[each.identity]:
            pairs[each] = waiting[each.identity].pop(0)
    left = [each for group in waiting.values() for each in group if each.is_device_only]
    for each in theirs:
        if each not in pairs and each.is_device_only and each.names:
            same = (each.scope, each.names, bool(each.body))
            if found := next((h for h in left if (h.scope, h.names, bool(h.body)) == same), None):
                left.remove(found)
                pairs[each] = found
    return pairs


def _rivals(
    ours: Sequence[Declaration],
    theirs: Sequence[Declaration],
    pairs: dict[Declaration, Declaration],
) -> list[Declaration]:
    """The device's declarations of names to which the host gives another meaning."""
    unpaired = set(ours).difference(pairs.values())
    taken = {name for each in unpaired if not each.is_device_only for name in each.names}
    return [each for each in theirs if each not in pairs and each.names & taken]


class _Merge:
    def __init__(self, host: Tokens, device: Tokens, found: _Found) -> None:
        self._host, self._device, self._found = host, device, found
        self._renamed: set[str] = set()

    def scope(
        self,
        ours: Sequence[Declaration],
        theirs: Sequence[Declaration],
        end: int,
        scope: tuple[str, ...],
    ) -> Iterator[Change]:
        """All of a file or of a class, which ends at the host's token `end`, in `scope`."""
        pairs = _pairs(ours, theirs)
        for each in set(ours).difference(pairs.values()):
            if each.is_device_only and GLOBAL not in each.head:
                yield Change(each.span, "")
        for each in _rivals(ours, theirs, pairs):
            self._rename(each)
        added: list[Declaration] = []
        for each in theirs:
            same = pairs.get(each)
            self._renamed |= {n for n in each.names if (each.scope, n) in self._found.copied}
            if same:
                yield from self._added(added, same.span.start, same.scope)
                added = []
            if same and not self._needs_copy(same, each):
                yield from self._merged(same, each)
            elif same:
                yield from self._methods(same, each)
                self._rename(each)
                yield from self._added([each], same.span.stop, same.scope)
            elif each.kind != "function" or _may_run_on_device(each):
                added.append(each)
        yield from self._added(added, end, scope)

    def _rename(self, declaration: Declaration) -> None:
        if not declaration.is_qualified:
            self._renamed |= declaration.names
            if not declaration.is_member:
                self._found.copied.update((declaration.scope, name) for name in declaration.names)

    def _methods(self, ours: Declaration, theirs: Declaration) -> Iterator[Change]:
        """A class that is copied still reaches the device, as the argument of a template."""
        if theirs.kind == "class":
            renamed, self._renamed = self._renamed, self._renamed - theirs.names
            for device, host in _pairs(ours.members(), theirs.members()).items():
                is_same = host.identity == device.identity and not self._is_affected(device.head)
                if is_same and device.kind == "function":
                    yield from self._merged(host, device)
            self._renamed = renamed

    def _needs_copy(self, ours: Declaration, theirs: Declaration) -> bool:
        """Whether it can differ at compile time."""
        if theirs.is_device_only:
            return False
        if theirs.kind == "class":
            return self._is_affected(theirs.head) or self._differ(ours.members(), theirs.members())
        if theirs.kind == "other":
            has_lambda = DEVICE in theirs.words
            return not has_lambda and self._is_affected(theirs.words)
        if "constexpr" in theirs.head and theirs.names and not theirs.is_method:
            return ours.words != theirs.words or self._is_affected(theirs.words)
        return _may_run_on_device(theirs) and self._is_affected(theirs.head)

    def _differ(self, ours: list[Declaration], theirs: list[Declaration]) -> bool:
        """Whether a class's members differ in more than bodies, or what one pass leaves out."""
        data = [[each.words for each in side if each.kind != "function"] for side in (ours, theirs)]
        methods = [each for each in theirs if each.kind == "function" and _may_run_on_device(each)]
        return (
            any(map(self._is_affected, [*data[1], *(each.head for each in methods)]))
            or not _is_within(*sorted(data, key=len))
            or any(each in methods for each in _rivals(ours, theirs, _pairs(ours, theirs)))
        )

    def _is_affected(self, words: Collection[str]) -> bool:
        return not self._renamed.isdisjoint(words)

    def _merged(self, ours: Declaration, theirs: Declaration) -> Iterator[Change]:
        if ours.words == theirs.words and not self._is_affected(theirs.words):
            if ours.kind == "function":
                yield from self._caller(ours, theirs)
            if ours.kind != "class" or self._found.two_sided.isdisjoint(ours.words):
                return
        bodies = (ours.body, theirs.body) if ours.body and theirs.body else None
        if theirs.is_device_only and (ours.is_device_only or not bodies):
            yield Change(ours.span, self._text(theirs.span), theirs.span, bodies)
        elif theirs.kind == "class":
            members = ours.members()
            last = members[-1].scope if members else ("public",)
            yield from self.scope(members, theirs.members(), ours.body[-1], last)
        elif bodies and _may_run_on_device(theirs):
            yield self._with_both_bodies(ours, theirs)
        else:
            yield from self._lambdas(ours.span, theirs.span)

    def _with_both_bodies(self, ours: Declaration, theirs: Declaration) -> Change:
        self._found.two_sided |= ours.names
        marks = [*([] if DEVICE in ours.head else [DEVICE]), *_inlining(ours)]
        start = ours.specifiers
        text = " ".join(marks) + self._host.excerpt(range(start, ours.initialisers.start))
        text += self._initialisers(ours.initialisers, theirs.initialisers)
        text += self._both(ours.body, theirs.body)
        return Change(range(start, ours.span.stop), text, theirs.span, (ours.body, theirs.body))

    def _caller(self, ours: Declaration, theirs: Declaration) -> Iterator[Change]:
        """A function that is the same in both passes, but may call one that is not."""
        file = self._host.place(ours.span.start)[0]
        is_shared = not file.endswith(".cu") and file not in self._host.system_files
        calls = self._host.words[ours.initialisers.start : ours.body.stop]
        is_for_both = _may_run_on_device(ours) and not ours.is_device_only
        leads_there = is_shared and is_for_both and self._found.two_sided.intersection(calls)
        if leads_there and (marks := _inlining(ours)):
            self._found.two_sided |= ours.names
            yield Change(range(ours.specifiers, ours.specifiers), " ".join(marks), theirs.span)

    def _initialisers(self, ours: range, theirs: range) -> str:
        host, device = self._host, self._device
        words = device.words[theirs.start : theirs.stop]
        if words == host.words[ours.start : ours.stop] and not self._is_affected(words):
            return host.excerpt(ours) if ours else ""
        sides = list(_pieces(host, ours)), list(_pieces(device, theirs))
        parts = []
        for a, b in zip_longest(*sides, fillvalue=range(0)):
            words = device.words[b.start : b.stop]
            if words == host.words[a.start : a.stop] and not self._is_affected(words):
                parts.append(host.excerpt(a))
            elif a and b and host[a.start] not in _PUNCTUATION and words[0] not in _PUNCTUATION:
                parts.append(f"::cuwheel::on_device() ? ({self._text(b)}) : ({host.excerpt(a)})")
            else:
                raise device.refusal(theirs.start, "__CUDA_ARCH__ decides what is initialised here")
        return "".join(parts)

    def _both(self, ours: range, theirs: range) -> str:
        device, host = self._text(theirs), self._host.excerpt(ours)
        return f"{{ if (::cuwheel::on_device()) {device} else {host} }}"

    def _lambdas(self, ours: range, theirs: range) -> Iterator[Change]:
        """Those for the device, in host code."""
        found = list(_lambdas(self._host, ours)), list(_lambdas(self._device, theirs))
        for host, device in zip(*found, strict=True) if len(found[0]) == len(found[1]) else ():
            words = self._device.words[device.body.start : device.body.stop]
            if self._is_affected(words) or words != self._host.words[host.body[0] : host.body.stop]:
                is_for_both = HOST in self._device.words[device.marker - 1 : device.marker + 2]
                text = (
                    self._both(host.body, device.body) if is_for_both else self._text(device.body)
                )
                yield Change(host.body, text, device.body, (host.body, device.body))

    def _added(
        self, added: Sequence[Declaration], at: int, scope: tuple[str, ...]
    ) -> Iterator[Change]:
        for each in added:
            text = (
                f"{_moving(scope, each.scope)}{self._text(each.span)}{_moving(each.scope, scope)}"
            )
            yield Change(range(at, at), text, each.span, adds=each.names)

    def _text(self, span: range) -> str:
        return self._device.excerpt(span, {name: f"{name}_on_device" for name in self._renamed})


def _may_run_on_device(function: Declaration) -> bool:
    return not {DEVICE, GLOBAL, "constexpr"}.isdisjoint(function.head)


def _inlining(function: Declaration) -> list[str]:
    """Without these, the linker may keep a C++ source's copy, which has only the host's bodies."""
    head = function.head
    is_inline = function.is_member or {"template", "inline", "constexpr"}.intersection(head)
    body = function.tokens.words[function.body.start : function.body.stop]
    if not is_inline or function.names.intersection(body) or any("noinline" in w for w in head):
        return []
    is_said = {"inline", "__inline__", "__inline"}.intersection(head)
    return ["__attribute__((always_inline))", *([] if is_said else ["inline"])]


def _is_within(fewer: list[list[str]], more: list[list[str]]) -> bool:
    return all(each in more for each in fewer)


def _pieces(tokens: Tokens, initialisers: range) -> Iterator[range]:
    """Each argument, and the text between them, which starts with punctuation."""
    done = at = initialisers.start
    while at < initialisers.stop:
        if tokens[at] in ("(", "{"):
            for argument in syntax.parameters(tokens, at):
                yield from (range(done, argument.start), argument)
                done = argument.stop
        at = tokens.after(at)
    if initialisers:
        yield range(done, initialisers.stop)


def _lambdas(tokens: Tokens, span: range) -> Iterator[syntax.Function]:
    end = span.start
    for at in span:
        if at >= end and tokens[at] == DEVICE and (found := syntax.function(tokens, at)):
            yield found
            end = found.body.stop


def _moving(start: tuple[str, ...], end: tuple[str, ...]) -> str:
    """The text that leads from one scope to another."""
    if start == end:
        return ""
    if end and not end[0].endswith("{"):
        return f"{end[0]}:"
    return "}" * len(start) + " ".join(end)
