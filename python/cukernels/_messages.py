"""Debug output, warnings and progress."""

import contextlib
import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from types import FrameType

log = logging.getLogger("cukernels")

_QUIET_SECONDS = 2.0


def _is_ours(frame: FrameType) -> bool:
    package = frame.f_globals.get("__package__")
    return isinstance(package, str) and package.partition(".")[0] == __package__


def warn(message: str) -> None:
    """Warn at the line of the user's code that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and _is_ours(frame):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives show(stage, done, total), which writes to stderr once the work has taken seconds.

    A terminal gets one line that changes. Setting the logger's level above WARNING silences it.
    """
    stream = sys.stderr if log.isEnabledFor(logging.WARNING) else None
    on_terminal = stream is not None and stream.isatty()
    due, shown = time.monotonic() + _QUIET_SECONDS, False

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, shown
        if stream is None or time.monotonic() < due:
            return
        due, shown = time.monotonic() + (0 if on_terminal else 5 * _QUIET_SECONDS), True
        line = f"cukernels: {stage}, {done / total:4.0%}"
        print(f"\r{line}" if on_terminal else f"{line}\n", end="", file=stream, flush=True)

    try:
        yield show
    finally:
        if shown and on_terminal:
            print(file=stream)
