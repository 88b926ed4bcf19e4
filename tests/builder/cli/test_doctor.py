import json
import os
import subprocess
import sys

import pytest

from cuwheel import _cli
from cuwheel._runtime import driver
from cuwheel._toolchain.device.nvcc import find
from harness import SCRUBBED, TOOLKIT_VARIABLES, environment


@pytest.fixture
def doctor(tiny, monkeypatch, capfd):
    """In this process, in the tiny project, on a machine with no driver."""
    monkeypatch.chdir(tiny.root)
    monkeypatch.setattr(driver, "survey", lambda: driver.Survey(0, [], "no driver"))
    for name in [*filter(SCRUBBED.fullmatch, os.environ), *TOOLKIT_VARIABLES]:
        monkeypatch.delenv(name, raising=False)

    def call(status, *options, **env):
        for name, value in ({"CUWHEEL_ARCHS": "90"} | env).items():
            monkeypatch.setenv(name, str(value))
        assert _cli.main(["doctor", *options]) == status
        out = capfd.readouterr().out
        return json.loads(out) if options else out

    return call


@pytest.fixture
def no_toolkit(monkeypatch):
    monkeypatch.setattr(find, "search", lambda environ: iter(()))


def test_it_explains_the_choice_and_builds_for_real(tiny, tmp_path):
    broken = tmp_path / "bin/nvcc"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'fatal: out of order'; exit 1\n")
    broken.chmod(0o755)
    tiny.append("pyproject.toml", '[tool.cuwheel]\nbuild-type = "profile"')
    before = sorted(tiny.root.rglob("*"))
    env = environment(
        **dict.fromkeys(TOOLKIT_VARIABLES),
        PATH=f"{broken.parent}:{os.environ['PATH']}",
        CUDAARCHS="80",
        CUDA_VISIBLE_DEVICES="",
        CUWHEEL_CACHE_DIR=tmp_path / "cache",
        CUWHEEL_VERBOSE="on",
        CUWHEEL_ARHCS="90",
    )
    command = [sys.executable, "-m", "cuwheel", "doctor", "--json"]
    report = json.loads(subprocess.check_output(command, cwd=tiny.root, env=env))
    first, second, *rest = report["toolkits"]
    assert not first["taken"] and "out of order" in first["reason"]
    assert second["taken"] and second["version"] == report["build"]["toolkit"]
    assert not any(toolkit["taken"] for toolkit in rest)
    assert report["settings"]["archs"] == {"value": "80+PTX", "origin": "CUDAARCHS"}
    assert report["settings"]["build-type"] == {"value": "profile", "origin": "[tool.cuwheel]"}
    assert report["settings"]["lto"] == {"value": "auto", "origin": "default"}
    assert report["extensions"][0]["backends"] == report["trial"]["backends"] == ["cpu", "cuda"]
    assert "CUWHEEL_ARHCS is not a setting" in report["notes"][0]
    assert sorted(tiny.root.rglob("*")) == before and not (tmp_path / "cache").exists()


def test_no_toolkit_is_fine(doctor, no_toolkit):
    text = doctor(0)
    assert "Toolkits\n  none was found" in text and "tiny._core: a CPU module\n" in text
    assert "built a CPU module in" in text


def test_every_broken_setting_is_reported_and_the_rest_are_kept(doctor, tiny, no_toolkit):
    tiny.append("pyproject.toml", '[tool.cuwheel]\narch = "80"\njobs = 1')
    tiny.replace("pyproject.toml", "src/cpu.cpp", "src/gone.cpp")
    report = doctor(1, "--json", CUWHEEL_LTO="maybe", CUWHEEL_BUILD_TYPE="debug")
    table, variable, source = report["findings"]
    assert "arch is unknown" in table and "CUWHEEL_LTO" in variable and "gone.cpp" in source
    assert report["settings"]["jobs"]["value"] == "1"
    assert report["settings"]["build-type"]["value"] == "debug"
    assert report["trial"]["ok"]


@pytest.mark.full
def test_a_named_toolkit_that_is_missing_still_shows_the_others(doctor, tiny):
    tiny.write("pyproject.toml", "[tool.cuwheel")
    text = doctor(1, CUDA_HOME="/no/such/folder")
    assert "passed over: it would work, but CUDA_HOME names another" in text
    assert "not valid TOML" in text and "'/no/such/folder'" in text
    assert "would stop" in text and "none that runs" not in text


def test_a_missing_host_compiler_is_a_finding(doctor, no_toolkit):
    report = doctor(1, "--json", CUWHEEL_HOST_COMPILER="/no/such/g++")
    assert report["host_compiler"] is None and report["trial"] is None
    assert "CUWHEEL_HOST_COMPILER" in report["findings"][0]


def test_a_link_that_fails_is_a_finding(doctor, no_toolkit):
    report = doctor(1, "--json", LDFLAGS="-lno_such_library")
    assert not report["trial"]["ok"] and "no_such_library" in report["findings"][0]
    assert report["variables"]["LDFLAGS"] == "-lno_such_library"


@pytest.mark.full
def test_a_gpu_that_the_build_would_leave_unused_is_a_finding(doctor, monkeypatch):
    gpus = [driver.Gpu("Tesla T4", 75), driver.Gpu("H100", 90)]
    monkeypatch.setattr(driver, "survey", lambda: driver.Survey(99000, gpus))
    text = doctor(1)
    assert "supports CUDA 99.0\n  Tesla T4 (sm_75)\n  H100 (sm_90)" in text
    assert text.count("problem:") == 1 and "Tesla T4 would go unused" in text
