"""Where work goes. Inside the package a device is a GPU's ordinal, or None for the CPU."""

from __future__ import annotations

import functools
import os
import re
import threading
from collections.abc import Callable
from typing import Literal, TypeAlias, TypeVar

from cukernels import _core
from cukernels._errors import NoDeviceError, OutOfMemoryError
from cukernels._messages import log, warn

T = TypeVar("T")

_NAME = re.compile(r"cpu|cuda(?::(?P<gpu>[0-9]{1,9}))?")
_SIZE = re.compile(r"\s*([0-9]+(?:\.[0-9]+)?)\s*(?:([kmgt])(i?)b?|b)?\s*", re.IGNORECASE)
_MINIMUM_CAPABILITY = (6, 0)


class DeviceBase:
    """The base of Device, by which this module knows one."""

    __slots__ = ("_gpu",)
    _gpu: int | None


DeviceLike: TypeAlias = str | DeviceBase | None


class _Entered(threading.local):
    """A thread's `with` blocks, innermost last: each Device or Stream, and its device."""

    def __init__(self) -> None:
        self.blocks: list[tuple[object, int | None]] = []

    def leave(self, block: object) -> None:
        """Generators and coroutines end their blocks in any order."""
        for at in reversed(range(len(self.blocks))):
            if self.blocks[at][0] is block:
                del self.blocks[at]
                return
        raise RuntimeError(
            f"the `with` block of {block!r} did not begin in this thread. A block belongs to one "
            "thread, so end it before a yield that another thread resumes."
        )


entered = _Entered()
native = functools.cache(_core.backend)
properties = functools.cache(_core.properties)


def backend() -> Literal["cuda", "cpu"]:
    """Return "cuda" if the CUDA module is loaded, which requires a suitable GPU, else "cpu".

    This does not initialise CUDA, so it is safe before a fork. `python -m cukernels` says why the
    backend was chosen.
    """
    return _core.__cuwheel__["backend"]


def name_of(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"cuda:{gpu}"


def _minimum_memory() -> int:
    text = os.environ.get("CUKERNELS_MIN_GPU_MEMORY", "").strip() or "0"
    if not (match := _SIZE.fullmatch(text)):
        raise ValueError(f"CUKERNELS_MIN_GPU_MEMORY must be a size such as 8GiB, not {text!r}.")
    number, prefix, binary = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(float(number) * (1024 if binary else 1000) ** power)


def _why_too_old(gpu: int) -> str:
    major, minor = capability = properties(gpu)[1]
    if capability >= _MINIMUM_CAPABILITY:
        return ""
    return f"its compute capability is {major}.{minor}, and cukernels requires 6.0"


@functools.cache
def survey() -> dict[int, str]:
    """Every visible GPU, with why it is passed over, or "" if it is not."""
    minimum, reasons = _minimum_memory(), {}
    for gpu in range(_core.gpu_count()):
        name, _, memory, _ = properties(gpu)
        reasons[gpu] = _why_too_old(gpu)
        if memory < minimum and not reasons[gpu]:
            reasons[gpu] = (
                f"it has {memory >> 20} MiB of memory, and CUKERNELS_MIN_GPU_MEMORY asks for "
                f"{minimum >> 20} MiB"
            )
        if reasons[gpu]:
            warn(f"cukernels passes over cuda:{gpu} ({name}): {reasons[gpu]}.")
    return reasons


@functools.cache
def _default_device() -> int | None:
    candidates = [gpu for gpu, reason in survey().items() if not reason]
    for gpu in candidates:
        try:
            native(gpu)
        except NoDeviceError as error:
            if gpu == candidates[-1]:
                raise
            log.debug("passing over cuda:%d: %s", gpu, error)
        else:
            log.debug("the default device is cuda:%d (%s)", gpu, properties(gpu)[0])
            return gpu
    log.debug("the default device is cpu")
    return None


def resolve(device: DeviceLike) -> int | None:
    """Return the device that an argument names."""
    if device is None:
        return entered.blocks[-1][1] if entered.blocks else _default_device()
    if isinstance(device, DeviceBase):
        return device._gpu
    match = _NAME.fullmatch(device) if isinstance(device, str) else None
    if match is None:
        error = ValueError if isinstance(device, str) else TypeError
        raise error(f'device must be "cpu", "cuda", "cuda:N" or None, not {device!r}.')
    if device == "cpu":
        return None
    if backend() != "cuda":
        reason = _core.__cuwheel__["reason"].rstrip(".")
        raise NoDeviceError(
            f'device="{device}" requires the CUDA backend, which is not loaded: {reason}. '
            'Pass device="cpu", or None for the best device there is.'
        )
    if match["gpu"]:
        if reason := _why_too_old(int(match["gpu"])):
            raise NoDeviceError(f'{device} cannot be used: {reason}. Pass device="cpu".')
        return int(match["gpu"])
    gpu = next((gpu for _, gpu in reversed(entered.blocks) if gpu is not None), None)
    if gpu is None and (gpu := _default_device()) is None:
        reasons = "; ".join(f"cuda:{gpu}: {reason}" for gpu, reason in survey().items())
        raise NoDeviceError(f'every GPU was passed over ({reasons}). Pass device="cpu".')
    return gpu


def place(work: Callable[[int | None], T], device: DeviceLike) -> T:
    """Do work on host inputs. If no device was named and the GPU is full, it moves to the CPU."""
    may_move = device is None
    try:
        gpu = resolve(device)
        may_move = may_move and gpu is not None
        return work(gpu)
    except OutOfMemoryError as error:
        if not may_move:
            raise
        warn(f"The GPU is full, so cukernels does this on the CPU: {error}")
    return work(None)


def on_device_or_cpu(restore: Callable[[str], T], device: str) -> T:
    """Something pickled on a GPU that this process lacks comes back on the CPU."""
    try:
        return restore(device)
    except NoDeviceError:
        return restore("cpu")
