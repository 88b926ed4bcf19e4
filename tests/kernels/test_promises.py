"""What the manual promises of every call, checked on each call of one table."""

import copy
import inspect
import os
import pickle
import tempfile

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import cukernels as ck
from array_reference import Interface, Producer

# Small whole numbers, which every type holds.
ROWS = np.array([[1.0, 0, 2, 5], [0, 3, 1, 1], [4, 1, 0, 2]])
IDS, MASK = np.array([0, 2]), np.array([True, False, True])
EDGES = {"sources": np.array([0, 1]), "targets": np.array([1, 2]), "weights": np.array([2.0, 3])}
OWN = np.array([7, 5, 9])
TRIPLES = np.array([[1, 0, 2], [2, 0, 3]])
DTYPES = ["u1", "i1", "u4", "i2", "u2", "i4", "f2"]


def flat():
    return ck.FlatIndex(ROWS)


def pq():
    return ck.PQIndex(ROWS, subspaces=2)


def graph():
    return ck.Graph.from_edges(**EDGES)


def load_index(**options):
    with tempfile.TemporaryDirectory() as folder:
        ck.FlatIndex(ROWS, device="cpu").save(path := os.path.join(folder, "index"))
        return ck.load_index(path, **options)


def copyto(src):
    ck.copyto(dst=(dst := np.zeros(ROWS.shape)), src=src)
    return dst


def assign(value):
    array = ck.zeros((4, 4))
    array[1:] = value
    return array


def remove(ids):
    (index := flat()).remove(ids=ids)
    return index.ids


# Each call, and its arguments by their documented names.
MAKERS = {
    "asarray": (ck.asarray, {"x": ROWS, "dtype": "f4", "memory": "device"}),
    "empty": (ck.empty, {"shape": (0, 2), "dtype": "f4", "memory": "device"}),
    "zeros": (ck.zeros, {"shape": 2, "dtype": "f4", "memory": "device"}),
    "ones": (ck.ones, {"shape": 2, "dtype": "f4", "memory": "device"}),
    "full": (ck.full, {"shape": 2, "fill_value": 3, "dtype": "f4", "memory": "device"}),
    "FlatIndex": (ck.FlatIndex, {"vectors": ROWS, "ids": OWN, "metric": "l2", "dtype": "f2"}),
    "PQIndex": (ck.PQIndex, {"vectors": ROWS, "ids": OWN, "subspaces": 2, "seed": 1, "rerank": 2}),
    "load_index": (load_index, {}),
    "Graph": (ck.Graph, {"matrix": scipy.sparse.csr_array(ROWS[:, :3]), "directed": False}),
    "Graph.from_edges": (ck.Graph.from_edges, EDGES | {"num_nodes": 3, "directed": False}),
}
PLACED = MAKERS | {
    "cosine_similarity": (ck.cosine_similarity, {"queries": ROWS, "vectors": ROWS}),
    "infer": (
        ck.infer,
        {"triples": TRIPLES, "rules": ck.RDFS, "vocabulary": {"rdfs:subClassOf": 0}}
        | {"max_triples": 9},
    ),
    "Device": (ck.Device, {}),
    "Stream": (ck.Stream, {}),
    "Stream.from_external": (ck.Stream.from_external, {"stream": 0}),
    "get_current_stream": (ck.get_current_stream, {}),
    "memory_info": (ck.memory_info, {}),
}
UNARY = ["relu", "exp", "log", "sqrt", "tanh"]
SEARCH = {"queries": ROWS, "k": 2, "mask": MASK}
CALLS = PLACED | {
    "copyto": (copyto, {"src": ROWS}),
    **{name: (lambda x, name=name: getattr(ck, name)(x), {"x": ROWS + 1}) for name in UNARY},
    "maximum": (lambda x: ck.maximum(x, ROWS[::-1]), {"x": ROWS}),
    "minimum": (lambda x: ck.minimum(ROWS[::-1], x), {"x": ROWS}),
    "where": (lambda condition, x: ck.where(condition, x, 0.5), {"condition": MASK, "x": ROWS.T}),
    "Array.__lt__": (lambda x: ck.asarray(ROWS[::-1]) < x, {"x": ROWS}),
    "Array.__setitem__": (assign, {"value": ROWS}),
    "Array.max": (lambda **k: ck.asarray(ROWS).max(**k), {"axis": 0, "keepdims": True}),
    "Array.argmin": (lambda **k: ck.asarray(ROWS).argmin(**k), {"axis": 0}),
    "fuse": (lambda x: ck.fuse(lambda a, b: a * b)(x, ROWS), {"x": ROWS}),
    "Array.__add__": (lambda x: ck.asarray(ROWS) + x, {"x": ROWS}),
    "Array.__matmul__": (lambda x: ck.asarray(ROWS.T) @ x, {"x": ROWS}),
    "Array.sum": (lambda **k: ck.asarray(ROWS).sum(**k), {"axis": 0, "dtype": "f4"}),
    "Array.mean": (lambda **k: ck.asarray(ROWS).mean(**k), {"axis": 0, "keepdims": True}),
    "Array.astype": (lambda **k: ck.asarray(ROWS).astype(**k), {"dtype": "f4"}),
    "Array.to": (lambda **k: ck.asarray(ROWS).to(**k), {"device": "cpu", "memory": "pinned"}),
    "FlatIndex.search": (lambda **k: flat().search(**k), SEARCH),
    "FlatIndex.add": (lambda **k: flat().add(**k), {"vectors": ROWS, "ids": OWN}),
    "FlatIndex.remove": (remove, {"ids": IDS}),
    "FlatIndex.reconstruct": (lambda **k: flat().reconstruct(**k), {"ids": IDS}),
    "FlatIndex.to": (lambda **k: flat().to(**k), {"device": "cpu"}),
    "PQIndex.reconstruct": (lambda **k: pq().reconstruct(**k), {"ids": IDS}),
    "PQIndex.search": (lambda **k: pq().search(**k), SEARCH),
    "PQIndex.add": (lambda **k: pq().add(**k), {"vectors": ROWS}),
    "PQIndex.encode": (lambda **k: pq().encode(**k), {"vectors": ROWS}),
    "PQIndex.decode": (lambda **k: pq().decode(**k), {"codes": np.array([[0, 1], [2, 0]])}),
    "bfs": (lambda **k: ck.bfs(graph=graph(), **k), {"source": IDS}),
    "shortest_paths": (lambda **k: ck.shortest_paths(graph=graph(), **k), {"source": IDS}),
    "path": (ck.path, {"predecessors": np.array([-1, 0, 1]), "target": 2}),
    "semantic_search": (
        lambda **k: ck.semantic_search(graph=graph(), **k),
        {"embeddings": ROWS, "query": ROWS[1], "sources": IDS, "k": 2, "max_hops": 2}
        | {"min_similarity": 0.0, "return_predecessors": True},
    ),
}
# The manual names these as giving NumPy arrays for any input.
HOST_RESULTS = {"bfs", "shortest_paths", "path", "semantic_search", "infer", "copyto"}
HOST_RESULTS |= {"PQIndex.encode", "PQIndex.decode", "FlatIndex.remove"}
ARRAY_ARGUMENTS = [
    (name, key)
    for name, (_, arguments) in CALLS.items()
    for key, value in arguments.items()
    if isinstance(value, np.ndarray)
]


