"""Making builds in one tree take turns: they would share setuptools' folders, and ours.

A build may start others and wait for them, as `setup.py develop` does with pip. Those cannot wait
for its lock, so it names a second one in the environment, at which they take turns in the same way.
"""

import contextlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cuwheel._messages import say


@contextlib.contextmanager
def one_build_at_a_time() -> Iterator[None]:
    tree = os.stat(".")
    variable = f"_CUWHEEL_LOCK_{tree.st_dev}_{tree.st_ino}"
    inherited, own = os.environ.get(variable), f"{os.getpid()}-{os.urandom(8).hex()}"
    with contextlib.ExitStack() as stack:
        if not _lock(Path(), stack, wait=False):
            # A process may outlive the build that started it, and keep the variable.
            if inherited and _is_running(inherited.partition("-")[0]):
                _second_lock(inherited).touch()
                _wait_for(_second_lock(inherited), stack)
            elif not _is_held_by_ancestor(tree.st_ino):
                _wait_for(Path(), stack)
        os.environ[variable] = own
        try:
            yield
        finally:
            os.environ.pop(variable, None)
            if inherited:
                os.environ[variable] = inherited
            # Windows refuses while a process that outlives the build has it open.
            with contextlib.suppress(OSError):
                _second_lock(own).unlink()


def _second_lock(name: str) -> Path:
    return Path(tempfile.gettempdir(), f"cuwheel-lock-{name}")


def _wait_for(path: Path, stack: contextlib.ExitStack) -> None:
    if not _lock(path, stack, wait=False):
        say("waiting for another build in this folder")
        _lock(path, stack, wait=True)


def _lock(path: Path, stack: contextlib.ExitStack, wait: bool) -> bool:
    """Held until `stack` closes. False if another has it."""
    if sys.platform == "win32":
        return _lock_on_windows(path, stack, wait)
    import fcntl

    handle = os.open(path, os.O_RDONLY)
    stack.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        return True  # Some network file systems have no locks.
    # Closing would not release it while a forked process lives.
    stack.callback(fcntl.flock, handle, fcntl.LOCK_UN)
    return True


if sys.platform == "win32":
    import msvcrt

    from cuwheel import _win32

    def _lock_on_windows(path: Path, stack: contextlib.ExitStack, wait: bool) -> bool:
        """Only a file can be locked there, so one stands for the folder."""
        if path.is_dir():
            path = _second_lock(f"{path.stat().st_dev}-{path.stat().st_ino}")
        file = stack.enter_context(path.open("ab"))
        while True:
            with contextlib.suppress(PermissionError):
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                stack.callback(msvcrt.locking, file.fileno(), msvcrt.LK_UNLCK, 1)
                return True
            if not wait:
                return False
            time.sleep(0.1)


def _is_running(process: str) -> bool:
    if sys.platform == "win32":
        return process.isdigit() and _win32.is_running(int(process))
    try:
        os.kill(int(process), 0)
    except (ProcessLookupError, ValueError):
        return False
    except PermissionError:
        pass
    return True


def _is_held_by_ancestor(inode: int) -> bool:
    """For a build that was started with a clean environment. Only Linux tells."""
    with contextlib.suppress(OSError):
        locks = Path("/proc/locks").read_text()
        holders = re.findall(rf"^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:{inode} ", locks, re.M)
        process = str(os.getpid())
        while process != "0":
            if process in holders:
                return True
            status = Path("/proc", process, "stat").read_text(errors="replace")
            process = status.rpartition(")")[2].split()[1]
    return False
