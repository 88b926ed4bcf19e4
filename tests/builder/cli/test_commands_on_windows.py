"""The `cuwheel` command under wine, on drive D:, writing to a pipe in code page 1252."""

import json
import shutil

import pytest

import msvc
import wine
from windows_driver import Windows

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("windows-commands")]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with msvc.machine(tmp_path_factory.mktemp("windows")) as machine:
        yield machine


@pytest.fixture
def cuwheel(machine):
    def call(status, *words, cwd=machine.drive_d, **env):
        env = {"CUWHEEL_ARCHS": 90, "CUWHEEL_JOBS": 1} | env
        done = machine.python("-m", "cuwheel", *words, cwd=cwd, check=False, **env)
        assert done.returncode == status and "Traceback" not in done.stdout, done.stdout
        return json.loads(done.stdout) if "--json" in words else done.stdout

    return call


@pytest.fixture
def two_gpus(machine):
    """The variables for the stand-in driver, which is installed for one test."""
    windows = Windows(machine.prefix)
    yield {name: value for name, value in windows.machine("61 90").items() if name != "prefix"}
    windows.install()


def test_doctor_says_what_to_install_where_there_is_no_compiler(cuwheel):
    report = cuwheel(1, "doctor", "--json", STAND_IN_STUDIOS="", CUDA_PATH=wine.TOOLKIT)
    (finding,) = report["findings"]
    assert "Install Microsoft C++ Build Tools" in finding and report["host_compiler"] is None


def test_doctor_builds_for_real_and_judges_the_gpu(cuwheel, machine, tiny, two_gpus):
    project = shutil.copytree(tiny.root, machine.drive_d / "mon été")
    said = cuwheel(1, "doctor", cwd=project, CUDA_PATH=wine.TOOLKIT, CXXFLAGS="/DЖ", **two_gpus)
    assert "MSVC 19.44" in said and "Card 90 (sm_90)" in said and "/D\\u0416" in said
    assert "tiny._core: a CPU module and a CUDA module" in said
    assert said.count("problem:") == 1 and "problem: Card 61 would go unused" in said
    assert "built a CPU module and a CUDA module in" in said


def test_a_new_project_needs_a_toolkit_and_doctor_says_so(cuwheel, machine):
    assert "Wrote demo to \\u0416\\demo" in cuwheel(0, "new", "Ж/demo")
    report = cuwheel(1, "doctor", "--json", cwd=machine.drive_d / "Ж/demo")
    (finding,) = report["findings"]
    assert "cannot emulate CUDA, and no CUDA toolkit was found" in finding
    assert report["trial"]["backends"] == ["cpu"]


@pytest.mark.parametrize("name", ["aux", "Con!"])
def test_new_refuses_the_name_of_a_device(cuwheel, name):
    assert "is the name of a device on Windows" in cuwheel(2, "new", name)


def test_the_cache_is_shown_and_cleared(cuwheel, machine):
    entry = machine.drive_d / "cache/v1/aa" / f"{'a' * 64}-x.zip"
    entry.parent.mkdir(parents=True)
    entry.write_text("12345")
    assert "D:\\cache: 1 entries, 5 B" in cuwheel(0, "cache", "info", CUWHEEL_CACHE_DIR="D:\\cache")
    cuwheel(0, "cache", "clear", CUWHEEL_CACHE_DIR="D:\\cache")
    assert not entry.exists()
