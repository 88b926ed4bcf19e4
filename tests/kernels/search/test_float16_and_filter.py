"""float16 storage, and data on which the tensor cores' rough scores could mislead."""

import numpy as np
import pytest

import cukernels as ck
from search_reference import check_search, normal, small_integers

DTYPES = pytest.mark.parametrize("dtype", ["float32", "float16"])


@pytest.mark.parametrize("seed", range(4))
def test_random_float16_indexes_match_numpy(device, metric, seed):
    rng = np.random.default_rng(seed)
    count, dim, batch, k = (int(rng.integers(1, most)) for most in (3000, 150, 80, 40))
    vectors, mask = normal(seed, count, dim), rng.random(count) < 0.7 if seed % 2 else None
    index = ck.FlatIndex(vectors, metric=metric, dtype="float16", device=device)
    assert index.dtype == np.float16
    check_search(index, vectors, normal(seed + 9, batch, dim), k, mask)


@pytest.mark.parametrize("batch", [1, 3, 20])
def test_every_float16_dimension_works(device, batch):
    for dim in range(1, 36):
        vectors = small_integers(dim, 70, dim)
        index = ck.FlatIndex(vectors, metric="l2", dtype="float16", device=device)
        check_search(index, vectors, vectors[:batch], 3, exact=True)


def test_float16_takes_half_the_memory_and_sums_in_float32(on):
    before = on.pool.used_bytes()
    index = ck.FlatIndex(np.full((100, 1024), 60_000), metric="dot", dtype="float16")
    assert on.pool.used_bytes() - before == 100 * 1024 * 2
    assert index.search(np.full(1024, 2.0**20), 1)[0] == 60_000 * 1024 * 2**20


@pytest.mark.parametrize("load", [np.asarray, ck.asarray])
def test_a_value_that_overflows_float16_is_named(on, metric, load):
    vectors = np.full((5, 3), 65_519.0)
    index = ck.FlatIndex(load(vectors), metric=metric, dtype="float16")
    vectors[3, 1] = vectors[4, 0] = -65_520
    with pytest.raises(ValueError, match=r'row 3 of vectors .* too large for float16.*"float32"'):
        index.add(load(vectors))
    assert len(index) == 5


@DTYPES
def test_rows_that_float16_cannot_tell_apart(device, metric, dtype):
    """Every third query lies among near copies, so only some answers must be searched again."""
    vectors, queries = normal(0, 3000, 24), normal(1, 12, 24)
    vectors[::3] = vectors[0] + 3e-4 * normal(2, 1000, 24)
    queries[1::3] = vectors[0] + 0.3 * normal(3, 4, 24)
    check_search(
        ck.FlatIndex(vectors, metric=metric, dtype=dtype, device=device), vectors, queries, 7
    )


@pytest.mark.parametrize("metric", ["dot", "l2"])
@pytest.mark.parametrize(("scale", "shift"), [(1e12, 0), (1e-12, 0), (1e-17, 0), (1, 3000)])
def test_large_small_and_distant_rows(device, metric, scale, shift):
    vectors, queries = normal(0, 2000, 16) * scale + shift, normal(1, 9, 16) * scale + shift
    queries[4] = 0
    check_search(ck.FlatIndex(vectors, metric=metric, device=device), vectors, queries, 5)


@DTYPES
def test_longer_rows_added_after_a_search(device, dtype):
    vectors, queries = normal(0, 4000, 16), normal(1, 130, 16)
    vectors[2000:] *= np.geomspace(1, 1000, 2000, dtype="f4")[:, None]
    index = ck.FlatIndex(vectors[:2000], metric="dot", dtype=dtype, device=device)
    for count in (2000, 2100, 4000):
        index.add(vectors[len(index) : count])
        check_search(index, vectors[:count], queries, 3)


