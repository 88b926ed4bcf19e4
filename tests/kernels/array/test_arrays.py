"""Making, viewing, converting and copying arrays."""

import pickle

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same, random_pair, random_shape

pytestmark = pytest.mark.usefixtures("on")

MEMORIES = ["device", "pinned", "unified"]


@pytest.mark.parametrize("shape", [(), 0, 5, (3, 0, 2), (70, 301), np.array([2, 3])])
def test_new_arrays_match_numpy(shape, dtype):
    assert_same(ck.zeros(shape, dtype=dtype), np.zeros(shape, dtype))
    assert_same(ck.ones(shape, dtype=dtype), np.ones(shape, dtype))
    assert_same(ck.full(shape, -7, dtype=dtype), np.full(shape, -7, dtype))
    made, expected = ck.empty(shape, dtype=dtype), np.empty(shape, dtype)
    for name in ("shape", "dtype", "ndim", "size", "nbytes"):
        assert getattr(made, name) == getattr(expected, name)


def test_default_types_are_numpys():
    assert_same(ck.zeros(2), np.zeros(2))
    assert_same(ck.full(2, 2**60 + 1), np.full(2, 2**60 + 1))
    assert_same(ck.full(2, np.float16(3)), np.full(2, np.float16(3)))
    assert_same(ck.asarray([[1, 2]]), [[1, 2]])
    assert_same(ck.asarray(2.5), 2.5)
    assert_same(ck.asarray([True, False], dtype="float32"), np.float32([1, 0]))


@pytest.mark.parametrize("seed", range(4))
def test_copies_of_any_layout_and_type_match_numpy(seed, dtype):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        host, array = random_pair(rng, random_shape(rng), dtype)
        other = rng.choice(["f2", "f4", "f8", "i4", "i8"])
        assert_same(array, host)
        assert_same(ck.asarray(host), host)
        assert_same(array.astype(other), host.astype(other))
        order = rng.permutation(host.ndim)
        assert_same(array.transpose(order).copy(), host.transpose(order))


@pytest.mark.parametrize("shape", [(16, 16), (64, 128), (65, 191), (3, 70, 2, 33), (700, 301)])
def test_transposed_copies_match_numpy(shape, dtype):
    host = (np.arange(np.prod(shape)) % 2039).astype(dtype).reshape(shape)
    assert_same(ck.asarray(host).T.copy(), host.T)
    assert ck.asarray(host).T.copy().strides == host.T.copy().strides
    order = (*range(host.ndim - 2), -1, -2)
    assert_same(ck.asarray(host).transpose(*order).copy(), host.transpose(order))


