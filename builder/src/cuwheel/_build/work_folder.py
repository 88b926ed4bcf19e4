"""The folder in which a build works. Nothing that a build did not put there is ever removed."""

import itertools
import os
import re
import shutil
from pathlib import Path

from cuwheel._paths import from_here

_MARKER = ".cuwheel"
_FALLBACK = "build/cuwheel"
# All that a build makes at the top of the folder: one folder for each task, and these. A new name
# must be added here, or it is taken for the user's.
_MADE = re.compile(
    r"\w+-[0-9a-f]{10}|nvidia-\w+|clangd|cython|nvidia-headers|start|probe\.d|compile_commands\.json"
    r"|build\.ninja|\.ninja_\w+|win_amd64|import-libraries"
)


def fresh(wanted: str) -> str:
    """A folder with nothing left of earlier builds, whose name all of NVIDIA's tools accept.

    If `wanted` is someone else's, it is the first of `wanted`-2, -3 and so on that is not.
    """
    if not _is_plain(from_here(f"{wanted}-2")):
        wanted = _FALLBACK
    names = itertools.chain([wanted], (f"{wanted}-{number}" for number in itertools.count(2)))
    folder = next(path for path in map(Path, map(from_here, names)) if _is_available(path))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    for path in folder.iterdir():
        if _MADE.fullmatch(path.name):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    return folder.as_posix()


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.][\w./+-]*", name, re.ASCII))


def _is_available(folder: Path) -> bool:
    if not folder.is_dir():
        return not os.path.lexists(folder)
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        return False
    names = os.listdir(folder)
    if not names or _MARKER in names:
        return True
    # The first release left no marker, but always wrote this stand-in for clangd.
    is_older = (folder / "clangd/texture_fetch_functions.h").is_file()
    return is_older and all(map(_MADE.fullmatch, names))
