"""What the user reads: errors, warnings and progress."""

import contextlib
import difflib
import errno
import os
import sys
from collections.abc import Iterable, Iterator

_listeners: list[list[str]] = []
_ERASE_LINE = "\r\x1b[K"
_has_live_line = False


class UserError(Exception):
    """A fault that the user can fix. The text names the cause and the fix."""


def say(text: str) -> None:
    end_live_line()
    print(f"cuwheel: {text}", file=sys.stderr, flush=True)


def on_terminal() -> bool:
    """Windows' console would print the codes that erase a line."""
    return sys.platform != "win32" and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def say_live(text: str) -> None:
    """On a terminal, in place of the last such line. Whatever is said next erases it."""
    global _has_live_line
    try:
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except (OSError, ValueError):
        width = 80
    # A line that wraps could not be erased.
    line = "".join(c if c.isascii() and c.isprintable() else "?" for c in f"cuwheel: {text}")
    print(_ERASE_LINE + line[: width - 1], end="", file=sys.stderr, flush=True)
    _has_live_line = True


def end_live_line() -> None:
    global _has_live_line
    if _has_live_line:
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
    _has_live_line = False


def warn(text: str) -> None:
    for listener in _listeners:
        listener.append(text)
    say(f"warning: {text}")


@contextlib.contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The list grows as warnings are given."""
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows a complaint about an unknown word."""
    choices = list(known)
    nearest = difflib.get_close_matches(word, choices, n=1)
    listed = f"Choose from: {', '.join(choices)}."
    return f"Did you mean {nearest[0]!r}? {listed}" if nearest else listed


@contextlib.contextmanager
def reported() -> Iterator[None]:
    """End the process with one message, and no traceback, for what is not our bug."""
    try:
        yield
    except UserError as error:
        raise SystemExit(f"cuwheel: error: {error}") from None
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = " Free some disk space and build again." if full else ""
        raise SystemExit(f"cuwheel: error: {error}.{fix}") from None
    except KeyboardInterrupt:
        say("interrupted")
        raise SystemExit(130) from None
