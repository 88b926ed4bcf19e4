"""Code that counts on a warp running in step, on its branches staying apart, or on progress."""

import ctypes
import re
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from emulated_library import kernels_of
from emulated_programs import compiled
from harness import full, run

pytestmark = pytest.mark.xdist_group("lanes")

LANE = np.arange(64) % 32
BY_WARP = {
    "guarded_sum": lambda rows: rows.sum(1).repeat(32),
    "scan": lambda rows: rows.cumsum(1),
    "spellings": lambda rows: rows.cumsum(1),
    "spread": lambda rows: rows[:, 0].repeat(32),
    "rotate": lambda rows: np.roll(rows, 1, axis=1),
}


LAUNCHER = """
extern "C" int run_{0}({1}* values, int bytes) {{
  {1}* x;
  cudaMalloc(&x, bytes);
  cudaMemcpy(x, values, bytes, cudaMemcpyDefault);
  {0}<<<1, 64, 256>>>(x);
  return cudaMemcpy(values, x, bytes, cudaMemcpyDefault);
}}"""


def on_gpu(source):
    found = re.findall(r"__global__ void (\w+)\((\w+)", source.read_text())
    source.write_text(source.read_text() + "".join(LAUNCHER.format(*each) for each in found))
    library = ctypes.CDLL(compiled(source, source.parent, "-shared", "-Xcompiler=-fPIC")[0])

    def launch(name, _blocks, _threads, values, shared):
        return library[f"run_{name}"](values.ctypes, values.nbytes) or None

    return {name: partial(launch, name) for name, _ in found}


@pytest.fixture(
    scope="module",
    params=["-O3", *full("-O0"), pytest.param("gpu", marks=pytest.mark.gpu)],
)
def kernels(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lanes")
    shutil.copy(Path(__file__).with_name("lanes.cu"), folder)
    if request.param == "gpu":
        return on_gpu(folder / "lanes.cu")
    command = ["emulate", "lanes.cu", "-o", "lanes.so", "--", request.param, "-Wall", "-Werror"]
    run(sys.executable, "-m", "cuwheel", *command, cwd=folder)
    return kernels_of(folder / "lanes.so")


def after(kernel, values):
    values = values.copy()
    assert kernel(1, 64, values, shared=256) is None
    return values


@pytest.mark.parametrize("seed", range(3))
def test_lanes_exchange_values_through_a_volatile_array(kernels, seed):
    x = np.random.default_rng(seed).integers(-1000, 1000, 64, np.int32)
    assert after(kernels["unrolled_sum"], x)[0] == x.sum()
    for name, expected in BY_WARP.items():
        np.testing.assert_array_equal(
            after(kernels[name], x), expected(x.reshape(2, 32)).ravel(), name
        )


def test_branches_stay_apart_in_a_function_that_both_call_and_join_afterwards(kernels):
    expected = np.where(LANE % 4, 24, 8) + LANE % 2 * 1600 + 320000
    np.testing.assert_array_equal(after(kernels["branches"], np.zeros(64, np.int32)), expected)


@pytest.mark.parametrize(("name", "expected"), [("locks", [0, 0, 128]), ("flags", [1, 2, 3])])
def test_a_loop_that_waits_for_another_thread_ends(kernels, name, expected):
    assert after(kernels[name], np.zeros(3, np.int32)).tolist() == expected


def test_min_and_max_pass_over_a_nan_beside_those_of_the_standard_library(kernels):
    assert after(kernels["clamp_nan"], np.float32([np.nan, 0, 0, 0]))[1:].tolist() == [1, 2, 3]
