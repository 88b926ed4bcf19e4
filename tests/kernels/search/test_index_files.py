"""save, load_index and pickling."""

import json
import os
import pickle
import struct
import threading
import zlib
from pathlib import Path

import numpy as np
import pytest

import cukernels as ck
from search_reference import check_against, check_search, normal

SAVED = Path(__file__).parents[1] / "saved"
SAVED_IDS = [70, 3, 1 << 40, 0, 12, 11, 500, 8, 9, 41, 2, 1000]

KINDS = {
    "flat32": lambda rows, **more: ck.FlatIndex(rows, **more),
    "flat16": lambda rows, **more: ck.FlatIndex(rows, dtype="float16", **more),
    "pq": lambda rows, **more: ck.PQIndex(rows, subspaces=3, **more),
    "pq-rerank": lambda rows, **more: ck.PQIndex(rows, subspaces=4, rerank=2, **more),
}


@pytest.mark.parametrize("kind", KINDS)
def test_an_index_comes_back_whole_on_either_device(kind, metric, backend, tmp_path):
    vectors, path = normal(0, 500, 10), tmp_path / "an index é 文"
    index = KINDS[kind](vectors[:400], metric=metric, device=backend)
    index.save(path)
    for again in (ck.load_index(path, device=backend), pickle.loads(pickle.dumps(index))):
        assert repr(again) == repr(index)
        np.testing.assert_array_equal(again.search(vectors[:9], 20), index.search(vectors[:9], 20))
    on_cpu = ck.load_index(str(path), device="cpu")
    on_cpu.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
    for each in (index, on_cpu):
        each.add(vectors[400:])
    np.testing.assert_allclose(
        on_cpu.search(vectors[-3:], 5), index.search(vectors[-3:], 5), atol=1e-5
    )


def test_an_empty_index_comes_back(backend, tmp_path):
    ck.FlatIndex(np.zeros((0, 3)), device=backend).save(tmp_path / "index")
    index = ck.load_index(tmp_path / "index", device=backend)
    assert (len(index), index.dim, list(index.add([[1, 2, 3]]))) == (0, 3, [0])


@pytest.mark.parametrize("kind", KINDS)
def test_files_of_format_1_still_open(kind, backend):
    """These files are never written again. Each holds the vectors below, exactly."""
    vectors = (np.arange(60).reshape(12, 5) * 7 % 23 - 11) / 4
    index = ck.load_index(SAVED / f"v1-{kind}.index", device=backend)
    assert (len(index), index.dim, index.metric) == (12, 5, "l2")
    assert isinstance(index, ck.PQIndex) == kind.startswith("pq")
    check_search(index, vectors, vectors + 1, 12, exact=True)


def test_the_layout_is_the_documented_one():
    data = (SAVED / "v1-flat16.index").read_bytes()
    magic, version, length = struct.unpack_from("<8sII", data)
    header = json.loads(data[16 : 16 + length])
    assert (magic, version, header["count"], header["dtype"]) == (b"CKINDEX\0", 1, 12, "float16")
    assert list(np.frombuffer(data[128:-4], "<f2")[:2]) == [-2.75, -1]
    assert struct.unpack("<I", data[-4:])[0] == zlib.crc32(data[:-4])


@pytest.mark.parametrize("kind", KINDS)
def test_files_of_format_2_still_open(kind, backend):
    """These too are never written again. Each held an id of 2**41, which was removed."""
    vectors = (np.arange(60).reshape(12, 5) * 7 % 23 - 11) / 4
    index = ck.load_index(SAVED / f"v2-{kind}.index", device=backend)
    check_against(index, dict(zip(SAVED_IDS, vectors, strict=True)), vectors + 1, 12)
    assert index.add(vectors[:1]).tolist() == [(1 << 41) + 1]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_is_saved_again_byte_for_byte(kind, version, backend, tmp_path):
    path = SAVED / f"v{version}-{kind}.index"
    ck.load_index(path, device=backend).save(tmp_path / "index")
    assert (tmp_path / "index").read_bytes() == path.read_bytes()


def test_format_1_is_written_whenever_it_is_enough(tmp_path):
    def saved(index):
        index.save(tmp_path / "index")
        return (tmp_path / "index").read_bytes()

    vectors = normal(0, 20, 3)
    index, plain = ck.FlatIndex(vectors, ids=range(20)), saved(ck.FlatIndex(vectors))
    assert plain[8] == 1 and saved(index) == plain
    index.remove(19)
    assert saved(index)[8] == 2
    index.add(vectors[19:], ids=[19])
    assert saved(index) == plain
    assert saved(ck.FlatIndex(vectors, ids=range(19, -1, -1)))[8] == 2


def test_format_2_is_the_documented_one_and_its_ids_are_checked(tmp_path):
    data, path = (SAVED / "v2-flat16.index").read_bytes()[:-4], tmp_path / "index"
    version, length = struct.unpack_from("<II", data, 8)
    header = json.loads(data[16 : 16 + length])
    assert (version, header["next_id"]) == (2, (1 << 41) + 1)
    assert len(data) % 64 == 12 * 8 % 64 and list(np.frombuffer(data[-96:], "<i8")) == SAVED_IDS

    def with_header(**changes):
        text = json.dumps(header | changes).encode()
        return (data[:12] + struct.pack("<I", len(text)) + text).ljust(192, b"\0") + data[192:]

    assert with_header() == data
    for contents in [
        *(data[:-8] + struct.pack("<q", last) for last in (SAVED_IDS[0], -1, header["next_id"])),
        *(with_header(next_id=bad) for bad in (None, 11, 1e15, 1 << 64, "1")),
        with_header(count=1 << 60, next_id=1 << 61),
        data[:8] + b"\1" + data[9:],
    ]:
        path.write_bytes(contents + struct.pack("<I", zlib.crc32(contents)))
        with pytest.raises(ValueError, match=r"index is (damaged|cut short)"):
            ck.load_index(path)


