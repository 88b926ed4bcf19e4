"""Debug output and warnings."""

import logging
import sys
import warnings
from types import FrameType

log = logging.getLogger("cukernels")


def warn(message: str) -> None:
    """Warn at the line of the user's code that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)
