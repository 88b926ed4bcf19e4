"""The device code of wheels that were built for Windows gives the right values on Linux's GPU.

With WINDOWS_WHEELS naming a folder that has the three wheels, nothing is built or downloaded.
"""

import math
import os
import struct
from pathlib import Path

import numpy as np
import pytest

import mingw
from harness import REFERENCE
from windows_kernels import MACHINE_CODE, PTX, Kernels

pytestmark = [pytest.mark.gpu, pytest.mark.full, pytest.mark.xdist_group("cukernels-windows")]

NULL = np.uint64(0)


@pytest.fixture(scope="module", params=[MACHINE_CODE, PTX], ids=["machine code", "PTX"])
def load(request, copy_project, tmp_path_factory):
    def wheel(name, project):
        if folder := os.environ.get("WINDOWS_WHEELS"):
            (path,) = Path(folder).glob(f"{name}-*-win_amd64.whl")
            return path
        if not project:
            return mingw.cukernels_wheel(tmp_path_factory)
        return copy_project(project).build({"archs": "90+PTX"}, **mingw.variables()).path

    return lambda name, project=None: Kernels(wheel(name, project), request.param)


@pytest.fixture(scope="module")
def own(load):
    return load("for_windows", "for_windows")


@pytest.fixture(scope="module")
def reference(load):
    return load("refproj", REFERENCE)


@pytest.fixture(scope="module")
def cukernels(load):
    return load("cukernels")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_kernels_have_windows_sizes(own):
    sizes = np.zeros(5, np.int32)
    own.launch("sizes", [1], [1], sizes)
    assert sizes.tolist() == mingw.SIZES


def test_a_structure_arrives_as_windows_lays_it_out(own):
    out = np.zeros(5)
    mixed = struct.pack("<HxxiB3xid", 0x20AC, -5, 1, 3, 2.5)
    own.launch("unpack", [1], [1], mixed, np.int32(-9), out)
    assert out.tolist() == [0x20AC, -5, 3, 2.5, -9]


def test_loads_and_stores_with_hints_take_whole_pointers(own):
    out = np.zeros(1, np.float32)
    own.launch("hinted", [1], [1], np.float16([1, 0.5]), np.int32([7, -3, 9]), out)
    assert out[0] == -2.5


def test_functions_and_variables_are_linked_across_files(own):
    out = np.zeros(1, np.int32)
    own.launch("linked", [1], [1], out)
    assert out[0] == 4 * 7 + 100


def arithmetic(kernels, name, random):
    x, y = random.uniform(0.5, 2, (2, 1024)).astype(np.float32)
    out = np.zeros((4, 1024), np.float32)
    kernels.launch(name, [1], [1024], x, y, out)
    return x, y, out


def test_arithmetic_is_exact_and_fused_by_default(own, random):
    x, y, out = arithmetic(own, "exact", random)
    fused = (x.astype(np.float64) * y - 1).astype(np.float32)
    np.testing.assert_array_equal(out, [x / y, np.sqrt(x), fused, x * np.float32(1e-39)])
    assert out[3].all() and (fused != x * y - 1).any()


def test_flags_change_the_arithmetic_as_they_do_for_nvcc(own, random):
    x, y, out = arithmetic(own, "fast", random)
    np.testing.assert_allclose(out[:2], [x / y, np.sqrt(x)], rtol=1e-6)
    np.testing.assert_array_equal(out[2], x * y - 1)
    assert (out[0] != x / y).any() and not out[3].any()


def test_gelu(reference, random):
    x = random.standard_normal(1001).astype(np.float32)
    expected = [v * 0.5 * (1 + math.erf(v / math.sqrt(2))) for v in x.tolist()]
    reference.launch("gelu_kernel", [4], [256], x, np.uint64(x.size))
    np.testing.assert_allclose(x, expected, atol=1e-5)


def test_smooth_takes_a_long_of_four_bytes(reference, random):
    x, out = random.standard_normal(1001).astype(np.float32), np.zeros(1001, np.float32)
    reference.launch("smooth_kernel", [4], [256], x, out, np.int32(x.size), np.int32(3))
    expected = np.convolve(np.pad(x, 3, mode="edge"), np.ones(7) / 7, mode="valid")
    np.testing.assert_allclose(out, expected, atol=1e-5)


@pytest.mark.parametrize("each", [1, 4, 8])
def test_matmul(reference, random, each):
    m, k, n = 200, 70, 45
    a, b = (random.standard_normal(shape).astype(np.float32) for shape in [(m, k), (k, n)])
    c = np.zeros((m, n), np.float32)
    grid = [math.ceil(side / (16 * each)) for side in (n, m)]
    reference.launch(f"matmul_kernelILi{each}E", grid, [16, 16], a, b, c, *np.int32([m, k, n]))
    np.testing.assert_allclose(c, a @ b, atol=1e-3)


def test_the_sort_of_cub(reference, random):
    x, out = random.standard_normal(1001).astype(np.float32), np.zeros(1001, np.float32)
    others = (NULL, NULL, np.uint64(x.size), np.int32(0), np.int32(32), b"\0")
    reference.launch("DeviceRadixSortSingleTileKernel", [1], [256], x, out, *others)
    np.testing.assert_array_equal(out, np.sort(x))


def test_cukernels_sums_within_a_warp(cukernels, random):
    values = random.integers(100, size=1000, dtype=np.uint32)
    expected = np.cumsum(values) - values
    items = struct.pack("<qq", 0, 32)
    cukernels.launch("scan_kernelIjE", [1], [256], items, values, np.int64(1000), NULL, NULL)
    np.testing.assert_array_equal(values, expected)


def test_cukernels_scores_codes(cukernels, random):
    tables = random.standard_normal((3, 20, 256)).astype(np.float32)
    codes, out = random.integers(256, size=(200, 20), dtype=np.uint8), np.zeros((3, 200), "f")
    cukernels.launch("look_up_kernel", [1, 3], [256], tables, codes, *np.uint32([5, 200]), out)
    np.testing.assert_allclose(out, tables[:, np.arange(20), codes].sum(axis=2), atol=1e-4)


def test_cukernels_fills_with_halves(cukernels):
    out = np.zeros(200, np.float16)
    value = np.float16(1.5)
    cukernels.launch("fill_kernelINS_4HalfE", [1], [256], out, np.int64(150), value, np.int64(0))
    assert out.tolist() == [1.5] * 150 + [0] * 50
