import sys
import zipfile

import pytest

from cuwheel import _cli
from cuwheel._cache import Cache
from harness import run


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "required"),
        (["cache", "purge"], "invalid choice"),
        (["inspect", "no/such.whl"], "neither a file nor a package"),
        (["inspect", "no_such_package"], "neither a file nor a package"),
        (["inspect", "pytest", "--require", "8x"], "'8x' is not an architecture"),
        (["inspect", "pytest", "--require", ""], "The list is empty"),
        (["inspect", "pytest", "--require", "native"], "List the architectures"),
    ],
)
def test_a_wrong_call_ends_with_2(arguments, message):
    done = run(sys.executable, "-m", "cuwheel", *arguments, check=False)
    assert done.returncode == 2 and message in done.stdout and "Traceback" not in done.stdout


def test_it_does_not_import_setuptools():
    run(sys.executable, "-c", "import sys, cuwheel._cli; assert 'setuptools' not in sys.modules")


def test_the_wheel_has_the_command_and_the_sources_of_the_trial(cuwheel_links):
    with zipfile.ZipFile(next(cuwheel_links.glob("*.whl"))) as wheel:
        assert {f"cuwheel/_cli/doctor/trial/{name}" for name in ("kernel.cu", "module.cpp")} < set(
            wheel.namelist()
        )
        (entries,) = (name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"cuwheel = cuwheel._cli:main" in wheel.read(entries)


def test_control_codes_in_names_do_not_reach_the_terminal(tmp_path, capsys):
    (tmp_path / "\x1b[2J.so").write_bytes(b"\x7fELF")
    assert _cli.main(["inspect", str(tmp_path)]) == 1
    assert "problem: \\x1b[2J.so cannot be read" in capsys.readouterr().out


def test_clearing_the_cache_spares_other_files(tmp_path, monkeypatch, capsys):
    def cache(action):
        assert _cli.main(["cache", action]) == 0
        return capsys.readouterr().out

    monkeypatch.setenv("CUWHEEL_CACHE_DIR", str(tmp_path))
    for question in "ab":
        Cache(str(tmp_path)).remember(question, "answer")
    (tmp_path / "notes").touch()
    assert cache("info").startswith(f"{tmp_path}: 2 entries")
    assert "removed 2 entries" in cache("clear")
    assert "0 entries" in cache("info") and (tmp_path / "notes").exists()
    monkeypatch.setenv("CUWHEEL_CACHE_DIR", "off")
    assert "off, as CUWHEEL_CACHE_DIR asks" in cache("clear")
