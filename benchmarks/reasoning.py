"""Time a subclass closure against DuckDB's recursive query, or measure its memory at two sizes.

Both sides return the closure as NumPy arrays. cukernels applies all of ck.RDFS, and sorts.
"""

import argparse
import importlib
import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cukernels as ck
from timing import median_seconds

SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
QUERY = """
WITH RECURSIVE closure(child, ancestor) AS (
    SELECT child, parent FROM edges
    UNION
    SELECT closure.child, edges.parent FROM closure JOIN edges ON closure.ancestor = edges.child
)
SELECT * FROM closure
"""


def taxonomy(classes: int, second_parents: float = 0.0) -> NDArray[np.int32]:
    """Each class has a random earlier one as its parent, and some have another. Term 0 is free."""
    rng = np.random.default_rng(0)
    children = np.arange(2, classes + 1)
    children = np.concatenate([children, children[rng.random(len(children)) < second_parents]])
    triples = np.column_stack([children, 0 * children, rng.integers(1, children)])
    return np.unique(triples.astype(np.int32), axis=0)


def chain(classes: int) -> NDArray[np.int32]:
    children = np.arange(2, classes + 1, dtype=np.int32)
    return np.column_stack([children, 0 * children, children - 1])


def closure(triples: NDArray[np.int32], device: str) -> Any:
    return ck.infer(triples, vocabulary={SUBCLASS: 0}, max_triples=200_000_000, device=device)


def compare(name: str, triples: NDArray[np.int32], device: str) -> None:
    database = importlib.import_module("duckdb").connect()
    database.register("given", {"child": triples[:, 0].copy(), "parent": triples[:, 2].copy()})
    database.execute("CREATE TABLE edges AS SELECT * FROM given")

    def theirs() -> Any:
        return database.execute(QUERY).fetchnumpy()

    def pairs(children: NDArray[Any], ancestors: NDArray[Any]) -> Any:
        return np.sort(children.astype(np.int64) << 32 | ancestors)

    found = closure(triples, device)
    np.testing.assert_array_equal(pairs(found[:, 0], found[:, 2]), pairs(*theirs().values()))
    mine, duck = median_seconds([partial(closure, triples, device), theirs])
    sizes = f"{len(triples):9,}  {len(found) - len(triples):10,}"
    print(f"{name:14}  {sizes}  {mine * 1e3:12.0f}  {duck * 1e3:9.0f}  {duck / mine:7.1f}x")


def memory(device: str) -> None:
    """The pool's peak only rises, so the smaller closure goes first."""
    for classes in (850_000, 7_200_000):
        size = len(closure(taxonomy(classes), device))
        peak = ck.Device(device).pool.peak_bytes()
        print(f"{size:,} triples: {math.ceil(peak / 2**20)} MiB at the peak, {peak // size} B each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--memory", action="store_true")
    args = parser.parse_args()
    if args.memory:
        return memory(args.device)

    version = importlib.import_module("duckdb").__version__
    print(f"{'DuckDB ' + version:14}      given     derived  cukernels ms  DuckDB ms  speed-up")
    compare("tree", taxonomy(850_000), args.device)
    compare("two parents", taxonomy(400_000, second_parents=0.13), args.device)
    compare("chain", chain(4_500), args.device)


if __name__ == "__main__":
    main()
