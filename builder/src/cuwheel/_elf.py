"""What a shared library needs, offers and holds."""

import struct
from dataclasses import dataclass
from typing import IO

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile

from cuwheel import _fatbin
from cuwheel._fatbin import Image

MAGIC = b"\x7fELF"

_MACHINES = {62: "x86_64", 183: "aarch64", 21: "powerpc64le"}
_FATBIN_SECTIONS = {".nv_fatbin": False, "__nv_relfatbin": True}
_SYMBOL = struct.Struct("<IBxH16x")
_GLOBAL = 1


@dataclass(frozen=True)
class Binary:
    machine: str
    needed: tuple[str, ...]
    run_paths: tuple[str, ...]
    exported: frozenset[str]
    unbound: frozenset[str]
    """Symbols that it needs, and that the linker did not tie to a version of some library."""
    images: tuple[Image, ...]


def read(stream: IO[bytes]) -> Binary:
    elf = ELFFile(stream)
    sections = {section.name: section for section in elf.iter_sections()}
    needed, run_paths = [], []
    dynamic = sections.get(".dynamic")
    for tag in dynamic.iter_tags() if isinstance(dynamic, DynamicSection) else ():
        if tag.entry.d_tag == "DT_NEEDED":
            needed.append(vars(tag)["needed"])
        elif tag.entry.d_tag in ("DT_RPATH", "DT_RUNPATH"):
            run_paths += vars(tag)[tag.entry.d_tag[3:].lower()].split(":")

    # Unpacked here, as pyelftools takes seconds over a library of PyTorch's size.
    table, strings, versions = (
        sections[name].data() if name in sections else b""
        for name in (".dynsym", ".dynstr", ".gnu.version")
    )
    exported, unbound = set(), set()
    for index, (offset, info, section) in enumerate(_SYMBOL.iter_unpack(table)):
        name = strings[offset : strings.find(b"\0", offset)].decode(errors="replace")
        version = int.from_bytes(versions[2 * index : 2 * index + 2], "little")
        if section and info >> 4:
            exported.add(name)
        elif info >> 4 == _GLOBAL and version < 2:
            unbound.add(name)

    images: list[Image] = []
    for name, relocatable in _FATBIN_SECTIONS.items():
        if name in sections:
            start, size = sections[name]["sh_offset"], sections[name]["sh_size"]
            images += _fatbin.images(stream, start, size, relocatable)
    stream.seek(0)
    machine = _machine(stream.read(20))
    return Binary(
        machine,
        tuple(needed),
        tuple(run_paths),
        frozenset(exported),
        frozenset(unbound),
        tuple(images),
    )


def archive_machine(path: str) -> str | None:
    """The processor of a static library's first object."""
    with open(path, "rb") as file:
        head = file.read(1 << 20)
    at = head.find(MAGIC)
    return _machine(head[at : at + 20]) if at >= 0 else None


def _machine(header: bytes) -> str:
    number = int.from_bytes(header[18:20], "little")
    return _MACHINES.get(number, f"machine {number}")
