"""bool and the integers as elements, and every operation on every pair of types."""

import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import cukernels as ck
from array_reference import (
    TYPES,
    Interface,
    Producer,
    assert_same,
    edge_values,
    random_pair,
    random_shape,
)

pytestmark = [pytest.mark.usefixtures("on"), pytest.mark.filterwarnings("ignore:.* encountered in")]

ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
EXACT = [
    *((f, f) for f in ARITHMETIC + COMPARISONS),
    (ck.maximum, np.maximum),
    (ck.minimum, np.minimum),
]


def check(ours, numpys, given, hosts):
    """The same result, or the same kind of error."""
    try:
        expected = numpys(*hosts)
    except (TypeError, OverflowError, ValueError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else type(error)):
            ours(*given)
    else:
        assert_same(ours(*given), expected)


@pytest.mark.parametrize("name", TYPES)
def test_each_type_is_made_converted_and_stored(name):
    rng = np.random.default_rng(0)
    assert_same(ck.ones((3, 5), dtype=name), np.ones((3, 5), name))
    assert_same(ck.full(2, np.dtype(name).type(1)), np.ones(2, name))
    for other in TYPES:
        x, a = random_pair(rng, random_shape(rng, 3), name, edge_values)
        if x.dtype.kind == "f" and np.dtype(other).kind in "iu":  # Out of range, NumPy's varies.
            x = np.asarray(rng.random(x.shape) * 127).astype(name)
            a = ck.asarray(x)
        assert_same(a.astype(other), x.astype(other))
    x = edge_values(rng, (70, 131), name)
    assert_same(ck.asarray(x).T.copy(), x.T)
    assert_same(pickle.loads(pickle.dumps(ck.asarray(x))), x)


@pytest.mark.parametrize("name", TYPES)
def test_each_type_is_shared(name, on):
    x = edge_values(np.random.default_rng(0), (4, 6), name)
    a = ck.asarray(x)[1:, ::2]
    assert_same(ck.asarray(Producer(a)), x[1:, ::2])
    if on != "cpu":
        assert_same(ck.asarray(Interface(a)), x[1:, ::2])
    if name != "?" or np.__version__ >= "1.25":
        assert_same(ck.asarray(Producer(x), device=on), x)
        np.testing.assert_array_equal(np.from_dlpack(a.to("cpu")), x[1:, ::2], strict=True)


def test_any_byte_but_zero_is_true():
    a = ck.asarray(np.uint8([0, 1, 2, 255]).view(bool))
    assert (a.sum().item(), a.argmax().item()) == (3, 1)
    assert_same(a == ck.ones(4, dtype=bool), [False, True, True, True])


def test_floats_that_a_small_integer_cannot_hold_become_its_least():
    a = ck.asarray([np.nan, -1.0, -0.5, 255.9, 256.0])
    assert_same(a.astype("u1"), np.uint8([0, 0, 0, 255, 0]))
    assert_same(a.astype("i1"), np.int8([-128, -1, 0, -128, -128]))


@pytest.mark.parametrize("name", TYPES)
def test_every_pair_of_types_promotes_and_wraps_around(name):
    rng = np.random.default_rng(1)
    for other in TYPES:
        x, a = random_pair(rng, (5, 19), name, edge_values)
        y, b = random_pair(rng, [(5, 19), (5, 1), (19,)][rng.integers(3)], other, edge_values)
        for ours, numpys in EXACT:
            check(ours, numpys, (a, b), (x, y))
        assert_same(a * y, x * y)
        mask, on_device = random_pair(rng, (5, 19), rng.choice(TYPES), edge_values)
        assert_same(ck.where(on_device, a, b), np.where(mask, x, y))
        if np.promote_types(name, other).kind != "f":
            check(operator.pow, operator.pow, (a, b), (x, y))
        for compute in (operator.iadd, operator.isub, operator.imul, operator.itruediv):
            check(compute, compute, (a.copy(), b), (x.copy(), y))


if np.__version__ >= "2":  # NumPy 1 chose types by the values of numbers.

    @pytest.mark.parametrize("name", TYPES)
    def test_numbers_promote_as_in_numpy_2(name):
        x, a = random_pair(np.random.default_rng(2), (40,), name, edge_values)
        large = [2**63 - 2, -(2**63)] + ([] if name == "?" else [2**70])
        for number in [True, 3, -1, 300, 0.1, np.int16(-3), np.float32(0.1), np.True_, *large]:
            for ours, numpys in EXACT:
                check(ours, numpys, (a, number), (x, number))
                if not isinstance(number, np.generic) or ours not in COMPARISONS:
                    check(ours, numpys, (number, a), (number, x))


