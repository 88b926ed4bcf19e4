"""Devices and their memory pools."""

from __future__ import annotations

from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._arguments import as_integer
from cukernels._devices.placement import (
    DeviceBase,
    DeviceLike,
    entered,
    name_of,
    native,
    properties,
    resolve,
    survey,
)
from cukernels._errors import NoDeviceError


class MemoryInfo(NamedTuple):
    """A device's memory in bytes, whoever uses it."""

    free: int
    total: int


MemoryInfo.__module__ = "cukernels._device"  # The name that pickles have for it.


class Pool:
    """The memory that cukernels holds on one device. What is freed is kept for reuse."""

    __slots__ = ("_native",)  # A misspelt setting must not pass for one that was made.

    def __init__(self, gpu: int | None) -> None:
        self._native = native(gpu)

    @property
    def limit(self) -> int | None:
        """The most bytes that may be in use, or None. Going past it raises OutOfMemoryError."""
        return self._native.limit()

    @limit.setter
    def limit(self, value: SupportsIndex | None) -> None:
        self._native.set_limit(None if value is None else as_integer(value, "pool.limit", 0))

    def used_bytes(self) -> int:
        """Return the bytes that live arrays and indexes hold."""
        return self._native.used_bytes()

    def peak_bytes(self) -> int:
        """Return the most that `used_bytes` has been."""
        return self._native.peak_bytes()

    def free_bytes(self) -> int:
        """Return the bytes that are kept for reuse."""
        return self._native.cached_bytes()

    def total_bytes(self) -> int:
        """Return the bytes in use and those kept for reuse."""
        return self.used_bytes() + self.free_bytes()

    def free_all_blocks(self) -> None:
        """Wait for the device, and give the bytes that are kept for reuse back to the system."""
        self._native.release_cache()

    def __repr__(self) -> str:
        return f"<Pool: {self.used_bytes()} of {self.total_bytes()} bytes used, limit {self.limit}>"


class Device(DeviceBase):
    """The CPU or a GPU. In a `with` block it is where this thread's work goes by default.

    `device` is "cpu", "cuda", "cuda:N", or None for the current one. A Device equals its name, and
    can be passed wherever the name can.
    """

    __module__ = "cukernels"
    __slots__ = ("__weakref__",)

    def __init__(self, device: DeviceLike = None) -> None:
        self._gpu = resolve(device)

    @property
    def name(self) -> str:
        """The GPU's model, or "CPU"."""
        return "CPU" if self._gpu is None else properties(self._gpu)[0]

    @property
    def compute_capability(self) -> tuple[int, int] | None:
        """Such as (9, 0). None for the CPU."""
        return None if self._gpu is None else properties(self._gpu)[1]

    @property
    def total_memory(self) -> int:
        """In bytes."""
        return memory_info(device=self).total if self._gpu is None else properties(self._gpu)[2]

    @property
    def multiprocessors(self) -> int:
        """The GPU's multiprocessors, or the threads that work on the CPU."""
        return _core.thread_count() if self._gpu is None else properties(self._gpu)[3]

    @property
    def pool(self) -> Pool:
        """The device's memory pool: its statistics, limit and release."""
        return Pool(self._gpu)

    def synchronize(self) -> None:
        """Wait for all work on the device, other libraries' too."""
        native(self._gpu).synchronize()

    def can_access_peer(self, other: DeviceLike) -> bool:
        """Return whether this GPU can reach the memory of another GPU directly."""
        peer = resolve(other)
        return self._gpu is not None and peer is not None and _core.can_access_peer(self._gpu, peer)

    def enable_peer_access(self, other: DeviceLike) -> None:
        """Let this GPU reach the memory of another directly, which speeds up copies from it."""
        if not self.can_access_peer(other):
            raise NoDeviceError(
                f"{self} has no peer access to {Device(other)}. Array.to copies without it."
            )
        native(self._gpu).enable_peer_access(native(resolve(other)))

    def __enter__(self) -> Device:
        entered.blocks.append((self, self._gpu))
        return self

    def __exit__(self, *_: object) -> None:
        entered.leave(self)

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) if isinstance(other, Device | str) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return name_of(self._gpu)

    def __repr__(self) -> str:
        return f"Device({str(self)!r})"

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (str(self),)


def devices() -> list[Device]:
    """Return the GPUs that are not passed over, and then the CPU."""
    gpus = [gpu for gpu, reason in survey().items() if not reason]
    return [Device(name_of(gpu)) for gpu in [*gpus, None]]


def memory_info(*, device: DeviceLike = None) -> MemoryInfo:
    """Return a device's free and total memory in bytes."""
    return MemoryInfo(*native(resolve(device)).memory_info())


def peer_access_matrix() -> NDArray[np.bool_]:
    """Return `can_access_peer` for each pair of `devices()`: row i asks, column j is reached."""
    found = devices()
    return np.array([[one.can_access_peer(other) for other in found] for one in found])
