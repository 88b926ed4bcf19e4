"""ck.fuse, against the same expression in NumPy."""

import copy
import itertools
import math
import operator

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, edge_values, random_pair, random_shape

pytestmark = [pytest.mark.usefixtures("on"), pytest.mark.filterwarnings("ignore:.* encountered in")]


def random_expression(rng, inputs):
    """With shared, dead and constant parts. It takes the relu to use, and then the inputs."""
    steps = [
        (rng.integers(7), *rng.integers(inputs + i, size=2), int(rng.integers(1, 9)) / 4)
        for i in range(rng.integers(1, 20))
    ]

    def expression(relu, *values):
        values = list(values)
        for kind, i, j, number in steps:
            a, b = values[i], values[j]
            choices = (operator.add, operator.sub, operator.mul, operator.truediv)
            choices += (lambda a, _: -a, lambda a, _: relu(a), lambda a, _, n=number: n - a)
            values.append(choices[kind](a, b))
        return values[-1]

    return expression


@pytest.mark.parametrize("seed", range(5))
def test_random_expressions_match_numpy(seed, floats):
    rng = np.random.default_rng(seed)
    wide = np.promote_types(floats, "f4")  # float16 is rounded once, at the end.
    for _ in range(12):
        shape, count = random_shape(rng, 3), int(rng.integers(1, 8))
        shapes = [shape, *([n if rng.random() < 0.8 else 1 for n in shape] for _ in range(count))]
        hosts, arrays = zip(*(random_pair(rng, own, floats) for own in shapes), strict=True)
        expression = random_expression(rng, len(arrays))
        result = ck.fuse(lambda *values, f=expression: f(ck.relu, *values))(*arrays)
        wholes = [np.broadcast_to(host, shape).astype(wide).reshape(-1) for host in hosts]
        expected = expression(lambda a: np.where(a <= 0, 0, a), *wholes)
        assert_same(result, expected.astype(floats).reshape(shape))


def test_it_allocates_only_the_result(on):
    x = np.random.default_rng(0).standard_normal((3, 200_003), dtype="f4")
    a, b, c = map(ck.asarray, x)
    on.pool.limit = on.pool.used_bytes() + a.nbytes
    result = ck.fuse(lambda a, b, c: ck.relu(a * b + c))(a, b, c)
    assert_same(result, np.maximum(x[0] * x[1] + x[2], 0))


def test_numbers_are_arguments_and_do_not_trace_again():
    calls = []

    @ck.fuse
    def axpy(scale, x, y):
        """Its doc."""
        calls.append(1)
        return scale * x + y * np.float32(2)

    a = ck.asarray(np.float32([1, 2]))
    assert_same(axpy(2, a, a), np.float32([4, 8]))
    assert_same(axpy(0.5, a, a), np.float32([2.5, 5]))
    assert (len(calls), axpy.__name__, axpy.__doc__) == (1, "axpy", "Its doc.")
    assert_same(axpy(a, a, 1), np.float32([3, 6]))
    assert axpy(1, 2, 3) == 8


def test_fused_functions_nest_and_take_host_data():
    square = ck.fuse(lambda a: a * a)
    norm = ck.fuse(lambda a, b: square(a) + square(b))
    assert_same(norm(ck.asarray([3.0]), [4]), [25.0])
    assert type(norm(np.ones(2), np.ones(2))) is np.ndarray
    assert_same(ck.fuse(lambda a, b: b)(ck.zeros((2, 1)), ck.ones(3)), np.ones((2, 3)))
    assert_same(ck.fuse(lambda a: 4)(ck.zeros(2)), [4.0, 4.0])


@pytest.mark.parametrize(
    "function",
    [
        lambda xp, a, b: xp.where(a > b, a * 2, -b),
        lambda xp, a, b: xp.where(a, 1, b),
        lambda xp, a, b: xp.maximum(a, 0.5) - xp.minimum(abs(b), a),
        lambda xp, a, b: a**2 + abs(b) ** 0.5 + xp.sqrt(a),
        lambda xp, a, b: (a >= 0) * b + (np.float32(1) < b),
        lambda xp, a, b: a != b,
        lambda xp, a, b: (a <= b) + (a == 1),
        lambda xp, a, b: ((a < b) + True) * (b > 0),
        lambda xp, a, b: ((a > 0) + (b > 0)) * a,
        lambda xp, a, b: xp.where(a < 0, b < 0, b > 1),
    ],
)
def test_comparisons_and_choices_match_numpy(function, floats):
    rng = np.random.default_rng(0)
    (x, a), (y, b) = (random_pair(rng, shape, floats, edge_values) for shape in [(9, 33), (33,)])
    wide = np.promote_types(floats, "f4")
    expected = function(np, x.astype(wide), y.astype(wide))
    result = ck.fuse(lambda a, b: function(ck, a, b))(a, b)
    assert_same(result, expected if expected.dtype == bool else expected.astype(floats))


