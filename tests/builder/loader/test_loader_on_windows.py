"""The choice at import under wine, with a cross-built wheel and a stand-in driver."""

import json
import re
import shutil
import sys
from types import SimpleNamespace

import pytest
import test_loader as linux
from test_loader import load

import mingw
import wine
from cuwheel._runtime import verdict
from harness import Wheel, run
from windows_driver import Windows, compile_dll

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("windows-loader")]

SHOW_PIPS_ARGUMENTS = """
import json, os, sys
if "install" in sys.argv:
    variables = [os.environ["CUWHEEL_CUDA"], os.environ["CUWHEEL_ARCHS"]]
    print(json.dumps(variables + sys.argv[1:]), flush=True)
    os._exit(0)
"""
NVRTC_VERSION = """
extern "C" int nvrtcVersion(int*, int*);
int scale(int) {
  int major, minor;
  return nvrtcVersion(&major, &minor) ? -1 : major * 1000 + minor * 10;
}
"""
SCALE = "import tiny._core as core; print(core.backend(), core.scale(0))"
EXTRA = 'extern "C" int extra();\nint seven = extra();\nstatic PyObject* py_backend'


class WindowsWheel(Wheel):
    def binary(self, backend):
        (path,) = self.site.rglob(f"{backend}.*.pyd")
        return path

    def python(self, code, check=True, **options):
        options = {"PYTHONPATH": self.site, "cwd": self.site} | options
        return wine.python("-c", code, check=check, **options).stdout.strip()


def build(project, config=None, **options):
    return WindowsWheel(**vars(project.build(config, **mingw.variables(), **options)))


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    with wine.private_prefix(tmp_path_factory.mktemp("wine")) as prefix:
        yield Windows(prefix)


@pytest.fixture
def machine(windows):
    return windows.machine


@pytest.fixture(scope="module")
def tiny_wheel(copy_project):
    return build(copy_project("tiny"), CUWHEEL_ARCHS="80 90+PTX")


# These hold on either system.
test_a_fit_gpu = linux.test_a_gpu_that_can_run_it_gets_cuda_quietly
test_forbidding_the_jit = linux.test_forbidding_the_jit_rules_ptx_out
test_no_visible_gpu = linux.test_no_visible_gpu_gives_no_warning
test_mixed_gpus = linux.test_mixed_gpus_follow_what_cuda_will_see
test_a_partitioned_gpu = linux.test_a_partitioned_gpu_is_left_to_cuda
test_the_backend_variable = linux.test_the_backend_variable_overrules
test_threads_and_workers = linux.test_threads_reloads_and_spawned_workers_get_the_same_module


def test_without_a_driver_nothing_heavy_is_imported(tiny_wheel):
    code = "import sys, tiny._core as c; print(c.backend(), c.scale(4), *sys.modules)"
    backend, value, *modules = wine.python("-S", "-c", code, cwd=tiny_wheel.site).stdout.split()
    assert (backend, value) == ("cpu", "8") and not {"ctypes", "json", "re", "typing"} & {*modules}


def test_a_driver_in_the_current_folder_or_on_path_is_not_loaded(tiny_wheel, windows, tmp_path):
    for name in ("nvcuda.dll", "nvml.dll"):
        shutil.copy(windows.driver, tmp_path / name)
    options = windows.machine(90, nvml=False) | {"cwd": tmp_path, "PATH": tmp_path}
    assert load(tiny_wheel, **options)["children"] == 1
    windows.install()
    assert load(tiny_wheel, **options)["reason"] == "no NVIDIA driver was found"


def test_nvml_is_found_where_older_drivers_put_it(tiny_wheel, windows):
    options = windows.machine(90)
    windows.install(
        "windows/system32/nvcuda.dll", "Program Files/NVIDIA Corporation/NVSMI/nvml.dll"
    )
    found = load(tiny_wheel, **options)
    assert (found["backend"], found["children"]) == ("cuda", 0)