def call(name, **changes):
    function, arguments = CALLS[name]
    return function(**arguments | changes)


def parts(result):
    """The arrays that a result holds, or that show what it holds."""
    if isinstance(result, ck.Graph):
        return (*ck.shortest_paths(result, 0), result.num_edges)
    if isinstance(result, ck.FlatIndex | ck.PQIndex):
        return result.search(ROWS, 3)
    return result if isinstance(result, tuple) else (result,)


def assert_same_answer(found, expected):
    for one, other in zip(parts(found), parts(expected), strict=True):
        assert_allclose(np.asarray(one), np.asarray(other), rtol=1e-5, atol=1e-6)


def test_the_table_has_each_public_function():
    # These take no array, or only another library's. Kernels have tests of their own.
    others = {"backend", "devices", "peer_access_matrix", "get_elapsed_time", "nvtx_range"}
    others |= {"from_dlpack", "compile", "load_module"}
    functions = {name for name in ck.__all__ if inspect.isfunction(getattr(ck, name))}
    assert functions - CALLS.keys() == others


@pytest.mark.parametrize("name", PLACED)
def test_a_device_is_a_name_an_object_or_that_of_the_block(backend, name):
    device = ck.Device(backend)
    with ck.Device("cpu"):
        results = [call(name, device=it) for it in (backend, str(device), device)]
    with device:
        results.append(call(name))
    assert all(getattr(it, "device", device) == device for it in results if name in MAKERS)
    for wrong, error in [("gpu", ValueError), (0, TypeError), ("cuda:99", ck.NoDeviceError)]:
        with pytest.raises(error):
            call(name, device=wrong)


