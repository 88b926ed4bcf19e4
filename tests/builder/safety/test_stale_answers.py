"""What nvcc has answered is reused only where it would answer the same."""

import os
import shutil
from pathlib import Path

import pytest

from cuwheel._cache import Cache
from cuwheel._process import ask
from cuwheel._toolchain.device.nvcc import answers

GXX = shutil.which("g++")


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """In a toolkit whose nvcc is echo. The list grows with each program that is run."""
    monkeypatch.chdir(tmp_path)
    Path("cuda/bin").mkdir(parents=True)
    shutil.copy(shutil.which("echo"), "cuda/bin/nvcc")
    asked = []
    monkeypatch.setattr(answers, "ask", lambda *argv: asked.append(argv) or ask(*argv))
    monkeypatch.setattr(answers, "_cache", Cache("cache"))
    monkeypatch.setattr(answers, "_CLOCK_GRAIN", -1)
    return asked


def script(name, line):
    Path(name).write_text(f"#!/bin/sh\n{line}\n")
    Path(name).chmod(0o755)
    return os.path.abspath(name)


CHANGES = {
    "program": lambda _: shutil.copy(shutil.which("true"), "cuda/bin/nvcc"),
    "profile": lambda _: Path("cuda/bin/nvcc.profile").write_text("PTXAS_FLAGS += -O0"),
    "targets": lambda _: Path("cuda/targets/sbsa-linux").mkdir(parents=True),
    "variable": lambda monkeypatch: monkeypatch.setenv("INCLUDES", "-Ihere"),
    "folder": lambda monkeypatch: monkeypatch.chdir("cuda"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_dry_run_is_repeated_after_a_change(calls, monkeypatch, change):
    nvcc = script("wrapper", f'exec {os.getcwd()}/cuda/bin/nvcc "$@"')
    assert [answers.about_steps(nvcc, GXX, "steps") for _ in range(2)] == ["steps\n"] * 2
    assert len(calls) == 1
    CHANGES[change](monkeypatch)
    answers.about_steps(nvcc, GXX, "steps")
    assert len(calls) == 2


def test_what_may_read_other_files_is_always_asked(calls):
    nvcc = os.path.abspath("cuda/bin/nvcc")
    adds = script("adds", f'exec {nvcc} $(cat more) "$@"')
    for word in ("one", "two"):
        Path("more").write_text(word)
        assert answers.about_itself(adds, "x") == f"{word} x\n"
        answers.about_steps(nvcc, adds, "x")
        answers.about_steps(nvcc, GXX, "--options-file=more")
    assert len(calls) == 6
