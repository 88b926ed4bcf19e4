"""Which terms infer takes for the same one, what it says of the others, and rdflib's graphs."""

import enum
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, BNode, Literal, URIRef
from rdflib.compare import isomorphic

import cukernels as ck
from graph_reference import closure

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EX = rdflib.Namespace("http://example.org/")
PREFIXES = {"rdf:": str(RDF), "rdfs:": str(RDFS), "owl:": str(OWL)}
JOIN = [ck.Rule(("?a", "meets", "?b"), ("?a", "gives", "?x"), ("?b", "takes", "?x"))]


def prefixed(iri):
    for prefix, namespace in PREFIXES.items():
        iri = str(iri).replace(namespace, prefix)
    return iri


def full(term):
    for prefix, namespace in PREFIXES.items():
        term = str(term).strip("<>").replace(prefix, namespace)
    return term


SPELLINGS = [str, URIRef, np.str_, prefixed, "<{}>".format]


@pytest.mark.parametrize("seed", range(12))
def test_spelling_changes_nothing_that_follows(seed):
    pick = random.Random(seed).choice
    things = [str(EX[name]) for name in "abcdpq"]
    links = [RDF.type, RDFS.subClassOf, RDFS.subPropertyOf, RDFS.range, OWL.inverseOf, EX.p, EX.q]
    plain = [(pick(things), str(link), pick(things)) for link in links * 2]

    def respelled(triple):
        return [term if term.startswith("?") else pick(SPELLINGS)(term) for term in triple]

    rules = [ck.Rule(*map(respelled, (rule.head, *rule.body))) for rule in ck.OWL]
    new = ck.infer(map(respelled, plain), rules)[len(plain) :]
    assert sorted(tuple(map(full, it)) for it in new) == sorted(closure(plain, ck.OWL) - {*plain})


@pytest.mark.parametrize("spell", [str, URIRef, prefixed, "<{}>".format])
def test_a_new_term_is_spelled_as_the_given_ones(spell):
    given = [(EX.p, RDFS.domain, EX.C), (EX.a, EX.p, EX.b)]
    found = ck.infer([map(spell, triple) for triple in given])
    assert found[2:] == [tuple(map(spell, (EX.a, RDF.type, EX.C)))]


@pytest.mark.parametrize("spell", SPELLINGS)
def test_a_vocabularys_key_may_have_any_spelling(spell):
    key = spell(RDFS.subClassOf)
    assert ck.infer([(1, "is", 2), (2, "is", 3)], vocabulary={key: "is"})[2:] == [(1, "is", 3)]
    assert ck.infer(np.array([[1, 0, 2], [2, 0, 3]]), vocabulary={key: 0})[2].tolist() == [1, 0, 3]


def test_two_spellings_of_a_key_cannot_disagree():
    with pytest.raises(ValueError, match=r"two ways.* both 0 and 1"):
        ck.infer(np.zeros((1, 3), int), vocabulary={"rdf:type": 0, RDF.type: 1})


def test_terms_that_are_merely_equal_stay_apart():
    one = enum.IntEnum("Number", "one").one
    terms = [1, 1.0, True, 1 + 0j, Decimal(1), Fraction(1), one, "1", 0.0, -0.0, (1,), (1.0,)]
    terms += [Literal("1"), Literal(1), Literal(1.0), Literal(True), Literal("1", lang="en")]
    terms += [
        Literal("1", datatype=rdflib.XSD.byte),
        BNode("1"),
        "<1>",
        frozenset([1]),
        frozenset([True]),
    ]
    given = [(f"n{i}", verb, term) for i, term in enumerate(terms) for verb in ("gives", "takes")]
    copy = ck.Rule(("?a", "has", "?x"), ("?a", "gives", "?x"))
    new = ck.infer(given, [*JOIN, copy])[len(given) :]
    assert [(a, b) for a, verb, b in new if verb == "meets"] == [(a, a) for a, _, _ in given[::2]]
    assert [repr(term) for _, verb, term in new if verb == "has"] == list(map(repr, terms))


def test_equal_terms_of_rules_stay_apart():
    rules = [ck.Rule(("?x", "is", repr(n)), ("?x", "has", n)) for n in (1, 1.0, True)]
    assert ck.infer([("a", "has", 1.0)], rules)[1:] == [("a", "is", "1.0")]
    assert len({ck.Rule(("?x", "is", n), ("?x", "has", n)) for n in (1, 1.0, True, 1)}) == 3


@pytest.mark.parametrize(
    ("one", "other"),
    [(1, np.uint8(1)), (0.5, np.float32(0.5)), (True, np.True_), (float("nan"), float("nan"))],
)
def test_numpys_scalars_are_pythons(one, other):
    assert ck.infer([("a", "gives", one), ("b", "takes", other)], JOIN)[2:] == [("a", "meets", "b")]


def test_a_variable_has_two_spellings():
    rule = ck.Rule(("?x", "is", "vain"), (rdflib.Variable("x"), "likes", "?x"))
    assert ck.infer([(1, "likes", 2), (3, "likes", 3)], [rule])[2:] == [(3, "is", "vain")]


