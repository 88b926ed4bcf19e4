"""Names for the folders that move between builds, such as pip's temporary environments."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Relocation:
    folders: Mapping[str, str]
    """Name to folder, the most specific first."""

    @classmethod
    def around(cls, named: Mapping[str, str], paths: Iterable[str]) -> "Relocation":
        """The `named` folders, and the installed package that each of `paths` lies in."""
        folders = {name: path for name, path in named.items() if path.count("/") > 1}
        for path in paths:
            if match := re.search(r"/.*/(?:site|dist)-packages/([^/]+)", path):
                folders.setdefault(match[1], match[0])
        return cls(dict(sorted(folders.items(), key=lambda item: -len(item[1]))))

    def hide(self, text: str) -> str:
        for name, folder in self.folders.items():
            if folder in text:
                text = re.sub(rf"{re.escape(folder)}(?![\w.+-])", f"<{name}>", text)
        return text

    def reveal(self, text: str) -> str:
        if "<" in text:
            for name, folder in self.folders.items():
                text = text.replace(f"<{name}>", folder)
        return text
