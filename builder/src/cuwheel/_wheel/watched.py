"""The files and folders whose change makes an editable install rebuild."""

import glob
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import takewhile
from pathlib import Path
from typing import Any

from cuwheel._cache import sha256
from cuwheel._config.arguments import INCLUDE_FOLDERS, Arguments, unpack
from cuwheel._config.environment import flags_from
from cuwheel._config.target import HEADERS, LANGUAGES, Override, Target
from cuwheel._paths import comparable, with_slashes
from cuwheel._runtime.rebuild import names_in, state_of

CONFIGURATION = ("pyproject.toml", "setup.py", "setup.cfg")

_CYTHON = (".pxd", ".pxi")
_SECOND = 10**9
_INSTALLED = re.compile(
    r"/(usr(?!/src/)|lib|lib64|opt/rh)/|\w:/program files|(.*/)?(site|dist)-packages/"
)
# Equal to no state and to no listing, so the next import builds again.
_UNSURE = "changed during the build"


def now() -> int:
    """In nanoseconds, and a little early, because file systems read a clock that lags."""
    return time.time_ns() - _SECOND // 50


def snapshot(
    targets: Sequence[Target],
    read: Iterable[str],
    installations: Sequence[str],
    began: int,
    rewritten: Mapping[str, str],
) -> dict[str, Any]:
    """`read` is what went into a build of `targets`, and `began` is its `now()`.

    `rewritten` is from the snapshot before. There are thousands of installed headers. An upgrade
    replaces them, which their folders show.
    """
    prefixes = (*installations, sys.prefix, sys.base_prefix)
    installed = tuple(comparable(os.path.join(p, "")) for p in prefixes if not _holds_project(p))
    # A module may link a library that the same build has just made.
    made = {target.file_name for target in targets if target.kind == "library"}
    own, foreign = set(), set()
    for path in map(_relative, read):
        if _INSTALLED.match(comparable(path)) or comparable(path).startswith(installed):
            foreign.add(os.path.dirname(path))
        elif os.path.basename(path) not in made:
            own.add(path)
    patterns = [p for target in targets for p in (*target.all_sources, *target.depends)]
    patterns += [path for target in targets for path in target.extra_objects]
    listed = {path for pattern in patterns for path in _matches(pattern)}
    if any(path.endswith(".pyx") for path in listed):
        listed.update(_for_cython(targets))
    own |= listed

    options = [(target, _options(target)) for target in targets]
    folders = {os.path.dirname(path) or os.curdir for path in own}
    for target, arguments in options:
        folders.update(map(_relative, (*target.include_dirs, *arguments.values(*INCLUDE_FOLDERS))))
    folders |= _below(folders, folders | foreign)
    folders.update(folder for pattern in patterns for folder in _on_the_way(pattern))
    suffixes = {"", *LANGUAGES, *HEADERS, *(Path(path).suffix.lower() for path in own)}
    # These may be absent. Only a cached link tells which of them it has read.
    named = {_relative(path) for each in options for path in _named(*each) if path}
    named = {path for path in named if os.path.basename(path) not in made}

    late = _Late(began, rewritten)
    files: dict[str, object] = {path: state_of(path) for path in (*CONFIGURATION, *sorted(named))}
    files |= {path: state_of(path) or _UNSURE for path in sorted(own)}
    files |= {path: _UNSURE for path in files if late.is_unsure(path)}
    return {
        "files": files | {path: state_of(path) for path in sorted(foreign)},
        "folders": {folder: _listing(folder, suffixes, late) for folder in sorted(folders)},
        "suffixes": suffixes,
        "rewritten": late.digests,
        "began": began,
    }


class _Late:
    """The files that were written during a build."""

    def __init__(self, began: int, earlier: Mapping[str, str]) -> None:
        self._began, self._earlier = began, earlier
        self.digests: dict[str, str] = {}

    def is_unsure(self, path: str) -> bool:
        """One that two builds in a row have left the same is generated, as by a setup.py."""
        if not _is_newer(path, self._began):
            return False
        try:
            self.digests[path] = sha256(Path(path).read_bytes())
        except OSError:
            return True
        return self.digests[path] != self._earlier.get(path)


def _options(target: Target) -> Arguments:
    """Of all its compilers and linkers."""
    words = [word for given in astuple(flags_from(os.environ, None)) for word in given]
    parts: tuple[Target | Override, ...] = (target, *target.override)
    words += [word for part in parts for word in (*part.extra_compile_args, *part.nvcc_args)]
    words += [*target.cpu_compile_args, *target.extra_link_args, *target.cpu_link_args]
    return unpack(words)


def _named(target: Target, arguments: Arguments) -> list[str]:
    """The files beside sources and headers that its options lead to."""
    return [
        *arguments.response_files,
        *arguments.values("--version-script", "--script", "-T"),
        *arguments.libraries((*target.libraries, *target.cuda_libraries), target.library_dirs),
        *(word for word in arguments.words if word.endswith((".a", ".o", ".so", ".lib", ".obj"))),
    ]


def _for_cython(targets: Sequence[Target]) -> Iterator[str]:
    """It does not tell what it has read, so all that it could `cimport` or `include`."""
    for top in {os.curdir, *(folder for target in targets for folder in target.include_dirs)}:
        for at, folders, names in os.walk(top):
            folders[:] = [f for f in folders if not f.startswith(".") and f != "site-packages"]
            if not _is_built(Path(at)):
                found = (os.path.join(at, name) for name in names if name.endswith(_CYTHON))
                yield from (_relative(os.path.normpath(path)) for path in found)


def _below(searched: Iterable[str], used: Iterable[str]) -> set[str]:
    """The subfolders in which a name such as `lib/x.h` could come to shadow one in `used`."""
    tails: dict[str, set[tuple[str, ...]]] = {}
    for parts in (Path(folder).parts for folder in used):
        for at, part in enumerate(parts):
            tails.setdefault(part, set()).add(parts[at:])
    found: set[str] = set()
    for folder in searched:
        for tail in (t for name in names_in(folder, ()) for t in tails.get(name, ())):
            steps = (Path(folder, *tail[: count + 1]) for count in range(len(tail)))
            found.update(str(s) for s in takewhile(os.path.isdir, steps) if not _is_built(s))
    return found


def _holds_project(folder: str) -> bool:
    return Path.cwd().is_relative_to(folder)


def _relative(path: str) -> str:
    here = os.path.join(os.getcwd(), "")
    if comparable(path).startswith(comparable(here)):
        path = path[len(here) :]
    return with_slashes(path) or os.curdir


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


def _listing(folder: str, suffixes: Collection[str], late: _Late) -> object:
    names = names_in(folder, suffixes)
    sources = (name for name in names if name.lower().endswith((*LANGUAGES, *HEADERS)))
    # A list, so that each is noted.
    unsure = [name for name in sources if late.is_unsure(os.path.join(folder, name))]
    return _UNSURE if unsure else names


def _is_built(folder: Path) -> bool:
    return folder.parts[:1] == ("build",) or "__pycache__" in folder.parts


def _is_newer(path: str, began: int) -> bool:
    state = state_of(path)
    # Some file systems round down, by as much as two seconds.
    return state is not None and state[-1] + (0 if state[-1] % _SECOND else 2 * _SECOND) >= began
