"""Pickles that release 0.1.0 wrote. They are never written again, and every release opens them."""

import io
import operator
import pickle
from pathlib import Path

import numpy as np
import pytest
from rdflib.namespace import OWL, RDF, RDFS
from scipy.sparse import csgraph

import cukernels as ck
from search_reference import check_search

SAVED = Path(__file__).with_name("saved")
VECTORS = (np.arange(60).reshape(12, 5) * 7 % 23 - 11) / 4
EDGES = {(0, 1): 1.5, (0, 2): 4, (1, 3): 0.25, (2, 3): 0, (3, 4): 2, (3, 0): 8}


def saved(name):
    return pickle.loads((SAVED / f"v1-{name}.pickle").read_bytes())


def test_arrays_keep_their_values_types_and_memory():
    block = np.arange(24).reshape(2, 3, 4) - 7
    expected = {t: block.astype(t) for t in ("float16", "float32", "float64", "int32", "int64")}
    expected |= {"transposed": VECTORS.T, "scalar": np.array(2.5), "empty": np.zeros((0, 3))}
    expected |= {"pinned": VECTORS, "unified": VECTORS}
    arrays = saved("arrays")
    assert arrays.keys() == expected.keys()
    for name, array in arrays.items():
        memory = name if name in ("pinned", "unified") else "device"
        assert (type(array), array.device, array.memory) == (ck.Array, "cpu", memory)
        assert (array.shape, array.dtype) == (expected[name].shape, expected[name].dtype)
        np.testing.assert_array_equal(array.numpy(), expected[name])


@pytest.mark.parametrize("kind", ["weighted", "unweighted", "undirected"])
def test_a_graph_keeps_its_nodes_edges_and_weights(kind):
    lengths = np.full((6, 6), np.inf)
    for edge, weight in EDGES.items():
        lengths[edge] = 1 if kind == "unweighted" else weight
    matrix = csgraph.csgraph_from_dense(lengths, null_value=np.inf)
    directed = kind != "undirected"
    distances = csgraph.dijkstra(matrix, directed)
    hops = np.nan_to_num(csgraph.dijkstra(matrix, directed, unweighted=True), posinf=-1)

    graph = saved(f"graph-{kind}")
    assert (type(graph), len(graph), graph.device) == (ck.Graph, 6, "cpu")
    assert graph.num_edges == len(EDGES) * (1 if directed else 2)  # It kept one for each way.
    np.testing.assert_array_equal([ck.bfs(graph, node)[0] for node in range(6)], hops)
    np.testing.assert_array_equal([ck.shortest_paths(graph, n)[0] for n in range(6)], distances)


@pytest.mark.parametrize(
    ("name", "kind", "settings"),
    [
        ("flat32", ck.FlatIndex, {"metric": "l2", "dtype": "float32"}),
        ("flat16", ck.FlatIndex, {"metric": "dot", "dtype": "float16"}),
        ("pq", ck.PQIndex, {"metric": "l2", "subspaces": 3, "rerank": 0}),
        ("pq-rerank", ck.PQIndex, {"metric": "cosine", "subspaces": 4, "rerank": 2}),
    ],
)
def test_an_index_keeps_its_settings_and_vectors(name, kind, settings):
    index = saved(name)
    assert (type(index), len(index), index.dim, index.device) == (kind, 12, 5, "cpu")
    assert {key: getattr(index, key) for key in settings} == settings
    check_search(index, VECTORS, VECTORS + 1, 12, exact=index.metric != "cosine")
    assert list(index.add(VECTORS[:1])) == [12]


def test_rules_keep_their_patterns():
    rules = saved("rules")
    assert [(rule.head, rule.body) for rule in rules["own"]] == [
        (("?x", "grandparent", "?z"), (("?x", "parent", "?y"), ("?y", "parent", "?z"))),
        (("?y", 7, "?x"), (("?x", 8, "?y"),)),
    ]
    assert {type(rule) for group in rules.values() for rule in group} == {ck.Rule}

    terms = {"a": RDF.type, "sub": RDFS.subClassOf, "subp": RDFS.subPropertyOf}
    terms |= {"domain": RDFS.domain, "range": RDFS.range, "inverse": OWL.inverseOf}
    terms |= {"transitive": OWL.TransitiveProperty, "symmetric": OWL.SymmetricProperty}
    terms |= {"same": OWL.equivalentClass, "samep": OWL.equivalentProperty}
    heads_and_bodies = [
        "?x a ?c, ?p domain ?c, ?x ?p ?y",
        "?y a ?c, ?p range ?c, ?x ?p ?y",
        "?p subp ?r, ?p subp ?q, ?q subp ?r",
        "?x ?q ?y, ?p subp ?q, ?x ?p ?y",
        "?x a ?d, ?c sub ?d, ?x a ?c",
        "?c sub ?e, ?c sub ?d, ?d sub ?e",
        "?x ?p ?z, ?p a transitive, ?x ?p ?y, ?y ?p ?z",
        "?y ?p ?x, ?p a symmetric, ?x ?p ?y",
        "?y ?q ?x, ?p inverse ?q, ?x ?p ?y",
        "?y ?p ?x, ?p inverse ?q, ?x ?q ?y",
        "?c sub ?d, ?c same ?d",
        "?d sub ?c, ?c same ?d",
        "?p subp ?q, ?p samep ?q",
        "?q subp ?p, ?p samep ?q",
    ]
    expected = [
        [tuple(str(terms.get(word, word)) for word in part.split()) for part in text.split(",")]
        for text in heads_and_bodies
    ]
    assert [[rule.head, *rule.body] for rule in rules["RDFS"]] == expected[:6]
    assert [[rule.head, *rule.body] for rule in rules["OWL"]] == expected


def test_a_device_its_memory_and_a_new_event_come_back():
    device, memory, event = operator.itemgetter("device", "memory", "event")(saved("devices"))
    assert (type(device), str(device)) == (ck.Device, "cpu")
    assert type(memory) is type(ck.memory_info(device="cpu"))
    assert (memory.free, memory.total) == (3 << 30, 8 << 30)
    assert type(event) is ck.Event and event.done
    event.record(ck.Stream(device="cpu"))
    assert ck.get_elapsed_time(event, event) == 0


def test_errors_keep_their_types_and_messages():
    kinds = [ck.Error, ck.KernelError, ck.NoDeviceError, ck.OutOfMemoryError]
    expected = [(kind, (f"a saved {kind.__name__}",)) for kind in kinds]
    assert [(type(error), error.args) for error in saved("errors")] == expected


def test_public_functions_classes_and_methods_are_found():
    """A pickle holds these by the name of their module, as in functools.partial(ck.bfs, graph)."""
    found = saved("names")
    assert {"relu", "zeros", "Device", "Array.numpy", "PQIndex.search"} < found.keys()
    for name, value in found.items():
        assert value == operator.attrgetter(name)(ck), name


def names_in(data):
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    Recorder(io.BytesIO(data)).load()
    return {(module, name) for module, name in names if module.startswith("cukernels.")}


@pytest.mark.parametrize("name", ["arrays", "graph-weighted", "flat32", "pq", "rules", "devices"])
def test_new_pickles_name_no_other_private_place(name):
    """Each private name in a pickle is one more that can never move."""
    assert names_in(pickle.dumps(saved(name))) <= names_in(
        (SAVED / f"v1-{name}.pickle").read_bytes()
    )
