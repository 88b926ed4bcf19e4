"""Builds in one tree take turns, but none waits for the build that started it."""

import os
import subprocess
import sys

import pytest

# Notes its start and its end, and between them runs its arguments as builds, all at once.
BUILD = """
import os, subprocess, sys, time
from cuwheel._setuptools.lock import one_build_at_a_time
with one_build_at_a_time():
    print("start", flush=True)
    children = []
    for name, *others in map(str.split, sys.argv[1:]):
        env = {} if name == "clean" else None
        children.append(subprocess.Popen([sys.executable, "build.py", *others], env=env))
    assert not any(child.wait() for child in children)
    time.sleep(0.2)
    if "HOLD" in os.environ:
        print(*(f"{k}={v}" for k, v in os.environ.items() if "CUWHEEL_LOCK" in k), flush=True)
        input()
    print("end", flush=True)
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "build.py").write_text(BUILD)
    started = []

    def start(*children, **env):
        command = [sys.executable, "build.py", *children]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        env |= {**os.environ, "TMPDIR": str(tmp_path)}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize(
    ("children", "order"),
    [
        (["child grandchild"], "start start start end end end"),
        (["child", "child"], "start start end start end end"),
        *([(["clean"], "start start end end")] if sys.platform == "linux" else []),
    ],
)
def test_child_builds_run_one_after_another(start, tmp_path, children, order):
    assert start(*children).communicate(timeout=60)[0].split() == order.split()
    assert os.listdir(tmp_path) == ["build.py"]


def test_an_unrelated_build_waits_even_with_the_variable_of_one_that_ended(start):
    name, value = start(HOLD="1").communicate("\n", timeout=60)[0].split()[1].split("=")
    first = start(HOLD="1")
    assert first.stdout.readline() == "start\n"
    second = start(**{name: value})
    assert "waiting for another build" in second.stderr.readline()
    first.communicate("\n", timeout=60)
    assert second.communicate(timeout=60)[0] == "start\nend\n"
