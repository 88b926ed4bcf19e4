"""Which backend was loaded, and what a `device` argument means."""

import re
from typing import Literal

from cukernels import _core
from cukernels._errors import NoDeviceError

_DEVICE = re.compile(r"cpu|cuda(?::(?P<gpu>[0-9]{1,9}))?")


def backend() -> Literal["cuda", "cpu"]:
    """Return "cuda" if work goes to a GPU by default, and "cpu" otherwise.

    This does not initialise CUDA, so it is safe before a fork. `python -m cukernels` says why the
    backend was chosen.
    """
    return _core.__cuwheel__["backend"]


def resolve(device: str | None) -> int | None:
    """Return the ordinal of the GPU that `device` names, or None for the CPU."""
    if device is None:
        device = backend()
    match = _DEVICE.fullmatch(device) if isinstance(device, str) else None
    if match is None:
        error = ValueError if isinstance(device, str) else TypeError
        raise error(f'device must be "cpu", "cuda", "cuda:N" or None, not {device!r}.')
    if device == "cpu":
        return None
    if backend() != "cuda":
        reason = _core.__cuwheel__["reason"].rstrip(".")
        raise NoDeviceError(
            f'device="{device}" needs the CUDA backend, which is not loaded: {reason}. '
            'Pass device="cpu", or None for the best device there is.'
        )
    return int(match["gpu"]) if match["gpu"] else _core.default_gpu()
