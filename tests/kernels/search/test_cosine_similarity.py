import numpy as np
import pytest

import cukernels as ck
from search_reference import normal, reference_scores


def check_similarity(queries, vectors, device):
    scores = ck.cosine_similarity(queries, vectors, device=device)
    expected, error = reference_scores(queries, vectors, "cosine")
    assert (scores.dtype, scores.shape) == (np.float32, expected.shape)
    assert (abs(scores - expected) <= error).all()


@pytest.mark.parametrize("seed", range(20))
def test_random_shapes_match_numpy(device, seed):
    rng = np.random.default_rng(seed)
    batch, n, dim = (int(top ** rng.random()) for top in (200, 3000, 500))
    check_similarity(normal(seed, batch, dim), normal(seed + 100, n, dim), device)


@pytest.mark.parametrize(
    ("batch", "n", "dim"),
    [(3, 1100, 4096), pytest.param(1100, 3, 4096, marks=pytest.mark.full), (1030, 50, 8)],
)
def test_more_rows_than_one_batch_holds(backend, batch, n, dim):
    check_similarity(normal(0, batch, dim), normal(1, n, dim), backend)


@pytest.mark.parametrize(("batch", "n"), [(0, 3), (3, 0), (0, 0)])
def test_empty_input_gives_empty_output(backend, batch, n):
    check_similarity(normal(0, batch, 4), normal(1, n, 4), backend)


def test_a_zero_vector_scores_zero(backend):
    scores = ck.cosine_similarity([[0, 0], [0, 2]], [[0, 0], [0, -5]], device=backend)
    assert scores.tolist() == [[0, 0], [0, -1]]


def test_one_query_gives_one_row_on_the_default_device():
    assert ck.cosine_similarity([1, 0], [[2, 0], [0, 2], [-2, 0]]).tolist() == [1, 0, -1]


@pytest.mark.parametrize("seed", range(8))
def test_float16_is_as_accurate(device, seed):
    rng = np.random.default_rng(seed)
    batch, n, dim = (int(top ** rng.uniform(0.5, 1)) for top in (200, 3000, 500))
    queries, vectors = normal(seed, batch, dim), normal(seed + 100, n, dim)
    vectors *= np.geomspace(1e-6, 1e4, n)[:, None]
    queries[0] = vectors[1] = 0
    vectors[2:9] = queries[1:8]
    check_similarity(queries.astype("f2"), vectors.astype("f2"), device)


@pytest.mark.hardware
@pytest.mark.parametrize(("batch", "n"), [(1100, 1100), (3, 2500)])
def test_long_float16_rows_of_one_sign(on, batch, n):
    """Tensor cores truncate their sums, which shows most where nothing cancels."""
    queries, vectors = (
        abs(normal(0, batch, 4096)).astype("f2"),
        abs(normal(1, n, 4096)).astype("f2"),
    )
    expected, error = reference_scores(queries, vectors, "cosine")
    scores = ck.cosine_similarity(ck.asarray(queries), ck.asarray(vectors))
    assert (abs(scores.numpy() - expected) <= error).all()
