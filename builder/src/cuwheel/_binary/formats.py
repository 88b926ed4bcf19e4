"""Reading a binary by what it is, and not by the system that reads it."""

import os
from typing import IO

from cuwheel._binary import elf, fatbin
from cuwheel._binary.binary import Binary
from cuwheel._messages import UserError

HEAD = 4096
"""The number of bytes that tell a file's format."""


def is_readable(head: bytes) -> bool:
    is_cubin = head.startswith(elf.MAGIC) and head[18:20] == b"\xbe\0"
    return _is_pe(head) or (head.startswith((elf.MAGIC, fatbin.MAGIC)) and not is_cubin)


def read(stream: IO[bytes], symbols: bool = True) -> Binary:
    """Raises FormatError. Without `symbols`, `exported` and `unbound` are left empty."""
    stream.seek(0)
    head = stream.read(HEAD)
    if head.startswith(fatbin.MAGIC):
        images = fatbin.images(stream, 0, stream.seek(0, os.SEEK_END))
        return Binary("fatbin", images=tuple(images))
    if not _is_pe(head):
        return elf.read(stream, symbols)
    try:
        from cuwheel._binary import pe
    except ModuleNotFoundError as error:
        raise UserError(
            f"Reading a Windows binary requires {error.name}. Install it: pip install pefile"
        ) from None
    return pe.read(stream, symbols)


def _is_pe(head: bytes) -> bool:
    header = int.from_bytes(head[60:64], "little")
    return head.startswith(b"MZ") and head.startswith(b"PE\0\0", header)