def test_a_virtual_environment_can_ask_a_child(tiny_wheel, machine, tmp_path):
    venv = wine.Venv.create(tmp_path / "my venv", shared_packages=False)
    venv.pip("install", tiny_wheel.path)
    found = json.loads(venv.python("-c", linux.IMPORT, **machine(90, nvml=False)).stdout)
    assert (found["backend"], found["children"]) == ("cuda", 1)


def test_a_broken_or_old_driver_gets_advice_for_windows(tiny_wheel, machine):
    (warning,) = load(tiny_wheel, **machine(90, fault="mismatch"))["warnings"]
    assert "kernel module" in warning and "LD_LIBRARY_PATH" not in warning
    major = linux.toolkit_version(tiny_wheel) // 1000
    (warning,) = load(tiny_wheel, **machine(90, version=11020))["warnings"]
    assert f"Upgrade the driver to {({12: '528.33', 13: '580'})[major]} or later" in warning


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({}, "tiny"),
        ({"url": "file:///C:/my%20work/t", "dir_info": {}}, "tiny@file:///C:/my%20work/t"),
        (
            {"url": "https://example.org/t.zip?a=1&b=$x"},
            "tiny@https://example.org/t.zip?a=1&b=%24x",
        ),
    ],
)
def test_cmd_runs_the_command_that_an_old_gpu_gets(tiny_wheel, machine, tmp_path, origin, source):
    site = shutil.copytree(tiny_wheel.site, tmp_path / "site")
    (site / "tiny-1.0.dist-info/direct_url.json").write_text(json.dumps(origin))
    (warning,) = load(tiny_wheel, **machine("61 61"), cwd=site)["warnings"]
    (command,) = re.findall(r"Card 61 \(sm_61\).*sm_80, sm_90\+PTX.*`(.*)`", warning)
    # PowerShell would act on these between double quotes.
    assert re.fullmatch(r'cmd /c "[^"$`]*"', command)
    (tmp_path / "sitecustomize.py").write_text(SHOW_PIPS_ARGUMENTS)
    shell = f"import os; os.system({command!r})"
    seen = wine.python("-c", shell, PYTHONPATH=tmp_path, PATH=wine.PYTHON.parent / "Scripts").stdout
    options = "--force-reinstall --no-deps --no-cache-dir --no-binary tiny"
    assert json.loads(seen) == ["require", "61", "install", *options.split(), source]


def test_a_build_without_a_toolkit_tells_how_to_get_one_with(tiny, machine):
    (warning,) = load(build(tiny, no_toolkit=True), **machine(90))["warnings"]
    assert "built without CUDA" in warning and '"set CUWHEEL_CUDA=require&& pip install' in warning
    assert load(build(tiny, {"cuda": "off"}), **machine(90))["warnings"] == []


def test_a_cuda_only_module_raises_or_loads(tiny, machine):
    tiny.option('cpu = "none"')
    output = build(tiny).python(linux.IMPORT, check=False, **machine(""))
    assert "ImportError: tiny._core has no CPU version, and cannot use CUDA: the driver" in output
    tiny.option('without-gpu = "load"')
    assert load(build(tiny))["backend"] == "cuda"


def test_a_cuda_module_that_does_not_load_gives_way(tiny, machine):
    wheel = build(tiny)
    wheel.binary("cuda").write_bytes(b"damaged")
    found = load(wheel, **machine(90))
    assert found["backend"] == "cpu" and "does not load" in found["warnings"][0]


@pytest.fixture(scope="module")
def nvrtc(tiny_wheel, tmp_path_factory):
    """NVIDIA's real wheel for the toolkit's release, installed in a folder of its own."""
    version, site = linux.toolkit_version(tiny_wheel), tmp_path_factory.mktemp("nvrtc")
    package = "nvidia-cuda-nvrtc" if version >= 13000 else "nvidia-cuda-nvrtc-cu12"
    pip = [sys.executable, "-m", "pip", "install", "--platform=win_amd64", "--no-deps"]
    run(*pip, "--target", site, f"{package}=={verdict.release(version)}.*")
    (dll,) = site.rglob("nvrtc64_*_0.dll")
    return SimpleNamespace(
        site=site,
        version=version,
        options=f'cuda-libraries = ["nvrtc"]\nlibrary-dirs = ["{dll.parent}"]',
        missing=f"{dll.name} is missing. Run: pip install {package}",
    )


