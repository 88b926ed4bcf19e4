"""Paths, and when they changed, alike on every system."""

import os
import sys

if sys.platform == "win32":
    from cuwheel import _win32


def with_slashes(path: str) -> str:
    """Windows takes these too, and no tool mistakes them for escapes."""
    return path.replace(os.sep, "/")


def comparable(path: str) -> str:
    """Equal for two spellings that the system takes for one."""
    return with_slashes(path).lower() if sys.platform == "win32" else path


def from_here(path: str) -> str:
    """Relative to the current folder, or absolute if it is on another drive."""
    try:
        return with_slashes(os.path.relpath(path))
    except ValueError:
        return with_slashes(os.path.abspath(path))


def change_time(path: str, status: os.stat_result) -> int:
    """In nanoseconds. No program sets it, so an edit cannot hide from it. Raises OSError."""
    if sys.platform == "win32":
        return _win32.change_time(path, of_link=bool(status.st_reparse_tag))
    return status.st_ctime_ns
