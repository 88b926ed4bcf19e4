"""The folder that outlives builds.

An entry is one zip file, written under another name and renamed, so it is whole or absent, and its
checksums turn damage into a miss. No fault of the folder ever fails a build.
"""

import contextlib
import hashlib
import os
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from cuwheel._messages import warn
from cuwheel._paths import change_time

_LAYOUT = "v1"
_OURS = re.compile(r"[0-9a-f]{64}-\w+\.(zip|partial)")
_LARGE_FILE = 1 << 20
_CLOCK_GRAIN = 2.0
_SECOND = 10**9
_EARLIEST_DATE = 10**9 * _SECOND


def sha256(data: bytes | str) -> str:
    return hashlib.sha256(os.fsencode(data)).hexdigest()


def signature(path: str) -> str | None:
    """Changes whenever the file does, because no program can set ctime. Raises OSError.

    None for a made-up date, such as the 1970 that a reproducible image gives all its files.
    """
    s = os.stat(path)
    if (changed := change_time(path, s)) < _EARLIEST_DATE:
        return None
    return f"{s.st_dev} {s.st_ino} {s.st_size} {s.st_mtime_ns} {changed}"


@cache
def own_digest() -> str:
    """Of cuwheel's code, for what only the very same version may read."""
    walk = os.walk(os.path.dirname(__file__))
    paths = sorted(f"{at}/{name}" for at, _, names in walk for name in names)
    code = (Path(path).read_bytes() for path in paths if path.endswith((".py", ".cpp", ".h")))
    return sha256(b"\0".join(code))


def default_folder(environ: Mapping[str, str]) -> str:
    if sys.platform == "win32" and environ.get("LOCALAPPDATA"):
        return os.path.join(environ["LOCALAPPDATA"], "cuwheel", "Cache")
    return os.path.join(environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "cuwheel")


def open_cache(setting: str | None, environ: Mapping[str, str]) -> "Cache":
    """`setting` is that of cache-dir."""
    folder = setting or default_folder(environ)
    return Cache(None if folder.lower() in ("off", "false", "no", "0") else folder)


class Cache:
    def __init__(self, folder: str | None) -> None:
        """No folder turns it off."""
        self.folder = Path(folder).absolute() if folder else None
        self._writable = self.folder is not None

    def entries(self, key: str) -> Iterator[tuple[Path, zipfile.ZipFile]]:
        """What is stored under `key`, the last used first. Reading a member may raise anything."""
        if self.folder is None:
            return
        found = []
        with contextlib.suppress(OSError):
            folder = self.folder / _LAYOUT / key[:2]
            names = [n for n in os.listdir(folder) if n.startswith(key) and n.endswith(".zip")]
            found = sorted(map(folder.joinpath, names), key=lambda path: -path.stat().st_mtime_ns)
        for path in found:
            try:
                archive = zipfile.ZipFile(path)
            except Exception:  # Damage shows as any of a dozen kinds.
                continue
            with archive:
                if archive.comment == path.stem.encode():
                    yield path, archive

    def used(self, path: Path) -> None:
        with contextlib.suppress(OSError):
            os.utime(path)

    def put(
        self, key: str, variant: str, members: Mapping[str, bytes], compress: bool = True
    ) -> None:
        if self.folder is None or not self._writable:
            return
        folder, name = self.folder / _LAYOUT / key[:2], f"{key}-{variant[:16]}"
        partial = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            handle, partial = tempfile.mkstemp(".partial", f"{key}-", folder)
            with open(handle, "wb") as file:
                method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
                with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
                    archive.comment = name.encode()
                    for member, data in members.items():
                        archive.writestr(member, data)
                os.chmod(partial, folder.stat().st_mode & 0o666)
            os.replace(partial, folder / f"{name}.zip")
        except OSError as error:
            with contextlib.suppress(OSError):
                os.unlink(partial or "")
            # Windows does not replace an entry that another build is reading.
            if sys.platform == "win32" and os.path.exists(folder / f"{name}.zip"):
                return
            self._writable = False
            warn(f"the cache in {self.folder} cannot be written ({error.strerror}); set cache-dir.")

    def recall(self, question: str) -> str | None:
        for path, archive in self.entries(sha256(question)):
            with contextlib.suppress(Exception):
                answer = os.fsdecode(archive.read("answer"))
                self.used(path)
                return answer
        return None

    def remember(self, question: str, answer: str) -> None:
        self.put(sha256(question), "answer", {"answer": os.fsencode(answer)})

    def digest(self, path: str) -> str:
        """Of a file's contents. For a compiler's hundred megabytes it is remembered."""
        s = os.stat(path)
        if s.st_size < _LARGE_FILE:
            with open(path, "rb") as file:
                return sha256(file.read())
        changed = change_time(path, s)
        question = f"digest {path} {s.st_dev} {s.st_ino} {s.st_size} {s.st_mtime_ns} {changed}"
        settled = time.time() - changed / _SECOND > _CLOCK_GRAIN
        if not (answer := self.recall(question)):
            answer = sha256(Path(path).read_bytes())
            if settled and os.path.isabs(path):
                self.remember(question, answer)
        return answer

    def files(self) -> list[tuple[Path, os.stat_result]]:
        """All that cuwheel wrote, the least recently used first."""
        found = [(Path(path), stat) for path, stat in self._scan()]
        return sorted(found, key=lambda item: item[1].st_mtime_ns)

    def _scan(self) -> Iterator[tuple[str, os.stat_result]]:
        for start in (f"{number:02x}" for number in range(256)) if self.folder else ():
            with contextlib.suppress(OSError):
                for entry in list(os.scandir(f"{self.folder}/{_LAYOUT}/{start}")):
                    if entry.name.startswith(start) and _OURS.fullmatch(entry.name):
                        with contextlib.suppress(OSError):
                            yield entry.path, entry.stat(follow_symlinks=False)

    def trim(self, limit: int) -> int:
        """Remove entries until the rest fit `limit`. Returns the bytes that remain."""
        size = sum(stat.st_size for _, stat in self._scan())
        for path, stat in self.files() if size > limit or not limit else ():
            if size <= limit and limit:
                break
            with contextlib.suppress(OSError):
                path.unlink()
                size -= stat.st_size
        return size
