"""Comparing what a source's trimmed text gave with what its full text gave."""

import re
from collections.abc import Iterator
from pathlib import Path

from cuwheel._binary import elf
from cuwheel._binary.device_symbols import registered
from cuwheel._messages import UserError

SET_ASIDE = "trimmed"
"""The folder, in a task's own, to which the results of the trimmed text are moved."""
FAILED = "trimming-failed"
"""A file there which says that the trimmed text was given up."""

# Not LTO IR, which cannot be read and differs even where the PTX that cicc makes from it does not.
_DEVICE_CODE = ("*.ptx", "*.cubin")
# A function's static variables wait for its call. The ids of facets have guards but no code.
_INERT = re.compile(r"_Z(GV)?(Z|NSt.*2idE$)")


def verdict(folder: Path, source: str) -> str:
    """One line. Raises UserError if the two differ."""
    trimmed = folder / SET_ASIDE
    if (folder / FAILED).exists():
        return f"trim-headers: {source}: compiled in full, after: {_reason(trimmed)}"
    if differences := [*_device(trimmed, folder), *_host(trimmed, folder)]:
        raise UserError(
            f"trimming the headers of {source} changes what is built: {'; '.join(differences)}. "
            f"Set trim-headers to off, and report this. Both results are in {folder}."
        )
    texts = list(folder.glob("*.trimmed.ii"))
    kept = sum(path.stat().st_size for path in texts)
    whole = sum(path.with_name(path.name.replace(".trimmed", "")).stat().st_size for path in texts)
    return f"trim-headers: {source}: same result from {kept / whole:.0%} of the text"


def _reason(trimmed: Path) -> str:
    logs = (path.read_text(errors="replace") for path in sorted(trimmed.glob("*.log")))
    lines = [line for log in logs for line in log.splitlines()]
    worst = (x for word in ("not trimmed", "rror", "warning", "") for x in lines if word in x)
    return next(worst, "a step failed")


def _device(trimmed: Path, full: Path) -> Iterator[str]:
    for path in sorted(path for pattern in _DEVICE_CODE for path in full.glob(pattern)):
        # It is missing if another architecture's IR stands in for this one's.
        other = trimmed / path.name
        if other.exists() and path.read_bytes() != other.read_bytes():
            yield f"{path.name} differs"
    for path in sorted(full.glob("*.stub.c")):
        ours, theirs = (registered(p.read_text("latin-1")) for p in (trimmed / path.name, path))
        yield from _compare("registered", ours, theirs)


def _host(trimmed: Path, full: Path) -> Iterator[str]:
    """The code itself may differ: what GCC inlines depends on the order of all that it has read."""
    for path in sorted(trimmed.glob("*.o")):
        ours, theirs = elf.effects(str(path)), elf.effects(str(full / path.name))
        yield from _compare("defined", ours.strong, theirs.strong)
        variables = ({v for v in e.variables if not _INERT.match(v)} for e in (ours, theirs))
        yield from _compare("a variable", *map(frozenset, variables))
        if ours.initialisers != theirs.initialisers:
            yield "the static initialisers differ"
        if lost := ours.undefined & theirs.weak:
            yield f"{min(lost)} has lost its definition"


def _compare(what: str, trimmed: frozenset[str], full: frozenset[str]) -> Iterator[str]:
    if trimmed != full:
        name = min(trimmed ^ full)
        yield f"{name} is {what} only in the {'full' if name in full else 'trimmed'} build"
