"""Reason over a small knowledge graph, search it by meaning, and explain the answer with a path."""

import numpy as np

import cukernels as ck

TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
INVERSE = "http://www.w3.org/2002/07/owl#inverseOf"

FACTS = [
    ("anti-inflammatory", SUBCLASS, "analgesic"),
    ("analgesic", SUBCLASS, "drug"),
    ("antibiotic", SUBCLASS, "drug"),
    ("aspirin", TYPE, "anti-inflammatory"),
    ("penicillin", TYPE, "antibiotic"),
    ("treats", INVERSE, "treated by"),
    ("aspirin", "treats", "headache"),
    ("penicillin", "treats", "infection"),
    ("migraine", "causes", "headache"),
    ("infection", "causes", "headache"),
]
RELIEVES = ck.Rule(("?d", "relieves", "?c"), ("?d", "treats", "?s"), ("?c", "causes", "?s"))

# These stand in for a model's embeddings. The axes are pain, medicine and germs.
EMBEDDINGS = {
    "migraine": [1.0, 0.0, 0.0],
    "headache": [0.9, 0.1, 0.0],
    "infection": [0.1, 0.0, 1.0],
    "aspirin": [0.8, 0.9, 0.0],
    "penicillin": [0.0, 0.7, 0.8],
    "anti-inflammatory": [0.5, 0.9, 0.1],
    "analgesic": [0.9, 0.7, 0.0],
    "antibiotic": [0.0, 0.8, 0.7],
    "drug": [0.1, 1.0, 0.1],
}


def main() -> None:
    triples = ck.infer(FACTS, (*ck.OWL, RELIEVES))
    print(f"{len(FACTS)} facts became {len(triples)}.")
    print(
        "aspirin is a:", ", ".join(sorted(o for s, p, o in triples if (s, p) == ("aspirin", TYPE)))
    )

    # A derived link counts as longer than one that was stated.
    names = list(EMBEDDINGS)
    links = [
        (names.index(s), names.index(o), 1.0 if (s, p, o) in FACTS else 1.5)
        for s, p, o in triples
        if s in names and o in names
    ]
    graph = ck.Graph.from_edges(*zip(*links, strict=True), num_nodes=len(names))

    start, medicine_for_pain = names.index("migraine"), [1.0, 1.0, 0.0]
    embeddings = np.array(list(EMBEDDINGS.values()))
    scores, nodes = ck.semantic_search(
        graph, embeddings, medicine_for_pain, start, 3, min_similarity=0.5
    )
    distances, predecessors = ck.shortest_paths(graph, start)
    print(f"Most like a medicine for pain, within 3 hops of migraine (on {graph.device}):")
    for score, node in zip(scores, nodes, strict=True):
        route = " -> ".join(names[step] for step in ck.path(predecessors, node))
        print(f"  {score:.3f}  {route}  (length {distances[node]})")


if __name__ == "__main__":
    main()
