"""Own ids, remove, reconstruct and to."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cukernels as ck
from search_reference import check_against, normal, small_integers

DIM = 5
# A subspace has far fewer values of small_integers than centroids, so these codes lose nothing.
KINDS = {
    "flat32": lambda rows, **more: ck.FlatIndex(rows, **more),
    "flat16": lambda rows, **more: ck.FlatIndex(rows, dtype="float16", **more),
    "pq": lambda rows, **more: ck.PQIndex(rows, subspaces=DIM, **more),
    "pq-rerank": lambda rows, **more: ck.PQIndex(rows, subspaces=DIM, rerank=2, **more),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 40))]
)
def test_an_index_follows_a_dictionary(backend, kind, seed, tmp_path):
    rng, vectors = np.random.default_rng(seed), small_integers(seed, 150, DIM)
    universe = np.arange(600, dtype=np.int64) * (1 if seed % 2 else (1 << 40) + 1)
    ids = rng.permutation(universe)[:150] if seed % 3 == 0 else None
    index = KINDS[kind](vectors, ids=ids, metric=["l2", "dot"][seed % 2], device=backend)
    model = dict(zip(range(150) if ids is None else ids.tolist(), vectors, strict=True))
    highest = max(model)
    for step in range(24):
        action, count = rng.integers(7), int(100 ** rng.random())
        if action < 2:
            free = rng.permutation(np.setdiff1d(universe, list(model)))[:count]
            own = free if action == 0 and (seed % 3 < 2 or step > 12) else None
            rows = rng.integers(-3, 4, (len(free), DIM))
            expected = highest + 1 + np.arange(len(rows), dtype=np.int64) if own is None else own
            np.testing.assert_array_equal(index.add(rows, ids=own), expected)
            model.update(zip(expected.tolist(), rows, strict=True))
            highest = max(highest, *model)
        elif action < 5:
            gone = rng.choice([*model, *universe[:20], highest], count).tolist()
            assert index.remove(gone) == sum(model.pop(each, None) is not None for each in gone)
        elif action == 5:
            index.save(tmp_path / "index")
            index = ck.load_index(tmp_path / "index", device=backend)
        else:
            index = pickle.loads(pickle.dumps(index.to("cpu"))).to(backend)
        mask = rng.random(len(model)) < 0.5 if step % 2 else None
        check_against(index, model, rng.integers(-1, 2, (3, DIM)), int(30 ** rng.random()), mask)


def test_every_search_path_leaves_out_removed_rows_and_breaks_ties_by_id(device):
    vectors, ids = small_integers(0, 3000, 8), np.random.default_rng(0).permutation(3000) * 3
    index = ck.FlatIndex(vectors, ids=ids, metric="dot", dtype="float16", device=device)
    assert index.remove(ids[::10]) == 300
    model = {each: vectors[row] for row, each in enumerate(ids.tolist()) if row % 10}
    queries = small_integers(1, 9, 8)
    queries[4] = 0
    check_against(index, model, queries, 5)


@pytest.mark.parametrize("rerank", [0, 3])
def test_ids_change_nothing_else_of_a_lossy_index(backend, metric, rerank):
    vectors, ids = normal(0, 300, 8), np.arange(300)[::-1] * 7
    settings = {"metric": metric, "subspaces": 4, "rerank": rerank, "device": backend}
    plain, index = ck.PQIndex(vectors, **settings), ck.PQIndex(vectors, ids=ids, **settings)
    kept = np.arange(300) % 3 > 0
    index.remove(ids[~kept])
    scores, rows = plain.search(vectors[:4], 6, mask=kept)
    np.testing.assert_array_equal(index.search(vectors[:4], 6)[1], ids[rows])
    np.testing.assert_allclose(index.search(vectors[:4], 6)[0], scores, atol=1e-5)
    length = np.linalg.norm(vectors, axis=1, keepdims=True) if metric == "cosine" else 1
    stored = vectors / length if rerank else plain.decode(plain.encode(vectors))
    np.testing.assert_allclose(index.reconstruct(ids[kept]), stored[kept], atol=1e-6)


@pytest.mark.parametrize("kind", ["flat32", "pq-rerank"])
def test_a_call_that_fails_changes_nothing(backend, kind):
    vectors = small_integers(0, 20, DIM)
    index = KINDS[kind](vectors, ids=range(10, 30), metric="l2", device=backend)
    before = pickle.dumps(index)
    for ids, error, message in [
        ([77, 77], ValueError, "id 77 is repeated"),
        ([99, 12], ValueError, "id 12 is in the index already"),
        ([99, -4], ValueError, "id -4 is negative"),
        ([99, 1 << 63], ValueError, f"id {1 << 63} does not fit"),
        ([99, 1 << 70], ValueError, f"id {1 << 70} does not fit"),
        ([99], ValueError, r"shape \(2,\), one for each vector"),
        ([98, 99.5], TypeError, "must be an integer, not 99.5"),
        (np.ones(2, bool), TypeError, "must be an integer, not True"),
        (["a", "b"], TypeError, "must be an integer, not 'a'"),
        ({98, 99}, TypeError, "a set has none"),
    ]:
        with pytest.raises(error, match=message):
            index.add(vectors[:2], ids=ids)
    with pytest.raises(ValueError, match="row 1 of vectors"):
        index.add([[0] * DIM, [np.nan] * DIM], ids=[99, 5])
    with pytest.raises(ValueError, match="id -1 is negative"):
        index.remove([10, -1])
    with pytest.raises(ValueError, match="id 99 is not in the index"):
        index.reconstruct([10, 99])
    with pytest.raises(ValueError, match="id 3 is repeated"):
        KINDS[kind](vectors[:2], ids=[3, 3], device=backend)
    assert pickle.dumps(index) == before
    assert index.add(vectors[:1]).tolist() == [30]
    assert index.add(vectors[:2], ids=[5, 99]).tolist() == [5, 99]


def test_the_highest_id_works_and_none_follows_it():
    highest = (1 << 63) - 1
    index = pickle.loads(pickle.dumps(ck.FlatIndex([[1]], ids=[highest])))
    assert index.search([1], 2)[1].tolist() == [highest, -1]
    assert index.add(np.empty((0, 1))).tolist() == []
    with pytest.raises(ValueError, match=f"go on from {highest}.*Pass ids"):
        index.add([[1]])


def test_ids_come_in_any_shape_and_container(on):
    vectors = small_integers(0, 40, DIM)
    index = ck.FlatIndex(vectors, ids=ck.asarray(np.arange(40) + 100), metric="l2")
    with ck.Stream():
        _, found = index.search(ck.asarray(vectors[:3]), 2)
        rows = index.reconstruct(found)
    assert rows.device == found.device == on
    np.testing.assert_array_equal(rows, vectors[found.numpy() - 100])
    np.testing.assert_array_equal(index.reconstruct(np.uint8(139)), vectors[39], strict=True)
    assert index.reconstruct([]).shape == (0, DIM)
    given = [100, {101, 102}, {103: "a"}.keys(), range(104, 107), [], ck.asarray([[107, 107]])]
    assert [index.remove(ids) for ids in given] == [1, 2, 1, 3, 0, 1]
    with pytest.raises(ValueError, match="40 entries, but the index holds 32"):
        index.search(vectors[0], 1, mask=np.ones(40, bool))


@pytest.mark.parametrize("kind", KINDS)
def test_an_emptied_index_remembers_its_highest_id(backend, kind):
    vectors = small_integers(0, 9, DIM)
    index = KINDS[kind](vectors, metric="l2", device=backend)
    assert index.remove(index.ids) == 9
    for each in (pickle.loads(pickle.dumps(index)), index):
        check_against(each, {}, vectors[:2], 3)
        assert each.add(vectors[:1]).tolist() == [9]


def test_to_gives_the_index_itself_or_a_copy(backend):
    index = ck.FlatIndex(np.eye(3), ids=[9, 4, 6], device="cpu")
    moved = index.to(backend)
    assert (moved is index) == (backend == "cpu")
    assert moved.device == ck.Device(backend) and moved.to(backend) is moved
    moved.remove(4)
    assert (moved.ids.tolist(), len(index)) == ([9, 6], 2 if moved is index else 3)


@pytest.mark.parametrize("kind", ["flat32", "pq-rerank"])
def test_searches_and_saves_beside_changes_see_whole_calls(backend, kind):
    """Vectors come and go in pairs, and a vector tells its id."""

    def vectors_of(ids):
        return ids[..., None] // 7 ** np.arange(DIM) % 7 - 3

    ids = np.random.default_rng(0).permutation(7**DIM)[:200]
    index = KINDS[kind](vectors_of(ids[:100]), ids=ids[:100], metric="l2", device=backend)

    def change(pair):
        for _ in range(3):
            index.add(vectors_of(pair), ids=pair)
            assert index.remove(pair) == 2

    def look(_):
        scores, found = index.search(np.zeros(DIM), 200)
        scores, found = scores[found >= 0], found[found >= 0]
        np.testing.assert_array_equal(scores, (vectors_of(found) ** 2).sum(axis=1))
        assert len(found) % 2 == 0 and np.isin(ids[:100], found).all()
        saved = pickle.loads(pickle.dumps(index))
        np.testing.assert_array_equal(saved.reconstruct(saved.ids), vectors_of(saved.ids))
        assert len(saved) % 2 == 0

    def on_own_stream(work, pair):
        with ck.Device(backend), ck.Stream():
            work(pair)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(on_own_stream, [change, look] * 25, ids[100:].reshape(50, 2)))
    np.testing.assert_array_equal(index.ids, ids[:100])


@pytest.mark.parametrize("kind", KINDS)
def test_an_emptied_index_takes_a_list_as_its_mask(backend, kind):
    vectors = small_integers(0, 3, DIM)
    index = KINDS[kind](vectors, metric="l2", device=backend)
    index.remove(index.ids)
    _, ids = index.search(vectors[0], 2, mask=[each > 1 for each in index.ids])
    assert ids.tolist() == [-1, -1]
