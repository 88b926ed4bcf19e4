"""Deciding whether a task's stored outputs are what running it would give.

To the key, an entry adds the headers that any architecture read, by content, and which of the names
that they mention exist on the search path: a new header can change a build by shadowing an old one,
or through `__has_include`, without any listed file changing. A link's entry likewise adds the files
that the linker read, and those that it looked for in vain.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from cuwheel._cache import Cache, sha256
from cuwheel._config.arguments import INCLUDE_FILES
from cuwheel._config.includes import directives_in, names_in, read_source, without_comments
from cuwheel._config.probes import probed_names
from cuwheel._paths import comparable
from cuwheel._plan.relocation import Relocation
from cuwheel._run.changes import Changes
from cuwheel._run.presence import PRECOMPILED, Presence, Searches
from cuwheel._run.task_key import Key, Keys
from cuwheel._tasks import Task
from cuwheel._toolchain.host.gnu.linker import read_trace
from cuwheel._toolchain.host.interface import Host

_SUSPECT = (b"__DATE__", b"__TIME", b".incbin", b".INCBIN", b".include")
_UNLISTED_INPUT = re.compile(
    rb"\b__(?:DATE|TIME|TIMESTAMP)__\b|\.(?:incbin|INCBIN)\b|\.include(?:\s|\\t)*\\\""
    rb'|R"[^"]*\.include\s'
)


@dataclass(frozen=True)
class _Header:
    directives: str
    names: set[str]
    """That it might include."""
    is_volatile: bool
    """It reads the clock, or a file that no list names."""


class TaskCache:
    """For one run: files are read once, so anything edited after it began is never stored."""

    def __init__(self, store: Cache, relocation: Relocation, work: str, host: Host) -> None:
        self._store, self._relocation, self._host = store, relocation, host
        self._changes = Changes(Path(work, "start"))
        for folder in (os.curdir, *relocation.folders.values()):
            self._changes.settle(folder)
        self.keys = Keys(store, relocation, work, host)
        self._presence = Presence()
        self._reveal = cache(relocation.reveal)
        self._note_way = cache(self._changes.redirected)
        self._listed_before: dict[str, dict[str, set[str]]] = {}
        self._scan = cache(_scan)
        self.headers: set[str] = set()
        """That went into the tasks that were restored or saved."""
        self.searches = Searches()
        """Of the tasks that the cache now holds."""

    def restore(self, task: Task) -> str | None:
        """Put the task's outputs in place, and return its warnings. None is a miss."""
        key = self.keys.of(task)
        if not key:
            return None
        for path, archive in self._store.entries(key.digest):
            with contextlib.suppress(Exception):  # A header that is gone, or damage of any kind.
                entry = json.loads(archive.read("entry"))
                headers = {self._reveal(name): state for name, state in entry["headers"].items()}
                if not all(self.keys.is_unchanged(h, *state) for h, state in headers.items()):
                    continue
                if not (searches := self._search_again(task, key, headers, entry)):
                    continue
                # All are read first, so that damage leaves none behind.
                outputs = {out: archive.read(os.path.basename(out)) for out in task.outputs}
                for output, data in outputs.items():
                    Path(output).touch(0o777 if task.trace else 0o666)
                    Path(output).write_bytes(data)
                self._store.used(path)
                self.headers.update(headers)
                self.searches.add(searches)
                return self._relocation.reveal(entry["warnings"])
        self._look_before_running(task, key)
        return None

    def save(self, task: Task, warnings: str) -> None:
        own = f"{comparable(os.path.abspath(task.folder))}/"
        read = self._host.headers_read(task.folder)
        headers = sorted(h for h in read if not comparable(os.path.abspath(h)).startswith(own))
        self.headers.update(headers)
        with contextlib.suppress(OSError):  # A file went away during the build.
            if task.trace:
                self._save_link(task, os.fsdecode(Path(task.trace).read_bytes()), warnings)
            else:
                self._save(task, headers, warnings)

    def _search_again(
        self, task: Task, key: Key, headers: Iterable[str], entry: Mapping[str, Any]
    ) -> Searches | None:
        """None if a file has come or gone that would change what the task finds."""
        if task.trace:
            absent = set(map(self._reveal, entry["absent"]))
            return (
                None if any(map(os.path.exists, absent)) else Searches({task.folder}, absent=absent)
            )
        folders, names = _folders(key, headers), set(entry["names"])
        present = self._presence.among(folders, names)
        if self._fingerprint(present) != entry["seen"]:
            return None
        return Searches({task.folder}, folders, names, present)

    def _save_link(self, task: Task, trace: str, warnings: str) -> None:
        opened, absent = read_trace(trace)
        read = sorted(path for path in opened if not self.keys.is_built(path))
        self.headers.update(read)
        key = self.keys.of(task)
        if not (key and read and self.keys.can_watch(task, read)):
            return
        hide = self._relocation.hide
        entry = {
            "headers": {hide(path): self.keys.describe(path) for path in read},
            "absent": sorted(map(hide, absent)),
            "warnings": hide(warnings),
        }
        if not self.any_changed({*read, *key.files}):
            self._put(task, key, entry)
            self.searches.add(Searches({task.folder}, absent=absent))

    def _look_before_running(self, task: Task, key: Key) -> None:
        """What is seen now tells a busy folder, such as /tmp, from one that was swapped."""
        folders = _folders(key, task.inputs) if task.header_searches else set()
        self._listed_before[task.folder] = {
            folder: self._presence.listing(folder) for folder in folders
        }
        for folder in folders:
            with contextlib.suppress(OSError):
                self._note_way(folder)

    def _save(self, task: Task, headers: list[str], warnings: str) -> None:
        key = self.keys.of(task)
        if not key:
            return
        # The user's flags have sent the list elsewhere.
        if task.header_searches and not headers:
            return
        scanned = [self._scan(header) for header in headers]
        options = _as_directives(key)
        probed = probed_names("\n".join([options, *(header.directives for header in scanned)]))
        if probed is None or any(header.is_volatile for header in scanned):
            return
        first = names_in(os.fsencode(options))
        first.update(*(self._scan(path).names for path in task.inputs if path in headers))
        names = probed.union(first, *(header.names for header in scanned))
        # Only what the source or an option includes can be replaced by a precompiled header.
        names.update(name + PRECOMPILED for name in first)
        for folder in {folder for compiler in key.compilers for folder in compiler.folders}:
            # Names that a macro supplied.
            start = comparable(f"{folder}/")
            names |= {h[len(start) :] for h in headers if comparable(h).startswith(start)}
        self._presence = Presence()
        folders = _folders(key, headers)
        present = self._presence.among(folders, names)
        # It hides what went into it.
        if any(path.endswith(PRECOMPILED) for path in present):
            return
        hide = self._relocation.hide
        entry = {
            "headers": {hide(header): self.keys.describe(header) for header in headers},
            "names": sorted(names),
            "seen": self._fingerprint(present),
            "warnings": hide(warnings),
        }
        # Last, so that it also vouches for what was just read.
        if self.any_changed({*headers, *present, *key.files}):
            return
        if task.header_searches and self._any_gone(task, folders, probed):
            return
        self._put(task, key, entry)
        self.searches.add(Searches({task.folder}, folders, names, present))

    def _put(self, task: Task, key: Key, entry: Mapping[str, Any]) -> None:
        members = {os.path.basename(output): Path(output).read_bytes() for output in task.outputs}
        text = json.dumps(entry)
        # Compressing a binary would take as long as linking it.
        compress = not task.trace
        self._store.put(key.digest, sha256(text), {"entry": text.encode(), **members}, compress)

    def any_changed(self, paths: Iterable[str]) -> bool:
        is_built = self.keys.is_built
        # The work folder has links to headers elsewhere.
        paths = [os.path.realpath(path) if is_built(path) else path for path in paths]
        paths = [path for path in paths if not is_built(path)]
        ways = {path if os.path.islink(path) else os.path.dirname(path) or "." for path in paths}
        return any(map(self._changes.touched, paths)) or any(map(self._changes.redirected, ways))

    def _any_gone(self, task: Task, folders: Iterable[str], names: Iterable[str]) -> bool:
        """Whether a header that was only tested for may have been there when the compiler ran."""
        for folder in folders:
            if self.keys.is_built(f"{folder}/"):
                continue
            if self._changes.redirected(folder):
                return True
            for name in names:
                at, parts = folder, list(Path(comparable(name)).parts)
                while parts and parts[0] in self._presence.listing(at):
                    at = os.path.join(at, parts.pop(0))
                before = self._listed_before.get(task.folder, {}).get(at)
                if not parts or (before is not None and parts[0] not in before):
                    continue
                if self._changes.touched(at) or (at != folder and self._changes.redirected(at)):
                    return True
        return False

    def _fingerprint(self, present: Iterable[str]) -> str:
        paths = comparable(self._relocation.hide("\n".join(present))).split("\n")
        return sha256("\n".join(sorted(set(paths))))


def _folders(key: Key, headers: Iterable[str]) -> set[str]:
    """Where an `#include` may look."""
    searched = (folder for compiler in key.compilers for folder in compiler.folders)
    return {".", *searched, *map(_folder_of, headers)}


@cache
def _folder_of(path: str) -> str:
    return os.path.dirname(path) or "."


def _as_directives(key: Key) -> str:
    """The macros and headers that options give."""
    lines = []
    for compiler in key.compilers:
        lines += [f"#define {m.replace('=', ' ', 1)}" for m in compiler.arguments.values("-D")]
        lines += [f'#include "{name}"' for name in compiler.arguments.values(*INCLUDE_FILES)]
    return "\n".join(dict.fromkeys(lines))


def _scan(path: str) -> _Header:
    text = read_source(path)
    is_suspect = any(word in text for word in _SUSPECT)
    is_volatile = is_suspect and bool(_UNLISTED_INPUT.search(without_comments(text)))
    return _Header(directives_in(text), names_in(text), is_volatile)