@pytest.mark.parametrize("name", TYPES)
def test_functions_match_numpy(name):
    x, a = random_pair(np.random.default_rng(3), (7, 45), name, edge_values)
    check(abs, abs, [a], [x])
    check(operator.neg, operator.neg, [a], [x])
    assert_same(ck.relu(a), np.maximum(x, x.dtype.type(0)))
    assert_same(ck.sqrt(a), np.sqrt(x))
    pairs = [(ck.exp(a), np.exp(x)), (ck.log(a), np.log(x)), (ck.tanh(a), np.tanh(x))]
    if x.dtype.kind == "f":
        assert_same(a**2, x * x)
        assert_same(a**0.5, np.sqrt(x))
        # At the end of the range, a last bit decides whether a power overflows.
        x = np.where(x == np.finfo(name).max, x.dtype.type(7), x)
        a = ck.asarray(x)
        pairs += [(a**3, x**3), (1.5**a, 1.5**x), (a ** a[0], x ** x[0])]
    for result, expected in pairs:
        assert result.dtype == expected.dtype
        np.testing.assert_allclose(result, expected, rtol=6 * np.finfo(expected.dtype).eps)


def test_large_arrays_are_computed_in_pieces():
    x = np.random.default_rng(0).integers(256, size=(301, 299), dtype="u1")
    a = ck.asarray(x)
    assert_same(a * a[0] + a[::-1], x * x[0] + x[::-1])
    assert_same(a[:299] > a[:299].T, x[:299] > x[:299].T)
    assert_same(a.astype("f4"), x.astype("f4"))
    pixels, a = x.reshape(-1, 7), a.reshape(-1, 7)
    assert_same(a[:, :3] > a[0, 4:], pixels[:, :3] > pixels[0, 4:])
    assert_same(a[:, ::2].copy(), pixels[:, ::2])


def test_where_keeps_the_sign_of_zero_and_nothing_of_the_other_side():
    result = ck.where(
        ck.asarray([True, True, False, False]),
        [0.0, -0.0, np.nan, np.inf],
        [np.nan, np.inf, 0.0, -0.0],
    )
    assert result.numpy().tobytes() == np.array([0.0, -0.0, 0.0, -0.0]).tobytes()


def test_numpys_unsigned_sums_are_compared_with():
    x = np.uint32([1, 2**32 - 1])
    assert_same(ck.asarray(x) >= x.sum(dtype="u8") - np.uint64(1), [False, True])


def test_host_data_alone_gives_numpy():
    result = ck.where([1, 0], 2.5, ck.maximum(np.float32([1, 2]), 0))
    np.testing.assert_array_equal(result, np.float32([2.5, 2]), strict=True)
    assert (type(result), ck.sqrt(4), ck.where(False, 1, 2)) == (np.ndarray, 2, 2)


def test_an_array_is_unequal_to_other_objects_and_has_no_hash():
    a = ck.ones(2)
    assert (operator.eq(a, None), a != "a", a in [None, a]) == (False, True, True)
    assert a.sum() == 2 and (np.ones(2) == a).all()
    with pytest.raises(TypeError, match="unhashable"):
        hash(a)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ck.ones(1, dtype="u1") + 256, OverflowError, "uint8 cannot hold 256.*astype"),
        (lambda: ck.asarray([-1], dtype="u1"), ValueError, "uint8 cannot hold -1"),
        (lambda: ck.asarray([2]) ** -1, ValueError, "negative powers"),
        (lambda: -ck.asarray([True]), TypeError, "bools have no -"),
        (lambda: ck.asarray([1]) @ ck.asarray([1]), TypeError, "takes floats.*astype"),
        (lambda: ck.fuse(abs)(ck.asarray([1])), TypeError, "takes floats.*astype"),
        (lambda: ck.exp("a"), TypeError, "exp takes arrays of real numbers"),
        (lambda: ck.ones(2) < None, TypeError, "not supported"),
        (lambda: bool(ck.ones(2) > 0), ValueError, "not one number"),
    ],
)
def test_wrong_calls_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("other", [1 + 0j, Fraction(1), Decimal(1), [1, 1 << 70]])
@pytest.mark.parametrize("compare", [operator.eq, operator.ne, operator.contains])
def test_numbers_that_no_array_holds_are_not_quietly_unequal(compare, other):
    with pytest.raises(TypeError, match="cannot be compared with"):
        compare(ck.asarray([1, 2]), other)
