"""sum and mean, against NumPy in float64."""

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, random_pair, random_shape

pytestmark = pytest.mark.usefixtures("on")


def check_sum(host, array, axis, keepdims=False):
    exact = host.astype("f8").sum(axis, keepdims=keepdims)
    error = 4 * np.finfo(host.dtype).eps * abs(host.astype("f8")).sum(axis, keepdims=keepdims)
    total = array.sum(axis, keepdims=keepdims)
    assert (total.shape, total.dtype) == (exact.shape, host.dtype)
    assert (abs(total.numpy() - exact) <= error).all()
    if host.size:
        count = host.size // exact.size
        assert (
            abs(array.mean(axis, keepdims=keepdims).numpy() - exact / count) <= error / count
        ).all()


@pytest.mark.parametrize("seed", range(4))
def test_any_axes_of_any_layout(seed, floats):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        host, array = random_pair(rng, random_shape(rng), floats)
        axes = tuple(axis - host.ndim for axis in range(host.ndim) if rng.random() < 0.5)
        for axis in (None, axes, *axes[:1]):
            check_sum(host, array, axis, keepdims=rng.random() < 0.3)


@pytest.mark.parametrize(
    "shape", [(600_001,), (3, 100_003), (100_003, 3), (1100, 2100), (5, 2999, 37)]
)
def test_long_and_wide_sums(shape):
    host = np.random.default_rng(0).integers(-50, 50, shape).astype("f4")
    array = ck.asarray(host)
    for axis in (None, *range(host.ndim)):
        assert_same(array.sum(axis), host.sum(axis, dtype="f8").astype("f4"))


def test_a_dense_view_is_summed_without_a_copy(on):
    host = np.arange(60_000.0).reshape(30, 40, 50)
    array = ck.asarray(host).T
    on.pool.limit = on.pool.used_bytes() + host.nbytes // 4
    assert_same(array.sum(axis=1), host.T.sum(axis=1))


def test_float16_is_summed_in_more_precision():
    assert_same(ck.ones(60_000, dtype="f2").sum(), np.float16(60_000))
    assert_same(ck.full(60_000, 60_000, dtype="f2").mean(), np.float16(60_000))


def test_nothing_sums_to_zero_and_has_no_mean():
    assert_same(ck.ones((0, 2)).sum(axis=0), [0.0, 0.0])
    assert_same(ck.ones((0, 2)).mean(axis=0), [np.nan, np.nan])
    assert_same(ck.ones((0, 2)).mean(axis=1), np.zeros(0))


def test_infinity_and_nan_carry_through():
    rows = np.zeros((3, 1000))
    rows[:, 0], rows[:, -1] = np.inf, [1, -np.inf, np.nan]
    assert_same(ck.asarray(rows).sum(axis=1), [np.inf, np.nan, np.nan])


@pytest.mark.full
@pytest.mark.hardware
def test_a_hundred_million_elements_are_summed_accurately():
    array = ck.full((50_000_000, 2), 0.1, dtype="f4")
    exact = float(np.float32(0.1)) * 50_000_000
    assert array.sum().item() == pytest.approx(2 * exact, rel=2e-7)
    assert array.sum(axis=0).numpy() == pytest.approx([exact, exact], rel=2e-7)


@pytest.mark.parametrize(
    ("axis", "error", "message"),
    [(2, ValueError, "out of range"), ((0, 0), ValueError, "twice"), (0.0, TypeError, "integer")],
)
def test_a_wrong_axis_is_named(axis, error, message):
    with pytest.raises(error, match=message):
        ck.ones((2, 2)).sum(axis=axis)
