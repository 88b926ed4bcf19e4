"""cukernels, built for Windows on Linux, and installed and tested under wine."""

import re
import sys

import pytest

import mingw
import wine
from harness import REPOSITORY, run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("cukernels-windows")]

PIP = (sys.executable, "-m", "pip")
FOR_WINDOWS = ("--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:")

# The loader would choose the CPU module, since there is no driver.
USE_THE_CUDA_MODULE = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("cukernels._core", sys.argv[1])
core = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(core)
core.__cuwheel__ = {"backend": "cuda"}
import cukernels as ck
print(ck.FlatIndex([[1, 0], [0, 1]], device="cpu").search([0, 1], 1)[1])
try:
    ck.ones(1, device="cuda")
except ck.NoDeviceError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return mingw.cukernels_wheel(tmp_path_factory)


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    """With the nvrtc extra, which pip under wine cannot download for itself."""
    folder = tmp_path_factory.mktemp("windows")
    nvrtc = ("nvidia-cuda-nvrtc-cu12", "nvidia-cuda-runtime-cu12")
    run(*PIP, "download", *FOR_WINDOWS, "-d", folder, *nvrtc)
    venv = wine.Venv.create(folder / "venv")
    venv.pip("install", "--find-links", folder, f"{wine.path(wheel)}[nvrtc]")
    return venv


def test_its_cpu_tests_pass(venv):
    """As the release workflow runs them. With CI set, a skip fails unless it is for a GPU."""
    tests = REPOSITORY / "tests/kernels"
    options = ["-q", "-rf", "-p", "no:cacheprovider", "--ignore", tests / "emulated_gpu"]
    said = venv.python("-m", "pytest", tests, *options, CI=1, PYTHONDONTWRITEBYTECODE=1).stdout
    print(said.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", said)[1]) > 900


def test_without_a_driver_it_runs_on_the_cpu_and_says_why(venv):
    lines = venv.python("-m", "cukernels").stdout.splitlines()
    report = dict(map(str.strip, line.split(":", 1)) for line in lines)
    assert (report["backend"], report["reason"]) == ("cpu", "no NVIDIA driver was found")
    assert "90" in report["GPU architectures"]


def test_its_cuda_module_loads_and_reports_the_missing_driver(venv):
    (module,) = (venv.site / "cukernels").rglob("cuda.*.pyd")
    found, error = venv.python("-c", USE_THE_CUDA_MODULE, module).stdout.splitlines()
    assert found == "[1]"
    assert "cudaErrorInsufficientDriver" in error and 'device="cpu"' in error
