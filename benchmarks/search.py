"""Time FlatIndex.search against a matrix product and top-k: PyTorch's on a GPU, NumPy's on a CPU.

Both sides keep the vectors on the device, take host queries and return host results.
"""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

import cukernels as ck

Floats = NDArray[np.float32]
Search = Callable[[Floats], tuple[Floats, NDArray[np.int64]]]

ROUNDS = 3
SECONDS_A_ROUND = 0.2


def torch_search(vectors: Floats, k: int, device: str) -> tuple[str, Search]:
    torch = importlib.import_module("torch")
    resident = torch.from_numpy(vectors).to(device)

    def search(queries: Floats) -> tuple[Floats, NDArray[np.int64]]:
        scores, ids = (torch.from_numpy(queries).to(device) @ resident.T).topk(k)
        return scores.cpu().numpy(), ids.cpu().numpy()

    return f"PyTorch {torch.__version__} on {torch.cuda.get_device_name(device)}", search


def numpy_search(vectors: Floats, k: int) -> tuple[str, Search]:
    def search(queries: Floats) -> tuple[Floats, NDArray[np.int64]]:
        scores = queries @ vectors.T
        ids = np.argpartition(scores, -k)[:, -k:]
        best = np.take_along_axis(scores, ids, 1)
        order = np.argsort(-best)
        return np.take_along_axis(best, order, 1), np.take_along_axis(ids, order, 1)

    return f"NumPy {np.__version__}", search


def unit_rows(rng: np.random.Generator, count: int, dim: int) -> Floats:
    """With rows of length 1, the baseline's bare product is the cosine."""
    rows = rng.standard_normal((count, dim), dtype=np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def median_seconds(searches: list[Search], queries: Floats) -> list[float]:
    """The searches take turns, so that a drifting clock speed affects them alike."""
    times: list[list[float]] = [[] for _ in searches]
    for _ in range(ROUNDS):
        for search, taken in zip(searches, times, strict=True):
            time.sleep(SECONDS_A_ROUND)  # A BLAS's threads spin for a while after their work.
            end = time.perf_counter() + SECONDS_A_ROUND
            while (start := time.perf_counter()) < end:
                search(queries)
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--vectors", type=int, help="default: 1,000,000, or 200,000 on the CPU")
    parser.add_argument("--dim", type=int, default=768)
    parser.add_argument("--queries", type=int, nargs="+", default=[1, 8, 64, 1024])
    parser.add_argument("-k", type=int, default=10)
    args = parser.parse_args()

    on_cpu = args.device == "cpu"
    rng = np.random.default_rng(0)
    vectors = unit_rows(rng, args.vectors or (200_000 if on_cpu else 1_000_000), args.dim)
    index = ck.FlatIndex(vectors, metric="cosine", device=args.device)
    ours: Search = partial(index.search, k=args.k)
    name, baseline = (
        numpy_search(vectors, args.k) if on_cpu else torch_search(vectors, args.k, index.device)
    )

    print(f"Top {args.k} of {len(index):,} x {index.dim} float32, against {name}")
    print("queries  cukernels ms  baseline ms  speed-up")
    for count in args.queries:
        queries = unit_rows(rng, count, args.dim)
        np.testing.assert_allclose(ours(queries)[0], baseline(queries)[0], atol=1e-5)
        mine, theirs = median_seconds([ours, baseline], queries)
        print(f"{count:7}  {mine * 1e3:12.3f}  {theirs * 1e3:11.3f}  {theirs / mine:7.2f}x")


if __name__ == "__main__":
    main()
