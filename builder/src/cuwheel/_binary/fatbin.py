"""The list of images in CUDA fat binaries. Nothing is decompressed."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, NamedTuple

from cuwheel._binary.reading import FormatError, read_at
from cuwheel._config.archs import Arch

MAGIC = b"\x50\xed\x55\xba"

_CONTAINER = struct.Struct("<4s2xHQ")
_ENTRY = struct.Struct("<H2xIQ4xIHHIIIQ16x")
_PAIR = struct.Struct("<II")
_KINDS = {1: "ptx", 2: "cubin", 8: "lto", 128: "tile"}
_CONCATENATED = 256
_COMPRESSIONS = {0x2000: "lz4", 0x8000: "zstd"}
_SUFFIXES = {0x100000: "a", 0x200000: "f"}
_ALIGNMENT = 8
_PAGE = 4096
_MOST_HEADERS = 200_000


@dataclass(frozen=True, slots=True)
class Image:
    kind: str
    """cubin, ptx, lto, tile (Tile IR, which a driver compiles as it does PTX) or other."""
    arch: Arch
    size: int
    """As stored. Images that are compressed together each count for their share."""
    compression: str | None
    version: tuple[int, int]
    """Of the format: for PTX, of the instruction set."""
    relocatable: bool
    container: int = 0
    """Where its fat binary begins. The driver picks one image from each."""
    empty: bool = False
    """It has no function, like the one that nvcc's link step adds for its default architecture."""
    concatenated: bool = False
    """It is compressed together with others, by nvcc's --concat."""


class _Entry(NamedTuple):
    kind: int
    header: int
    length: int
    options_at: int
    minor: int
    major: int
    arch: int
    name_at: int
    name_length: int
    flags: int

    @classmethod
    def read(cls, stream: IO[bytes], at: int) -> "_Entry":
        return cls(*_ENTRY.unpack(read_at(stream, at, _ENTRY.size)))

    def image(self, relocatable: bool, container: int) -> Image:
        suffix = next((s for bit, s in _SUFFIXES.items() if self.flags & bit), "")
        return Image(
            _KINDS.get(self.kind, "other"),
            Arch(self.arch, suffix),
            self.length,
            next((c for bit, c in _COMPRESSIONS.items() if self.flags & bit), None),
            (self.major, self.minor),
            relocatable,
            container,
        )


def images(stream: IO[bytes], start: int, size: int, relocatable: bool = False) -> Iterator[Image]:
    """From a stretch of a file that holds fat binaries end to end. Raises FormatError."""
    at = stop = container = start
    end = start + size
    headers = 0
    while headers < _MOST_HEADERS:
        headers += 1
        if at < stop:
            entry = _Entry.read(stream, at)
            if entry.header < _ENTRY.size or at + entry.header + entry.length > stop:
                raise FormatError(f"the device image at byte {at} is damaged")
            image = entry.image(relocatable, container)
            if entry.kind == _CONCATENATED:
                members = _members(stream, at, entry)
                headers += len(members)
                yield from _shares(image, members)
            elif image.kind == "cubin" and not image.compression and entry.length < _PAGE:
                code = read_at(stream, at + entry.header, entry.length)
                yield replace(image, empty=b".text." not in code)
            else:
                yield image
            at += entry.header + entry.length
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


def _members(stream: IO[bytes], start: int, whole: _Entry) -> list[_Entry]:
    """A concatenated entry's header ends with a count, and the headers of the images in it."""
    count, _ = _PAIR.unpack(read_at(stream, start + _ENTRY.size, _PAIR.size))
    at, stop = start + _ENTRY.size + _PAIR.size, start + whole.header
    members = []
    for _ in range(min(count, _MOST_HEADERS)):
        if at + _ENTRY.size > stop:
            break
        member = _Entry.read(stream, at)
        members.append(member)
        # Here `header` is the place in the shared data. The header ends after its last text.
        used = _ENTRY.size
        if member.name_at:
            used = max(used, member.name_at + member.name_length + 1)
        if member.options_at:
            text_at, length = _PAIR.unpack(read_at(stream, at + member.options_at, _PAIR.size))
            used = max(used, text_at + length + 1)
        at += used + -used % _ALIGNMENT
    if len(members) != count or at != stop:
        raise FormatError(f"the concatenated device images at byte {start} are damaged")
    return members


def _shares(whole: Image, members: list[_Entry]) -> Iterator[Image]:
    """The sizes add up to the whole's, in proportion to those before compression."""
    stored, unpacked = whole.size, sum(member.length for member in members)
    for member in members:
        share = stored * member.length // max(unpacked, 1)
        stored, unpacked = stored - share, unpacked - member.length
        image = member.image(whole.relocatable, whole.container)
        yield replace(image, size=share, compression=whole.compression, concatenated=True)
