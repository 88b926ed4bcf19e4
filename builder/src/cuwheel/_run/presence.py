"""Which files exist among those that an `#include` could find."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from cuwheel._paths import comparable

PRECOMPILED = ".gch"


@dataclass
class Searches:
    """What some tasks have looked for, all together."""

    tasks: set[str] = field(default_factory=set)
    """Their folders."""
    folders: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    present: set[str] = field(default_factory=set)
    """The files that `names` gave in `folders`."""
    absent: set[str] = field(default_factory=set)
    """The paths that a linker tried in vain."""

    def add(self, other: "Searches") -> None:
        for name, values in vars(other).items():
            getattr(self, name).update(values)


class Presence:
    """Looks at each path once, so it stands for one moment."""

    def __init__(self) -> None:
        self.listing = cache(_listing)
        self._is_file = cache(_is_file)

    def among(self, folders: Iterable[str], names: Iterable[str]) -> set[str]:
        """Each file that one of `names` could resolve to."""
        by_top: dict[str, list[str]] = {}
        for name in names:
            by_top.setdefault(comparable(name).partition("/")[0], []).append(name)
        paths = set()
        for folder in folders:
            start = os.path.join(folder, "")
            for top in by_top.keys() & self.listing(folder):
                paths.update([start + name for name in by_top[top]] if top else by_top[top])
        return set(filter(self._is_file, paths))


def _is_file(path: str) -> bool:
    # Precompiled headers may come as a folder.
    return os.path.exists(path) if path.endswith(PRECOMPILED) else os.path.isfile(path)


def _listing(folder: str) -> set[str]:
    try:
        return {"", "/", ".", "..", *map(comparable, os.listdir(folder))}
    except OSError:
        return set()
