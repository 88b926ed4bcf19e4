"""The files and folders whose change makes an editable install rebuild."""

import glob
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cuwheel._config.target import HEADERS, LANGUAGES, Target
from cuwheel._runtime.rebuild import names_in, state_of

CONFIGURATION = ("pyproject.toml", "setup.py", "setup.cfg")

_CYTHON = (".pxd", ".pxi")
_SECOND = 10**9
_INSTALLED = re.compile(r"/(usr(?!/src/)|lib|lib64|opt/rh)/|(.*/)?(site|dist)-packages/")
# Equal to no state and to no listing, so the next import builds again.
_UNSURE = "changed during the build"


def now() -> int:
    """In nanoseconds, and a little early, because file systems read a clock that lags."""
    return time.time_ns() - _SECOND // 50


def snapshot(
    targets: Sequence[Target], read: Iterable[str], installations: Sequence[str], began: int
) -> dict[str, Any]:
    """`read` is what went into a build of `targets`, and `began` is its `now()`.

    There are thousands of installed headers. An upgrade replaces them, which their folders show.
    """
    prefixes = (*installations, sys.prefix, sys.base_prefix)
    installed = tuple(os.path.join(path, "") for path in prefixes if not _holds_project(path))
    own, foreign = set(), set()
    for path in map(_relative, read):
        if _INSTALLED.match(path) or path.startswith(installed):
            foreign.add(os.path.dirname(path))
        else:
            own.add(path)
    patterns = [p for target in targets for p in (*target.all_sources, *target.depends)]
    patterns += [path for target in targets for path in target.extra_objects]
    listed = {path for pattern in patterns for path in _matches(pattern)}
    folders = {os.path.dirname(path) or os.curdir for path in own | listed}
    folders.update(folder for pattern in patterns for folder in _on_the_way(pattern))
    folders.update(_relative(f) for t in targets for f in (*t.include_dirs, *t.library_dirs))
    if any(path.endswith(".pyx") for path in listed):
        listed.update(
            f"{folder}/{name}" for folder in folders for name in names_in(folder, _CYTHON)
        )
    own |= listed
    suffixes = {"", *LANGUAGES, *HEADERS, *(Path(path).suffix.lower() for path in own)}

    files: dict[str, object] = {path: state_of(path) for path in CONFIGURATION}
    files |= {path: state_of(path) or _UNSURE for path in sorted(own)}
    files |= {path: _UNSURE for path in files if _is_newer(path, began)}
    return {
        "files": files | {path: state_of(path) for path in sorted(foreign)},
        "folders": {folder: _listing(folder, suffixes, began) for folder in sorted(folders)},
        "suffixes": suffixes,
        "began": began,
    }


def _holds_project(folder: str) -> bool:
    return Path.cwd().is_relative_to(folder)


def _relative(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _matches(pattern: str) -> list[str]:
    found = [pattern] if os.path.isfile(pattern) else glob.glob(pattern, recursive=True)
    return [_relative(path) for path in found if os.path.isfile(path)]


def _on_the_way(pattern: str) -> Iterator[str]:
    """The folders in which a new name could give the pattern another match."""
    path = Path(pattern)
    for step in (path, *path.parents):
        if glob.has_magic(str(step)):
            folders = step if step.name == "**" else step.parent
            for found in glob.glob(os.path.join(os.curdir, folders, ""), recursive=True):
                # The build's own are written during every build.
                if not _is_built(Path(found)):
                    yield os.path.normpath(found)


def _listing(folder: str, suffixes: Collection[str], began: int) -> object:
    names = names_in(folder, suffixes)
    sources = (name for name in names if name.lower().endswith((*LANGUAGES, *HEADERS)))
    is_late = any(_is_newer(os.path.join(folder, name), began) for name in sources)
    return _UNSURE if is_late else names


def _is_built(folder: Path) -> bool:
    return folder.parts[:1] == ("build",) or "__pycache__" in folder.parts


def _is_newer(path: str, began: int) -> bool:
    state = state_of(path)
    # Some file systems round down, by as much as two seconds.
    return state is not None and state[-1] + (0 if state[-1] % _SECOND else 2 * _SECOND) >= began
