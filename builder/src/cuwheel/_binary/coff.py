"""Windows object files: their symbols, and the two edits for which Linux has objcopy.

It is also a program, and so imports only the standard library:
`coff.py drop-device-code OBJECT COPY` and `coff.py localise OBJECT COPY SYMBOL...`.
"""

import struct
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

_MACHINES = (0x14C, 0x8664, 0xAA64)
_BIG_OBJECT = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
_EXTERNAL, _STATIC = 2, 3
_FUNCTION = 0x20
_COMDAT = 0x1000
_ONLY_DEFINITION = 1
_SECTION = struct.Struct("<8s8xII8xH2xI")
_EMPTY_FATBIN = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, 0)


class Definition(NamedTuple):
    name: str
    is_function: bool
    is_inline: bool
    """Other objects may repeat it."""


class _Symbol(NamedTuple):
    name: str
    value: int
    section: int
    kind: int
    storage: int
    auxiliaries: int
    end: int
    """Of its record. The storage class is the last byte but one, and the auxiliaries follow."""


class _Section(NamedTuple):
    name: str
    size: int
    contents: int
    relocations: int
    flags: int
    header: int


class Object:
    def __init__(self, data: bytes) -> None:
        """Raises ValueError for another kind of file, such as one that was compiled with /GL."""
        self.data = bytearray(data)
        if data[12:28] == _BIG_OBJECT:
            self._sections, self._table, count = struct.unpack_from("<III", data, 44)
            self._first, self._symbol = 56, struct.Struct("<8sIiHBB")
        elif int.from_bytes(data[:2], "little") in _MACHINES:
            self._sections, self._table, count = struct.unpack_from("<2xH4xII", data)
            self._first, self._symbol = 20, struct.Struct("<8sIhHBB")
        else:
            raise ValueError("it is not a COFF object")
        self._strings = self._table + count * self._symbol.size

    def definitions(self) -> Iterator[Definition]:
        """What other objects may refer to."""
        repeatable = set()
        for symbol in self._symbols():
            if symbol.section <= 0:
                continue
            if symbol.storage == _EXTERNAL:
                yield Definition(
                    symbol.name, symbol.kind == _FUNCTION, symbol.section in repeatable
                )
            # A section's own symbol comes first, and says what the linker does with duplicates.
            elif (
                self._is_of_section(symbol)
                and self._section(symbol.section).flags & _COMDAT
                and self.data[symbol.end + 14] != _ONLY_DEFINITION
            ):
                repeatable.add(symbol.section)

    def localise(self, names: Collection[str]) -> None:
        for symbol in self._symbols():
            if symbol.name in names and symbol.section > 0:
                self.data[symbol.end - 2] = _STATIC

    def drop_device_code(self) -> None:
        """An empty fat binary replaces the relocatable one, unless it shares its section."""
        for number in range(1, self._sections + 1):
            section = self._section(number)
            if section.name != "__nv_relfatbin":
                continue
            symbols = [symbol for symbol in self._symbols() if symbol.section == number]
            if section.relocations or any(symbol.value for symbol in symbols):
                continue
            size = len(_EMPTY_FATBIN)
            self.data[section.contents : section.contents + size] = _EMPTY_FATBIN
            struct.pack_into("<8s", self.data, section.header, b".rdata")
            struct.pack_into("<I", self.data, section.header + 16, size)
            for symbol in filter(self._is_of_section, symbols):
                struct.pack_into("<I", self.data, symbol.end, size)

    def _is_of_section(self, symbol: _Symbol) -> bool:
        return symbol.storage == _STATIC and symbol.auxiliaries > 0 and not symbol.kind

    def _section(self, number: int) -> _Section:
        at = self._first + (number - 1) * _SECTION.size
        short, size, contents, relocations, flags = _SECTION.unpack_from(self.data, at)
        name = short.rstrip(b"\0").decode("latin-1")
        if name[:1] == "/" and name[1:].isdigit():
            name = self._string(int(name[1:]))
        return _Section(name, size, contents, relocations, flags, at)

    def _symbols(self) -> Iterator[_Symbol]:
        at = self._table
        while at < self._strings:
            short, value, section, kind, storage, more = self._symbol.unpack_from(self.data, at)
            if short.startswith(b"\0\0\0\0"):
                name = self._string(int.from_bytes(short[4:], "little"))
            else:
                name = short.rstrip(b"\0").decode("utf-8", "replace")
            yield _Symbol(name, value, section, kind, storage, more, at + self._symbol.size)
            at += (1 + more) * self._symbol.size

    def _string(self, offset: int) -> str:
        start = self._strings + offset
        return self.data[start : self.data.index(0, start)].decode("utf-8", "replace")


def main(action: str, original: str, copy: str, *names: str) -> None:
    edited = Object(Path(original).read_bytes())
    if action == "localise":
        edited.localise(names)
    else:
        edited.drop_device_code()
    Path(copy).write_bytes(edited.data)


if __name__ == "__main__":
    main(*sys.argv[1:])