def test_nvidias_dll_is_named_until_its_wheel_is_installed(tiny, machine, nvrtc):
    tiny.write("src/scale.cu", NVRTC_VERSION)
    tiny.option(nvrtc.options)
    wheel = build(tiny)
    (warning,) = load(wheel, **machine(90))["warnings"]
    assert nvrtc.missing in warning
    assert wheel.python(SCALE, **machine(90), PYTHONPATH=nvrtc.site) == f"cuda {nvrtc.version}"


def test_so_is_one_that_a_library_of_the_package_needs(tiny, nvrtc):
    tiny.write("own/version.cu", NVRTC_VERSION.replace("int scale(int)", 'extern "C" int own()'))
    tiny.replace("pyproject.toml", '["src/*.cu"]', "[]")
    tiny.replace("pyproject.toml", '["src/cpu.cpp"]', "[]")
    tiny.replace("pyproject.toml", '"src/module.cpp"', '"src/*.cpp"')
    tiny.replace("src/cpu.cpp", "int scale", 'extern "C" int own();\nint scale')
    tiny.replace("src/cpu.cpp", "FACTOR * x", "own() + x")
    tiny.option('libraries = ["own"]\n[[tool.cuwheel.extension]]\nname = "tiny.own"')
    tiny.option(f'kind = "library"\nsources = ["own/version.cu"]\n{nvrtc.options}')
    wheel = build(tiny)
    assert wheel.python(SCALE, check=False).endswith(f"ImportError: {nvrtc.missing}")
    assert wheel.python(SCALE, PYTHONPATH=nvrtc.site) == f"cpu {nvrtc.version}"


@pytest.mark.parametrize(("package", "option"), [("", "[]"), ("libs.", '["${ORIGIN}/libs"]')])
def test_a_module_finds_a_library_of_its_package(tiny, package, option):
    tiny.write("src/own.c", "int own(void) { return 7; }")
    tiny.replace("src/cpu.cpp", "int scale", 'extern "C" int own();\nint scale')
    tiny.replace("src/cpu.cpp", "FACTOR", "own()")
    tiny.option(f'libraries = ["own"]\nruntime-library-dirs = {option}')
    tiny.option(f'[[tool.cuwheel.extension]]\nname = "tiny.{package}own"\nkind = "library"')
    tiny.option('sources = ["src/own.c"]\ncpu = "sources"')
    assert build(tiny, {"cuda": "off"}).python("from tiny._core import *; print(scale(6))") == "42"


def test_the_choice_survives_delvewheel(tiny, machine, tmp_path):
    (tmp_path / "extra.c").write_text("int extra(void) { return 7; }")
    compile_dll(tmp_path / "extra.dll", tmp_path / "extra.c")
    tiny.replace("src/module.cpp", "static PyObject* py_backend", EXTRA)
    tiny.option(f'libraries = ["extra"]\nlibrary-dirs = ["{tmp_path}"]')
    repair = ["repair", "--exclude", "nvcuda.dll", "-w", tmp_path / "out", build(tiny).path]
    wine.python("-m", "delvewheel", *repair, PATH=tmp_path)
    repaired = WindowsWheel.unpack(tmp_path / "out", "")
    assert any(name.startswith("tiny.libs/extra-") for name in repaired.names)
    assert [load(repaired, **machine(gpu))["backend"] for gpu in (90, "")] == ["cuda", "cpu"]
    run(sys.executable, "-m", "cuwheel", "inspect", repaired.path, "--require", "90")
