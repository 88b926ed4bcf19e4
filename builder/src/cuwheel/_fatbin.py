"""The list of images in CUDA fat binaries. Only headers are read, so nothing is decompressed."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from cuwheel._archs import Arch

_MAGIC = 0xBA55ED50
_CONTAINER = struct.Struct("<IHHQ")
_ENTRY = struct.Struct("<HHIQ8xHHI8xQ")
_KINDS = {1: "ptx", 2: "cubin", 8: "lto"}
_COMPRESSIONS = {0x1000: "zlib", 0x2000: "lz4", 0x8000: "zstd"}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}
_ALIGNMENT = 8


class FormatError(Exception):
    """A file is truncated, or is not what it was taken for."""


@dataclass(frozen=True)
class Image:
    kind: str
    arch: Arch
    size: int
    """As stored."""
    compression: str | None
    version: tuple[int, int]
    """Of the format: for PTX, of the instruction set."""
    relocatable: bool


def images(stream: IO[bytes], start: int, size: int, relocatable: bool = False) -> Iterator[Image]:
    """From a stretch of a file that holds fat binaries end to end."""
    at, end = start, start + size
    while at + _CONTAINER.size <= end:
        magic, _, header, length = _unpack(stream, at, _CONTAINER)
        if magic == 0:
            at += _ALIGNMENT
            continue
        if magic != _MAGIC or header < _CONTAINER.size or at + header + length > end:
            raise FormatError(f"the fat binary at byte {at} is damaged")
        at, stop = at + header, at + header + length
        while at < stop:
            kind, _, header, length, minor, major, arch, flags = _unpack(stream, at, _ENTRY)
            if header < _ENTRY.size or at + header + length > stop:
                raise FormatError(f"the device image at byte {at} is damaged")
            suffix = next((s for bit, s in _SUFFIXES.items() if flags & bit), "")
            packed = next((c for bit, c in _COMPRESSIONS.items() if flags & bit), None)
            name = _KINDS.get(kind, "other")
            yield Image(name, Arch(arch, suffix), length, packed, (major, minor), relocatable)
            at += header + length


def _unpack(stream: IO[bytes], at: int, layout: struct.Struct) -> tuple[int, ...]:
    stream.seek(at)
    data = stream.read(layout.size)
    if len(data) < layout.size:
        raise FormatError("it ends inside a fat binary")
    return layout.unpack(data)
