"""One project built with both modules: emulated kernels against NumPy, and against the GPU."""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from emulated_cases import CASES
from emulated_module import PRELUDE, LaunchError, assert_agree, check, launch, load
from harness import PROJECTS, conda_environment, exports, images, run

pytestmark = pytest.mark.xdist_group("emulated")

SUBJECTS = ["launches", "attributes", "memory", "pools", "symbols", "streams", "device"]
BLOCKS = (PROJECTS / "emulated/src/blocks.cu").read_text()


def line_of(comment):
    return BLOCKS[: BLOCKS.index(f"// {comment}\n")].count("\n") + 1


@pytest.fixture(scope="module")
def wheel(copy_project):
    return copy_project("emulated").build(CUWHEEL_CUDA="off")


@pytest.fixture(scope="module")
def both(copy_project):
    return copy_project("emulated").build(CUWHEEL_ARCHS="80+PTX")


@pytest.fixture(scope="module")
def emulated(wheel):
    return load(wheel.binary("cpu"))


@pytest.fixture(scope="module")
def real(both):
    return load(both.binary("cuda"))


@pytest.mark.full
def test_both_modules_come_from_the_same_sources(both):
    assert images(both.binary("cuda")) == ["sm_80.cubin", "sm_80.ptx"]
    assert images(both.binary("cpu")) == []
    assert exports(both.binary("cpu")) == ["PyInit__core"]


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_agrees_with_numpy(name, emulated):
    check(emulated, name)


@pytest.mark.gpu
@pytest.mark.parametrize("name", CASES)
def test_a_kernel_agrees_with_the_gpu(name, emulated, real):
    assert_agree(check(emulated, name), check(real, name))


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_runtime(subject, emulated):
    assert emulated.check(subject) is None


@pytest.mark.gpu
@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_runtime_of_the_gpu_behaves_alike(subject, real):
    assert real.check(subject) is None


@pytest.mark.parametrize("which", ["emulated", pytest.param("real", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(
    "name, grid, block, shared, error",
    [
        ("doubling_scan", 0, 1, 4, "InvalidConfiguration"),
        ("doubling_scan", (1, 65536), 1, 4, "InvalidConfiguration"),
        ("doubling_scan", 1, 1025, 4, "InvalidConfiguration"),
        ("doubling_scan", 1, (33, 32), 4, "InvalidConfiguration"),
        ("doubling_scan", 1, (1, 1, 65), 4, "InvalidConfiguration"),
        ("doubling_scan", 1, 1, 48 * 1024 + 1, "InvalidValue"),
        ("bounded", 1, 33, 0, "InvalidValue"),
    ],
)
def test_a_launch_is_refused_and_the_next_works(name, grid, block, shared, error, which, request):
    module = request.getfixturevalue(which)
    if which == "real" and "using CUDA 13" in request.getfixturevalue("both").log:
        error = "InvalidValue"  # The emulation is of CUDA 12, which tells the two apart.
    with pytest.raises(LaunchError, match=f"cudaError{error}"):
        launch(module, name, grid, block, np.zeros(64, np.int32), shared=shared)
    check(module, "doubling_scan")


@pytest.mark.parametrize(
    "name, message",
    [
        ("split_barrier", f"{line_of('odd')}: not every thread .* src/blocks.cu:{line_of('even')}"),
        ("stranded_shuffle", f"{line_of('stranded')}: not every lane of the mask 0xffffffff"),
    ],
)
def test_a_wait_that_cannot_end_is_a_fault_of_that_module_until_a_reset(
    name, message, wheel, emulated, tmp_path, capfd
):
    other = load(shutil.copy(wheel.binary("cpu"), tmp_path))
    expected = f"cudaErrorLaunchFailure: src/blocks.cu:{message}"
    with pytest.raises(LaunchError, match=expected):
        launch(other, name, 9, 64, np.zeros(1, np.int32))
    assert re.search(message, capfd.readouterr().err)
    with pytest.raises(LaunchError, match=expected):
        check(other, "dot")
    check(emulated, "dot")
    other.reset()
    check(other, "dot")


def test_host_threads_launch_at_once(emulated):
    names = ["dot", "matmul", "softmax", "bitonic_sort", "transpose", "life"] * 10
    with ThreadPoolExecutor(6) as pool:
        assert len(list(pool.map(partial(check, emulated), names))) == 60


def test_it_uses_the_cores_that_it_may_and_survives_fork(wheel):
    code = """
def helpers():
    before = len(os.listdir("/proc/self/task"))
    check(module, "shared_histogram")
    return len(os.listdir("/proc/self/task")) - before

cores = os.sched_getaffinity(0)
os.sched_setaffinity(0, [min(cores)])
assert helpers() == 0
os.sched_setaffinity(0, cores)
assert helpers() == min(len(cores), 50) - 1
if not os.fork():
    os._exit(helpers() != min(len(cores), 50) - 1)
print(os.wait()[1])
"""
    env = {"CUWHEEL_BACKEND": "cpu", "PYTHONWARNINGS": "ignore"}
    assert wheel.python(PRELUDE + code, **env) == "0"


@pytest.mark.full
def test_clang_agrees(copy_project, tmp_path):
    compiler = conda_environment(tmp_path / "clang", "clangxx") / "clang++"
    module = load(copy_project("emulated").build(CUWHEEL_CUDA="off", CXX=compiler).binary("cpu"))
    for name in CASES:
        check(module, name)
    assert not any(map(module.check, SUBJECTS))
    (tmp_path / "k.cu").write_text("__global__ void k() {}")
    command = [sys.executable, "-m", "cuwheel", "emulate", "k.cu", "-o", "k.so"]
    assert run(*command, cwd=tmp_path, CXX=compiler).stdout == ""


@pytest.mark.full
@pytest.mark.parametrize(
    "env",
    [
        {"CXXFLAGS": "-DCUWHEEL_UCONTEXT"},
        {"CXXFLAGS": "-march=native -std=c++20"},
        {"CUWHEEL_BUILD_TYPE": "debug"},
    ],
    ids=["ucontext", "native", "debug"],
)
def test_other_ways_of_compiling_agree(env, copy_project):
    module = load(copy_project("emulated").build(CUWHEEL_CUDA="off", **env).binary("cpu"))
    for name in CASES:
        check(module, name)