def test_functions_fuse_with_masks_and_small_integers(floats):
    def function(xp, x, mask, scale):
        return xp.where(mask, xp.tanh(x) * scale, xp.log(1 + xp.exp(x)) + 2**x)

    hosts = np.linspace(-3, 3, 50, dtype=floats), np.arange(50) % 3 == 0, np.arange(50, dtype="u1")
    result = ck.fuse(lambda *all: function(ck, *all))(*map(ck.asarray, hosts))
    assert result.dtype == floats
    expected = function(np, hosts[0].astype("f8"), *hosts[1:])
    np.testing.assert_allclose(result, expected, rtol=16 * np.finfo(floats).eps)


@pytest.mark.parametrize("step", [1, 2])
def test_numbers_are_not_rounded_to_float16(step):
    x = np.float16([0, 0, 0.001, 0.002, 0.5, 0.25])
    a, wide = ck.asarray(x)[::step], x[::step].astype("f4")
    for function in (lambda v: v / (v + 1e-8), lambda v: v * 1e5, lambda v: abs(v) * 1e5):
        assert_same(ck.fuse(function)(a), function(wide).astype("f2"))
    assert_same(ck.fuse(operator.mul)(a, 1e5), (wide * 1e5).astype("f2"))


@pytest.mark.parametrize(
    "function",
    [
        *(np.median, np.average, np.size, np.flip, np.sum, np.ones_like, np.isnan, np.add.reduce),
        *(np.asarray, np.float32, ck.asarray, float, int, complex, round, math.exp, math.floor),
        *(bool, len, list, range, hash, copy.copy, operator.pos, operator.invert),
        lambda a: np.dot(a, a),
        lambda a: np.where(a > 0, a, 0),
        lambda a: np.array([a, a]).sum(),
        lambda a: np.add(1, a, dtype="f4"),
        lambda a: a if a > 0 else -a,
        lambda a: max(a, 0),
        lambda a: 0 < a < 1,
        lambda a: (a > 0) & (a < 1),
        lambda a: a / a.shape[0],
        lambda a: a + hasattr(a, "ndim"),
        lambda a: a.T,
        lambda a: a[0],
        lambda a: 1 in a,
        lambda a: a // 2,
        lambda a: 2 % a,
        lambda a: a @ a,
    ],
)
def test_what_cannot_be_recorded_is_refused_with_a_fix(function):
    with pytest.raises(TypeError, match=r"^a fused function cannot use .+\. [A-Z].+\.$"):
        ck.fuse(function)(ck.ones((2, 2)))


def test_in_place_operators_change_every_name_of_an_array_but_no_argument():
    def grow(x):
        x **= 2
        return x

    def function(square, a, n):
        doubled, same_n = a * 2, n
        alias = doubled
        doubled += 1
        n -= 1
        a *= 3
        a /= ck.sqrt(4)
        return square(a) + alias * same_n + a * 2 + n

    x = np.float64([1, 2])
    a = ck.asarray(x.copy())
    result = ck.fuse(lambda a, n: function(ck.fuse(grow), a, n))(a, 5)
    assert_same(result, function(np.square, x.copy(), 5))
    assert_same(a, x)


@pytest.mark.parametrize("number", [float, np.float64, np.float32])
@pytest.mark.parametrize("x", [np.float64([1, 2]), 3.0])
def test_in_place_operators_change_one_name_of_a_number(x, number):
    def function(x, low, high):
        span = high
        span -= low
        return (high - x) / span

    arguments = x, number(1), number(5)
    np.testing.assert_array_equal(ck.fuse(function)(*arguments), function(*arguments))


