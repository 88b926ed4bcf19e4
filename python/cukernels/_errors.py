"""Failures of a device. A wrong argument is a ValueError or a TypeError instead."""


class Error(RuntimeError):
    """The base of every cukernels error."""

    __module__ = "cukernels"


class NoDeviceError(Error):
    """The device that was asked for does not exist, or this process cannot use it."""

    __module__ = "cukernels"


class OutOfMemoryError(Error, MemoryError):
    """A device has too little free memory. The process can carry on."""

    __module__ = "cukernels"


class KernelError(Error):
    """Work on a GPU failed. The message says whether the process must restart."""

    __module__ = "cukernels"
