"""infer, Rule, RDFS and OWL."""

import pickle
import random
import runpy
import time
from pathlib import Path

import numpy as np
import pytest
import rdflib
from numpy.testing import assert_array_equal
from rdflib import OWL, RDF, RDFS
from scipy.sparse import csgraph

import cukernels as ck
from graph_reference import closure, random_edges
from processes import script

TYPE, SUBCLASS, SUBPROPERTY = str(RDF.type), str(RDFS.subClassOf), str(RDFS.subPropertyOf)
TRANSITIVE, SYMMETRIC = str(OWL.TransitiveProperty), str(OWL.SymmetricProperty)
SCHEMA = [TYPE, SUBCLASS, SUBPROPERTY, str(RDFS.domain), str(RDFS.range)]
LINKS = [str(OWL.inverseOf), str(OWL.equivalentClass), str(OWL.equivalentProperty)]
EVERY_PAIR = [ck.Rule(("?a", 1, "?b"), ("?a", 0, "?x"), ("?b", 0, "?y"))]


def check(triples, rules):
    found = ck.infer(triples, rules)
    assert found[: len(triples)] == triples
    assert sorted(found[len(triples) :]) == sorted(closure(triples, rules) - set(triples))


def chain(length):
    return np.column_stack(
        [np.arange(1, length), np.zeros(length - 1, int), np.arange(2, length + 1)]
    )


@pytest.mark.parametrize("seed", range(15))
def test_random_ontologies_agree_with_a_naive_reasoner(on, seed):
    pick = random.Random(seed).choice
    things = [*"abcdpq", *SCHEMA[: seed % 4]]
    triples = [(pick(things), pick([*SCHEMA, *LINKS, *"pqpq"]), pick(things)) for _ in range(12)]
    triples += [(pick("pq"), TYPE, kind) for kind in (TRANSITIVE, SYMMETRIC)]
    check(triples, ck.OWL if seed % 3 else ck.RDFS)


@pytest.mark.filterwarnings("ignore:no rule matches")
def test_random_rules_agree_with_a_naive_reasoner(on):
    for seed in range(150):
        pick = random.Random(seed).choice
        rules = [ck.Rule(("?x", 0, "?z"), ("?x", 0, "?y"), ("?y", 0, "?z"))][: seed % 2]
        for _ in range(3):
            ends, middles = ["?x", "?y", "?z", "?x", "?y", 2], [0, 0, 1, "?z"]
            body = [(pick(ends), pick(middles), pick(ends)) for _ in range(pick([1, 2, 2]))]
            usable = [*(term for pattern in body for term in pattern), 5]
            rules.append(ck.Rule((pick(usable), pick([0, 1, pick(usable)]), pick(usable)), *body))
        check([(pick(range(5)), pick([0, 0, 1]), pick(range(5))) for _ in range(7)], rules)


@pytest.mark.parametrize(("nodes", "edges"), [(300, 500), (3_000, 2_700)])
def test_a_closure_with_cycles_is_what_scipy_can_reach(on, nodes, edges):
    links = random_edges(np.random.default_rng(0), nodes, edges)
    triples = np.column_stack([links.sources, np.full(edges, 70_000), links.targets])
    matrix = links.matrix()
    reach = matrix @ np.isfinite(csgraph.dijkstra(matrix)) > 0
    reach[links.sources, links.targets] = False

    found = ck.infer(triples, vocabulary={SUBCLASS: 70_000})

    assert_array_equal(found[:edges], triples)
    assert_array_equal(found[edges:], np.insert(np.argwhere(reach), 1, 70_000, axis=1))


