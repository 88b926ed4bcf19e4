"""Search with device arrays, and with more vectors than the GPU holds."""

import gc

import numpy as np
import pytest

import cukernels as ck
from array_reference import Interface, Producer, assert_same, random_pair
from search_reference import check_against, check_search, normal, small_integers


@pytest.mark.parametrize("stored", ["float32", "float16"])
def test_device_arrays_of_any_layout_give_what_host_data_gives(on, metric, dtype, stored):
    rng = np.random.default_rng(0)
    (vectors, rows), (queries, asked) = (random_pair(rng, (n, 13), dtype) for n in (300, 5))
    with ck.Stream():
        index = ck.FlatIndex(rows, metric=metric, dtype=stored)
        scores, ids = index.search(Producer(asked), 302)
        similarities = ck.cosine_similarity(asked, rows)
    check_search(index, vectors, queries, 302)
    expected = index.search(queries, 302)
    assert_same(scores, expected[0])
    assert_same(ids, expected[1])
    np.testing.assert_allclose(similarities, ck.cosine_similarity(queries, vectors), atol=1e-6)


@pytest.mark.parametrize("value", [np.nan, -np.inf, 1e300])
def test_a_bad_row_of_a_device_array_is_named(on, value):
    bad = np.ones((40, 70))
    bad[21, 69] = bad[33, 0] = value
    with pytest.raises(ValueError, match="row 21 of vectors holds NaN"):
        ck.FlatIndex(ck.asarray(bad))
    with pytest.raises(ValueError, match="row 21 of queries holds NaN"):
        ck.FlatIndex(bad[:3]).search(ck.asarray(bad), 1)


def bools_on_gpu(mask):
    return Interface(ck.asarray(mask, device="cuda"))


@pytest.mark.gpu
def test_inputs_on_a_gpu_serve_an_index_on_either_device(backend):
    vectors, mask = small_integers(0, 101, 8), np.arange(101) % 3 == 1
    index = ck.FlatIndex(ck.asarray(vectors, device="cuda"), metric="dot", device=backend)
    scores, ids = index.search(ck.asarray(vectors[0], device="cuda"), 5, mask=bools_on_gpu(mask))
    assert scores.device == ids.device == index.device
    np.testing.assert_array_equal(ids, index.search(vectors[0], 5, mask=Producer(mask))[1])
    assert mask[ids.numpy()].all()
    with pytest.raises(TypeError, match="one bool for each vector"):
        index.search(vectors[0], 5, mask=ck.ones(101, device="cuda"))
    strided = ck.asarray(np.repeat(mask, 2), device="cuda")[::2]
    np.testing.assert_array_equal(ids, index.search(vectors[0], 5, mask=strided)[1])


@pytest.fixture
def small_gpu():
    """Room for 4096 vectors of 32 float32s."""
    gc.collect()
    gpu = ck.Device("cuda")
    gpu.pool.limit = gpu.pool.used_bytes() + (512 << 10)
    yield gpu
    gpu.pool.limit = None


@pytest.mark.gpu
@pytest.mark.parametrize("stored", ["float32", "float16"])
def test_vectors_that_do_not_fit_are_streamed(small_gpu, metric, stored, tmp_path):
    vectors, queries = normal(0, 21_000, 32), normal(1, 3, 32)
    mapped = np.memmap(tmp_path / "rows", "f8", "w+", shape=(9000, 32))
    mapped[:] = vectors[10_000:19_000]
    index = ck.FlatIndex(vectors[:500], metric=metric, dtype=stored)
    on_host = ck.Device("cpu").pool.used_bytes
    with pytest.warns(RuntimeWarning, match="9500 vectors do not fit on cuda.*streams"):
        index.add(vectors[500:10_000])
    before = on_host()
    index.add(mapped)
    assert on_host() == before
    for first in range(19_000, 21_000, 250):
        index.add(vectors[first : first + 250])
    with pytest.raises(ValueError, match="row 1 of vectors"):
        index.add([[0] * 32, [np.nan] * 32])

    assert (index.device, len(index)) == (small_gpu, 21_000)
    check_search(index, vectors, queries, 10)
    check_search(index, vectors, queries[:1], 700, np.arange(21_000) % 50 == 0)
    assert_same(index.search(ck.asarray(queries), 4)[1], index.search(queries, 4)[1])
    index.save(tmp_path / "index")
    del index
    with pytest.warns(RuntimeWarning, match="streams"):
        check_search(ck.load_index(tmp_path / "index"), vectors, queries, 10)


@pytest.mark.gpu
@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_streamed_index_can_lose_vectors_until_it_fits(small_gpu, is_mapped, tmp_path):
    vectors, ids = small_integers(0, 7000, 32), np.arange(7000)[::-1]
    rest = np.memmap(tmp_path / "rows", "f4", "w+", shape=(6500, 32))
    rest[:] = vectors[500:]
    index = ck.FlatIndex(vectors[:500], ids=ids[:500], metric="l2")
    with pytest.warns(RuntimeWarning, match="streams"):
        index.add(rest if is_mapped else np.array(rest), ids=ids[500:])
    model = dict(zip(ids.tolist(), vectors, strict=True))
    for gone in (ids[::100], ids[::5], ids[300:]):
        assert index.remove(gone) == sum(model.pop(each, None) is not None for each in gone)
        check_against(index, model, vectors[:2], 5)
        on_cpu = index.to("cpu")
        check_against(on_cpu, model, vectors[:2], 5)
    assert index._index.streamed() == 0
    del index
    with pytest.warns(RuntimeWarning, match="7000 vectors do not fit"):
        index = ck.FlatIndex(vectors, metric="l2", device="cpu").to("cuda")
    check_against(index, dict(enumerate(vectors)), vectors[:2], 5)


@pytest.mark.gpu
@pytest.mark.parametrize("stored", ["float32", "float16"])
def test_copies_tie_between_rows_that_fit_and_rows_that_stream(small_gpu, stored):
    """The first part is large enough for the filter, and the second is not."""
    vectors = normal(0, 8192, 64)
    pool = small_gpu.pool
    pool.limit = None
    index = ck.FlatIndex(vectors, dtype=stored)
    pool.limit = pool.used_bytes() + (600 << 10)
    with pytest.warns(RuntimeWarning, match="streams"):
        index.add(vectors[:32])
    scores, ids = index.search(vectors[:32] + 0.1 * vectors[32:64], 2)
    np.testing.assert_array_equal(scores[:, 0], scores[:, 1])
    assert ids.tolist() == [[row, 8192 + row] for row in range(32)]


@pytest.mark.gpu
def test_a_mask_on_a_gpu_skips_removed_vectors(backend):
    vectors, mask = small_integers(0, 101, 8), np.arange(99) % 3 == 1
    index = ck.FlatIndex(vectors, metric="dot", device=backend)
    index.remove([0, 50])
    _, ids = index.search(ck.asarray(vectors[0], device="cuda"), 33, mask=bools_on_gpu(mask))
    np.testing.assert_array_equal(np.sort(ids), index.ids[mask])


@pytest.mark.gpu
def test_a_full_gpu_is_an_error_that_the_index_survives(small_gpu):
    vectors = normal(0, 4000, 32)
    index = ck.FlatIndex(vectors)
    with pytest.raises(ck.OutOfMemoryError, match=r"cannot allocate \d+ \w+ on cuda"):
        index.add(vectors)
    check_search(index, vectors, vectors[:3], 3)