def test_any_librarys_array_of_any_type_gives_what_numpys_does(on):
    wrappers = [lambda array: array, Producer, *([] if on == "cpu" else [Interface])]
    for name, key in ARRAY_ARGUMENTS:
        given = CALLS[name][1][key]
        for at, dtype in enumerate([given.dtype] * 3 + DTYPES):
            host = given.astype(dtype)
            if not np.array_equal(host, given):
                continue
            array = wrappers[at % len(wrappers)](ck.asarray(host))
            try:
                expected = call(name, **{key: host})
            except TypeError:
                with pytest.raises(TypeError):
                    call(name, **{key: array})
            else:
                assert_same_answer(call(name, **{key: array}), expected)


@pytest.mark.parametrize(("name", "key"), [it for it in ARRAY_ARGUMENTS if it[1] != "mask"])
def test_an_array_chooses_the_device_and_the_kind_of_the_result(backend, name, key):
    array = Producer(ck.asarray(CALLS[name][1][key], device=backend))
    with ck.Device("cpu" if name in PLACED else backend):
        found, from_host = call(name, **{key: array}), call(name)
    if name in HOST_RESULTS:
        assert {type(part) for part in parts(found)} == {np.ndarray}
    else:
        results = found if isinstance(found, tuple) else [found]
        assert {result.device for result in results} == {ck.Device(backend)}
    if name not in MAKERS and not name.startswith("Array."):
        assert {type(part) for part in parts(from_host)} == {np.ndarray}


@pytest.mark.parametrize(("name", "key"), ARRAY_ARGUMENTS)
def test_host_data_has_any_form_and_masked_elements_are_refused(name, key):
    given = CALLS[name][1][key]
    frozen = np.asfortranarray(given.astype(given.dtype.newbyteorder()))
    frozen.flags.writeable = False
    masked = np.ma.array(given, mask=np.arange(given.size).reshape(given.shape) == 1)
    with ck.Device("cpu"):
        for form in (frozen, given.tolist(), np.ma.array(given), np.repeat(given, 2, 0)[::2]):
            assert_same_answer(call(name, **{key: form}), call(name))
        for form in [masked] if name == "infer" else [masked, list(masked)]:
            with pytest.raises(ValueError, match="masked"):
                call(name, **{key: form})


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.filterwarnings("ignore")
def test_a_wrong_argument_is_a_type_or_value_error_in_our_own_words(name):
    junk = [None, "x", b"x", -1, 2**70, 10**400, 1.5, np.nan, 1j, object(), {}, [], [[1], [1, 2]]]
    junk += [["x"], [None], [2**70], np.zeros((0, 0)), np.zeros((1,) * 9), np.array(["2000"], "M")]
    for key in [*CALLS[name][1], *(["device"] if name in PLACED else [])]:
        for value in junk:
            with ck.Device("cpu"):
                try:
                    call(name, **{key: value})
                except OverflowError:
                    assert key in ("x", "condition", "value") and type(value) is int
                except (TypeError, ValueError) as error:
                    assert "incompatible" not in str(error), (key, value)


def test_a_stream_changes_no_answer(on):
    for name in sorted(CALLS.keys() - PLACED.keys() | {*MAKERS, "cosine_similarity", "infer"}):
        given = CALLS[name][1].items()
        with ck.Stream():
            arrays = {key: ck.asarray(it) for key, it in given if isinstance(it, np.ndarray)}
        with ck.Stream():
            found = call(name, **arrays)
        assert_same_answer(found, call(name))


@pytest.mark.parametrize("name", MAKERS)
def test_what_a_call_makes_can_be_pickled_and_copied(on, name):
    made = call(name)
    for again in (pickle.loads(pickle.dumps(made)), copy.deepcopy(made)):
        assert (type(again), again.device) == (type(made), made.device)
        assert_same_answer(again, made)
    elsewhere = pickle.dumps(made, 0).replace(f"V{made.device}\n".encode(), b"Vcuda:99\n")
    assert pickle.loads(elsewhere).device == "cpu"


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["cuda"])
def test_work_on_host_data_leaves_a_full_gpu_unless_that_was_named(on):
    for name in sorted({*MAKERS, "cosine_similarity", "infer", "relu", "fuse"} - {"empty"}):
        expected = call(name)
        on.pool.limit = 0
        with pytest.warns(RuntimeWarning, match="The GPU is full"):
            found = call(name)
        if name in PLACED:
            with pytest.raises(ck.OutOfMemoryError):
                call(name, device=on)
        on.pool.limit = None
        assert_same_answer(found, expected)
