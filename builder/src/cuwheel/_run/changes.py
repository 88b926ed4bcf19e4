"""Telling whether a path may have led to something else at some moment since a run began."""

import os
import stat
from pathlib import Path

from cuwheel._paths import change_time

_SECOND = 10**9


class Changes:
    """Goes by ctime, which no program can set, and which a rename moves too."""

    def __init__(self, marker: Path) -> None:
        """`marker` is written, to read the file system's own clock."""
        marker.write_bytes(b"")
        self._start = change_time(str(marker), marker.stat())
        self._settled: dict[str, tuple[int, int]] = {}

    def settle(self, folder: str) -> None:
        """Note, before any compiler runs, which folders lie on the way to this one."""
        path = Path(os.path.realpath(folder))
        for step in (path, *path.parents):
            if step.is_dir():
                self._settled[str(step)] = _identity(step.stat())

    def touched(self, path: str) -> bool:
        """The file or folder itself. For a folder, that includes its list of names."""
        return self._is_recent(change_time(path, os.stat(path)))

    def redirected(self, path: str) -> bool:
        """A link or a folder on the way is new, or has been moved. Raises OSError."""
        os.stat(path)  # So that links do not loop.
        at, parts = os.getcwd(), list(Path(path).parts)
        while parts:
            step = os.path.normpath(os.path.join(at, parts.pop(0)))
            status = os.lstat(step)
            if stat.S_ISLNK(status.st_mode):
                if self._is_recent(change_time(step, status)):
                    return True
                parts[:0] = Path(os.readlink(step)).parts
                continue
            if stat.S_ISDIR(status.st_mode) and self._was_moved(step, status):
                return True
            at = step
        return False

    def _was_moved(self, folder: str, status: os.stat_result) -> bool:
        known = self._settled.get(folder)
        if known and known != _identity(status):
            return True
        # A move marks the folder and its parent. So does a new file in each, as in /tmp, but that
        # also sets the folder's mtime.
        changed = change_time(folder, status)
        if self._is_recent(changed) and self.touched(os.path.dirname(folder)):
            return not known or status.st_mtime_ns < changed
        self._settled[folder] = _identity(status)
        return False

    def _is_recent(self, time: int) -> bool:
        # Some file systems round down, by as much as two seconds.
        return time + (0 if time % _SECOND else 2 * _SECOND) >= self._start


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
