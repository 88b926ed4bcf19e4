"""Basic indexing, against NumPy's."""

import operator

import numpy as np
import pytest

import cukernels as ck
from array_reference import TYPES, assert_same, edge_values, random_pair, random_shape

pytestmark = pytest.mark.usefixtures("on")


def random_key(rng, shape):
    def bound(length):
        return None if rng.random() < 0.5 else rng.integers(-length - 2, length + 3)

    def item(length):
        if length and rng.random() < 0.3:
            return int(rng.integers(-length, length))
        return slice(bound(length), bound(length), rng.choice([None, 1, 2, -1, -3, 1 << 62]))

    key = list(map(item, shape))
    first, end = sorted(rng.integers(len(shape) + 1, size=2))
    if rng.random() < 0.3:
        key[first:end] = [...]
    elif rng.random() < 0.3:
        del key[first:]
    for _ in range(rng.integers(3)):
        key.insert(rng.integers(len(key) + 1), None)
    return key[0] if len(key) == 1 else tuple(key)


@pytest.mark.parametrize("seed", range(4))
def test_any_index_reads_and_writes_what_numpys_does(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        dtype = rng.choice(TYPES)
        x, a = random_pair(rng, random_shape(rng, 3), dtype, edge_values)
        x, key = x.copy(), random_key(rng, x.shape)
        view, expected = a[key], x[key]
        assert_same(view, expected)
        shape = [n if rng.random() < 0.7 else 1 for n in expected.shape[rng.integers(3) :]]
        y, b = random_pair(rng, shape, dtype, edge_values)
        for host, value in ((1, 1), (y, b), (0, 0), (y, y)):
            x[key], a[key] = host, value
            assert_same(a, x)
            assert_same(view, expected)


@pytest.mark.parametrize("seed", range(2))
def test_overlapping_parts_are_read_before_they_are_written(seed):
    rng = np.random.default_rng(seed)
    x = np.arange(3000, dtype=["f8", "i4"][seed])
    a = ck.asarray(x.copy())
    for _ in range(20):
        to, source = (slice(first, first + 2000) for first in rng.integers(1000, size=2))
        step = rng.choice([1, -1])
        for array in (x, a):
            array[to] = array[source][::step]
            array[source] -= array[to][::step]
        assert_same(a, x)


def test_assignment_converts_and_drops_leading_ones():
    a = ck.zeros((2, 3), dtype="i2")
    a[0], a[1, :2], a[1, 2] = ck.asarray([[[1.9, -2.9, 3]]], device="cpu"), [4, 5], 6.5
    a[0, 0], a[1, 0] = a[1, 0], a[0, 0]
    assert_same(a, np.int16([[4, -2, 3], [1, 5, 6]]))


def test_a_view_keeps_its_memory_alive_and_read_only():
    view = ck.asarray(np.arange(5000.0)).copy()[-2:]
    assert_same(ck.zeros(5000)[:2] + view, [4998.0, 4999.0])
    with pytest.raises(ValueError, match="read-only"):
        ck.asarray(np.broadcast_to(1.0, 3), device="cpu")[1:][0] = 2


def test_elements_act_as_numbers():
    a = ck.asarray([[2, 0], [1, 3]])
    assert [[int(x) for x in row] for row in a] == [[2, 0], [1, 3]]
    assert [float(row[0]) for row in reversed(a)] == [1.0, 2.0]
    assert ("abc"[a[0, 0]], a[a[1, 0], : a[0, 0]].shape, bool(a[0, 1])) == ("c", (2,), False)
    assert 3 in a and 4 not in a and "a" not in a


def test_search_results_are_indexed():
    vectors = ck.asarray(np.eye(4, dtype="f4"))
    scores, ids = ck.FlatIndex(vectors[1:]).search(vectors[::-1][:2], 2)
    assert (ids[0].shape, "abc"[ids[0][0]], int(ids[1, 0]), float(scores[0, 0])) == (
        (2,),
        "c",
        1,
        1,
    )
    _, ids = ck.FlatIndex(vectors).search(vectors[0], 1, mask=vectors[2] > 0)
    assert ids[0] == 2


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        *((key, TypeError, "no advanced indexing") for key in ([0], np.array([0]), True, np.True_)),
        ((0, (1, 2)), TypeError, "no advanced indexing"),
        (ck.asarray([True, False], device="cpu"), TypeError, "ck.where"),
        (2, IndexError, r"index 2 is out of range for axis 0 of \(2, 3\)"),
        ((..., -4), IndexError, "out of range for axis 1"),
        ((0, 0, 0), IndexError, "too many"),
        ((..., ...), IndexError, "one ellipsis"),
        (0.0, IndexError, "not 0.0"),
        (slice(0, 1, 0), ValueError, "cannot be zero"),
        ((None,) * 7, ValueError, "at most 8 axes"),
    ],
)
def test_a_wrong_index_is_named(key, error, message):
    a = ck.zeros((2, 3))
    with pytest.raises(error, match=message):
        a[key]
    with pytest.raises(error, match=message):
        a[key] = 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: iter(ck.zeros(())), TypeError, "0-d"),
        (lambda: operator.index(ck.zeros(())), TypeError, "one integer, not float64"),
        (lambda: operator.index(ck.asarray([1])), TypeError, r"shape \(1,\)"),
        (
            lambda: operator.setitem(ck.zeros(3), slice(2), [1, 2, 3]),
            ValueError,
            "cannot be written",
        ),
    ],
)
def test_wrong_calls_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
