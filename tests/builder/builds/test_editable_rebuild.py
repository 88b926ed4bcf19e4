"""With editable-rebuild, an import gives what a new install would."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cuwheel._config.target import Target
from cuwheel._runtime.rebuild import _rebuild, first_change
from cuwheel._wheel import watched
from harness import full, run
from standin_frameworks import install_jax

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
    "shadowing header in a subfolder": lambda: write("early/lib/w.h"),
    "shadowing header in a flag's folder": lambda: write("flag/v.h"),
    "shadowing library": lambda: write("libs/libx.so"),
    "library": lambda: rewrite_keeping_size_and_time("libs/libx.a"),
    "version script": lambda: rewrite_keeping_size_and_time("exports.map"),
    "declarations for Cython": lambda: rewrite_keeping_size_and_time("pkg/other/decl.pxd"),
    "match in a folder with a dot": lambda: write("cuda/v1.0/new.cu"),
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
    read.append("late/lib/w.h")
    others += ["early/lib/x", "libs/libx.a", "exports.map", "bind/m.pyx", "pkg/other/decl.pxd"]
    for name in read + others:
        write(name, "a")
    sources = ("cuda/**/*.cu", "ops/*/op.cpp", "bind/m.pyx")
    target = Target(
        "m",
        sources,
        include_dirs=("early", "late"),
        depends=("data/*.json",),
        nvcc_args=("-Iflag",),
        libraries=("x",),
        library_dirs=("libs",),
        extra_link_args=("-Wl,--version-script=exports.map",),
    )
    time.sleep(0.04)  # Longer than a tick of the file system's clock.
    began = watched.now()
    return lambda rewritten={}: {
        "root": os.getcwd(),
        **watched.snapshot([target], read, [], began, rewritten),
    }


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


def test_a_header_that_every_build_writes_settles(snapshot):
    write("late/v.h", "generated")
    first = snapshot()
    assert first_change(first)
    write("late/v.h", "generated")
    second = snapshot(first["rewritten"])
    assert first_change(second) is None
    write("late/v.h", "edited")
    assert first_change(second) and first_change(snapshot(second["rewritten"]))


def test_a_module_is_kept_where_its_toolkit_is_absent(tmp_path):
    install = {"python": sys.version, "kept": None}
    state = {"root": str(tmp_path), "install": install, "nvcc": "/absent/nvcc"}
    with pytest.raises(ImportError, match=r"/absent/nvcc is gone.*CUWHEEL_EDITABLE_REBUILD=off"):
        _rebuild("m", str(tmp_path), state, "k.cu")


@pytest.mark.full
def test_a_library_of_the_same_build_is_no_change(tiny):
    tiny.replace("pyproject.toml", '["src/cpu.cpp"]', "[]")
    tiny.option('libraries = ["own"]\nruntime-library-dirs = ["$ORIGIN"]')
    tiny.option('[[tool.cuwheel.extension]]\nname = "tiny.own"\nkind = "library"')
    tiny.option('cpu-sources = ["src/cpu.cpp"]\nsources = ["src/none.c"]\nexport-symbols = ["_Z*"]')
    tiny.write("src/none.c", "")
    install(tiny)
    assert imported(tiny) == "answer 42\n"
    tiny.replace("src/cpu.cpp", "FACTOR", "3")
    assert imported(tiny).endswith("answer 63\n")
    assert imported(tiny) == "answer 63\n"


@pytest.mark.full
def test_a_rebuild_has_the_framework(tiny, tmp_path):
    site = tmp_path / "site"
    install_jax(site, "0.10.2")
    tiny.option('framework = "jax"')
    install(tiny, PYTHONPATH=site)
    tiny.replace("src/cpu.cpp", '"tiny.h"', '"tiny.h"\n#include <standin.h>')
    tiny.replace("src/cpu.cpp", "FACTOR", "ANSWER")
    assert imported(tiny, PYTHONPATH=f"{tiny.root}:{site}").endswith("answer 882\n")


@pytest.mark.full
def test_a_rebuilds_child_processes_have_the_build_requirements(tiny, tmp_path):
    write(tmp_path / "site/generator.py")
    generate = "subprocess.run([sys.executable, '-m', 'generator'], check=True)"
    tiny.write("setup.py", f"import setuptools, subprocess, sys; {generate}; setuptools.setup()")
    install(tiny, PYTHONPATH=tmp_path / "site")
    tiny.replace("src/cpu.cpp", "FACTOR", "3")
    assert imported(tiny).endswith("answer 63\n")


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
