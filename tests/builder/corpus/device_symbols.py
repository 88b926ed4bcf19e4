"""The kernels and variables in a library's machine code, named alike however it was built."""

import re
import struct
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from harness import from_pypi, run

# String literals, virtual tables, and what the device runtime and ptxas add.
NOT_THE_PROGRAMS = re.compile(r"\$str|__unnamed|_ZTV|__nv_reserved|cuda|CNPRT")
SPACES = {".nv.global": "global", ".nv.global.init": "global", ".nv.constant3": "constant"}


@dataclass
class Symbols:
    """Each with its number of copies, because unlinked files may repeat a name."""

    kernels: Counter
    variables: Counter
    """By name, memory space and size."""


def device_symbols(library):
    found = Symbols(Counter(), Counter())
    cuobjdump = [*from_pypi("cuobjdump"), "cuobjdump"][0]
    # One at a time, because cuobjdump would extract images with equal names to one file.
    for fatbin in _fat_binaries(library):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "one.fatbin").write_bytes(fatbin)
            run(cuobjdump, "-xelf", "all", "one.fatbin", cwd=folder)
            for cubin in Path(folder).glob("*.cubin"):
                with cubin.open("rb") as file:
                    _add_symbols(ELFFile(file), found)
    return found


def _fat_binaries(library):
    with open(library, "rb") as file:
        data = ELFFile(file).get_section_by_name(".nv_fatbin").data()
    while data := data.lstrip(b"\0"):
        magic, _, header_size, size = struct.unpack_from("<IHHQ", data)
        assert magic == 0xBA55ED50
        yield data[: header_size + size]
        data = data[header_size + size :]


def _add_symbols(elf, found):
    sections = [section.name for section in elf.iter_sections()]
    for symbol in elf.get_section_by_name(".symtab").iter_symbols():
        if NOT_THE_PROGRAMS.search(symbol.name) or not isinstance(symbol["st_shndx"], int):
            continue
        name, section = without_module_ids(symbol.name), sections[symbol["st_shndx"]]
        # Only a kernel has a bank of constants for its parameters.
        if f".nv.constant0.{symbol.name}" in sections:
            # A link merges the copies of a template's instance, which nobody can tell apart.
            found.kernels[name] = 1 if _is_template(name) else found.kernels[name] + 1
        elif symbol["st_info"]["type"] == "STT_OBJECT" and section in SPACES:
            found.variables[name, SPACES[section], symbol["st_size"]] += 1


def without_module_ids(name):
    """nvcc puts one, after its length, into each name that is private to a file."""
    if prefix := re.match(r"__nv_static_(\d+)_", name):
        name = name[prefix.end() + int(prefix[1]) + 1 :]
    while length := re.search(r"\d+(?=_INTERNAL_|_GLOBAL__N_)", name):
        name = name[: length.start()] + "<file>" + name[length.end() + int(length[0]) :]
    return name


def _is_template(name):
    length = re.match(r"_Z(\d+)", name)
    return length is not None and name[length.end() + int(length[1])] == "I"
