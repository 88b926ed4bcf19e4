"""Compare PQIndex with Faiss's IndexPQ on the CPU, at one code size: recall, and then speed.

Without Faiss, it gives the speed of PQIndex alone.
"""

import argparse
import importlib.util
import time
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cukernels as ck
from timing import median_seconds

K, HELD_OUT = 10, 500


def faiss_index(vectors: NDArray[np.float32], subspaces: int) -> Any:
    index = importlib.import_module("faiss").IndexPQ(vectors.shape[1], subspaces, 8)
    index.pq.cp.min_points_per_centroid = 1  # It only silences a warning.
    index.train(vectors)
    index.add(vectors)
    return index


def compare_recall(path: str, device: str) -> None:
    rows = np.loadtxt(path, np.float32, usecols=range(128))
    rows = rows[np.random.default_rng(0).permutation(len(rows))]
    queries, vectors = rows[:HELD_OUT], rows[HELD_OUT:]
    truth = ck.FlatIndex(vectors, metric="l2", device=device).search(queries, K)[1]

    def recall(index: Any) -> float:
        found = index.search(queries, K)[1]
        return float((found[:, :, None] == truth[:, None, :]).any(axis=2).mean())

    print(f"recall@{K} of {HELD_OUT} held-out rows\nbytes  cukernels  Faiss  with rerank=4")
    for subspaces in (8, 16, 32):
        ours = partial(ck.PQIndex, vectors, metric="l2", subspaces=subspaces, device=device)
        theirs = recall(faiss_index(vectors, subspaces))
        print(f"{subspaces:5}{recall(ours()):11.3f}{theirs:7.3f}{recall(ours(rerank=4)):15.3f}")


def compare_speed(device: str) -> None:
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((1_000_000, 128), dtype=np.float32)
    start = time.perf_counter()
    ours = ck.PQIndex(vectors, metric="l2", device=device)
    middle = time.perf_counter()
    peers = [faiss_index(vectors, 16)] if importlib.util.find_spec("faiss") else []
    rows = [("train and add", middle - start, time.perf_counter() - middle if peers else np.nan)]
    for count in (1, 64):
        queries = rng.standard_normal((count, 128), dtype=np.float32)
        mine, *theirs = median_seconds([partial(i.search, queries, K) for i in (ours, *peers)])
        rows.append((f"{count} queries", mine, min(theirs, default=np.nan)))
    print(f"1,000,000 x 128 in 16 bytes on {ck.Device(device).name}")
    print("               cukernels ms   Faiss ms  speed-up")
    for name, mine, peer in rows:
        print(f"{name:14}{mine * 1e3:13.2f}{peer * 1e3:11.2f}{peer / mine:9.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--sift", help="NGT's sift-dataset-5k.tsv, to measure recall on")
    args = parser.parse_args()
    if args.sift:
        compare_recall(args.sift, args.device)
    compare_speed(args.device)


if __name__ == "__main__":
    main()
