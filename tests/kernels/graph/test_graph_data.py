"""Graphalytics, netscience, schema.org and the W3C's entailment tests, against known answers."""

import gzip
from collections import Counter

import numpy as np
import pytest
import rdflib
import scipy.io
from rdflib import RDF, RDFS

import cukernels as ck

pytestmark = [pytest.mark.full, pytest.mark.hardware]


@pytest.fixture
def data(on, published_data):
    return published_data


@pytest.mark.parametrize(
    ("given", "answer", "source"),
    [
        ("bfs/dir-input", "bfs/dir-output", 1),
        ("bfs/undir-input", "bfs/undir-output", 1),
        ("sssp/dir-input.e", "sssp/dir-output", 1),
        ("sssp/undir-input.e", "sssp/undir-output", 1),
        ("example/example-directed.e", "example/example-directed-BFS", 1),
        ("example/example-directed.e", "example/example-directed-SSSP", 1),
        ("example/example-undirected.e", "example/example-undirected-BFS", 2),
        ("example/example-undirected.e", "example/example-undirected-SSSP", 2),
    ],
)
def test_graphalytics(data, given, answer, source):
    folder = data / "graphs/graphalytics"
    nodes, expected = np.loadtxt(folder / answer).T
    rows = [line.split() for line in (folder / given).read_text("utf-8").splitlines()]
    if given.endswith(".e"):
        edges = [(int(a), int(b), float(weight)) for a, b, weight in rows]
    else:
        edges = [(int(row[0]), int(end)) for row in rows for end in row[1:]]
    graph = ck.Graph.from_edges(
        *zip(*edges, strict=True), num_nodes=int(nodes.max()) + 1, directed="undir" not in given
    )
    if "bfs" in answer.lower():
        found, expected = ck.bfs(graph, source)[0], np.where(expected > 1e18, -1, expected)
    else:
        found = ck.shortest_paths(graph, source)[0]
    np.testing.assert_allclose(found[nodes.astype(int)], expected, rtol=1e-12)


@pytest.mark.filterwarnings("ignore:The default value for `spmatrix`")
def test_netscience(data):
    graph = ck.Graph(scipy.io.mmread(data / "graphs/real/netscience.mtx"))
    depths, distances = ck.bfs(graph, 33)[0], ck.shortest_paths(graph, 33)[0]
    reached = depths >= 0
    assert (reached.sum(), depths[reached].sum(), depths.max()) == (379, 1_772, 10)
    assert (np.isfinite(distances) == reached).all()
    assert distances[reached].sum() == pytest.approx(953.473617)
    assert distances[reached].max() == pytest.approx(5.816665)

    sizes, unseen = [], np.ones(len(graph), bool)
    while unseen.any():
        component = ck.bfs(graph, unseen.argmax())[0] >= 0
        sizes.append(component.sum())
        unseen &= ~component
    assert (len(sizes), max(sizes), sizes.count(1)) == (396, 379, 128)


def test_schema_org(data):
    text = gzip.decompress((data / "ontology/schemaorg-30.0-current-https.nt.gz").read_bytes())
    given, schema = rdflib.Graph().parse(text, format="nt"), rdflib.Namespace("https://schema.org/")
    found = ck.infer(given)
    assert (len(given), len(found)) == (17_949, 22_031)
    uses = Counter(found.predicates())
    assert [uses[p] for p in (RDFS.subClassOf, RDFS.subPropertyOf, RDF.type)] == [3_121, 219, 5_186]
    assert len(set(found.subjects(RDFS.subClassOf, schema.Thing))) == 934
    assert len(set(found.objects(schema.Hospital, RDFS.subClassOf))) == 7


@pytest.mark.parametrize(
    ("folder", "premise", "conclusion", "entailed"),
    [
        ("rdfs-subPropertyOf-semantics", "test001.nt", "test002.nt", True),
        ("az-tests", "horst-complete-rules001.ttl", "horst-complete-rules002.ttl", True),
        ("rdfs-no-cycles-in-subClassOf", "test001.ttl", "test001.nt", True),
        ("rdfs-no-cycles-in-subPropertyOf", "test001.ttl", "test001.nt", True),
        ("rdfs-domain-and-range", "premises005.ttl", "nonconclusions005.ttl", False),
        ("rdfs-domain-and-range", "premises006.ttl", "nonconclusions006.ttl", False),
        ("horst-01", "test001.ttl", "test002.ttl", False),
        ("horst-01", "test003.ttl", "test004.ttl", False),
        ("rdfs-container-membership-superProperty", "not1P.ttl", "not1C.ttl", False),
    ],
)
@pytest.mark.filterwarnings("ignore:no rule matches")
def test_w3c_entailment(data, folder, premise, conclusion, entailed):
    given, wanted = (
        rdflib.Graph().parse(data / "ontology/rdf-mt" / folder / name)
        for name in (premise, conclusion)
    )
    assert (set(wanted) <= set(ck.infer(given))) == entailed
