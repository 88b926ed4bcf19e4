"""A TMPDIR that the tools cannot use is worked round, or named."""

import os
import shutil

import pytest

from cuwheel import _process
from cuwheel._messages import UserError


@pytest.mark.parametrize("name", ["missing", "file", "a b", "a,b", "$x", "é", "full"])
def test_an_unusable_one_is_replaced_with_a_notice(tmp_path, monkeypatch, capsys, name):
    folder, usage = tmp_path / name, shutil.disk_usage
    if name == "file":
        folder.touch()
    elif name != "missing":
        folder.mkdir()
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda p: usage(p)._replace(free=0 if p.endswith("/full") else 1 << 30),
    )
    monkeypatch.setenv("TMPDIR", str(folder))
    assert [_process.tool_environment()["TMPDIR"] for _ in range(2)] == ["/tmp"] * 2
    assert capsys.readouterr().err.count(f"TMPDIR ({folder})") == 1


def test_a_usable_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert _process.ask("sh", "-c", 'printf %s "$TMPDIR"') == str(tmp_path)
    assert os.listdir(tmp_path) == []


def test_with_none_left_it_is_named(tmp_path, monkeypatch):
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(UserError, match=r"TMPDIR \(.*\) is full"):
        _process.ask("true")


def test_compilers_under_ninja_get_the_same(library, tmp_path):
    library.write("check.sh", 'test -d "$TMPDIR" && exec "$@"')
    wheel = library.build({"launcher": "sh check.sh"}, TMPDIR=tmp_path / "missing")
    assert "pkg/libk.so" in wheel.names
