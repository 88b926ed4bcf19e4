"""From PyTorch's arguments to ours, and what goes back to it. None of this requires PyTorch."""

import os
import random
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest

from cuwheel._frameworks.torch import stamp
from cuwheel._frameworks.torch.commands import HandBack, check_can_serve, translate, words
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._frameworks.torch.toolkit import default_archs, drop_in_settings, matching_toolkit
from cuwheel._messages import UserError
from cuwheel._run.jobs import pool_depths
from cuwheel._runtime import driver
from cuwheel._toolchain.device.nvcc import find
from harness import environment, run

TORCH = Torch("2.14.1+cu130", "13.0", "sm_75 sm_80 sm_90 compute_90")
WRITTEN = {
    "sources": ["a.cpp", "b.cu"],
    "cflags": ["-O2", "'-Imy headers'"],
    "post_cflags": ["-O3"],
    "cuda_cflags": ["-Ione"],
    "cuda_post_cflags": ["--compiler-options", "''\"'\"'-fPIC'\"'\"''", "-UHALF"],
    "cuda_dlink_post_cflags": None,
    "sycl_cflags": None,
    "with_cuda": True,
}


def translated(**changes):
    return translate("pkg._C", WRITTEN | changes, "ccache c++", "/site/torch")


def test_each_compiler_gets_its_flags_in_pytorchs_order():
    commands = translated()
    assert commands.sources == (os.path.abspath("a.cpp"), os.path.abspath("b.cu"))
    assert commands.cxx == ("ccache", "c++")
    assert commands.cxx_flags == ("-O2", "-Imy headers", "-O3")
    assert commands.nvcc_flags == ("-Ione", "--compiler-options", "'-fPIC'", "-UHALF")
    assert commands.link_flags is None
    assert translated(cuda_dlink_post_cflags=["-dlink"]).link_flags == ("-dlink",)
    assert translated(sources=["a.cpp"], with_cuda=False).nvcc_flags is None


@pytest.mark.parametrize("argument", ["sycl_cflags", "added_in_a_later_release"])
def test_an_argument_that_is_not_understood_is_handed_back_by_name(argument):
    with pytest.raises(HandBack, match=argument):
        translated(**{argument: ["-x"]})


@pytest.mark.parametrize("flag", ["-I$HOME", "`pkg-config x`", "-I/usr/*", "-I ~/x", "'-Dopen"])
def test_flags_that_require_a_shell_are_handed_back(flag):
    with pytest.raises(HandBack):
        words([flag])


def test_flags_are_split_as_ninja_and_a_shell_would():
    generator = random.Random(1)
    pieces = ["-DA", "=", " ", "'a b'", '"c d"', "\\ ", '\\"', "'$$'", "'*;'", '"&|"', "é", "''"]
    for _ in range(40):
        flags = ["".join(generator.choices(pieces, k=4)) for _ in range(3)]
        line = " ".join(flags).replace("$$", "$")
        said = subprocess.run(["sh", "-c", f"printf '%s\\0' x {line}"], capture_output=True)
        assert list(words(flags)) == said.stdout.decode().split("\0")[1:-1], flags


@pytest.fixture
def builder(monkeypatch):
    monkeypatch.delenv("PYTORCH_NVCC", raising=False)
    module = ModuleType("cpp_extension")
    module.torch = SimpleNamespace(version=SimpleNamespace(hip=None))
    for end in ("", "_and_compile_objects", "_and_build_library", "_to_build_library"):
        exec(f"def _write_ninja_file{end}(): pass", vars(module))
    exec("def _run_ninja_build(): pass", vars(module))
    check_can_serve(module, ["a.c", "b.cc", Path("c.cu")], "linux")
    return module


@pytest.mark.parametrize("source", ["a.sycl", "a.hip", "a.mm", "a.CU"])
def test_other_languages_are_handed_back(builder, source):
    with pytest.raises(HandBack, match=source):
        check_can_serve(builder, [source], "linux")


def test_other_systems_and_patched_builders_are_handed_back(builder, monkeypatch):
    with pytest.raises(HandBack, match="Linux"):
        check_can_serve(builder, [], "win32")
    monkeypatch.setenv("PYTORCH_NVCC", "my-wrapper nvcc")
    with pytest.raises(HandBack, match="PYTORCH_NVCC"):
        check_can_serve(builder, [], "linux")
    builder._write_ninja_file = lambda: None
    with pytest.raises(HandBack, match="_write_ninja_file"):
        check_can_serve(builder, [], "linux")
    builder.torch.version.hip = "7.0"
    with pytest.raises(HandBack, match="ROCm"):
        check_can_serve(builder, [], "linux")


@pytest.fixture
def toolkits(tmp_path, monkeypatch):
    """Makes the machine's only ones, which claim these versions."""
    real = shutil.which("nvcc", path=environment()["PATH"])

    def make(*versions):
        found = []
        for version in versions:
            nvcc = tmp_path / version / "bin/nvcc"
            nvcc.parent.mkdir(parents=True)
            says = f'echo "Cuda compilation tools, release {version}, V{version}.1"'
            nvcc.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec {says}\nexec {real} "$@"\n')
            nvcc.chmod(0o755)
            found.append(find.Candidate(str(nvcc), "PATH"))
        monkeypatch.setattr(find, "search", lambda environ: iter(found))

    return make


