"""editable-rebuild under wine, with the stand-in Visual Studio and pip's isolation."""

import pytest

import msvc
import wine
from harness import Project

pytestmark = pytest.mark.full

RUN = "from tiny._core import *; print('answer', scale(21))"
WHILE_LOADED = f"""
import pathlib, subprocess, sys, tiny._core
source = pathlib.Path("D:/my é/src/own.c")
source.write_text(source.read_text().replace("2", "4"))
subprocess.run([sys.executable, "-c", {RUN!r}])
print("before", tiny._core.scale(21))
"""


def test_an_import_follows_edits(tiny, cuwheel_links, tmp_path):
    tiny.write("src/own.c", "int own(void) { return 2; }")
    tiny.replace("src/cpu.cpp", "int scale", 'extern "C" int own();\nint scale')
    tiny.replace("src/cpu.cpp", "FACTOR", "own() * MORE")
    tiny.option('libraries = ["own"]')
    tiny.option('[[tool.cuwheel.extension]]\nname = "tiny.own"\nkind = "library"')
    tiny.option('sources = ["src/own.c"]\ncpu = "sources"')
    with msvc.machine(tmp_path) as machine:
        project = Project(tiny.root, machine.drive_d / "my é", None)
        venv = wine.Venv.create(tmp_path / "venv", shared_packages=False)
        venv.pip(
            *("install", "-f", cuwheel_links, "-e", "D:/my é", "-Ceditable-rebuild=on"),
            prefix=machine.prefix,
            CL="/DMORE=1",
        )

        def imported(code=RUN):
            return venv.python("-c", code, prefix=machine.prefix, check=False).stdout

        assert imported() == "answer 42\n"
        said = imported(WHILE_LOADED)
        assert said.endswith("answer 84\nbefore 42\n"), said
        assert imported() == "answer 84\n"

        project.replace("src/tiny.h", "int scale", "nonsense scale")
        assert "nonsense" in imported().partition("could not be rebuilt: ")[2]
        project.replace("src/tiny.h", "nonsense scale", "int scale")
        project.replace("src/cpu.cpp", "MORE", "(MORE + 1)")
        assert imported().endswith("answer 168\n")
        assert not list(project.root.rglob("*.cuwheel-old"))
