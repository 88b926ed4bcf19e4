from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cukernels as ck
from search_reference import check_search, normal, small_integers


@pytest.mark.parametrize("seed", range(12))
def test_random_shapes_match_numpy(device, metric, seed):
    rng = np.random.default_rng(seed)
    n, dim, batch, k = (int(top ** rng.random()) for top in (5000, 300, 150, 3000))
    vectors = normal(seed, n, dim)
    mask = rng.random(n) < rng.random() if seed % 2 else None
    index = ck.FlatIndex(vectors, metric=metric, device=device)
    check_search(index, vectors, normal(seed + 100, batch, dim), k, mask)


@pytest.mark.parametrize("batch", [1, 7, 23])
def test_every_dimension_works(device, metric, batch):
    for dim in [*range(1, 36), 127, 128, 129, 768, 4099]:
        vectors = normal(dim, 37, dim)
        index = ck.FlatIndex(vectors, metric=metric, device=device)
        check_search(index, vectors, normal(0, batch, dim), 5)


def test_every_batch_size_works(device, metric):
    vectors = normal(0, 301, 20)
    index = ck.FlatIndex(vectors, metric=metric, device=device)
    for batch in [*range(1, 19), 63, 64, 65, 1030]:
        check_search(index, vectors, normal(batch, batch, 20), 3)


@pytest.mark.parametrize("metric", ["dot", "l2"])
@pytest.mark.parametrize("k", [1, 10, 1024, 1025, 2500, 9001, 9500])
def test_ties_go_to_the_lower_id_for_any_k(device, metric, k):
    vectors = small_integers(0, 9001, 24)
    index = ck.FlatIndex(vectors, metric=metric, device=device)
    check_search(index, vectors, small_integers(1, 3, 24), k, exact=True)


@pytest.mark.parametrize("batch", [1, 7, 23])
def test_copies_of_a_vector_tie_exactly(device, metric, batch):
    index = ck.FlatIndex(np.tile(normal(0, 77), (1003, 1)), metric=metric, device=device)
    scores, ids = index.search(normal(1, batch, 77), 1003)
    assert (ids == np.arange(1003)).all()
    assert (scores == scores[:, :1]).all()


def test_negative_zero_ties_with_zero(device):
    index = ck.FlatIndex(np.repeat([[-1e-30], [0]], 16, axis=1), metric="dot", device=device)
    assert index.search(np.full(16, 1e-30), 2)[1].tolist() == [0, 1]


@pytest.mark.parametrize("k", [10, 1000])
def test_rows_that_each_beat_the_last(backend, k):
    vectors = np.arange(100_000, dtype=np.float32)[:, None]
    index = ck.FlatIndex(vectors, metric="dot", device=backend)
    check_search(index, vectors, np.array([[1.0], [-1.0]]), k, exact=True)


@pytest.mark.parametrize("batch", [1, 7, 23])
def test_l2_is_accurate_far_from_the_origin(device, batch):
    vectors = normal(0, 500, 64) + 1e5
    index = ck.FlatIndex(vectors, metric="l2", device=device)
    check_search(index, vectors, normal(1, batch, 64) + 1e5, 10)
    assert (index.search(vectors[:batch], 1)[0] == 0).all()


@pytest.mark.parametrize("scale", [1e-40, 1e-25, 1e25, 1e37])
def test_cosine_ignores_length(backend, scale):
    vectors = normal(0, 50, 16) * np.float32(scale)
    check_search(ck.FlatIndex(vectors, device=backend), vectors, vectors[:4], 5)


def test_a_zero_vector_has_cosine_zero(backend):
    index = ck.FlatIndex([[-1, 0], [0, 0], [2, 0]], device=backend)
    scores, ids = index.search([[3, 0], [0, 0]], 3)
    assert scores.tolist() == [[1, 0, -1], [0, 0, 0]]
    assert ids.tolist() == [[2, 1, 0], [0, 1, 2]]


def test_an_empty_index_gives_padding(backend, metric):
    vectors = np.empty((0, 5))
    check_search(ck.FlatIndex(vectors, metric=metric, device=backend), vectors, normal(0, 2, 5), 3)


