"""The calls of Windows that Python does not offer."""

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _name in ("CreateFileW", "CreateJobObjectW", "CreateSemaphoreW", "OpenProcess"):
    getattr(_kernel, _name).restype = wintypes.HANDLE

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING = 0x80, 7, 3
_ALSO_FOLDERS, _THE_LINK_ITSELF = 0x02000000, 0x00200000
_TICKS_BEFORE_1970 = 116444736 * 10**9
_SET_QUOTA, _TERMINATE, _SYNCHRONIZE = 0x100, 0x1, 0x100000
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_STILL_WAITING = 0x102
_INFINITE = 0xFFFFFFFF


class Handle(wintypes.HANDLE):
    def __init__(self, value: int | None) -> None:
        """Raises OSError for what a failed call returns."""
        _check(value not in (None, wintypes.HANDLE(-1).value))
        super().__init__(value)

    def __enter__(self) -> "Handle":
        return self

    def __exit__(self, *_: object) -> None:
        _kernel.CloseHandle(self)


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def change_time(path: str, of_link: bool) -> int:
    """In nanoseconds. Here, Python's ctime is the time of creation."""
    flags = _ALSO_FOLDERS | (_THE_LINK_ITSELF if of_link else 0)
    opened = _kernel.CreateFileW(
        path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, flags, None
    )
    basic_info = (ctypes.c_int64 * 5)()
    with Handle(opened) as file:
        _check(_kernel.GetFileInformationByHandleEx(file, 0, basic_info, ctypes.sizeof(basic_info)))
    _, _, written, changed, _ = basic_info
    # FAT keeps no time of change.
    return int((changed or written) - _TICKS_BEFORE_1970) * 100


def available_memory() -> int:
    status = (ctypes.c_uint64 * 8)()
    status[0] = ctypes.sizeof(status)
    _check(_kernel.GlobalMemoryStatusEx(status))
    return int(status[2])


def is_running(process: int) -> bool:
    try:
        with Handle(_kernel.OpenProcess(_SYNCHRONIZE, False, process)) as handle:
            return bool(_kernel.WaitForSingleObject(handle, 0) == _STILL_WAITING)
    except OSError:
        return False


class Job(Handle):
    """Its processes, and all that they start, end when it is closed or this process ends."""

    def __init__(self) -> None:
        super().__init__(_kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint64 * 18)(0, 0, _KILL_ON_CLOSE)
        size = ctypes.sizeof(limits)
        _check(_kernel.SetInformationJobObject(self, _EXTENDED_LIMITS, limits, size))

    def add(self, process: int) -> None:
        with Handle(_kernel.OpenProcess(_SET_QUOTA | _TERMINATE, False, process)) as handle:
            _check(_kernel.AssignProcessToJobObject(self, handle))


class Semaphore(Handle):
    def __init__(self, name: str, count: int) -> None:
        """`count` is ignored if there is one of that name already."""
        super().__init__(_kernel.CreateSemaphoreW(None, count, count, name))

    def acquire(self) -> None:
        _check(_kernel.WaitForSingleObject(self, wintypes.DWORD(_INFINITE)) == 0)

    def release(self) -> None:
        _check(_kernel.ReleaseSemaphore(self, 1, None))
