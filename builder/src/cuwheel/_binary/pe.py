"""What a Windows DLL needs, offers and holds.

pefile reads the headers, and finds what an address points to. Its readers of imports and exports
are not used: they copy whole sections, and pass over damage or a long table in silence.
"""

import itertools
import os
import struct
from collections.abc import Iterator
from typing import IO, Any, cast

import pefile

from cuwheel._binary import fatbin
from cuwheel._binary.binary import Binary
from cuwheel._binary.fatbin import Image
from cuwheel._binary.reading import FormatError, read_at

_MACHINES = {0x8664: "x86_64", 0xAA64: "aarch64", 0x14C: "x86"}
# Linkers cut .nv_fatbin and __nv_relfatbin to eight letters.
_FATBIN_SECTIONS = {b".nv_fatb": False, b"__nv_rel": True}
_EXPORTS, _IMPORTS, _DELAYED_IMPORTS = 0, 1, 13
# Each layout has only the fields that are used.
_EXPORT_TABLE = struct.Struct("<12xI8xI4xI")
_IMPORT = struct.Struct("<I8xII")
_DELAYED_IMPORT = struct.Struct("<4xI8xI12x")
_ADDRESS = struct.Struct("<I")
_COFF_SYMBOL = 18
_MOST_SECTIONS = 96
_MOST_FATBIN_SECTIONS = 4
_MOST_LIBRARIES = 1000
_MOST_SYMBOLS = 1 << 16
_LONGEST_FILE_NAME = 260
_LONGEST_SYMBOL = 4096
_LARGEST_READ = 1 << 20


class _Window:
    """The file as pefile slices it. A memory map would let one damaged field copy all of it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._size = stream.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        return read_at(self._stream, start, min(max(stop - start, 0), _LARGEST_READ))


class _Headers(pefile.PE):  # type: ignore[misc, unused-ignore]
    def close(self) -> None:
        """It holds no file. pefile's own collects all garbage, for each file that is damaged."""


class _File:
    def __init__(self, stream: IO[bytes]) -> None:
        window = _Window(stream)
        header = int.from_bytes(window[60:64], "little")
        count = int.from_bytes(window[header + 6 : header + 8], "little")
        if count > _MOST_SECTIONS:
            raise FormatError(f"it has {count} sections, which no linker makes")
        self._window = window
        self._pe: Any = _Headers(data=cast(bytes, window), fast_load=True)
        self.sections = self._pe.sections
        if any(s.PointerToRawData + s.SizeOfRawData > len(window) for s in self.sections):
            raise FormatError("it is cut short")
        if not count or len(self.sections) != count or not self._pe.PE_TYPE:
            raise FormatError("its table of sections is missing or damaged")
        number = self._pe.FILE_HEADER.Machine
        self.machine = _MACHINES.get(number, f"machine {number}")
        is_wide = self._pe.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS
        self.pointer = struct.Struct("<Q" if is_wide else "<I")

    def directory(self, index: int) -> int:
        """Its address, or 0."""
        directories = self._pe.OPTIONAL_HEADER.DATA_DIRECTORY
        return int(directories[index].VirtualAddress) if index < len(directories) else 0

    def section_name(self, section: Any) -> bytes:
        """Its first eight letters. GNU ld may keep a longer name after the symbols."""
        name: bytes = section.Name.rstrip(b"\0")
        if not (name.startswith(b"/") and name[1:].isdigit()):
            return name
        header = self._pe.FILE_HEADER
        at = header.PointerToSymbolTable + _COFF_SYMBOL * header.NumberOfSymbols + int(name[1:])
        return self._window[at : at + 8]

    def row(self, address: int, layout: struct.Struct) -> tuple[int, ...]:
        return layout.unpack(self._pe.get_data(address, layout.size))

    def rows(self, address: int, layout: struct.Struct, most: int) -> Iterator[tuple[int, ...]]:
        """Of a table that ends with zeros."""
        for index in itertools.count() if address else ():
            row = self.row(address + index * layout.size, layout)
            if not any(row):
                return
            if index == most:
                raise FormatError(f"it has a table of over {most} imports, which no linker makes")
            yield row

    def name(self, address: int, longest: int) -> str:
        name: bytes = self._pe.get_string_at_rva(address, longest)
        if not address or not name:
            raise FormatError("its table of names is damaged")
        return name.decode(errors="replace")


def read(stream: IO[bytes], symbols: bool = True) -> Binary:
    """Raises FormatError. Without `symbols`, `exported` and `unbound` are left empty."""
    try:
        return _read(stream, symbols)
    except (pefile.PEFormatError, struct.error):
        raise FormatError("its headers are cut short or damaged") from None


def _read(stream: IO[bytes], symbols: bool) -> Binary:
    file = _File(stream)
    imports = file.rows(file.directory(_IMPORTS), _IMPORT, _MOST_LIBRARIES)
    at_once = [(name, lookup or addresses) for lookup, name, addresses in imports]
    later = list(file.rows(file.directory(_DELAYED_IMPORTS), _DELAYED_IMPORT, _MOST_LIBRARIES))
    needed = [file.name(name, _LONGEST_FILE_NAME) for name, _ in at_once]
    delayed = [file.name(name, _LONGEST_FILE_NAME) for name, _ in later]
    soname, exported = _exports(file, symbols)
    imported = _imported(file, [table for _, table in (*at_once, *later)] if symbols else [])
    return Binary(
        file.machine,
        tuple(dict.fromkeys(needed + delayed)),
        exported=exported,
        unbound=frozenset(itertools.islice(imported, _MOST_SYMBOLS)),
        images=tuple(_images(file, stream)),
        soname=soname,
        is_windows=True,
        delayed=tuple(name for name in delayed if name not in needed),
    )


def _exports(file: _File, symbols: bool) -> tuple[str, frozenset[str]]:
    """The file's own name, and those of its symbols."""
    if not (table := file.directory(_EXPORTS)):
        return "", frozenset()
    own, count, names = file.row(table, _EXPORT_TABLE)
    if count > _MOST_SYMBOLS:
        raise FormatError("its table of exports is damaged")
    rows = (file.row(names + index * _ADDRESS.size, _ADDRESS) for index in range(count))
    exported = (file.name(name, _LONGEST_SYMBOL) for (name,) in rows)
    return file.name(own, _LONGEST_FILE_NAME) if own else "", frozenset(exported if symbols else ())


def _imported(file: _File, tables: list[int]) -> Iterator[str]:
    for table in tables:
        for (entry,) in file.rows(table, file.pointer, _MOST_SYMBOLS):
            # The highest bit marks an import by number. A name follows a hint of two bytes.
            if not entry >> (8 * file.pointer.size - 1):
                yield file.name(entry + 2, _LONGEST_SYMBOL)


def _images(file: _File, stream: IO[bytes]) -> Iterator[Image]:
    sections = [s for s in file.sections if file.section_name(s) in _FATBIN_SECTIONS]
    if len(sections) > _MOST_FATBIN_SECTIONS:
        raise FormatError(f"it has {len(sections)} sections of device code, which no linker makes")
    for section in sections:
        size = min(section.Misc_VirtualSize, section.SizeOfRawData)
        relocatable = _FATBIN_SECTIONS[file.section_name(section)]
        yield from fatbin.images(stream, section.PointerToRawData, size, relocatable)
