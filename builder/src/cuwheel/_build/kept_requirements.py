"""Keeping an isolated build's requirements, which pip removes, for the rebuilds that follow."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._messages import UserError

# The temporary environments of pip, PDM and uv.
_TEMPORARY = re.compile(r".*[/\\]((pip|pdm)-build-env-|builds-v\d+[/\\])[^/\\]+(?=[/\\])")
_MARKER = ".cuwheel-requirements"


@dataclass(frozen=True)
class Kept:
    original: str
    copy: str

    def moved(self, text: str) -> str:
        """With the paths in it leading to the copy."""
        return text.replace(self.original, self.copy)


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.match(path))


def keep(build_base: str, path: Sequence[str]) -> Kept | None:
    """`path` is the build's sys.path. None if the build is not isolated."""
    original = next((match[0] for match in map(_TEMPORARY.match, path) if match), None)
    if original is None:
        return None
    # The dot keeps setuptools from looking for packages in it.
    folder = Path(build_base, f"cuwheel.{sys.implementation.cache_tag}").absolute()
    if os.path.lexists(folder):
        if not (folder / _MARKER).is_file():
            raise UserError(
                f"editable-rebuild keeps the build requirements in {folder}, which no build made. "
                "Move that away, or set editable-rebuild to off."
            )
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    (folder / _MARKER).touch()
    shutil.copytree(original, folder, symlinks=True, copy_function=_link, dirs_exist_ok=True)
    return Kept(original, str(folder))


def _link(source: str, copy: str) -> None:
    try:
        os.link(source, copy)
    except OSError:
        shutil.copy2(source, copy)
