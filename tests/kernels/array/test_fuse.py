"""ck.fuse, against the same expression in NumPy."""

import operator

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, random_pair, random_shape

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
        (lambda a: a if a > 0 else -a, 1, TypeError, "comparison or a branch"),
        (lambda a: a**2, 1, TypeError, r"cannot use \*\*"),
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