@pytest.mark.parametrize(
    ("predicate", "vocabulary", "message"),
    [
        ("is_a", None, "no rule matches"),
        ("subClassOf", None, "matches nothing: 'subClassOf' is another term"),
        ("rdfs:subclassof", None, ":subclassof' is another term"),
        (str(RDFS.subClassOf).replace("http", "https"), None, "'https:.* is another term"),
        ("a", None, "#type' matches nothing: 'a'"),
        ("is_a", {"rdfs:subClasOf": "is_a"}, "subClasOf' is in no rule"),
        ("is_a", {"is_a": "rdfs:subClassOf"}, "'is_a' is in no rule"),
        ("is_a", {"rdfs:subClassOf": "isa"}, "no rule matches"),
    ],
)
def test_what_matches_nothing_is_said_once(predicate, vocabulary, message):
    given = [("x", predicate, "y"), ("y", predicate, "z")]
    with pytest.warns(RuntimeWarning, match=message) as said:
        assert ck.infer(given, vocabulary=vocabulary) == given
    assert [warning.filename for warning in said] == [__file__]


@pytest.mark.parametrize(("ours", "theirs"), [("ex:C", EX.C), ("C", Literal("C")), (1, 1.0)])
def test_a_near_miss_is_said_although_other_rules_match(ours, theirs):
    given = [(EX.A, RDFS.subClassOf, EX.B), (EX.x, RDF.type, EX.A), (EX.x, EX.p, theirs)]
    rule = ck.Rule(("?x", EX.q, "?x"), ("?x", EX.p, ours))
    with pytest.warns(RuntimeWarning, match=f"term {ours!r} matches nothing"):
        assert ck.infer(given, [*ck.RDFS, rule])[3:] == [(EX.x, RDF.type, EX.B)]


def test_integers_that_match_nothing_are_said_too():
    given = np.array([[1, 0, 2], [2, 0, 3]])
    with pytest.warns(RuntimeWarning, match="no rule matches"):
        ck.infer(given, vocabulary={"rdfs:subClassOf": 9})
    with pytest.warns(RuntimeWarning, match="'subClassOf' is another term"):
        ck.infer(given, vocabulary={"rdf:type": 9, "subClassOf": 0})


def test_a_closed_graph_and_a_wider_vocabulary_are_no_cause_for_a_warning():
    given = [("a", "is", "b"), ("a", "http://purl.org/dc/terms/type", "c")]
    assert ck.infer(given, vocabulary={"rdfs:subClassOf": "is", "owl:inverseOf": "not"}) == given


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("kind", [rdflib.Dataset, rdflib.ConjunctiveGraph])
def test_every_graph_of_a_dataset_is_read(kind):
    data = kind()
    given = [(EX.A, RDFS.subClassOf, EX.B), (EX.x, RDF.type, EX.A), (EX.y, RDF.type, EX.A)]
    data.add(given[0])
    for name, triple in [(EX.g, given[0]), (EX.g, given[1]), (EX.h, given[2])]:
        data.add((*triple, name))
    found = ck.infer(data, max_triples=5)
    assert set(found) == {*given, (EX.x, RDF.type, EX.B), (EX.y, RDF.type, EX.B)}
    assert set(ck.infer(data.get_context(EX.g))) == {*given[:2], (EX.x, RDF.type, EX.B)}


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize(
    "form", ["nt", "turtle", "longturtle", "n3", "xml", "pretty-xml", "json-ld", "trig", "hext"]
)
def test_the_result_can_be_saved_and_read_again(form):
    text = """
        :title rdfs:range :Text; owl:inverseOf :titleOf; rdfs:subPropertyOf "odd", _:unnamed .
        _:unnamed rdfs:domain :Work . :titleOf rdfs:range :Titled . :book :title "Dune"@en .
    """
    heading = "".join(f"@prefix {p} <{iri}> ." for p, iri in {":": EX, **PREFIXES}.items())
    graph = rdflib.Graph().parse(data=heading + text, format="turtle")
    found = ck.infer(graph, ck.OWL)
    # Each follows through a triple that RDF forbids.
    assert set(found - graph) == {(EX.book, RDF.type, EX.Work), (EX.book, RDF.type, EX.Titled)}
    reader = form.removeprefix("long").removeprefix("pretty-")
    again = rdflib.Dataset().parse(data=found.serialize(format=form), format=reader)
    again = ck.infer(again, ())
    assert len(again) == len(found)
    assert form == "hext" or isomorphic(again, found)  # It gives plain literals a type.


def test_rules_may_use_the_graphs_prefixes_and_a_relative_iri_is_pointed_out():
    graph = rdflib.Graph()
    graph.bind("schema", EX, replace=True)
    graph.add((EX.a, EX.p, EX.b))
    found = ck.infer(graph, [ck.Rule(("?y", "schema:q", "?x"), ("?x", "schema:p", "?y"))])
    assert set(found - graph) == {(EX.b, EX.q, EX.a)}
    assert dict(found.namespaces())["schema"] == EX[""]
    with pytest.warns(RuntimeWarning, match="'q', which is not a full IRI"):
        ck.infer(graph, [ck.Rule(("?y", "q", "?x"), ("?x", EX.p, "?y"))])
