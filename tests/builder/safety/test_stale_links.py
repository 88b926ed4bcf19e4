"""Whatever a linker reads or looks for, a restored binary equals a new link."""

import ctypes
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from cuwheel._cache import Cache
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._plan.context import BuildContext, TargetContext
from cuwheel._plan.link import link_task
from cuwheel._run import ninja
from cuwheel._run.task_cache import TaskCache
from cuwheel._toolchain.choose import Toolchain
from cuwheel._toolchain.host.gnu import find as gnu
from harness import run


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    texts = {f"v{n}": f"int v() {{ return {n}; }}" for n in (1, 2)}
    for name, text in (texts | {"main": "int v(); int value() { return v(); }"}).items():
        (folder / f"{name}.c").write_text(text)
    run("gcc", "-fPIC", "-c", "v1.c", "v2.c", "main.c", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def project(objects, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(objects, tmp_path / "project"))
    archive("late/libv.a", 1)


def archive(path, number, how="rc"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).unlink(missing_ok=True)
    run("ar", how, path, f"v{number}.o")


def link(flags, compiler="g++", meanwhile=lambda: None):
    """Whether it was a hit, and what the library computes."""
    time.sleep(0.02)  # Longer than a tick of the file system's clock.
    target = Target("k", kind="library", extra_link_args=tuple(flags.split()))
    build = BuildContext(Settings(), Toolchain(gnu.probe([compiler]), ""), Flags(), "work")
    task = link_task(TargetContext(build, target), "cpu", ["main.o"], {})
    shutil.rmtree("work", ignore_errors=True)
    os.makedirs(task.folder)
    cache = TaskCache(Cache("../cache"), build.relocation, "work", build.toolchain.host)
    hit = cache.restore(task) is not None
    if not hit:
        for name, text in task.files.items():
            Path(task.folder, name).write_text(text)
        subprocess.run(ninja.system.script(task, task.steps[0]), shell=True, check=True)
        assert ninja.log(task, task.steps[0]) == ""
        meanwhile()
        cache.save(task, "")
    assert os.access(task.outputs[0], os.X_OK)
    copy = shutil.copy(task.outputs[0], f"./{time.time_ns()}.so")
    return hit, ctypes.CDLL(copy).value()


@pytest.mark.parametrize("changed", ["late/libv.a", "early/libv.a"])
def test_a_library_that_no_option_names_is_followed(monkeypatch, changed):
    monkeypatch.setenv("LIBRARY_PATH", "early:late")
    os.mkdir("early")
    assert [link("-lv"), link("-lv")] == [(False, 1), (True, 1)]
    archive(changed, 2)
    assert link("-lv") == (False, 2)


def test_a_folder_that_appears_on_the_search_path_is_noticed(monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", "early:late")
    link("-lv")
    archive("early/libv.a", 2)
    assert link("-lv") == (False, 2)


def test_what_a_linker_script_names_is_followed():
    Path("late/libscript.so").write_text("INPUT(libv.a)")
    assert [link("-Llate -lscript"), link("-Llate -lscript")] == [(False, 1), (True, 1)]
    archive("late/libv.a", 2)
    assert link("-Llate -lscript") == (False, 2)


def test_what_a_wrapper_adds_is_followed():
    Path("cxx").write_text('#!/bin/sh\nexec g++ "$@" $(cat more)')
    Path("cxx").chmod(0o755)
    for number in (1, 2):
        Path("more").write_text(f"-Wl,v{number}.o")
        assert link("", "./cxx") == (False, number)


def test_a_library_replaced_during_the_link_poisons_nothing(monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", "late")
    link("-lv", meanwhile=lambda: archive("late/libv.a", 2))
    assert link("-lv") == (False, 2)


def test_a_thin_archive_is_not_stored(monkeypatch):
    monkeypatch.setenv("LIBRARY_PATH", "late")
    archive("late/libv.a", 1, "rcT")
    link("-lv")
    shutil.copy("v2.o", "v1.o")
    assert link("-lv") == (False, 2)


@pytest.mark.parametrize("flag", ["-Wl,-Map=map", "-Wl,--build-id=uuid"])
def test_a_link_with_effects_of_its_own_always_runs(flag):
    assert [link(f"v1.o {flag}"), link(f"v1.o {flag}")] == [(False, 1)] * 2


def test_the_linkers_variables_are_part_of_the_key(monkeypatch):
    link("v1.o")
    monkeypatch.setenv("LD_RUN_PATH", "/opt/lib")
    assert link("v1.o") == (False, 1)
