"""Elementwise arithmetic, which equals NumPy's bit for bit."""

import operator
import threading

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, random_pair, random_shape

pytestmark = [pytest.mark.usefixtures("on"), pytest.mark.filterwarnings("ignore:.* encountered in")]

OPERATORS = [operator.add, operator.sub, operator.mul, operator.truediv]


@pytest.mark.parametrize("seed", range(4))
def test_any_layouts_and_types_broadcast(seed, floats):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        shape = random_shape(rng)
        shapes = [[n if rng.random() < 0.8 else 1 for n in shape] for _ in range(2)]
        x, a = random_pair(rng, shapes[0], floats)
        other = floats if rng.random() < 0.6 else rng.choice(["f2", "f4", "f8", "i4", "i8"])
        y, b = random_pair(rng, shapes[1][rng.integers(len(shape) + 1) :], other)
        dtype = np.promote_types(x.dtype, y.dtype)
        x, y = x.astype(dtype), y.astype(dtype)
        for compute in OPERATORS:
            assert_same(compute(a, b), compute(x, y))
            assert_same(compute(b, a), compute(y, x))


@pytest.mark.parametrize("size", [1, 7, 8, 1023, 1025, 300_001])
def test_flat_arrays_and_python_numbers(size, floats):
    x, y = np.random.default_rng(size).standard_normal((2, size)).astype(floats)
    a, b = ck.asarray(x), ck.asarray(y)
    for compute in OPERATORS:
        assert_same(compute(a, b), compute(x, y))
        assert_same(compute(a, 0.1), compute(x, floats.type(0.1)))
        assert_same(compute(3, a), compute(floats.type(3), x))
    assert_same(-a, -x)
    assert_same(ck.relu(a), np.maximum(x, 0))


def test_large_transposed_and_broadcast_operands():
    x = np.random.default_rng(0).standard_normal((601, 601), dtype="f4")
    a = ck.asarray(x)
    assert_same(a.T + a, x.T + x)
    assert_same(a * x[0] - x[:, :1], x * x[0] - x[:, :1])


def test_special_values(floats):
    info = np.finfo(floats)
    x = np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, info.max, info.smallest_subnormal], floats)
    a = ck.asarray(x)
    for compute in OPERATORS:
        assert_same(compute(a.reshape(-1, 1), a), compute(x[:, None], x))
    assert_same(ck.relu(a), np.maximum(x, 0))


def test_host_operands_work_on_either_side_and_decide_the_type():
    x = np.float32([1, 2, 3])
    a = ck.asarray(x)
    assert_same(x - a * 2, -x)
    assert_same(a + [1, 2, 3], x.astype("f8") * 2)  # noqa: RUF005
    assert_same(a * (x > 1), x * (x > 1))
    assert_same(np.float32(0.1) / a, np.float32(0.1) / x)
    assert_same(a * np.float64(0.1), x.astype("f8") * 0.1)
    assert_same(ck.asarray([1, 2]) / np.float32(2), [0.5, 1.0])


def test_in_place_operators_write_through_views():
    x = np.arange(9, dtype="f4").reshape(3, 3)
    a = ck.asarray(x.copy())
    view = a.T
    view += a
    view *= np.float64([1, 2, 3])
    view -= 1
    view /= 2
    assert_same(a.T, (((x.T + x) * [1, 2, 3] - 1) / 2).astype("f4"))
    with pytest.raises(ValueError, match="cannot be written"):
        view += ck.zeros((2, 3, 3))


@pytest.mark.parametrize("seed", range(3))
def test_in_place_operators_match_numpy_in_any_layout(seed, floats):
    rng = np.random.default_rng(seed)
    for _ in range(10):
        shape = random_shape(rng)
        x, a = random_pair(rng, shape, floats)
        y, b = random_pair(rng, shape[rng.integers(len(shape) + 1) :], floats)
        x, same = x.copy(), a
        for compute in (operator.iadd, operator.isub, operator.imul, operator.itruediv):
            for host, other in ((y, b), (3, 3), (x, a), (np.float16(0.1),) * 2):
                x, a = compute(x, host), compute(a, other)
                assert_same(same, x)


