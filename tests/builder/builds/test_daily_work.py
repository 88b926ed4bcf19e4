"""Editable installs, other front ends, sdists, and what editors need."""

import json
import shutil
import sys

import pytest

from harness import conda_environment, full, run
from plans import plan

RUN = "from tiny._core import *; print(scale(21))"
IN_PLACE = (sys.executable, "-c", "import setuptools; setuptools.setup()", "build_ext", "--inplace")


@pytest.fixture
def venv(tmp_path):
    """An empty environment that sees this one's packages."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    lines = [f"import site; site.addsitedir({folder!r})" for folder in sys.path if "site" in folder]
    (site / "outer.pth").write_text("\n".join(lines))
    return tmp_path / "venv/bin/python"


@pytest.mark.parametrize("mode", ["lenient", *full("strict")])
def test_an_editable_install_follows_each_rebuild(tiny, venv, tmp_path, mode):
    install = [
        venv,
        "-m",
        "pip",
        "install",
        "--no-build-isolation",
        f"-Ceditable_mode={mode}",
        "-e",
    ]
    tiny.run(*install, ".")
    assert run(venv, "-c", RUN, cwd=tmp_path, CUWHEEL_BACKEND="cpu").stdout == "42\n"
    tiny.replace("src/tiny.h", "FACTOR 2", "FACTOR 3")
    tiny.run(*install, ".", "-Ccuda=off")
    assert run(venv, "-c", RUN, cwd=tmp_path).stdout == "63\n"
    assert not list(tiny.root.glob("tiny/_core/cuda*"))


def test_files_built_in_place_stay_out_of_git_sdists_and_later_wheels(tiny):
    tiny.replace("pyproject.toml", 'packages = ["tiny"]', 'packages.find.include = ["tiny*"]')
    tiny.option('[[tool.cuwheel.kernel]]\nname = "tiny.k"\nsources = ["src/factor.cu"]')
    tiny.write("MANIFEST.in", "graft tiny")
    tiny.write("tiny/_core/notes.txt", "the user's own")
    tiny.write("tiny/_core.pyi", "def scale(x: int) -> int: ...")
    tiny.run(*IN_PLACE)
    assert tiny.run(sys.executable, "-c", RUN, CUWHEEL_BACKEND="cpu").stdout == "42\n"
    tiny.run("git", "init", "-q")
    untracked = tiny.run("git", "ls-files", "--others", "--exclude-standard", "tiny/_core").stdout
    assert untracked == "tiny/_core/notes.txt\n"
    root = tiny.sdist()
    kept = sorted(path.name for path in root.glob("tiny/**/*") if path.is_file())
    assert kept == ["__init__.py", "_core.pyi", "notes.txt"]
    names = str(tiny.build({"cuda": "off"}).names)
    assert "cpu." in names and not any(word in names for word in ("cuda.", "_driver", "k.fatbin"))


def test_an_sdist_made_without_a_toolkit_holds_all_that_a_build_with_one_reads(tiny, tmp_path):
    tiny.write("deep/er/first.cuh", '#include "../../other/second.inl"')
    tiny.write("other/second.inl", "")
    tiny.write("include/by/macro.h", "")
    tiny.append("src/scale.cu", '#include "../deep/er/first.cuh"\n#include BY_MACRO')
    tiny.option('include-dirs = ["include"]\ndefine-macros = ["BY_MACRO=<by/macro.h>"]')
    read = {path.relative_to(tiny.root) for path in tiny.root.rglob("*")}
    root = tiny.sdist(CUDA_HOME=tmp_path / "no toolkit")
    assert read <= {path.relative_to(root) for path in root.rglob("*")}


@pytest.mark.full
def test_build_makes_a_wheel_from_the_sdist(example, cuwheel_links):
    project = example("cython")
    project.run(sys.executable, "-m", "build", "-Ccuda=off", PIP_FIND_LINKS=cuwheel_links)
    assert sorted(path.suffix for path in project.root.glob("dist/*")) == [".gz", ".whl"]


def test_type_checkers_see_the_stub_through_the_loader(tiny):
    tiny.write("tiny/py.typed", "")
    tiny.write("tiny/kinds.py", "Count = int")
    tiny.write("tiny/_core.pyi", "from .kinds import Count\ndef scale(x: Count) -> Count: ...")
    site = tiny.build({"cuda": "off"}).site
    code = "from tiny._core import scale; reveal_type(scale)"
    said = run(sys.executable, "-m", "mypy", "-c", code, cwd=site).stdout.replace("builtins.", "")
    assert "def (x: int) -> int" in said


def test_every_source_has_a_compile_command(tiny):
    plan(tiny)
    entries = json.loads((tiny.root / "build/compile_commands.json").read_text())
    assert sorted(e["file"] for e in entries) == [
        f"src/{name}" for name in ("cpu.cpp", "factor.cu", "module.cpp", "scale.cu")
    ]
    for entry in (e for e in entries if e["file"].endswith(".cpp")):
        run(*entry["arguments"], "-fsyntax-only", cwd=entry["directory"])


@pytest.mark.full
def test_clangd_accepts_the_compile_commands(tiny, tmp_path):
    clangd = conda_environment(tmp_path / "conda", "clang-tools=22", "clang=22") / "clangd"
    tiny.option('define-macros = ["DECLARED"]')
    tiny.append("src/scale.cu", "static_assert(DECLARED);")
    tiny.build()
    for source in ("module.cpp", "scale.cu"):
        assert "0 errors" in tiny.run(clangd, f"--check=src/{source}", "--check-locations=0").stdout
    tiny.append("src/scale.cu", "int broken = nonsense;")
    assert "nonsense" in tiny.run(clangd, "--check=src/scale.cu", check=False).stdout


@pytest.mark.full
def test_uv_builds_and_installs(tiny, cuwheel_links, tmp_path):
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path / "uv", "uv")
    uv = [
        shutil.which("uv", path=tmp_path / "uv/bin"),
        "--native-tls",
        "--cache-dir",
        tmp_path / "c",
    ]
    options = ["--find-links", cuwheel_links, "-Clto=off"]
    assert "no LTO" in tiny.run(*uv, "build", "--python", sys.executable, *options).stdout
    tiny.run(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    tiny.run(*uv, "pip", "install", "--python", tmp_path / "venv", *options, "-e", ".")
    python = tmp_path / "venv/bin/python"
    assert run(python, "-c", RUN, cwd=tmp_path, CUWHEEL_BACKEND="cpu").stdout == "42\n"


def test_cuda_in_a_cpp_file_is_told_to_be_renamed(tiny):
    tiny.append("src/cpu.cpp", "__device__ int twice(int x);")
    assert "Only .cu files are compiled as CUDA" in tiny.fail({"cuda": "off"})