def test_no_queries_give_no_rows(backend):
    scores, ids = ck.FlatIndex(normal(0, 9, 5), device=backend).search(np.empty((0, 5)), 3)
    assert scores.shape == ids.shape == (0, 3)


def test_one_query_gives_one_dimensional_results(backend):
    scores, ids = ck.FlatIndex([[0, 0], [3, 4]], metric="l2", device=backend).search([3, 4], 3)
    assert scores.tolist() == [0, 25, np.inf]
    assert ids.tolist() == [1, 0, -1]


@pytest.mark.parametrize("kept", [0, 3, 1500])
def test_a_mask_leaves_only_its_rows(backend, kept):
    vectors = small_integers(0, 4000, 8)
    mask = np.random.default_rng(1).permutation(4000) < kept
    index = ck.FlatIndex(vectors, metric="l2", device=backend)
    check_search(index, vectors, vectors[:3], 3000, mask[::-1], exact=True)


def test_the_index_describes_itself(backend):
    index = ck.FlatIndex(normal(0, 9, 5), device=backend)
    assert (len(index), index.dim, index.metric) == (9, 5, "cosine")
    assert index.device.partition(":")[0] == backend
    assert ck.FlatIndex([[1]], device=index.device).device == index.device
    assert repr(index) == f"<FlatIndex of 9 x 5, cosine, on {index.device}>"


def test_the_index_keeps_its_own_copy(backend):
    vectors = normal(0, 20, 4)
    index = ck.FlatIndex(vectors, device=backend)
    np.testing.assert_array_equal(vectors, normal(0, 20, 4))
    vectors[:] = 0
    check_search(index, normal(0, 20, 4), normal(1, 2, 4), 5)


def test_add_appends_and_returns_the_new_ids(backend, metric):
    vectors = normal(0, 400, 7)
    index = ck.FlatIndex(vectors[:0], metric=metric, device=backend)
    for end in [1, 2, 2, 3, 50, 51, 52, 400]:
        start = len(index)
        assert index.add(vectors[start:end]).tolist() == list(range(start, end))
        check_search(index, vectors[:end], vectors[-2:], 60)


def test_threads_can_search_and_add_together(backend):
    vectors = normal(0, 1600, 12)
    index = ck.FlatIndex(vectors[:800], metric="l2", device=backend)

    def add_and_find(start):
        rows = vectors[start : start + 20]
        ids = index.add(rows)
        np.testing.assert_array_equal(index.search(rows, 1)[1][:, 0], ids)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add_and_find, range(800, 1600, 20)))
    assert len(index) == 1600


@pytest.mark.hardware
def test_more_rows_than_one_batch_or_launch_holds(backend):
    vectors, queries = small_integers(0, 1_100_000, 3), small_integers(1, 2, 3)
    mask = np.random.default_rng(2).random(len(vectors)) < 0.01
    index = ck.FlatIndex(vectors, metric="l2", device=backend)
    check_search(index, vectors, queries, 1100, mask, exact=True)
    expected = index.search(queries, 100, mask=mask)
    for got, want in zip(
        index.search(np.tile(queries, (35, 1)), 100, mask=mask), expected, strict=True
    ):
        np.testing.assert_array_equal(got, np.tile(want, (35, 1)))


@pytest.mark.hardware
def test_more_queries_than_one_batch_holds(backend):
    vectors = normal(0, 5, 4096)
    check_search(ck.FlatIndex(vectors, device=backend), vectors, normal(1, 1100, 4096), 2)


@pytest.mark.full
@pytest.mark.hardware
def test_large_k_over_more_rows_than_one_launch_holds(backend):
    vectors = np.zeros((34_000_000, 1), np.float32)
    best = np.random.default_rng(0).choice(len(vectors), 2100, replace=False)
    vectors[best, 0] = np.arange(2100, 0, -1)
    _, ids = ck.FlatIndex(vectors, metric="dot", device=backend).search([1], 2100)
    np.testing.assert_array_equal(ids, best)
