"""What every reader of a binary format shares."""

from typing import IO

from cuwheel._messages import UserError


class FormatError(UserError):
    """A file is truncated, or is not what it was taken for."""


def read_at(stream: IO[bytes], at: int, size: int) -> bytes:
    stream.seek(at)
    data = stream.read(size)
    if len(data) < size:
        raise FormatError("it is cut short")
    return data
