"""Product quantisation, against NumPy on what `decode` returns."""

import logging

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same
from cukernels import _messages
from processes import script
from search_reference import check_search, normal


def decoded_by(index):
    return lambda rows: index.decode(index.encode(rows))


@pytest.mark.parametrize(("dim", "subspaces"), [(1, 1), (12, 4), (23, 7), (40, 21)])
def test_search_ranks_the_decoded_vectors(device, metric, dim, subspaces):
    vectors, queries = normal(0, 5000, dim), normal(1, 19, dim)
    index = ck.PQIndex(vectors[:400], metric=metric, subspaces=subspaces, device=device)
    np.testing.assert_array_equal(index.add(vectors[400:]), np.arange(400, 5000))
    stored = index.decode(index.encode(vectors))
    check_search(index, vectors, queries, 12, stored=lambda _: stored)
    check_search(
        index, vectors, queries[:2], 600, np.arange(5000) % 9 == 0, stored=lambda _: stored
    )


def test_encode_names_the_nearest_centroids(device):
    vectors = normal(0, 700, 11)
    index = ck.PQIndex(vectors, metric="l2", subspaces=3, device=device)
    codes = index.encode(vectors)
    assert (codes.shape, codes.dtype) == ((700, 3), np.uint8)
    centroids = index.decode(np.arange(256).repeat(3).reshape(256, 3)).astype("f8")
    for subspace, part in enumerate([slice(0, 3), slice(3, 7), slice(7, 11)]):
        distances = ((vectors[:, None, part] - centroids[:, part]) ** 2).sum(axis=2)
        assert (distances[np.arange(700), codes[:, subspace]] <= distances.min(axis=1) + 1e-6).all()
    np.testing.assert_array_equal(index.decode(index.encode(vectors[5])), index.decode(codes)[5])


def test_training_finds_clusters(backend):
    centres = np.random.default_rng(0).uniform(-100, 100, (150, 4))
    vectors = centres[np.arange(3000) % 150] + normal(1, 3000, 4) / 100
    index = ck.PQIndex(vectors, metric="l2", subspaces=2, device=backend)
    assert np.median(abs(decoded_by(index)(vectors) - vectors)) < 0.02


@pytest.mark.parametrize("distinct", [1, 5, 200])
def test_few_distinct_vectors_are_kept_exactly(backend, distinct):
    vectors = normal(0, distinct, 6)[np.maximum(np.arange(-distinct * 4, distinct), 0)]
    index = ck.PQIndex(vectors, metric="dot", subspaces=2, device=backend)
    np.testing.assert_array_equal(decoded_by(index)(vectors), vectors)


@pytest.mark.hardware
def test_a_sample_covers_sorted_data(backend):
    vectors = np.linspace(0, 1, 200_000)[:, None]
    index = ck.PQIndex(vectors, metric="l2", subspaces=1, device=backend)
    assert abs(decoded_by(index)(vectors) - vectors).max() < 0.02


def test_a_seed_gives_one_index_whatever_the_threads(backend):
    body = f"""
        for seed in (1, 1, 2):
            index = ck.PQIndex(vectors[:1500, :8], subspaces=4, seed=seed, device="{backend}")
            print(hash(tuple(index.decode(index.encode(vectors[:50, :8])).ravel().tolist())))
    """
    first, again, other = script(body).split()
    assert first == again != other
    assert script(body, OMP_NUM_THREADS="1").split()[0] == first


@pytest.mark.parametrize("k", [1, 9, 1100])
def test_rerank_scores_the_best_candidates_exactly(device, metric, k):
    vectors, queries = normal(0, 1500, 10), normal(1, 4, 10)
    mask = np.arange(1500) % 5 != 0
    plain, exact = (
        ck.PQIndex(vectors[:300], metric=metric, subspaces=2, rerank=rerank, device=device)
        for rerank in (0, 3)
    )
    plain.add(vectors[300:])
    exact.add(vectors[300:])
    for query, candidates in zip(queries, plain.search(queries, 3 * k, mask=mask)[1], strict=True):
        among = np.isin(np.arange(1500), candidates)
        check_search(exact, vectors, query[None], k, among)
        np.testing.assert_array_equal(
            exact.search(query, k, mask=mask), exact.search(query, k, mask=among)
        )


def test_device_arrays_give_arrays(on):
    vectors = normal(0, 400, 16)
    index = ck.PQIndex(ck.asarray(vectors), rerank=2)
    assert_same(index.search(ck.asarray(vectors[:20]), 1)[1], np.arange(20, dtype="i8")[:, None])
    np.testing.assert_array_equal(index.encode(ck.asarray(vectors)), index.encode(vectors))
    assert repr(index) == f"<PQIndex of 400 x 16, cosine, on {on}>"


def test_only_long_training_shows_progress(capsys, caplog, monkeypatch):
    vectors = normal(0, 300, 16)
    ck.PQIndex(vectors, device="cpu")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(_messages, "_QUIET_SECONDS", 0)
    ck.PQIndex(vectors, device="cpu")
    assert capsys.readouterr().err.startswith(
        "cukernels: training,   0%\ncukernels: training,   4%"
    )
    caplog.set_level(logging.ERROR, "cukernels")
    ck.PQIndex(vectors, device="cpu")
    assert capsys.readouterr().err == ""


def test_ctrl_c_stops_native_work_and_adds_nothing():
    body = """
        index = ck.PQIndex(vectors[:300], device="cpu")
        endless = np.broadcast_to(vectors[0], (10**9, 64))
        for work in (lambda: ck.PQIndex(endless, device="cpu"), lambda: index.add(endless[:10**7])):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            try:
                work()
            except KeyboardInterrupt:
                print("stopped", len(index))
    """
    assert script(body) == "stopped 300\n" * 2


VECTORS = normal(0, 20, 8)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ck.PQIndex(VECTORS), ValueError, "subspaces=8 or fewer"),
        (lambda: ck.PQIndex(VECTORS, subspaces=0), ValueError, "subspaces must be at least 1"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2, rerank=-1), ValueError, "rerank must be"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2, rerank=True), TypeError, "rerank must be"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2, seed=None), TypeError, "seed must be"),
        (lambda: ck.PQIndex(VECTORS[:0], subspaces=2), ValueError, "vectors to train on"),
        (lambda: ck.PQIndex([[1], [np.nan]], subspaces=1), ValueError, "row 1 of vectors"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2).encode([1]), ValueError, "dimension 1"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2).decode([1]), ValueError, r"shape \(n, 2\)"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2).decode([1, 256]), ValueError, "0 to 255"),
        (lambda: ck.PQIndex(VECTORS, subspaces=2).decode([1.0, 2]), TypeError, "integers"),
    ],
)
def test_wrong_calls_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