@pytest.mark.parametrize("name", [*(f"v1-{kind}" for kind in KINDS), "v2-flat16"])
def test_every_cut_and_every_changed_byte_is_refused(name, tmp_path):
    data, path = (SAVED / f"{name}.index").read_bytes(), tmp_path / "index"
    for at in [*range(1, 140), *range(140, len(data), 61), len(data) - 1]:
        path.write_bytes(data[:at])
        with pytest.raises(ValueError, match=f"index is cut short at {at} bytes"):
            ck.load_index(path)
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        with pytest.raises(ValueError, match=r"index (is damaged|is cut|is not a|has format)"):
            ck.load_index(path)


def test_other_files_are_named(tmp_path):
    data, path = (SAVED / "v1-pq.index").read_bytes(), tmp_path / "index"
    for contents, message in [
        (b"", "is empty"),
        (pickle.dumps([1]), "not a cukernels index"),
        (data[:8] + b"\3" + data[9:], "format version 3.*Upgrade"),
        (data + b"\n", "damaged"),
        (data.replace(b'"count": 12, "dim": 5', b'"count":1e99,"dim":-5'), "damaged"),
    ]:
        path.write_bytes(contents)
        with pytest.raises(ValueError, match=message):
            ck.load_index(path)
    with pytest.raises(FileNotFoundError):
        ck.load_index(tmp_path / "missing")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    index, path = ck.FlatIndex([[1, 2]]), tmp_path / "index"
    path.write_bytes(b"old")

    def fail(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*index"):
        patch.setattr(os, "fsync", fail)
        index.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
    with pytest.raises(FileNotFoundError, match=r"missing\W+index"):
        index.save(tmp_path / "missing" / "index")
    with pytest.raises(ValueError, match="is a folder"):
        index.save(tmp_path)


def test_a_path_may_be_bytes_but_not_a_new_folder(tmp_path):
    index, path = ck.FlatIndex([[1, 2]]), os.fsencode(tmp_path / "index")
    index.save(path)
    assert len(ck.load_index(path)) == 1
    with pytest.raises(ValueError, match="is a folder"):
        index.save(f"{tmp_path}/new/")


def test_saving_needs_the_folder_but_not_modes(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    index, path = ck.FlatIndex([[1, 2]]), tmp_path / "index"
    path.touch()
    monkeypatch.setattr(os, "chmod", refuse)
    index.save(path)
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError, match="write access to the folder"):
        index.save(path)


def test_a_file_can_be_replaced_after_it_was_loaded_or_refused(tmp_path):
    """Windows forbids that while the file is mapped."""
    index, path = ck.FlatIndex([[1, 2]]), tmp_path / "index"
    path.write_bytes((SAVED / "v1-pq.index").read_bytes()[:-1])
    with pytest.raises(ValueError, match="cut short") as kept:
        ck.load_index(path)
    index.save(path)
    loaded = ck.load_index(path)
    loaded.add([[3, 4]])
    loaded.save(path)
    assert len(ck.load_index(path)) == 2 and kept.value.__traceback__


@pytest.mark.windows
def test_a_file_that_is_open_is_left_as_it_was(tmp_path):
    index, path = ck.FlatIndex([[1, 2]]), tmp_path / "index"
    path.write_bytes(b"old")
    with path.open("rb"), pytest.raises(PermissionError, match=r"no program .* may have open"):
        index.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


def test_a_loaded_index_tells_its_settings_and_they_are_fixed():
    index = pickle.loads(pickle.dumps(ck.PQIndex([[1, 2]], subspaces=2, rerank=3)))
    assert (index.subspaces, index.rerank) == (2, 3)
    with pytest.raises(AttributeError):
        index.rerank = 10


@pytest.mark.posix
def test_saving_keeps_a_link_and_the_files_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o640)
    mode = target.stat().st_mode
    link.symlink_to(target)
    ck.FlatIndex([[1, 2]]).save(link)
    assert link.is_symlink() and target.stat().st_mode == mode
    assert len(ck.load_index(target)) == 1


@pytest.mark.parametrize("kind", ["flat32", "pq-rerank"])
def test_saving_beside_adds_writes_whole_adds(kind, backend, tmp_path, monkeypatch):
    monkeypatch.setattr("cukernels._search.file._PIECE_BYTES", 1000)
    vectors = normal(0, 6000, 8)
    index = KINDS[kind](vectors[:300], device=backend)
    adding = threading.Thread(target=lambda: [index.add(p) for p in np.split(vectors[300:], 57)])
    adding.start()
    for _ in range(5):
        index.save(tmp_path / "index")
        saved = ck.load_index(tmp_path / "index", device="cpu")
        assert len(saved) % 100 == 0
        assert saved.search(vectors[len(saved) - 1], 3)[1][0] == len(saved) - 1
    adding.join()
