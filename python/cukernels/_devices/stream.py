"""Streams, events and ranges for profilers."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from cukernels import _core
from cukernels._arguments import as_integer
from cukernels._devices.placement import DeviceLike, entered, name_of, native, resolve

_PER_THREAD = 2  # cudaStreamPerThread


class Stream:
    """A queue of work on a device. In a `with` block, this thread's work goes to it.

    Work on one stream runs in order, and work on different streams may overlap. An array that moves
    between streams is ordered for you. On the CPU, work is over when its call returns.
    """

    __module__ = "cukernels"

    def __init__(self, *, device: DeviceLike = None) -> None:
        self._gpu = resolve(device)
        self._native = native(self._gpu).make_stream()

    @classmethod
    def _of(cls, gpu: int | None, stream: _core.Stream) -> Stream:
        self = cls.__new__(cls)
        self._gpu, self._native = gpu, stream
        return self

    @classmethod
    def from_external(cls, stream: Any, *, device: DeviceLike = None) -> Stream:
        """Adopt PyTorch's or CuPy's stream, any with `__cuda_stream__`, or a cudaStream_t.

        An object is kept alive. A bare handle must stay valid as long as any array that used it.
        """
        if isinstance(stream, Stream):
            return stream
        if hasattr(stream, "__cuda_stream__"):
            handle = stream.__cuda_stream__()[1]
        else:
            handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
        handle = as_integer(handle, "stream", 0)
        ordinal = getattr(stream, "device_index", getattr(stream, "device_id", None))
        if device is None and isinstance(ordinal, int) and ordinal >= 0:
            device = name_of(ordinal)
        gpu = resolve(device)
        if gpu is None and handle == 0:
            return cls(device="cpu")
        if gpu is None:
            raise ValueError('a CUDA stream cannot be used on the CPU. Pass device="cuda".')
        if handle == _PER_THREAD:
            raise ValueError(
                "CUDA's per-thread stream cannot be adopted, because it is another stream in each "
                "thread. Use ck.Stream()."
            )
        return cls._of(gpu, native(gpu).adopt_stream(handle, stream))

    @property
    def device(self) -> str:
        """Where its work runs: "cpu" or "cuda:N"."""
        return name_of(self._gpu)

    @property
    def ptr(self) -> int:
        """The cudaStream_t, for other libraries. It is 0 for the default stream and on the CPU."""
        return self._native.handle()

    @property
    def done(self) -> bool:
        """Whether all of its work is over."""
        return self._native.done()

    def synchronize(self) -> None:
        """Wait for all of its work."""
        self._native.synchronize()

    def record(self, event: Event | None = None) -> Event:
        """Mark the end of the work that it holds now, in `event` or a new one."""
        event = Event() if event is None else _checked(event)
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Make its later work wait for an event of any device. The host does not wait."""
        if recorded := _checked(event)._native:
            self._native.wait(recorded)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.ptr

    def __enter__(self) -> Stream:
        entered.blocks.append((self, self._gpu))
        self._native.push()
        return self

    def __exit__(self, *_: object) -> None:
        entered.leave(self)
        self._native.pop()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stream):
            return NotImplemented
        return self._native.identity() == other._native.identity()

    def __hash__(self) -> int:
        return hash(self._native.identity())

    def __repr__(self) -> str:
        return f"<Stream {self.ptr:#x} on {self.device}>"


class Event:
    """A point in a stream, to wait for or to time. Until it is recorded, it is done."""

    __module__ = "cukernels"

    def __init__(self) -> None:
        self._gpu: int | None = None
        self._native: _core.Event | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Mark the end of the work that `stream`, or the current stream, holds now."""
        stream = get_current_stream() if stream is None else Stream.from_external(stream)
        if self._native is None or self._gpu != stream._gpu:
            self._gpu, self._native = stream._gpu, native(stream._gpu).make_event()
        self._native.record(stream._native)

    @property
    def done(self) -> bool:
        """Whether the work before it is over."""
        return self._native is None or self._native.done()

    def synchronize(self) -> None:
        """Wait for the work before it."""
        if self._native:
            self._native.synchronize()


def _checked(event: object) -> Event:
    if not isinstance(event, Event):
        raise TypeError(f"expected a ck.Event, such as stream.record() gives, not {event!r}.")
    return event


def get_current_stream(*, device: DeviceLike = None) -> Stream:
    """Return the stream that this thread's work on a device goes to."""
    gpu = resolve(device)
    return Stream._of(gpu, native(gpu).current_stream())


def get_elapsed_time(start: Event, end: Event) -> float:
    """Wait for two events of one device, and return the milliseconds between them."""
    first, last = _checked(start)._native, _checked(end)._native
    if first is None or last is None:
        raise ValueError("both events must have been recorded. Call record() on each.")
    if start._gpu != end._gpu:
        raise ValueError(
            f"events on {name_of(start._gpu)} and {name_of(end._gpu)} have different clocks. "
            "Record both on one device."
        )
    first.synchronize()
    last.synchronize()
    return last.milliseconds_since(first)


@contextlib.contextmanager
def nvtx_range(name: str) -> Iterator[None]:
    """Name a `with` block, or each call of a decorated function, in a profiler's timeline."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a string, not {name!r}.")
    _core.push_range(name)
    try:
        yield
    finally:
        _core.pop_range()