def test_in_place_operators_read_overlapping_operands_first():
    x = np.arange(3000.0)
    a = ck.asarray(x[1:], device="cpu")
    a += ck.asarray(x[:-1], device="cpu")
    np.testing.assert_array_equal(x[1:], np.arange(1, 5999, 2))


def test_in_place_operators_take_no_memory_on_the_cpu():
    with ck.Device("cpu") as cpu:
        a, b = ck.ones((300, 200)), ck.ones((300, 200))
        view, cpu.pool.limit = a.T, 0
        try:
            a += b
            view *= 3
        finally:
            cpu.pool.limit = None
        assert_same(a, np.full((300, 200), 6.0))


def test_operands_that_are_transposed_alike_keep_their_layout():
    x = np.arange(24.0).reshape(2, 3, 4)
    a, x = ck.asarray(x).transpose(1, 2, 0), x.transpose(1, 2, 0)
    assert_same(a * a + x[0, 0], x * x + x[0, 0])
    assert (a * a + x[0, 0]).strides == x.strides


def test_an_ndarray_is_updated_in_place_by_an_array():
    x = same = np.ones((2, 2))
    x += ck.ones(2)
    x *= ck.full(2, 3.0)
    assert x is same and (x == 6).all()


def test_numpys_functions_take_an_array():
    x = np.float32([[1, 2], [3, 4]])
    a = ck.asarray(x)
    assert_same(np.sum(a), x.sum())
    assert_same(np.mean(a, axis=0, dtype="f8"), x.mean(axis=0, dtype="f8"))
    assert_same(x @ a, x @ x)
    np.testing.assert_array_equal(np.exp(a), np.exp(x), strict=True)
    assert np.max(a) == 4 and np.allclose(a, x)


def test_host_data_gives_numpy():
    result = ck.relu(np.float32([-1, 2]))
    np.testing.assert_array_equal(result, np.float32([0, 2]), strict=True)
    assert type(result) is np.ndarray
    assert ck.relu(-3.0) == 0


def test_threads_compute_together(on):
    x = np.arange(20_000.0)
    shared, results = ck.asarray(x), {}

    def work(number):
        with ck.Stream(device=on):
            results[number] = [(shared * number + shared).sum().item() for _ in range(10)]

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {number: [x.sum() * (number + 1)] * 10 for number in range(4)}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ck.zeros(2) + ck.zeros(3), ValueError, r"\(2,\) and \(3,\) do not broadcast"),
        (lambda: ck.zeros(2) + "a", TypeError, "unsupported operand"),
        (lambda: ck.zeros(2) * 1j, TypeError, "unsupported operand"),
        (lambda: ck.zeros(2) + None, TypeError, "unsupported operand"),
        (lambda: operator.iadd(ck.zeros(2), "a"), TypeError, "unsupported operand"),
        (lambda: operator.iadd(ck.asarray([1]), ck.ones(1)), TypeError, r"int\d\d cannot hold"),
        (
            lambda: operator.iadd(ck.ones((2, 3)).T, ck.ones((1, 2, 3)).transpose(0, 2, 1)),
            ValueError,
            "cannot be written",
        ),
        (lambda: operator.imatmul(ck.ones((2, 2)), ck.ones(2)), ValueError, "cannot write shape"),
        (lambda: np.exp(1.0, out=ck.zeros(())), TypeError, "ck.copyto"),
        (lambda: np.sum(ck.zeros(2), out=np.zeros(())), TypeError, "no out"),
        (lambda: ck.zeros(2) + np.ma.masked_equal([1.0, 2.0], 1), ValueError, "masked elements"),
        (lambda: ck.fuse(lambda a, b=1: a * b)(1.0, b=2), TypeError, "by position: b"),
    ],
)
def test_wrong_calls_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.gpu
def test_arrays_on_two_devices_do_not_mix():
    a, b = ck.ones((2, 2), device="cuda"), ck.ones((2, 2), device="cpu")
    for compute in (operator.add, operator.matmul, ck.fuse(operator.mul)):
        with pytest.raises(ValueError, match=r'on cpu and on cuda:\d.*\.to\("cpu"\)'):
            compute(b, a)
