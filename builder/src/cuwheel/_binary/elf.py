"""What a Linux shared library needs, offers and holds.

Not through pyelftools: its sections trust the sizes in a file, inflate what is marked as
compressed, and take seconds over the symbols of a library of PyTorch's size.
"""

import os
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from cuwheel._binary import fatbin
from cuwheel._binary.binary import Binary
from cuwheel._binary.fatbin import Image
from cuwheel._binary.reading import FormatError, read_at

MAGIC = b"\x7fELF"

_MACHINES = {62: "x86_64", 183: "aarch64", 21: "powerpc64le", 190: "cuda"}
_FATBIN_SECTIONS = {".nv_fatbin": False, "__nv_relfatbin": True}
# Each layout has only the fields that are used, by the file's number of bits.
_HEADER = {32: "32xI10xHHH", 64: "40xQ10xHHH"}
_SECTION = {32: "II8xII16x", 64: "II16xQQ24x"}
_NO_BITS = 8
_SYMBOL = {32: "I8xBxH", 64: "IBxH16x"}
_TAG = {32: "II", 64: "QQ"}
_GLOBAL = 1
_VARIABLE_TYPES = (1, 6)
_NEEDED, _SONAME, _RPATH, _RUNPATH = 1, 14, 15, 29
_LARGEST_TABLE = 128 << 20
_MOST_TAGS = 10_000


class _Strings:
    """Names may overlap, so a small table could otherwise yield gigabytes of them."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._allowance = 4 * len(data) + (1 << 20)

    def __getitem__(self, offset: int) -> str:
        end = self._data.find(b"\0", min(offset, len(self._data)))
        self._allowance -= end - offset
        if end < 0 or self._allowance < 0:
            raise FormatError("its table of names is damaged")
        return self._data[offset:end].decode(errors="replace")


class _File:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._size = stream.seek(0, os.SEEK_END)
        start = read_at(stream, 0, 20)
        if start[:4] != MAGIC or not {start[4], start[5]} <= {1, 2}:
            raise FormatError("it has no valid ELF header")
        self.machine = _machine(start)
        self._bits, self._order = 32 * start[4], "<" if start[5] == 1 else ">"
        header, section = self._layout(_HEADER), self._layout(_SECTION)
        table, width, count, own = header.unpack(read_at(stream, 0, header.size))
        if width != section.size or own >= count:
            raise FormatError("its table of sections is missing or damaged")
        rows = list(section.iter_unpack(self._read(table, width * count)))
        names = _Strings(self._read(*rows[own][2:]))
        self.sections: dict[str, tuple[int, int]] = {
            names[name]: (at, size) for name, kind, at, size in rows if kind != _NO_BITS
        }
        self.zeroed = {index for index, row in enumerate(rows) if row[1] == _NO_BITS}
        if any(at + size > self._size for at, size in self.sections.values()):
            raise FormatError("it is cut short")

    def _layout(self, layouts: dict[int, str]) -> struct.Struct:
        return struct.Struct(self._order + layouts[self._bits])

    def _read(self, at: int, size: int) -> bytes:
        if at + size > self._size:
            raise FormatError("it is cut short")
        if size > _LARGEST_TABLE:
            raise FormatError(f"it has a table of {size} bytes, which no linker makes")
        return read_at(self._stream, at, size)

    def data(self, section: str) -> bytes:
        return self._read(*self.sections.get(section, (0, 0)))

    def rows(self, section: str, layouts: dict[int, str]) -> Iterator[tuple[int, ...]]:
        layout, data = self._layout(layouts), self.data(section)
        if len(data) % layout.size:
            raise FormatError(f"its {section} section is damaged")
        return layout.iter_unpack(data)


def read(stream: IO[bytes], symbols: bool = True) -> Binary:
    """Raises FormatError. Without `symbols`, `exported` and `unbound` are left empty."""
    file = _File(stream)
    strings = _Strings(file.data(".dynstr"))
    tags: dict[int, list[str]] = {tag: [] for tag in (_NEEDED, _SONAME, _RPATH, _RUNPATH)}
    for index, (tag, value) in enumerate(file.rows(".dynamic", _TAG)):
        if not tag:
            break
        if index > _MOST_TAGS:
            raise FormatError("its .dynamic section is damaged")
        if tag in tags:
            tags[tag].append(strings[value])

    exported, unbound = set(), set()
    if symbols:
        versions = file.data(".gnu.version")
        for index, (offset, info, section) in enumerate(file.rows(".dynsym", _SYMBOL)):
            version = int.from_bytes(versions[2 * index : 2 * index + 2], "little")
            if section and info >> 4:
                exported.add(strings[offset])
            elif info >> 4 == _GLOBAL and version < 2:
                unbound.add(strings[offset])

    images: list[Image] = []
    for name, relocatable in _FATBIN_SECTIONS.items():
        if name in file.sections:
            images += fatbin.images(stream, *file.sections[name], relocatable)
    return Binary(
        file.machine,
        tuple(tags[_NEEDED]),
        tuple(path for paths in tags[_RPATH] + tags[_RUNPATH] for path in paths.split(":")),
        frozenset(exported),
        frozenset(unbound),
        tuple(images),
        "".join(tags[_SONAME][:1]),
    )


class Names(NamedTuple):
    local: frozenset[str]
    defined: frozenset[str]
    undefined: frozenset[str]


def symbol_table(path: str) -> Names:
    """Of an object file or a cubin. Raises FormatError."""
    with open(path, "rb") as stream:
        file = _File(stream)
        strings = _Strings(file.data(".strtab"))
        local, defined, undefined = set(), set(), set()
        for offset, info, section in file.rows(".symtab", _SYMBOL):
            if not section:
                undefined.add(strings[offset])
            elif info >> 4:
                defined.add(strings[offset])
            else:
                local.add(strings[offset])
    return Names(frozenset(local), frozenset(defined), frozenset(undefined))


class Effects(NamedTuple):
    """What an object gives a program, whichever functions its compiler has inlined."""

    strong: frozenset[str]
    weak: frozenset[str]
    undefined: frozenset[str]
    variables: frozenset[str]
    """Those that start as zeros, as the ones that an initialiser fills in do, and their guards."""
    initialisers: dict[str, int]
    """The size of each table of functions that run at loading or unloading."""


def effects(path: str) -> Effects:
    """Of an object file. Raises FormatError."""
    with open(path, "rb") as stream:
        file = _File(stream)
        strings = _Strings(file.data(".strtab"))
        strong: set[str] = set()
        weak: set[str] = set()
        undefined, variables = set(), set()
        for offset, info, section in file.rows(".symtab", _SYMBOL):
            name = strings[offset]
            if not section:
                undefined.add(name)
            elif info >> 4:
                (strong if info >> 4 == _GLOBAL else weak).add(name)
            if info & 15 in _VARIABLE_TYPES and section in file.zeroed:
                variables.add(name.partition(".")[0])
    tables = (".init_array", ".fini_array", ".ctors", ".dtors")
    sizes = {name: size for name, (_, size) in file.sections.items() if name.startswith(tables)}
    return Effects(
        frozenset(strong), frozenset(weak), frozenset(undefined), frozenset(variables), sizes
    )


def archive_machine(path: str) -> str | None:
    """The processor of a static library's first object."""
    with open(path, "rb") as file:
        head = file.read(1 << 20)
    at = head.find(MAGIC)
    return _machine(head[at : at + 20]) if at >= 0 else None


def _machine(header: bytes) -> str:
    number = int.from_bytes(header[18:20], "big" if header[5:6] == b"\2" else "little")
    return _MACHINES.get(number, f"machine {number}")