@pytest.mark.parametrize("given", [ck.asarray, np.asarray, np.ndarray.tolist])
def test_masks_that_are_arguments_are_bools(given):
    x, m, n = np.float64([1, 2, 3, 4]), np.arange(4) < 2, np.arange(4) % 2 == 0
    for function in (
        lambda x, m, n: x * (m + n),
        lambda x, m, n: m * n + (x < 2),
        lambda x, m, n: x * (1 - m) + n,
    ):
        fused = ck.fuse(function)
        assert_same(fused(ck.asarray(x), given(m), given(n)), function(x, m, n))
        assert_same(fused(ck.asarray(x), m * 1.0, n * 1.0), function(x, m * 1.0, n * 1.0))
    difference = ck.fuse(lambda x, m, n: x * (m - n))(ck.asarray(x), given(m), given(n))
    assert_same(difference, np.float64([0, 2, -3, 0]))


def keeps_alive(count):
    def function(a):
        values = [a * (i + 1) for i in range(count)]
        return sum(values[1:], values[0])

    return ck.fuse(function)


def test_the_limits_can_be_reached():
    a = ck.ones(300)
    assert_same(keeps_alive(24)(a), np.full(300, 300.0))
    assert_same(ck.fuse(lambda *all: sum(all))(*[a] * 16), np.full(300, 16.0))
    assert_same(ck.fuse(lambda a: sum([a] * 128))(a), np.full(300, 128.0))


@pytest.mark.parametrize(
    ("function", "count", "error", "message"),
    [
        (keeps_alive(25), 1, ValueError, "at most 24 arrays and results"),
        (lambda *all: sum(all), 17, ValueError, "at most 16 arrays"),
        (lambda a: sum([a] * 1_000_000), 1, ValueError, "at most 128 operations"),
        (lambda a: sum(range(40), a), 1, ValueError, "at most 32 numbers"),
        (lambda a: -(a > 0), 1, TypeError, "bools have no -"),
        (lambda a: a.sum(), 1, TypeError, "an array's methods"),
        (lambda a: np.exp(a), 1, TypeError, "ufunc"),
        (lambda a: (a, a), 1, TypeError, "return one result"),
        (lambda a: a + ck.ones(2), 1, TypeError, "each array as an argument"),
        (lambda a: ck.ones(2) + a, 1, TypeError, "each array as an argument"),
        (lambda a: np.ones(2) + a, 1, TypeError, "each array as an argument"),
        (lambda a, b: a, 1, TypeError, "missing 1 required"),
        (lambda: 1, 0, TypeError, "at least one argument"),
    ],
)
def test_what_cannot_be_fused_is_named(function, count, error, message):
    with pytest.raises(error, match=message):
        ck.fuse(function)(*[ck.ones(2)] * count)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, m, a, b: x * (m + a),
        lambda x, m, a, b: (x > 1) * a,
        lambda x, m, a, b: x * (a + b) - (a - b),
        lambda x, m, a, b: x * (a + np.True_) + x * (a + True),
        lambda x, m, a, b: x * ((a > 0) + (b > 0)),
    ],
)
def test_a_python_bool_is_a_mask_beside_arrays_and_a_number_beside_its_own_kind(on, function):
    x, m = np.array([1.0, 2.0]), np.array([True, False])
    fused = ck.fuse(function)(ck.asarray(x), ck.asarray(m), True, True)
    assert_same(fused, function(x, m, True, True))


def test_any_two_bools_combine_as_they_do_unfused():
    bools = ["m", "a", "t", "True", "np.True_", "x > 1", "c > 0", "c > np.float64(1)", "abs(a)"]
    bools += ["ck.sqrt(c) > 1", "ck.maximum(a, a)", "ck.relu(a)", "ck.where(c, True, False)"]
    x, m = ck.asarray([1.0, 2.0]), ck.asarray(np.array([True, False]))
    given = x, m, True, np.True_, 4.0
    for left, sign, right in itertools.product(bools, "+*", bools):
        text = f"x * ((({left}) {sign} ({right})) + m)"
        function = eval(f"lambda x, m, a, t, c: {text}")
        assert np.array_equal(ck.fuse(function)(*given).numpy(), function(*given).numpy()), text


def test_masks_that_no_comparison_made_are_subtracted_as_in_the_first_release():
    x, m, n = np.array([1.0, 2.0]), np.array([True, True]), np.array([True, False])
    assert ck.fuse(lambda x, m, n: x * (m - m * n) + -(m * n))(x, m, n).tolist() == [-1, 2]
