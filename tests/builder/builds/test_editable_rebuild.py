"""With editable-rebuild, an import gives what a new install would."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cuwheel._config.target import Target
from cuwheel._runtime.rebuild import first_change
from cuwheel._wheel import watched
from harness import full, run

RUN = "from tiny._core import *; print('answer', scale(21))"
EDITABLE = "from cuwheel import backend; backend.build_editable('..', {!r}); raise SystemExit(0)\n"
ON = {"editable-rebuild": "on", "cuda": "off"}


def install(project, config=ON, **env):
    done = project.call_backend(prelude=EDITABLE.format(config), **env)[1]
    assert done.returncode == 0, done.stdout


def imported(project, python=sys.executable, **env):
    """All that it prints, from another folder and without the install's variables."""
    env = {"PYTHONPATH": project.root, "CUWHEEL_BACKEND": "cpu", **env}
    return run(python, "-c", RUN, cwd=project.root.parent, check=False, **env).stdout


def test_an_import_follows_edits_with_the_settings_of_the_install(tiny):
    tiny.replace("src/cpu.cpp", "FACTOR", "(FACTOR + MORE)")
    install(tiny, CXXFLAGS="-DMORE=10")
    assert imported(tiny) == "answer 252\n"

    tiny.replace("src/tiny.h", "FACTOR 2", "FACTOR nonsense")
    said = imported(tiny).partition("ImportError: tiny._core could not be rebuilt: ")[2]
    assert "building src/cpu.cpp failed" in said and "nonsense" in said
    assert imported(tiny, CUWHEEL_EDITABLE_REBUILD="off") == "answer 252\n"

    tiny.replace("src/tiny.h", "FACTOR nonsense", "FACTOR 3")
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: imported(tiny, CXXFLAGS="-DMORE=0"), range(2)))
    assert all(said.endswith("answer 273\n") for said in both)
    assert "".join(both).count("built tiny._core: CPU module") == 1
    assert imported(tiny) == "answer 273\n"

    tiny.replace("pyproject.toml", 'packages = ["tiny"]', 'packages.find.include = ["tiny*"]')
    wheel = tiny.build(ON, CXXFLAGS="-DMORE=10")
    assert "rebuild" not in str(wheel.names) + (wheel.site / "tiny/_core/__init__.py").read_text()


def write(name, text=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def rewrite_keeping_size_and_time(name):
    before = os.stat(name)
    write(name, "b")
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "source": lambda: rewrite_keeping_size_and_time("cuda/a/k.cu"),
    "header": lambda: rewrite_keeping_size_and_time("late/v.h"),
    "deleted header": lambda: os.unlink("late/v.h"),
    "shadowing header": lambda: write("early/v.h"),
    "table": lambda: write("pyproject.toml", "b"),
    "new setup.py": lambda: write("setup.py"),
    "new match": lambda: write("cuda/a/new.cu"),
    "match in an empty folder": lambda: write("cuda/empty/new.cu"),
    "match in a new folder": lambda: write("cuda/a/b/new.cu"),
    "match behind a wild folder": lambda: write("ops/two/op.cpp"),
    "depends": lambda: write("data/more.json"),
    "upgraded package": lambda: os.replace("cuda/a/k.cu~", "../site-packages/p/p.h"),
}


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    (tmp_path / "project/cuda/empty").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    read = ["cuda/a/k.cu", os.path.abspath("late/v.h"), f"{tmp_path}/site-packages/p/p.h"]
    others = ["pyproject.toml", "ops/one/op.cpp", "ops/two/x", "data/d.json", "cuda/a/k.cu~"]
    for name in read + others:
        write(name, "a")
    sources = ("cuda/**/*.cu", "ops/*/op.cpp")
    target = Target("m", sources, include_dirs=("early", "late"), depends=("data/*.json",))
    time.sleep(0.04)  # Longer than a tick of the file system's clock.
    began = watched.now()
    return lambda: {"root": os.getcwd(), **watched.snapshot([target], read, [], began)}


@pytest.mark.parametrize("change", CHANGES)
def test_what_could_change_the_build_is_noticed(snapshot, change):
    state = snapshot()
    for name in ("cuda/a/.k.cu.swp", "late/v.h~", "late/notes.md", "cuda/__pycache__/x.pyc"):
        write(name)
    assert first_change(state) is None
    CHANGES[change]()
    assert first_change(state)


@pytest.mark.parametrize("change", ["source", "deleted header", "shadowing header", "new match"])
def test_a_change_during_the_build_is_noticed_too(snapshot, change):
    CHANGES[change]()
    assert first_change(snapshot())


@pytest.mark.full
def test_an_import_follows_the_table(tiny):
    tiny.replace("pyproject.toml", "[[tool", '[tool.cuwheel]\neditable-rebuild = "on"\n[[tool')
    install(tiny, {"cuda": "off"})
    tiny.option('define-macros = ["FACTOR=3"]')
    assert imported(tiny).endswith("answer 63\n")
    tiny.replace("pyproject.toml", "tiny._core", "tiny.other._core")
    assert "the project no longer declares it" in imported(tiny)
    tiny.replace("pyproject.toml", "tiny.other._core", "tiny._core")
    tiny.replace("pyproject.toml", '"on"', '"off"')
    assert imported(tiny).endswith("answer 63\n")
    assert not list(tiny.root.glob("tiny/_core/*rebuild*"))


@pytest.mark.parametrize("mode", full("lenient", "strict"))
def test_it_outlives_pips_isolated_environment(tiny, cuwheel_links, tmp_path, mode):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    if mode == "strict":
        tiny.write("setup.py", "import setuptools; setuptools.setup()")
    options = ["-f", cuwheel_links, "-Ceditable-rebuild=on", f"-Ceditable_mode={mode}"]
    tiny.run(sys.executable, "-m", "pip", "--python", python, "install", *options, "-e", ".")
    assert imported(tiny, python, PYTHONPATH=None) == "answer 42\n"
    tiny.replace("src/cpu.cpp", "FACTOR", f"3 /* {mode} */")
    said = imported(tiny, python, PYTHONPATH=None)
    assert said.endswith("answer 63\n") and "4 of 5 from the cache" in said
    assert imported(tiny, python, PYTHONPATH=None) == "answer 63\n"
    shutil.rmtree(next(tiny.root.glob("build/cuwheel.*")))
    tiny.append("src/cpu.cpp", "")
    assert "are gone. Run `pip install -e .`" in imported(tiny, python, PYTHONPATH=None)
