import io
import struct
import sys

import pefile
import pytest

from cuwheel._binary import formats
from harness import run
from windows_sample import SAMPLE, SPARE


def read(data, symbols=True):
    return formats.read(io.BytesIO(data), symbols)


def test_the_sample_is_read_as_it_was_built():
    binary = read(SAMPLE.read_bytes())
    assert (binary.is_windows, binary.machine, binary.soname) == (True, "x86_64", "sample.pyd")
    assert sorted(binary.needed) == [SPARE, "cublas64_13.dll", "nvcuda.dll", "python3.dll"]
    assert binary.delayed == ("nvcuda.dll",)
    assert binary.exported == {"PyInit__core", "answer"}
    assert binary.unbound == {"PyModule_Create2", "cublasCreate_v2", "cuInit"}
    assert sorted((i.relocatable, i.kind, str(i.arch)) for i in binary.images) == [
        (False, "cubin", "80"),
        (False, "cubin", "90"),
        (False, "ptx", "90"),
        (True, "cubin", "90"),
        (True, "ptx", "90"),
    ]
    quick = read(SAMPLE.read_bytes(), symbols=False)
    assert (quick.needed, quick.images, quick.exported) == (binary.needed, binary.images, set())


@pytest.mark.parametrize("name, machine", [("t32", "x86"), ("t64-arm", "aarch64")])
def test_programs_for_other_processors_agree_with_pefiles_own_reading(name, machine):
    from pip._vendor import distlib

    with open(f"{distlib.__path__[0]}/{name}.exe", "rb") as file:
        binary, theirs = formats.read(file), pefile.PE(file.name).DIRECTORY_ENTRY_IMPORT
    assert binary.machine == machine
    assert list(binary.needed) == [entry.dll.decode() for entry in theirs]
    assert binary.unbound == {each.name.decode() for entry in theirs for each in entry.imports}


def test_a_section_name_that_gnu_ld_keeps_in_full_is_found():
    data = bytearray(SAMPLE.read_bytes().replace(b".nv_fatb", b"/4\0\0\0\0\0\0"))
    struct.pack_into("<II", data, data.index(b"PE\0\0") + 12, len(data), 0)
    data += struct.pack("<I", 15) + b".nv_fatbin\0"
    assert read(data).images == read(SAMPLE.read_bytes()).images


def test_only_a_windows_binary_requires_pefile():
    code = f"""
import sys
sys.modules["pefile"] = None
import cuwheel._build.builder, cuwheel._cli
assert cuwheel._cli.main(["inspect", sys.executable]) == 0
sys.exit(cuwheel._cli.main(["inspect", {str(SAMPLE)!r}]))
"""
    done = run(sys.executable, "-c", code, check=False)
    assert done.returncode == 2 and "error: Reading a Windows binary requires pefile" in done.stdout