@pytest.mark.parametrize("seed", range(4))
def test_dense_input_is_closed_whichever_links_it_has(on, seed):
    rng = np.random.default_rng(seed)
    links = rng.random((130, 130)) < [0.85, 0.95][seed % 2]
    links &= np.tri(130, k=[0, 1][seed // 2], dtype=bool) & (np.arange(130) != 60)[:, None]
    links[61:, 60] = links[60, 3] = True
    ends = np.argwhere(links)
    triples = np.insert(np.concatenate([ends, ends[::7]]), 1, 200, axis=1)
    reach = links @ np.isfinite(csgraph.dijkstra(links))
    found = ck.infer(triples, vocabulary={SUBCLASS: 200})[len(triples) :]
    assert_array_equal(found, np.insert(np.argwhere(reach & ~links), 1, 200, axis=1))


@pytest.mark.parametrize("extra", [[], [[1_000, 0, 1]]], ids=["chain", "cycle"])
def test_a_result_is_not_closed_again_in_cubic_time(extra):
    def timed(triples):
        start = time.process_time()
        return ck.infer(
            triples, vocabulary={SUBCLASS: 0}, device="cpu"
        ), time.process_time() - start

    closed, first = timed(np.array([*chain(1_000), *extra]))
    again, second = timed(closed)
    assert_array_equal(again, closed)
    assert second < 20 * first + 1


def test_more_pairs_than_a_batch_come_back_in_order(on):
    size = 600 if str(on) == "cpu" else 200
    found = ck.infer(chain(size + 1), EVERY_PAIR)[size:]
    assert_array_equal(found, np.insert(np.argwhere(np.ones((size, size))) + 1, 1, 1, axis=1))


def test_two_sides_that_grow_for_many_rounds_meet(on):
    rules = [
        ck.Rule(("?y", "is", side), ("?x", "is", side), ("?x", side, "?y"))
        for side in ("up", "down")
    ]
    rules.append(ck.Rule(("?x", "up", "?y"), ("?x", "is", "up"), ("?y", "down", "?x")))
    rules.append(ck.Rule(("?x", "is", "both"), ("?x", "is", "up"), ("?x", "is", "down")))
    steps = [(str(i + 1), "down", str(i)) for i in range(20)]
    check([*steps, ("0", "is", "up"), ("20", "is", "down")], rules)


def test_a_property_that_is_only_derived_to_be_transitive_is_closed(on):
    triples = [("in", TYPE, "Order"), ("Order", SUBCLASS, TRANSITIVE)]
    triples += [("a", "in", "b"), ("b", "in", "c"), ("a", "by", "b"), ("b", "by", "c")]
    assert set(ck.infer(triples, ck.OWL)[6:]) == {("in", TYPE, TRANSITIVE), ("a", "in", "c")}


def test_owl_rules_mean_what_their_names_say():
    triples = [("knows", TYPE, SYMMETRIC), ("in", LINKS[0], "has"), ("A", LINKS[1], "B")]
    triples += [("met", LINKS[2], "knows"), ("x", "met", "y"), ("x", "in", "y"), ("u", "has", "v")]
    triples += [("x", TYPE, "A"), ("y", TYPE, "B")]
    about_things = {triple for triple in ck.infer(triples, ck.OWL)[9:] if triple[0] in "xyuv"}
    assert about_things == {
        *[("x", "knows", "y"), ("y", "knows", "x"), ("y", "met", "x")],
        *[("y", "has", "x"), ("v", "in", "u"), ("x", TYPE, "B"), ("y", TYPE, "A")],
    }


@pytest.mark.parametrize(
    ("dtype", "ids"),
    [
        ("u1", [255, 1, 2, 3]),
        ("i4", [2**31 - 1, 0, 2**30, 7]),
        ("i8", [-5, 2**62, -(2**63), 0]),
        ("u8", [2**64 - 1, 2**63, 1, 0]),
    ],
)
def test_any_integers_are_ids_and_keep_their_type(on, dtype, ids):
    p, a, b, c = ids
    found = ck.infer(np.array([[a, p, b], [b, p, c]], dtype), vocabulary={SUBCLASS: p})
    assert found.dtype == dtype
    assert found.tolist() == [[a, p, b], [b, p, c], [a, p, c]]


def test_device_arrays_and_empty_input_are_taken(backend):
    vocabulary = {RDFS.subClassOf: 0}
    assert len(ck.infer(ck.asarray(chain(4), device=backend), vocabulary=vocabulary)) == 6
    assert ck.infer(chain(1), vocabulary=vocabulary, device=backend).shape == (0, 3)
    assert ck.infer([], device=backend) == []
    assert_array_equal(ck.infer(chain(4), (), device=backend), chain(4))


def test_terms_may_be_anything_hashable_and_rules_may_be_renamed():
    triples = [((1, 2), "isa", None), (None, "isa", "?x")]
    found = ck.infer(iter(triples), vocabulary={SUBCLASS: "isa"})
    assert found == [*triples, ((1, 2), "isa", "?x")]


def test_an_rdflib_graph_gives_a_new_one(on):
    ex, graph = rdflib.Namespace("http://example.org/"), rdflib.Graph()
    graph.bind("ex", ex)
    graph += [(ex.p, RDFS.domain, ex.C), (ex.a, ex.p, rdflib.Literal(SUBCLASS))]
    found = ck.infer(graph)
    assert isinstance(found, rdflib.Graph)
    assert set(found - graph) == {(ex.a, RDF.type, ex.C)}
    assert dict(found.namespaces())["ex"] == ex[""]
    assert len(graph) == 2
    assert set(ck.infer(list(graph))) == set(found)
    with pytest.raises(TypeError, match=r"term 5\. Wrap it"):
        ck.infer(graph, [ck.Rule(("?x", ex.q, 5), ("?x", ex.p, "?y"))])


def test_rdflib_iris_in_a_rule_match_strings():
    rule = ck.Rule(("?x", RDF.type, RDFS.Class), ("?x", RDFS.subClassOf, "?y"))
    assert ck.infer([("a", SUBCLASS, "b")], [rule])[1:] == [("a", TYPE, str(RDFS.Class))]


def test_max_triples_is_exact_and_a_vast_result_is_refused_in_little_memory(on):
    assert len(ck.infer(chain(5), vocabulary={SUBCLASS: 0}, max_triples=10)) == 10
    for limit in (9, 3):
        with pytest.raises(ValueError, match=f"more than max_triples={limit} "):
            ck.infer(chain(5), vocabulary={SUBCLASS: 0}, max_triples=limit)
    on.pool.limit = on.pool.used_bytes() + (512 << 20)
    with pytest.raises(ValueError, match="Raise max_triples"):
        ck.infer(chain(100_000), EVERY_PAIR, max_triples=200_000, device=on)


def test_many_transitive_properties_take_little_memory(on):
    links = [(p, p + 1, p + 2) for p in range(300)] + [(p + 2, p + 1, p) for p in range(300)]
    triples = [(p + 1, TYPE, TRANSITIVE) for p in range(300)] + links
    triples += [(i, "other", i) for i in range(10_000)]
    on.pool.limit = on.pool.used_bytes() + (4 << 20)
    assert len(ck.infer(triples, ck.OWL, device=on)) == len(triples) + 600


def test_bad_arguments_are_named():
    pattern, domain = ("?x", "p", "?y"), {str(RDFS.domain): 0}
    for call, error, message in [
        (lambda: ck.Rule(pattern), ValueError, "one or two patterns, not 0"),
        (lambda: ck.Rule(*[pattern] * 4), ValueError, "one or two patterns, not 3"),
        (lambda: ck.Rule(("?z", "p", "?x"), pattern), ValueError, r"variable \?z"),
        (lambda: ck.Rule("abc", pattern), ValueError, "head must be"),
        (lambda: ck.infer([], ck.RDFS[0]), TypeError, "tuple of ck.Rule"),
        (lambda: ck.infer([], "owl"), TypeError, "tuple of ck.Rule"),
        (lambda: ck.infer("schema.nt"), TypeError, "rdflib"),
        (lambda: ck.infer([("a", "b")]), ValueError, "each triple must be"),
        (lambda: ck.infer([{"s": 1, "p": 2, "o": 3}]), ValueError, "each triple must be"),
        (lambda: ck.infer([("a", "b", [])]), TypeError, "hashable"),
        (lambda: ck.infer([], vocabulary=[1]), TypeError, "dict"),
        (lambda: ck.infer([], max_triples=-1), ValueError, "max_triples"),
        (lambda: ck.infer(np.zeros((2, 3))), TypeError, "integers"),
        (lambda: ck.infer(np.zeros((3, 2), int)), ValueError, r"shape \(n, 3\)"),
        (lambda: ck.infer(chain(3)), ValueError, "require a vocabulary"),
        (lambda: ck.infer(chain(3), vocabulary={TYPE: "a"}), TypeError, "must be an integer"),
        (lambda: ck.infer(chain(3).astype("i1"), vocabulary={TYPE: 200}), ValueError, "not fit"),
        (
            lambda: ck.infer(np.array([[1, 0, 2], [3, 1, 4]]), vocabulary=domain),
            ValueError,
            "#type",
        ),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_rules_are_values():
    assert pickle.loads(pickle.dumps(ck.OWL)) == ck.OWL
    assert eval(repr(ck.OWL), {"Rule": ck.Rule}) == ck.OWL
    assert len(set(ck.RDFS) & set(ck.OWL)) == 6


def test_ctrl_c_stops_a_run_that_would_take_hours(backend):
    said = script(f"""
        given = np.column_stack([np.arange(2_000_000)] + [np.zeros(2_000_000, int)] * 2)
        futile = ck.Rule(("?a", 0, 0), ("?a", 0, 0), ("?b", 0, 0))
        threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
        try:
            ck.infer(given, [futile], device="{backend}")
        except KeyboardInterrupt:
            print(len(ck.infer(given[:5], [futile], device="{backend}")))
    """)
    assert said == "5\n"


def test_the_example_joins_reasoning_search_and_paths(on, capsys):
    runpy.run_path(Path(__file__).parents[3] / "examples/knowledge_graph.py", run_name="__main__")
    said = capsys.readouterr().out
    assert "aspirin is a: analgesic, anti-inflammatory, drug" in said
    assert "migraine -> headache -> aspirin" in said


@pytest.mark.parametrize("variable", [rdflib.Variable, lambda name: np.str_(f"?{name}")])
def test_other_libraries_strings_can_be_variables(variable):
    x, y = variable("x"), variable("y")
    assert ck.infer([("a", "p", "b")], [ck.Rule((y, "q", x), (x, "p", y))])[1:] == [("b", "q", "a")]
