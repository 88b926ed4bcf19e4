"""What the user reads: errors, warnings and progress."""

import contextlib
import difflib
import errno
import sys
from collections.abc import Iterable, Iterator


class UserError(Exception):
    """A fault that the user can cure. The text names the cause and the cure."""


def say(text: str) -> None:
    print(f"cuwheel: {text}", file=sys.stderr, flush=True)


def warn(text: str) -> None:
    say(f"warning: {text}")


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
        cure = " Free some disk space and build again." if full else ""
        raise SystemExit(f"cuwheel: error: {error}.{cure}") from None
    except KeyboardInterrupt:
        say("interrupted")
        raise SystemExit(130) from None