@DTYPES
@pytest.mark.parametrize(("batch", "dim"), [(70, 1000), (5, 1900)])
def test_queries_longer_than_shared_memory_holds(device, dtype, batch, dim):
    vectors = normal(0, 900, dim)
    index = ck.FlatIndex(vectors, dtype=dtype, device=device)
    check_search(index, vectors, normal(1, batch, dim), 2)


@pytest.mark.hardware
@DTYPES
@pytest.mark.parametrize(("batch", "dim"), [(200, 96), (40, 96)])
def test_a_large_batch_takes_its_own_path(backend, metric, dtype, batch, dim):
    vectors, queries = normal(0, 60_000, dim), normal(1, batch, dim)
    check_search(
        ck.FlatIndex(vectors, metric=metric, dtype=dtype, device=backend), vectors, queries, 10
    )


@pytest.mark.parametrize("k", [1, 10, 100, 200])
def test_the_best_rows_may_all_fall_to_a_few_threads(device, k):
    """Selection guesses a bar from groups of every 128th row, which here is far too low."""
    ids = np.arange(20_000)
    vectors = np.where(ids % 128 < 2, ids % 977 + 1000, ids % 991)[:, None].astype("f4")
    index = ck.FlatIndex(vectors, metric="dot", device=device)
    check_search(index, vectors, np.float32([[1], [-1]] * 2), k, exact=True)


@pytest.mark.hardware
@pytest.mark.parametrize("batch", [64, 65, 129, 300, 512])
def test_batches_that_fill_tiles_and_clusters_unevenly(device, metric, batch):
    vectors, queries = normal(0, 5000 + batch, 136), normal(1, batch, 136)
    index = ck.FlatIndex(vectors, metric=metric, dtype="float16", device=device)
    check_search(index, vectors, queries, 4, np.arange(len(vectors)) % 5 > 0 if batch % 2 else None)


@pytest.mark.parametrize("apart", [1, 2, 8])
def test_the_best_rows_may_lie_side_by_side(device, metric, apart):
    """Each query's best rows share a group of 32, with leads from tiny to large."""
    vectors, queries = normal(0, 2048, 48), normal(1, 16, 48)
    for number, query in enumerate(queries):
        rows = 128 * number + number % 8 + apart * np.arange(3)
        vectors[rows] = query * (1 - 0.6**number * np.array([[0.2], [0], [0.4]]))
        vectors[rows] += 0.02 * normal(number, 3, 48)
    index = ck.FlatIndex(vectors, metric=metric, dtype="float16", device=device)
    check_search(index, vectors, queries, 3)


@pytest.mark.parametrize(("dtype", "k"), [("float16", 130), ("float32", 600)])
def test_every_row_of_the_best_groups_may_be_a_candidate(device, dtype, k):
    """Sorted rows give a block more keys than it holds, and a large k shares them among blocks."""
    vectors = np.stack(np.divmod(np.arange(24_000), 200), axis=1).astype("f4")
    index = ck.FlatIndex(vectors, metric="dot", dtype=dtype, device=device)
    check_search(index, vectors, np.float32([[200, 1], [-200, -1], [1, 200]]), k, exact=True)


@pytest.mark.gpu
@pytest.mark.parametrize(("metric", "dtype"), [("dot", "float16"), ("l2", "float32")])
def test_results_carry_over_from_one_chunk_of_rows_to_the_next(request, metric, dtype):
    """Each query's best rows lie early, late or all over. The emulated GPU's chunks are small."""
    is_emulated = request.config.getoption("--emulated-gpu")
    count, batch = (20_000, 128) if is_emulated else (2_500_000, 1024)
    vectors, queries = normal(0, count, 8), normal(1, batch, 8)
    vectors[:, 0] += np.linspace(-4, 4, count, dtype="f4")
    index = ck.FlatIndex(vectors, metric=metric, dtype=dtype, device="cuda")
    scores, ids = index.search(queries, 5)
    on_cpu = index.to("cpu").search(queries[::8], 5)
    np.testing.assert_array_equal(ids[::8], on_cpu[1])
    np.testing.assert_allclose(scores[::8], on_cpu[0], rtol=1e-5)