def settings(**environ):
    return drop_in_settings({}, {name: str(value) for name, value in environ.items()}, {})


def test_the_toolkit_that_matches_pytorch_is_found_behind_cuda_home(toolkits, tmp_path):
    toolkits("12.9", "13.0")
    match = matching_toolkit(TORCH, settings(CUDA_HOME=tmp_path / "12.9"))
    assert (match.version, match.warning) == ("13.0", None)
    assert "CUDA 12.9" in match.notices[0] and "CUDA_HOME" in match.notices[0]


def test_another_minor_version_only_warns(toolkits):
    toolkits("13.2")
    assert "built with CUDA 13.0" in matching_toolkit(TORCH, settings()).warning


def test_without_a_match_the_error_has_the_command_that_brings_one(toolkits, tmp_path):
    toolkits("12.9")
    with pytest.raises(UserError, match=r"(?s)CUDA 12\.9.*pip install 'cuda-toolkit\[.*==13\.0\."):
        matching_toolkit(TORCH, settings())
    with pytest.raises(UserError, match="without CUDA"):
        matching_toolkit(Torch("2.14.1+cpu", None, ""), settings())


def test_cuwheels_own_choice_of_toolkit_is_not_overruled(toolkits, tmp_path):
    toolkits("12.9", "13.0")
    with pytest.raises(UserError, match="CUWHEEL_TOOLKIT"):
        matching_toolkit(TORCH, settings(CUWHEEL_TOOLKIT=tmp_path / "12.9"))


@pytest.mark.parametrize(
    ("gpus", "variables", "archs"),
    [
        ([], {}, "75 80 90+PTX"),
        ([], {"TORCH_CUDA_ARCH_LIST": ""}, "75 80 90+PTX"),
        ([], {"CUDAARCHS": "86"}, "75 80 90+PTX"),
        ([86, 80, 86], {}, "80 86+PTX"),
        ([120], {}, "90+PTX"),
        ([86], {"TORCH_CUDA_ARCH_LIST": "8.0;9.0a"}, "80 90a"),
    ],
)
def test_the_default_architectures_are_pytorchs(monkeypatch, gpus, variables, archs):
    found = SimpleNamespace(gpus=[SimpleNamespace(arch=n) for n in gpus], reason="there is no GPU")
    monkeypatch.setattr(driver, "survey", lambda: found)
    chosen, notice = default_archs(TORCH, settings(**variables))
    assert str(chosen.archs) == archs
    assert bool(notice) == (not gpus)


@pytest.mark.parametrize("gigabytes", [2, 4, 8, 16, 64])
def test_large_compilers_fit_the_memory_whatever_the_jobs(gigabytes):
    large, small = 3_300_000_000, 330_000_000
    depths = pool_depths({large, small, 0}, 16, gigabytes * 1e9)
    used = depths["large"] * large + depths["small"] * small
    assert depths["large"] == 1 or used <= gigabytes * 1e9
    assert depths["large"] == 16 or used + large + small > gigabytes * 1e9


def test_a_stamp_holds_until_an_input_or_the_request_changes(tmp_path):
    header, output = tmp_path / "a.h", tmp_path / "a.so"
    header.write_text("1")
    output.write_text("")
    key = stamp.key("request", {"HOME": "/a"})
    assert key == stamp.key("request", {"HOME": "/b"})
    assert key != stamp.key("request", {"TORCH_CUDA_ARCH_LIST": "8.0"})
    stamp.write(output, key, [str(header)], began=header.stat().st_ctime_ns)
    assert not stamp.is_current(output, key), "it was edited while the compiler ran"
    stamp.write(output, key, [str(header)], began=header.stat().st_ctime_ns + 1)
    assert stamp.is_current(output, key) and not stamp.is_current(output, "another")
    header.write_text("22")
    assert not stamp.is_current(output, key)


def test_without_pytorch_the_error_names_the_option_for_pip():
    hidden = "import sys; sys.modules['torch'] = None; import cuwheel.torch"
    said = run(sys.executable, "-c", hidden, check=False).stdout
    assert "ModuleNotFoundError" in said and "pip install --no-build-isolation" in said


@pytest.mark.parametrize(("value", "is_on"), [(None, False), ("0", False), (" On ", True)])
def test_the_installed_wheel_waits_for_pytorch_only_if_asked(cuwheel_links, tmp_path, value, is_on):
    (wheel,) = cuwheel_links.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".pth"))
        assert name.split("/")[1:] == ["purelib", "cuwheel-torch.pth"]
        (tmp_path / "cuwheel-torch.pth").write_bytes(archive.read(name))
    code = f"""import site, sys
site.addsitedir({str(tmp_path)!r})
print("torch" in sys.modules, "cuwheel" in sys.modules, "cuwheel" in str(sys.meta_path))"""
    said = run(sys.executable, "-c", code, CUWHEEL_TORCH=value).stdout
    assert shlex.split(said) == ["False", str(value is not None), str(is_on)]