@pytest.mark.parametrize("seed", range(4))
def test_reshape_is_a_view_whenever_numpys_is(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        host, array = random_pair(rng, random_shape(rng, 3, (1, 2, 4, 6)), "f4")
        shape, left = [], host.size
        for _ in range(rng.integers(4)):
            shape.append(int(rng.choice([n for n in range(1, left + 1) if left % n == 0])))
            left //= shape[-1]
        reshaped, expected = array.reshape(*shape, -1), host.reshape(*shape, -1)
        assert_same(reshaped, expected)
        is_view = np.shares_memory(expected, host)
        ck.copyto(reshaped, 1000)
        assert (array.numpy() == 1000).all() == is_view


def test_every_float16_converts_and_rounds_as_in_numpy():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    assert_same(ck.asarray(halves).astype("f4"), halves.astype("f4"))
    finite = np.sort(halves[np.isfinite(halves)].astype("f8"))
    ties = np.concatenate([(finite[1:] + finite[:-1]) / 2, [65520, 1e300, -1e300, 1e-300]])
    with np.errstate(over="ignore"):
        for wide in (ties, ties.astype("f4")):
            near = np.concatenate([wide, *(np.nextafter(wide, end) for end in (np.inf, -np.inf))])
            assert_same(ck.asarray(near).astype("f2"), near.astype("f2"))


def test_floats_that_no_integer_holds_become_the_least_one():
    least = np.iinfo("i4").min
    array = ck.asarray([np.nan, np.inf, 3e9, -2.9, 2147483647.5])
    assert_same(array.astype("i4"), np.int32([least, least, least, -2, 2147483647]))


@pytest.mark.parametrize("memory", MEMORIES)
def test_each_kind_of_memory_computes_and_moves(memory, on):
    host = np.arange(12.0).reshape(3, 4)
    array = ck.asarray(host, memory=memory)
    assert (array.memory, array.device) == (memory, on)
    assert array.to(on, memory=memory) is array
    assert_same(array.T + 1, host.T + 1)
    for other in MEMORIES:
        assert_same(array.T.to(on, memory=other), host.T)
    assert array.to("cpu").device == "cpu"
    np.testing.assert_array_equal(array.to("cpu").numpy(), host)


@pytest.mark.parametrize("memory", ["pinned", "unified"])
def test_the_host_shares_pinned_and_unified_memory(memory):
    array = ck.zeros(1000, memory=memory)
    array += 2
    view = array.numpy()
    view[0] = 5
    assert array.sum().item() == 2003
    del array
    assert view.sum() == 2003


@pytest.mark.parametrize("seed", range(3))
def test_copyto_broadcasts_and_converts_across_devices(seed):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        shape = random_shape(rng)
        narrow = [n if rng.random() < 0.7 else 1 for n in shape[rng.integers(len(shape) + 1) :]]
        host, source = random_pair(rng, narrow, rng.choice(["f4", "f8", "i4"]))
        expected = np.broadcast_to(host, shape).astype("f4")
        for given in (source, host):
            for target in random_pair(rng, shape, "f4"):
                ck.copyto(target, given)
                np.testing.assert_array_equal(target, expected)


def test_copyto_handles_overlap():
    host = np.arange(10_000.0).reshape(100, 100)
    array = ck.asarray(host.copy())
    ck.copyto(array, array.T)
    assert_same(array, host.T)


def test_one_element_converts_to_a_python_number():
    assert (float(ck.asarray(2.5)), int(ck.asarray([2**60 + 1])), len(ck.zeros((4, 0)))) == (
        2.5,
        2**60 + 1,
        4,
    )
    assert f"{ck.asarray(2.5):.2f}" == "2.50"
    assert ck.ones(()) and not ck.zeros((1, 1))


def test_repr_shows_values_only_of_a_small_array(on):
    assert repr(ck.ones(2)) == f"Array([1., 1.], shape=(2,), dtype=float64, device='{on}')"
    assert repr(ck.ones(5000)) == f"Array(shape=(5000,), dtype=float64, device='{on}')"


def test_a_pickle_keeps_values_device_and_memory():
    array = ck.asarray(np.arange(6.0).reshape(2, 3), memory="pinned").T
    again = pickle.loads(pickle.dumps(array))
    assert_same(again, array.numpy())
    assert again.memory == "pinned"


def test_a_stored_pickle_opens_without_its_gpu():
    stored = b"ccukernels._array\n_restore\n((lp0\nF1.5\naVcuda:99\nVdevice\ntR."
    array = pickle.loads(stored)
    assert (array.device, array.item()) == ("cpu", 1.5)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ck.Array(), TypeError, "ck.asarray"),
        (lambda: ck.zeros(-1), ValueError, "negative length"),
        (lambda: ck.zeros(2.0), TypeError, "must be an integer"),
        (lambda: ck.zeros("12"), TypeError, "must be an integer"),
        (lambda: ck.zeros((1,) * 9), ValueError, "at most 8 axes"),
        (lambda: ck.zeros((1 << 40, 1 << 40)), ValueError, "too large"),
        (lambda: ck.zeros(1 << 70), ValueError, "too large"),
        (lambda: ck.zeros(1, dtype="uint64"), TypeError, "not uint64"),
        (lambda: ck.zeros(1, memory="managed"), ValueError, '"unified"'),
        (lambda: ck.zeros(1, device="gpu"), ValueError, '"cuda:N"'),
        (lambda: ck.full(1, "a"), TypeError, "real number"),
        (lambda: ck.full(1, 1 << 70, dtype="int64"), ValueError, "cannot hold"),
        (lambda: ck.asarray([1j], dtype="float32"), TypeError, "real numbers, not complex128"),
        (lambda: ck.asarray(np.uint64([1])), TypeError, "dtype="),
        (lambda: ck.asarray([[1], [1, 2]]), ValueError, "rows of one length"),
        (lambda: ck.zeros(6).reshape(4), ValueError, r"\(6,\) to \(4,\)"),
        (lambda: ck.zeros(6).reshape(-1, -1), ValueError, "one of them may be -1"),
        (lambda: ck.zeros(0).reshape(0, -1), ValueError, "cannot reshape"),
        (lambda: ck.zeros((2, 3)).transpose(0), ValueError, "each of the 2 axes"),
        (lambda: ck.zeros((2, 3)).transpose(0, -2), ValueError, "twice"),
        (lambda: float(ck.zeros(2)), ValueError, "not one number"),
        (lambda: len(ck.zeros(())), TypeError, "no length"),
        (lambda: ck.copyto(ck.zeros(2), ck.zeros(3)), ValueError, "cannot be written"),
        (lambda: ck.copyto(ck.zeros(2, dtype="i4"), 0.5), TypeError, "astype"),
        (lambda: ck.copyto([0.0], 1), TypeError, "must be an array"),
        (lambda: ck.copyto(np.broadcast_to(0.0, 2), 1), ValueError, "read-only"),
        (lambda: ck.copyto(np.ndarray(2, "f8", bytearray(8), strides=[0]), 1), ValueError, "share"),
        (lambda: ck.asarray([1 << 40], dtype="int32"), ValueError, "cannot hold 1099511627776"),
        (lambda: ck.copyto(ck.zeros(1, dtype="i4"), 1 << 40), ValueError, "cannot hold"),
        (lambda: ck.asarray(np.ma.masked_equal([1, 2], 1)), ValueError, "filled"),
    ],
)
def test_wrong_calls_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.full
@pytest.mark.hardware
@pytest.mark.xdist_group("large")
def test_more_than_two_to_the_31_elements():
    rows, cols = (1 << 16) + 3, 1 << 15
    column = (np.arange(rows) % 7).astype("f2").reshape(rows, 1)
    array = ck.ones((rows, cols), dtype="f2") * 0.25 + column
    expected = column[:, 0] + np.float16(0.25)
    assert array.size > 1 << 31
    assert_same(array.mean(axis=1), expected)
    assert array.mean().item() == expected.mean(dtype="f8").astype("f2")
    array = array.T.copy()
    assert_same(array.mean(axis=0), expected)
    np.testing.assert_array_equal(array.numpy()[-1], expected)
