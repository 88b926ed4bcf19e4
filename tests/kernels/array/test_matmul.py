"""The @ operator, against NumPy in float64."""

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, random_pair
from cukernels._devices import libraries

CUDA = pytest.mark.gpu


@pytest.fixture(
    autouse=True,
    params=["cpu", pytest.param("tiled", marks=CUDA), pytest.param("cublas", marks=CUDA)],
)
def multiplier(request, monkeypatch):
    """Where there is no cuBLAS, the last is the tiled kernel again."""
    monkeypatch.setenv("CUKERNELS_CUBLAS", "off" if request.param == "tiled" else "auto")
    libraries.offer_cublas.cache_clear()
    with ck.Device("cpu" if request.param == "cpu" else "cuda"):
        yield
    libraries.offer_cublas.cache_clear()


def check_product(result, x, y):
    exact = x.astype("f8") @ y.astype("f8")
    assert (result.shape, result.dtype) == (exact.shape, np.promote_types(x.dtype, y.dtype))
    error = 8 * np.finfo(result.dtype).eps * (abs(x.astype("f8")) @ abs(y.astype("f8")))
    assert (abs(result.numpy() - exact) <= error + np.finfo(result.dtype).tiny).all()


@pytest.mark.parametrize("seed", range(3))
def test_vectors_matrices_and_batches_of_any_layout(seed, floats):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        m, k, n = map(int, rng.choice([0, 1, 1, 1, 2, 3, 8, 9, 20], 3))
        batches = [[], [], [], [3], [2, 1], [1, 3]]
        left, right = (batches[i] for i in rng.integers(len(batches), size=2))
        x, a = random_pair(rng, [k] if rng.random() < 0.2 else [*left, m, k], floats)
        other = floats if rng.random() < 0.8 else rng.choice(["f4", "i4"])
        y, b = random_pair(rng, [k] if rng.random() < 0.2 else [*right, k, n], other)
        check_product(a @ b, x, y)


@pytest.mark.parametrize(
    ("m", "k", "n"), [(128, 64, 128), (129, 67, 385), (513, 9, 2), (2, 3001, 3)]
)
def test_products_of_many_tiles_are_exact_on_integers(m, k, n):
    rng = np.random.default_rng(0)
    x, y = rng.integers(-3, 4, (m, k)).astype("f4"), rng.integers(-3, 4, (k, n)).astype("f4")
    for a in (ck.asarray(x), ck.asarray(x.T.copy()).T):
        for b in (ck.asarray(y), ck.asarray(y.T.copy()).T):
            assert_same(a @ b, x @ y)


def test_float16_is_summed_in_float32():
    assert_same(ck.ones((2, 5000), dtype="f2") @ ck.ones(5000, dtype="f2"), np.float16([5000] * 2))
    assert_same(ck.ones(5000, dtype="f2") @ ck.ones(5000, dtype="f2"), np.float16(5000))


def test_host_operands_work_on_either_side():
    x = np.arange(4.0).reshape(2, 2)
    a = alias = ck.asarray(x.copy())
    assert_same(x.T @ a, x.T @ x)
    a @= [[1, 2], [3, 4]]
    assert_same(alias, x @ [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        ((2, 3), (2, 3), "as many columns"),
        ((), (2,), "needs an axis"),
        ((2, 1, 1), (3, 1, 1), "broadcast"),
    ],
)
def test_wrong_shapes_are_named(left, right, message):
    with pytest.raises(ValueError, match=message):
        ck.ones(left) @ ck.ones(right)


@pytest.mark.hardware
def test_a_long_inner_axis_is_summed_across_launches():
    x = np.random.default_rng(0).integers(-3, 4, (2, 200_003)).astype("f4")
    assert_same(ck.asarray(x) @ ck.asarray(x).T, x @ x.T)
