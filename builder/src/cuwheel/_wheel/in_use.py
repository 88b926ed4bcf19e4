"""Replacing and removing binaries that a process may have loaded.

Windows allows neither, but does let such a file be renamed. A later build removes it.
"""

import contextlib
import os
import sys
from pathlib import Path

SET_ASIDE = ".*.cuwheel-old"


def replace(new: Path, path: Path) -> None:
    try:
        new.replace(path)
    except PermissionError as refusal:
        _set_aside(path, refusal)
        new.replace(path)
    _sweep(path.parent)


def remove(path: Path) -> None:
    try:
        path.unlink()
    except PermissionError as refusal:
        _set_aside(path, refusal)
    _sweep(path.parent)


def _set_aside(path: Path, refusal: PermissionError) -> None:
    if sys.platform != "win32":
        raise refusal
    path.rename(path.with_name(SET_ASIDE.replace("*", f"{path.name}.{os.urandom(4).hex()}")))


def _sweep(folder: Path) -> None:
    for path in folder.glob(SET_ASIDE) if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            path.unlink()
