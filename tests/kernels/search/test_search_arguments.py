import pickle

import numpy as np
import pytest

import cukernels as ck
from search_reference import check_search, normal

VECTORS = np.arange(24, dtype=np.float32).reshape(6, 4)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        unaligned,
        pytest.param(lambda a: np.repeat(a, 2, axis=1)[:, ::2], id="strided"),
        *(
            pytest.param(lambda a, dtype=dtype: a.astype(dtype), id=dtype)
            for dtype in ["float16", "float64", ">f4", "uint8", "int64"]
        ),
    ],
)
def test_any_real_array_is_accepted(convert):
    index = ck.FlatIndex(convert(VECTORS), metric="l2")
    check_search(index, VECTORS, convert(VECTORS), np.int32(3), exact=True)


@pytest.mark.parametrize(
    ("vectors", "options", "error", "message"),
    [
        (VECTORS[0], {}, ValueError, r"vectors must have shape \(n, d\).* not \(4,\)"),
        (VECTORS[None], {}, ValueError, r"not \(1, 6, 4\)"),
        (VECTORS[:, :0], {}, ValueError, "dimension of at least 1"),
        ([[1, 2], [3]], {}, ValueError, "rows of one length"),
        (VECTORS + 1j, {}, TypeError, "floats or integers, not complex"),
        ([["a"]], {}, TypeError, "floats or integers"),
        (None, {}, TypeError, "got NoneType"),
        (VECTORS, {"metric": "L2"}, ValueError, "metric must be .* not 'L2'"),
        (VECTORS, {"metric": None}, TypeError, "metric must be"),
        (VECTORS, {"dtype": "float64"}, ValueError, "cannot store float64"),
        (VECTORS, {"device": "gpu"}, ValueError, "device must be .* not 'gpu'"),
        (VECTORS, {"device": "cuda:-1"}, ValueError, "device must be"),
        (VECTORS, {"device": 0}, TypeError, "device must be"),
        (VECTORS, {"device": "cuda:99"}, ck.NoDeviceError, "cuda:99"),
    ],
)
def test_a_wrong_index_is_refused(vectors, options, error, message):
    with pytest.raises(error, match=message):
        ck.FlatIndex(vectors, **options)


@pytest.mark.parametrize(
    ("queries", "k", "mask", "error", "message"),
    [
        (VECTORS[:, :3], 1, None, ValueError, "queries have dimension 3, but .* dimension 4"),
        (VECTORS[None], 1, None, ValueError, "queries must have shape"),
        (1.0, 1, None, ValueError, "queries must have shape"),
        (VECTORS, 0, None, ValueError, "k must be at least 1, not 0"),
        (VECTORS, -2, None, ValueError, "k must be at least 1, not -2"),
        (VECTORS, 2**70, None, ValueError, "k is too large"),
        (VECTORS, 2.0, None, TypeError, "k must be an integer, not 2.0"),
        (VECTORS, True, None, TypeError, "k must be an integer"),
        (VECTORS, 1, [True] * 5, ValueError, "mask has 5 entries, but the index holds 6"),
        (VECTORS, 1, [[True] * 6], ValueError, "mask must have shape"),
        (VECTORS, 1, [0, 1, 2, 3, 4, 5], TypeError, "one bool for each vector"),
    ],
)
def test_a_wrong_search_is_refused(queries, k, mask, error, message):
    with pytest.raises(error, match=message):
        ck.FlatIndex(VECTORS).search(queries, k, mask=mask)


def test_dimensions_must_agree():
    with pytest.raises(ValueError, match="vectors have dimension 3"):
        ck.FlatIndex(VECTORS).add(VECTORS[:, :3])
    with pytest.raises(ValueError, match="queries have dimension 4, but vectors have dimension 3"):
        ck.cosine_similarity(VECTORS, VECTORS[:, :3])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300])
def test_the_first_row_that_is_not_finite_is_named(backend, metric, value):
    bad = VECTORS.astype(np.float64)
    bad[2, 3] = bad[4, 0] = value
    with pytest.raises(ValueError, match="row 2 of vectors holds NaN, infinity"):
        ck.FlatIndex(bad, metric=metric, device=backend)
    with pytest.raises(ValueError, match="row 2 of queries"):
        ck.FlatIndex(VECTORS, metric=metric, device=backend).search(bad, 1)
    with pytest.raises(ValueError, match="row 2 of vectors"):
        ck.cosine_similarity(VECTORS, bad, device=backend)


@pytest.mark.parametrize("metric", ["dot", "l2"])
def test_scores_cannot_overflow(backend, metric):
    largest = np.array([[9e17], [-9e17]], np.float32)
    check_search(ck.FlatIndex(largest, metric=metric, device=backend), largest, largest, 2)
    with pytest.raises(ValueError, match="row 1 of vectors has a norm above 1e18"):
        ck.FlatIndex([[1], [1e20]], metric=metric, device=backend)


def test_a_failed_add_adds_nothing(backend):
    vectors, more = normal(0, 3, 4096), np.ones((1100, 4096), np.float32)
    more[1099, 5] = np.nan
    index = ck.FlatIndex(vectors, device=backend)
    with pytest.raises(ValueError, match="row 1099 of vectors"):
        index.add(more)
    assert len(index) == 3
    check_search(index, vectors, more[:1], 5)


@pytest.mark.parametrize("error", [ck.NoDeviceError, ck.OutOfMemoryError, ck.KernelError])
def test_errors_share_a_base_and_can_leave_a_worker_process(error):
    copy = pickle.loads(pickle.dumps(error("why")))
    assert isinstance(copy, ck.Error)
    assert (type(copy), str(copy)) == (error, "why")


def test_masked_elements_are_not_searched_as_values():
    vectors = np.ma.masked_equal([[1.0, 2.0]], 3)
    index = ck.FlatIndex(vectors)
    with pytest.raises(ValueError, match="queries has masked elements"):
        index.search(np.ma.masked_equal(vectors, 2), 1)


def test_a_dimension_in_place_of_vectors_gets_the_cure():
    with pytest.raises(ValueError, match=r"np.empty\(\(0, d\)\)"):
        ck.FlatIndex(8)
