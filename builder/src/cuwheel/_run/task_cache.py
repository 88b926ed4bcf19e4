"""Deciding whether a task's stored outputs are what running it would give.

The key covers the commands, every file that they name (the compilers among them), and what the host
compiler says of itself. An entry adds the headers that any architecture read, by content, and which
of the names that they mention exist on the search path: a new header can change a build by
shadowing an old one, or through `__has_include`, without any listed file changing.
"""

import contextlib
import glob
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from cuwheel._cache import Cache, sha256
from cuwheel._config.includes import names_in
from cuwheel._plan.relocation import Relocation
from cuwheel._plan.tasks import Command, Task
from cuwheel._process import ToolError, ask

_UNLISTED_INPUT = re.compile(rb"\b__(?:DATE|TIME|TIMESTAMP)__\b|\.incbin\b|\.include +\\\"")
# Options that read or write files of their own, or that read the clock.
_UNCACHEABLE = re.compile(
    r"--coverage|-ftest-coverage|-f(auto-)?profile|-gsplit-dwarf|-fmodules|.*\b__(DATE|TIME)"
)
_MACRO = re.compile(r"(^|,)(-D|--define-macro)")
_COMMENT = re.compile(rb'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.S)


class TaskCache:
    """For one run: files are read once, so anything edited after `start` is never stored."""

    def __init__(self, store: Cache, relocation: Relocation, work: str) -> None:
        self._store, self._relocation, self._work = store, relocation, work
        marker = Path(work, "start")
        marker.write_bytes(b"")
        self._start = marker.stat().st_ctime_ns
        self._digest = cache(store.digest)
        self._is_file = cache(os.path.isfile)
        self._listing = cache(_listing)
        self._scan = cache(_scan)
        self._compiler = cache(self._ask_compiler)

    def restore(self, task: Task) -> str | None:
        """Put the task's outputs in place, and return its warnings. None is a miss."""
        key = self._key(task)
        for path, archive in self._store.entries(key) if key else ():
            with contextlib.suppress(Exception):  # A header that is gone, or damage of any kind.
                entry = json.loads(archive.read("entry"))
                headers = {
                    self._relocation.reveal(h): digest for h, digest in entry["headers"].items()
                }
                if any(self._digest(name) != digest for name, digest in headers.items()):
                    continue
                if self._fingerprint(self._present(task, headers, entry["names"])) != entry["seen"]:
                    continue
                for output in task.outputs:
                    Path(output).write_bytes(archive.read(os.path.basename(output)))
                self._store.used(path)
                return self._relocation.reveal(entry["warnings"])
        return None

    def save(self, task: Task, warnings: str) -> None:
        with contextlib.suppress(OSError):  # A file went away during the build.
            self._save(task, warnings)

    def _save(self, task: Task, warnings: str) -> None:
        key = self._key(task)
        if not key:
            return
        headers = sorted(h for h in _headers(task.folder) if not self._is_ours(h))
        names = set().union(*(self._scan(header)[0] for header in headers))
        for search in task.header_searches:
            # Names that a macro or an option supplied.
            names |= names_in(os.fsencode("#if " + " ".join(search)))
            for folder in self._compiler(search)[1]:
                names |= {h[len(folder) + 1 :] for h in headers if h.startswith(f"{folder}/")}
        self._is_file.cache_clear()
        self._listing.cache_clear()
        # A precompiled header hides what went into it.
        present = self._present(task, headers, names)
        if any(self._is_file(f"{path}.gch") for path in present):
            return
        read = [
            path for path in (*headers, *present, *self._named(task)) if not self._is_ours(path)
        ]
        if any(map(self._changed, read)) or any(self._scan(header)[1] for header in headers):
            return
        hide = self._relocation.hide
        entry = {
            "headers": {hide(header): self._digest(header) for header in headers},
            "names": sorted(names),
            "seen": self._fingerprint(present),
            "warnings": hide(warnings),
        }
        members = {os.path.basename(output): Path(output).read_bytes() for output in task.outputs}
        text = json.dumps(entry)
        self._store.put(key, sha256(text), {"entry": text.encode(), **members})

    def _key(self, task: Task) -> str | None:
        words = [word for step in task.steps for command in step.commands for word in command]
        if not (task.cacheable and self._store.folder) or any(map(_UNCACHEABLE.match, words)):
            return None
        hide = self._relocation.hide if task.relocatable else str
        # A path in a macro ends up in the code.
        parts = [
            w if _MACRO.search(w) or last == "-D" else hide(w) for last, w in pairwise(["", *words])
        ]
        parts += [*task.files.values(), *task.outputs, "" if task.relocatable else os.getcwd()]
        try:
            parts += [self._compiler(search)[0] for search in task.header_searches]
            parts += map(self._digest, self._named(task))
        except (ToolError, OSError):
            return None  # Running the task gives the better message.
        return sha256("\0".join(parts))

    def _named(self, task: Task) -> Iterator[str]:
        yield from task.inputs
        for path in (*task.symlinks.values(), *task.environment.values()):
            yield from (
                sorted(glob.glob(f"{glob.escape(path)}/*")) if os.path.isdir(path) else [path]
            )
        commands = [command for step in task.steps for command in step.commands]
        for word in dict.fromkeys(word for command in commands for word in command):
            for path in dict.fromkeys([word, *re.split("[=,@]", word)]):
                if not self._is_ours(path) and self._is_file(path):
                    yield path

    def _changed(self, path: str) -> bool:
        return max(os.stat(path).st_ctime_ns, os.lstat(path).st_ctime_ns) >= self._start

    def _is_ours(self, path: str) -> bool:
        return path.removeprefix("./").startswith(f"{self._work}/")

    def _ask_compiler(self, command: Command) -> tuple[str, list[str]]:
        """All that it reveals (programs, processor, predefined macros), and its search path."""
        said = ask(*command, "-E", "-v", "-dM", os.devnull)
        listed = said.partition("search starts here:\n")[2].partition("End of search list")[0]
        folders = [line[1:].rstrip("/") for line in listed.splitlines() if line.startswith(" ")]
        programs = [ask(*command, "-print-prog-name=as").strip()]
        programs += re.findall(r"^ (/.*?/cc1\w*) ", said, re.M)
        digests = [self._digest(path) for path in map(shutil.which, programs) if path]
        # Only the macros are sorted: GCC prints them in the order of their addresses.
        lines = self._relocation.hide(said).splitlines()
        lines.sort(key=lambda line: line if line.startswith("#define") else "")
        return sha256("\n".join(lines + digests)), folders

    def _present(self, task: Task, headers: Iterable[str], names: Iterable[str]) -> set[str]:
        """Each file that one of `names` could resolve to."""
        folders = {".", *(os.path.dirname(header) or "." for header in headers)}
        folders.update(f for search in task.header_searches for f in self._compiler(search)[1])
        by_top: dict[str, list[str]] = {}
        for name in names:
            by_top.setdefault(name.partition("/")[0], []).append(name)
        paths = (
            os.path.join(folder, name)
            for folder in folders
            for top in self._listing(folder).intersection(by_top)
            for name in by_top[top]
        )
        return set(filter(self._is_file, paths))

    def _fingerprint(self, present: Iterable[str]) -> str:
        return sha256("\n".join(sorted(self._relocation.hide("\n".join(present)).split("\n"))))


def _listing(folder: str) -> set[str]:
    try:
        return {"", ".", "..", *os.listdir(folder)}
    except OSError:
        return set()


def _scan(path: str) -> tuple[set[str], bool]:
    """The names that a file might include, and whether it reads the clock or an unlisted file."""
    text = Path(path).read_bytes()
    suspect = any(word in text for word in (b"__DATE__", b"__TIME", b".incbin", b".include "))
    volatile = suspect and bool(_UNLISTED_INPUT.search(_COMMENT.sub(rb"\1", text)))
    return names_in(text), volatile


def _headers(folder: str) -> set[str]:
    found = set()
    for depfile in Path(folder).glob("*.d"):
        text = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition(":")[2]
        for word in re.findall(r"(?:\\.|[^ \t\n\\])+", text):
            found.add(re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$"))
    return found
