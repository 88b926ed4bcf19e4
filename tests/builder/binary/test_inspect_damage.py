import io
import os
import random
import struct
import time
import tracemalloc
import zipfile

import pefile
import pytest

from cuwheel import _cli
from cuwheel._binary import elf, formats
from cuwheel._binary import fatbin as fatbin_reader
from cuwheel._binary.reading import FormatError
from windows_sample import SAMPLE


@pytest.fixture
def refusal(tmp_path, capsys):
    def call(data):
        (tmp_path / "input").write_bytes(data)
        tracemalloc.start()
        try:
            assert _cli.main(["inspect", str(tmp_path / "input")]) == 2
            assert tracemalloc.get_traced_memory()[1] < 64 << 20
        finally:
            tracemalloc.stop()
        return capsys.readouterr().err

    return call


def zipped(name, data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, data)
    return stream.getvalue()


def mutated(data, spans, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(*rng.choice(spans))
        patch = rng.choice([rng.randbytes(1), rng.randbytes(4), b"\xff" * 8, bytes(8)])
        data[at : at + len(patch)] = patch
    return data[: rng.randrange(len(data))] if rng.random() < 0.1 else data


@pytest.mark.parametrize("data", [b"", b"text", b"MZ" + bytes(200), b"\xcf\xfa\xed\xfe" * 9])
def test_a_foreign_file_is_named_as_such(refusal, data):
    assert "is not a wheel, a library for Linux or Windows, or a fat binary" in refusal(data)


def test_a_wheel_for_macos_is_not_said_to_lack_device_code(refusal):
    assert "no code that inspect reads" in refusal(zipped("a/core.so", b"\xcf\xfa\xed\xfe" * 9))


def test_truncated_files_are_refused(tiny_wheel, refusal):
    library = tiny_wheel.binary("cuda").read_bytes()
    assert "cannot be read as a wheel" in refusal(tiny_wheel.path.read_bytes()[:-100])
    for data in (
        library[:4],
        library[:-1],
        library[library.rindex(fatbin_reader.MAGIC + b"\1") :][:200],
    ):
        assert "cut short" in refusal(data)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(refusal):
    data = bytearray(zipped("a.so", elf.MAGIC + bytes(1 << 20)))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 4_000_000_000)
    assert "times its size" in refusal(data)
    assert "other than deflate" in refusal(zipped("a.so", elf.MAGIC, zipfile.ZIP_BZIP2))


def test_endless_images_are_refused(refusal, monkeypatch):
    monkeypatch.setattr(fatbin_reader, "_MOST_HEADERS", 1000)
    assert "over 1000 device images" in refusal(
        struct.pack("<4sHHQ", fatbin_reader.MAGIC, 1, 16, 0) * 2000
    )


def test_a_pipe_is_never_opened(tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe.so")
    assert _cli.main(["inspect", str(tmp_path)]) == 0
    assert _cli.main(["inspect", str(tmp_path / "pipe.so")]) == 2
    assert "not a regular file" in capsys.readouterr().err


def assert_read_or_refused(data, spans):
    rng, refused, began = random.Random(0), 0, time.process_time()
    for _ in range(600):
        try:
            formats.read(io.BytesIO(mutated(data, spans, rng)))
        except FormatError:
            refused += 1
    assert 100 < refused < 590
    assert time.process_time() - began < 30


def test_a_fuzzed_library_is_read_or_refused(tiny_wheel):
    data = tiny_wheel.binary("cuda").read_bytes()
    sections = elf._File(io.BytesIO(data)).sections
    starts = [sections[name][0] for name in (".nv_fatbin", ".dynamic", ".dynsym", ".shstrtab")]
    spans = [(0, 64), (len(data) - 2200, len(data)), *((at, at + 128) for at in starts)]
    assert_read_or_refused(data, spans)


def test_a_truncated_dll_is_refused(refusal):
    data = SAMPLE.read_bytes()
    for length in (130, 200, 400, 1024, len(data) - 1):
        assert "cut short" in refusal(data[:length])


def test_a_dll_with_endless_tables_is_refused(refusal):
    data = bytearray(SAMPLE.read_bytes())
    struct.pack_into("<H", data, data.index(b"PE\0\0") + 6, 0xFFFF)
    assert "65535 sections" in refusal(data)
    data = SAMPLE.read_bytes()
    for name in (b".text\0\0\0", b".data\0\0\0", b".pdata\0\0"):
        data = data.replace(name, b".nv_fatb")
    assert "5 sections of device code" in refusal(data)
    dll = pefile.PE(SAMPLE)
    last, row = dll.sections[-1], dll.DIRECTORY_ENTRY_IMPORT[0].struct.__pack__()
    dll.OPTIONAL_HEADER.DATA_DIRECTORY[1].VirtualAddress = last.VirtualAddress
    last.Misc_VirtualSize = last.SizeOfRawData = len(row) * 100_000
    assert "over 1000 imports" in refusal(dll.write()[: last.PointerToRawData] + row * 100_000)


def test_a_large_dll_is_not_copied_into_memory(tmp_path):
    # pefile takes all that comes before the first section for the header.
    dll, gap = pefile.PE(SAMPLE), 1 << 30
    start = dll.sections[0].PointerToRawData
    for section in dll.sections:
        section.PointerToRawData += gap
    with open(tmp_path / "large.dll", "w+b") as file:
        file.write(dll.write()[:start])
        file.seek(start + gap)
        file.write(SAMPLE.read_bytes()[start:])
        tracemalloc.start()
        try:
            binary = formats.read(file)
            assert tracemalloc.get_traced_memory()[1] < 8 << 20
        finally:
            tracemalloc.stop()
    assert len(binary.images) == 5 and "answer" in binary.exported


def test_a_fuzzed_dll_is_read_or_refused():
    data = SAMPLE.read_bytes()
    sections = {section.Name.rstrip(b"\0"): section for section in pefile.PE(SAMPLE).sections}
    tables, code = (sections[name].PointerToRawData for name in (b".rdata", b".nv_fatb"))
    spans = [(60, 680), (tables, tables + sections[b".rdata"].Misc_VirtualSize), (code, code + 96)]
    assert_read_or_refused(data, spans)


@pytest.mark.parametrize("form", ["wheel", "fatbin", "record"])
def test_fuzzed_input_never_ends_in_a_traceback(tiny_wheel, tmp_path, capsys, form):
    library = tiny_wheel.binary("cuda").read_bytes()
    at, size = elf._File(io.BytesIO(library)).sections[".nv_fatbin"]
    record = next(tiny_wheel.site.rglob("cuwheel.json")).read_bytes()
    wheel = zipped("k.fatbin", library[at : at + size])
    data, spans = {
        "wheel": (wheel, [(0, 100), (len(wheel) - 80, len(wheel))]),
        "fatbin": (library[at : at + size], [(0, 96)]),
        "record": (record, [(0, len(record))]),
    }[form]
    rng, statuses = random.Random(1), set()
    for _ in range(300):
        changed = mutated(data, spans, rng)
        (tmp_path / "f").write_bytes(zipped("cuwheel.json", changed) if data is record else changed)
        statuses.add(_cli.main(["inspect", str(tmp_path / "f")]))
    assert statuses <= {0, 1, 2} and statuses - {0}
