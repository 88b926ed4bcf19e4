import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import mingw
from cuwheel import _cli
from cuwheel._cli.doctor import extensions
from cuwheel._cli.doctor.pytorch import describe
from cuwheel._config.settings import merge_settings
from cuwheel._runtime import driver
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.toolkit import version_of
from harness import SCRUBBED, TOOLKIT_VARIABLES, environment
from standin_frameworks import set_torch_version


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


@pytest.fixture
def no_trial(monkeypatch):
    monkeypatch.setattr("cuwheel._cli.doctor.report._try", lambda *_: None)


@pytest.fixture
def pytorch(tmp_path, monkeypatch):
    """The folder of one that fails whoever imports it."""
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("raise SystemExit('PyTorch was imported')")
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path / "torch"


def test_a_toolkit_fits_a_pytorch_of_its_major_release(pytorch):
    settings = merge_settings({}, environment(), {})
    version = version_of((find.named(settings) or next(find.search(os.environ))).nvcc)
    for cuda, fits in (
        (version, True),
        (f"{version[:2]}.99", True),
        ("99.0", False),
        (None, False),
    ):
        set_torch_version(pytorch.parent, "2.14.1", cuda)
        found = describe(settings)
        assert (found["version"], found["cuda"], found["fits"]) == ("2.14.1", cuda, fits)


@pytest.mark.full
def test_it_shows_pytorch_and_whether_the_toolkit_fits(doctor, tiny, pytorch, no_trial):
    set_torch_version(pytorch.parent, "2.14.1+cu990", "99.0")
    report = doctor(0, "--json")
    assert (report["pytorch"]["version"], report["pytorch"]["fits"]) == ("2.14.1+cu990", False)
    tiny.option('framework = "torch"')
    text = doctor(1)
    assert f"PyTorch\n  2.14.1+cu990 at {pytorch}, for CUDA 99.0\n" in text
    assert "problem: PyTorch 2.14.1+cu990 requires a CUDA 99 toolkit" in text
    assert "an earlier one was taken" not in text
    cuda = report["build"]["toolkit"]
    set_torch_version(pytorch.parent, "2.14.1", cuda)
    found = doctor(0, "--json")["pytorch"]
    assert (found["cuda"], found["toolkit"], found["fits"]) == (cuda, cuda, True)


def test_pytorch_may_be_broken_or_absent(doctor, tiny, pytorch, no_trial, no_toolkit, monkeypatch):
    assert "PyTorch is broken" in doctor(0)
    monkeypatch.setitem(sys.modules, "torch", None)
    tiny.option('framework = "torch"')
    report = doctor(0, "--json")
    assert report["pytorch"] is None and "--no-build-isolation" in report["notes"][0]


@pytest.mark.parametrize(
    ("code", "modules"), [("", ["cpu"]), ("#ifdef CUWHEEL_WITH_CUDA\n#endif", ["cpu", "cuda"])]
)
def test_no_cuda_module_is_predicted_without_anything_for_it(tiny, monkeypatch, code, modules):
    monkeypatch.chdir(tiny.root)
    tiny.append("src/tiny.h", code)
    target = extensions.declared({"name": "core", "sources": ["src/module.cpp"], "cpu": "sources"})
    with_toolkit = SimpleNamespace(toolkit=object(), host=SimpleNamespace(system="linux"))
    assert extensions.predict(target, with_toolkit)["backends"] == modules


def test_for_windows_it_gives_the_command_that_installs_the_compilers(doctor, tmp_path):
    report = doctor(
        1, "--json", CUWHEEL_TARGET="win_amd64", XDG_DATA_HOME=tmp_path, CONDA_PREFIX=""
    )
    (finding,) = report["findings"]
    assert f"micromamba create -y -p {tmp_path}/" in finding


@pytest.mark.full
def test_for_windows_it_tries_a_cross_build_and_ignores_this_gpu(doctor, monkeypatch):
    monkeypatch.setattr(driver, "survey", lambda: driver.Survey(99000, [driver.Gpu("Old", 61)]))
    said = doctor(0, **mingw.variables())
    assert "with mingw-w64" in said and "is for Windows, and so is the trial" in said
    assert "built a CPU module and a CUDA module" in said
