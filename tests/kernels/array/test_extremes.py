"""max, min, their positions, and sums of integers: all exactly NumPy's."""

import numpy as np
import pytest

import cukernels as ck
from array_reference import TYPES, assert_same, edge_values, random_pair, random_shape

pytestmark = pytest.mark.usefixtures("on")

EXTREMES = ["max", "min", "argmax", "argmin"]


def check(x, a, names, axis, keepdims=False):
    for name in names:
        try:
            expected = getattr(x, name)(axis, keepdims=keepdims)
        except ValueError:
            with pytest.raises(ValueError, match=f"no {name} of nothing"):
                getattr(a, name)(axis, keepdims=keepdims)
        else:
            expected = expected if name in ("max", "min") else expected.astype("i8")
            assert_same(getattr(a, name)(axis, keepdims=keepdims), expected)


@pytest.mark.parametrize("name", TYPES)
def test_any_axes_of_any_layout(name):
    rng = np.random.default_rng(TYPES.index(name))
    for _ in range(10):
        x, a = random_pair(rng, random_shape(rng, 3, (0, 1, 2, 3, 5, 8, 17, 33)), name, edge_values)
        axes = tuple(axis - x.ndim for axis in range(x.ndim) if rng.random() < 0.6)
        keepdims = rng.random() < 0.3
        check(x, a, ["max", "min"], axes, keepdims)
        for axis in (None, *axes[:1]):
            check(x, a, EXTREMES, axis, keepdims)
        if x.dtype.kind != "f":
            assert_same(a.sum(axes, keepdims=keepdims), x.sum(axes, "i8", keepdims=keepdims))
            assert_same(a.sum(dtype=name), x.sum(dtype=name))


@pytest.mark.parametrize("shape", [(300_001,), (2, 20_003), (100_003, 3), (600, 530)])
def test_long_and_wide_arrays_keep_the_first_of_a_tie(shape):
    rng = np.random.default_rng(0)
    x = rng.integers(-30_000, 30_000, shape, dtype="i2")
    floats = np.where(rng.random(shape) < 2e-5, np.nan, x).astype("f4")
    a, b = ck.asarray(x), ck.asarray(floats)
    for axis in range(x.ndim):
        check(x, a, ["argmax", "min", "sum"], axis)
        check(floats, b, ["argmin"], axis)


def test_the_ends_of_the_range_and_both_zeros_tie():
    for x in (np.full(600, -(2**63)), np.full(600, 2**63 - 1), np.array([-0.0, 0.0, -0.0])):
        check(x, ck.asarray(x), EXTREMES, None)


def test_means_of_integers_are_floats_that_do_not_wrap_around():
    for x in (np.uint8([[255, 254], [3, 1]]), np.eye(2, dtype=bool), np.full((4, 2), 2**62)):
        assert_same(ck.asarray(x).mean(axis=0), x.mean(axis=0))
    assert_same(ck.asarray([1, 2]).mean(dtype="i4"), np.int32(1))
    assert_same(ck.zeros(0, dtype="u1").mean(), np.nan)


def test_numpys_functions_still_give_numpys_results():
    a = ck.asarray([[1.0, 5.0], [3.0, 2.0]])
    assert np.max(a, axis=0, initial=4).tolist() == [4, 5]
    assert {np.argmax(a), np.argmin(a), np.min(a=a)} == {0, 1}


def test_a_position_is_along_one_axis():
    with pytest.raises(TypeError, match="axis must be an integer"):
        ck.ones((2, 2)).argmax((0, 1))


def test_an_extreme_fills_an_array_of_its_type():
    x = np.int16([3, 9, 4])
    assert_same(ck.full(2, ck.asarray(x).max()), np.full(2, x.max()))
    with pytest.raises(TypeError, match="fill_value must be a real number"):
        ck.full(2, ck.asarray(x)[:1])
