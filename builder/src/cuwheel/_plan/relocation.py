"""Names for the folders that move between builds, such as pip's temporary environments."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from cuwheel._paths import comparable, with_slashes


@dataclass(frozen=True)
class Relocation:
    folders: Mapping[str, str]
    """Name to folder, the most specific first."""

    @classmethod
    def around(cls, named: Mapping[str, str], paths: Iterable[str]) -> "Relocation":
        """The `named` folders, and the installed package that each of `paths` lies in."""
        folders = {name: with_slashes(path) for name, path in named.items()}
        folders = {name: path for name, path in folders.items() if path.count("/") > 1}
        for path in map(with_slashes, paths):
            if match := re.search(r"(?:^\w:)?/.*/(?:site|dist)-packages/([^/]+)", path):
                folders.setdefault(match[1], match[0])
        return cls(dict(sorted(folders.items(), key=lambda item: -len(item[1]))))

    def hide(self, text: str) -> str:
        for name, folder in self.folders.items():
            if comparable(folder) in comparable(text):
                text = _pattern(folder).sub(f"<{name}>", text)
        return text

    def reveal(self, text: str) -> str:
        if "<" in text:
            for name, folder in self.folders.items():
                text = text.replace(f"<{name}>", folder)
        return text


@cache
def _pattern(folder: str) -> re.Pattern[str]:
    pattern = rf"{re.escape(folder)}(?![\w.+-])"
    if sys.platform == "win32":
        return re.compile(pattern.replace("/", r"[/\\]"), re.IGNORECASE)
    return re.compile(pattern)
