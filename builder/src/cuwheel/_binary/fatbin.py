"""The list of images in CUDA fat binaries. Nothing is decompressed."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from cuwheel._binary.reading import FormatError, read_at
from cuwheel._config.archs import Arch

MAGIC = b"\x50\xed\x55\xba"

_CONTAINER = struct.Struct("<4s2xHQ")
_ENTRY = struct.Struct("<H2xIQ8xHHI8xQ")
_KINDS = {1: "ptx", 2: "cubin", 8: "lto"}
_COMPRESSIONS = {0x2000: "lz4", 0x8000: "zstd"}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}
_ALIGNMENT = 8
_PAGE = 4096
_MOST_HEADERS = 200_000


@dataclass(frozen=True, slots=True)
class Image:
    kind: str
    arch: Arch
    size: int
    """As stored."""
    compression: str | None
    version: tuple[int, int]
    """Of the format: for PTX, of the instruction set."""
    relocatable: bool
    container: int = 0
    """Where its fat binary begins. The driver picks one image from each."""
    empty: bool = False
    """It has no function, like the one that nvcc's link step adds for its default architecture."""


def images(stream: IO[bytes], start: int, size: int, relocatable: bool = False) -> Iterator[Image]:
    """From a stretch of a file that holds fat binaries end to end. Raises FormatError."""
    at = stop = container = start
    end = start + size
    for _ in range(_MOST_HEADERS):
        if at < stop:
            kind, header, length, minor, major, arch, flags = _ENTRY.unpack(
                read_at(stream, at, _ENTRY.size)
            )
            if header < _ENTRY.size or at + header + length > stop:
                raise FormatError(f"the device image at byte {at} is damaged")
            name = _KINDS.get(kind, "other")
            suffix = next((s for bit, s in _SUFFIXES.items() if flags & bit), "")
            packed = next((c for bit, c in _COMPRESSIONS.items() if flags & bit), None)
            small = name == "cubin" and not packed and length < _PAGE
            empty = small and b".text." not in read_at(stream, at + header, length)
            yield Image(
                name,
                Arch(arch, suffix),
                length,
                packed,
                (major, minor),
                relocatable,
                container,
                empty,
            )
            at += header + length
        elif at >= end:
            return
        else:
            page = read_at(stream, at, min(_PAGE, end - at))
            zeros = len(page) - len(page.lstrip(b"\0"))
            if zeros == len(page) or zeros >= _ALIGNMENT:
                at += zeros
                continue
            magic, header, length = _CONTAINER.unpack(read_at(stream, at + zeros, _CONTAINER.size))
            container = at + zeros
            at, stop = container + header, container + header + length
            if magic != MAGIC or header < _CONTAINER.size or stop > end:
                raise FormatError(f"the fat binary at byte {container} is cut short or damaged")
    raise FormatError(f"it has over {_MOST_HEADERS} device images, which no compiler makes")
