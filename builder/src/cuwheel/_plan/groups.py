"""Which CUDA sources are linked together, given what their device code defines and uses."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from cuwheel._binary.device_symbols import Symbols
from cuwheel._config.archs import Archs
from cuwheel._messages import UserError

# Stands for the archives and the device runtime. Their code registers itself under fixed names, so
# only one group can link it.
_PREBUILT = ""
_DEVICE_RUNTIME = re.compile(r"__cudaCDP|cuda[A-Z]")
# CUB puts this kernel in every file, and it touches nothing.
_HARMLESS = "EmptyKernel"


@dataclass(frozen=True)
class Group:
    sources: tuple[str, ...]
    prebuilt: bool = False
    """It links the archives, or calls the device runtime."""
    plain: bool = False
    """One source that means what it does under plain nvcc only if it is not relocatable."""


def groups(
    symbols: Mapping[str, Symbols], archs: Mapping[str, Archs], *, together: bool, archives: bool
) -> list[Group]:
    """`together` is rdc = true. `archives`: some prebuilt code holds relocatable device code."""
    sets = _Sets(symbols)
    definers = _by_name(symbols, lambda each: each.defined)
    repeaters = _by_name(symbols, lambda each: each.weak)
    _join_by_need(sets, symbols, definers, repeaters, archives)

    # The rest would link apart as well, but mean something else there. They go together unless
    # that repeats a name, in which case plain nvcc is the only thing that ever built them.
    state = _by_name(symbols, lambda each: each.weak_variables)
    mentions = _by_name(symbols, lambda each: each.defined | each.needed)
    for sources in state.values():
        sets.join_if_possible(sources)
    for source, each in symbols.items():
        for name in each.weak.intersection(definers):
            sets.join_if_possible([source, *definers[name]])
        for name in each.in_assembly.intersection(mentions):
            sets.join_if_possible([source, *mentions[name]])
    # The address of a device function is good only within one link.
    if any(each.takes_addresses for each in symbols.values()):
        sets.join_if_possible(
            s for s, each in symbols.items() if each.takes_addresses or each.has_function_pointers
        )

    unknown = not all(each.known for each in symbols.values())
    alike = _by_name(archs, lambda each: [str(each)]).values()
    if together or unknown:
        for sources in alike:
            sets.join(sources)
    # An archive may call any source, and there is no listing of it.
    if archives:
        widest = max(alike, key=lambda sources: len(archs[sources[0]].all), default=[])
        sets.join_if_possible([_PREBUILT, *widest])

    plain = set() if together else _needing_plain(sets, symbols, definers, repeaters, archives)
    found = []
    for members in sets.all():
        own = tuple(source for source in symbols if source in members)
        if own or archives:
            found.append(Group(own, _PREBUILT in members, plain=bool(plain & members)))
    return found


def _join_by_need(
    sets: "_Sets",
    symbols: Mapping[str, Symbols],
    definers: Mapping[str, list[str]],
    repeaters: Mapping[str, list[str]],
    archives: bool,
) -> None:
    for source, each in symbols.items():
        for name in each.needed:
            if others := definers.get(name) or repeaters.get(name, [])[:1]:
                sets.join([source, *others])
            elif _DEVICE_RUNTIME.match(name) or (archives and not name.startswith("__")):
                sets.join([source, _PREBUILT])


def _needing_plain(
    sets: "_Sets",
    symbols: Mapping[str, Symbols],
    definers: Mapping[str, list[str]],
    repeaters: Mapping[str, list[str]],
    archives: bool,
) -> set[str]:
    """Without rdc, nvcc gives each file its own copy of what the host linker would merge here."""
    plain = set()
    for source, each in symbols.items():
        # It also reads an extern variable as a definition.
        undefined = any(n not in definers and n not in repeaters for n in each.needed_variables)
        merged = set(each.weak_variables)
        if any(len(definers[name]) > 1 for name in each.variables):
            merged.update(name for name in each.weak_kernels if _HARMLESS not in name)
        apart = {
            (n, other) for n in merged for other in repeaters[n] if other not in sets.of(source)
        }
        if sets.of(source) == {source}:
            if apart or (undefined and not archives):
                plain.add(source)
            continue
        for name, other in sorted(apart):
            if name in each.weak_variables and sets.of(other) != {other}:
                raise UserError(
                    f"{source} and {other} share the device variable {name}, but cannot be linked "
                    "together, as they repeat another device name. Make that one static."
                )
    return plain


def _by_name(
    items: "Mapping[str, Symbols] | Mapping[str, Archs]", names: Callable[..., Iterable[str]]
) -> dict[str, list[str]]:
    found = defaultdict(list)
    for source, item in items.items():
        for name in sorted(names(item)):
            found[name].append(source)
    return dict(found)


class _Sets:
    """Disjoint sets of sources."""

    def __init__(self, symbols: Mapping[str, Symbols]) -> None:
        self._sets = {source: {source} for source in (*symbols, _PREBUILT)}
        defined = _by_name(symbols, lambda each: each.defined)
        self._rivals: dict[str, set[str]] = defaultdict(set)
        for sources in defined.values():
            for source in sources:
                self._rivals[source].update(other for other in sources if other != source)

    def of(self, source: str) -> set[str]:
        return self._sets[source]

    def all(self) -> list[set[str]]:
        return list({id(members): members for members in self._sets.values()}.values())

    def join(self, sources: Iterable[str]) -> None:
        joined = set().union(*map(self.of, sources))
        self._sets.update(dict.fromkeys(joined, joined))

    def join_if_possible(self, sources: Iterable[str]) -> None:
        """Each source joins the first, unless a name would then be defined twice."""
        first, *others = sources
        for other in others:
            ours, theirs = self.of(first), self.of(other)
            if ours is not theirs and not any(self._rivals[source] & ours for source in theirs):
                self.join([first, other])
