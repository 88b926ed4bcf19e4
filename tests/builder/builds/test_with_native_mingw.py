"""setuptools' other compiler on Windows, under wine, with conda-forge's g++."""

import pytest

import wine
from harness import run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("msvc")]


@pytest.fixture(scope="module")
def programs():
    prefix = wine.ROOT / "m2w64"
    folder = prefix / "Library/mingw-w64/bin"
    if not (folder / "g++.exe").exists():
        create = ("micromamba", "create", "-y", "-p", prefix, "--platform", "win-64")
        run(*create, "--override-channels", "-c", "conda-forge", "m2w64-gcc", CONDA_OVERRIDE_WIN=10)
    return [folder, wine.PYTHON.with_name("Scripts")]


def test_compiler_mingw32_builds_the_cpu_module(with_msvc, programs):
    project = with_msvc.project("tiny")
    project.write("setup.cfg", "[build_ext]\ncompiler = mingw32\n")
    project.append("src/cpu.cpp", "#include <string>\nstd::string text(40, 'x');")
    built = project.build(PATH=programs, STAND_IN_STUDIOS=" ")
    assert "building for the CPU: setuptools' compiler mingw32" in built.log
    assert built.python("import tiny._core as c; print(c.scale(21))") == "42"
