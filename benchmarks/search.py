"""Time FlatIndex.search against a matrix product and top-k.

The peers are PyTorch on a GPU, with and without TF32, and NumPy and Faiss on the CPU. Every side
keeps the vectors on the device, takes host queries and returns host results. On a GPU, the limit
is the longer of reading the vectors once at the rate of a copy, and the product at 750 TFLOP/s.
"""

import argparse
import importlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import cukernels as ck
from timing import median_seconds

Floats = NDArray[np.float32]
Search = Callable[[Floats], tuple[Any, Any]]

PEAK_FLOPS = 750e12


def torch_search(vectors: Floats, k: int, device: str, dtype: str) -> dict[str, Search]:
    torch = importlib.import_module("torch")
    resident = torch.from_numpy(vectors).to(device, getattr(torch, dtype))

    def search(queries: Floats, tf32: bool = False) -> tuple[Any, Any]:
        torch.backends.cuda.matmul.allow_tf32 = tf32
        scores, ids = (torch.from_numpy(queries).to(resident) @ resident.T).topk(k)
        return scores.cpu().numpy(), ids.cpu().numpy()

    searches: dict[str, Search] = {f"PyTorch {torch.__version__}": search}
    if dtype == "float32":
        searches["with TF32"] = partial(search, tf32=True)
    return searches


def reading_seconds(size: int, device: str) -> float:
    """Half of the time of a copy, which reads and writes."""
    torch = importlib.import_module("torch")
    source = torch.ones(size, dtype=torch.uint8, device=device)
    target = torch.empty_like(source)

    def copy_ten_times() -> None:
        for _ in range(10):
            target.copy_(source)
        torch.cuda.synchronize(device)

    return median_seconds([copy_ten_times])[0] / 20


def cpu_searches(vectors: Floats, k: int) -> dict[str, Search]:
    """Both use float32, which is their fastest type."""
    faiss = importlib.import_module("faiss")
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)

    def search(queries: Floats) -> tuple[Any, Any]:
        scores = queries @ vectors.T
        ids = np.argpartition(scores, -k)[:, -k:]
        best = np.take_along_axis(scores, ids, 1)
        order = np.argsort(-best)
        return np.take_along_axis(best, order, 1), np.take_along_axis(ids, order, 1)

    return {
        f"NumPy {np.__version__}": search,
        f"Faiss {faiss.__version__}": partial(index.search, k=k),
    }


def unit_rows(count: int, dim: int, seed: int) -> Floats:
    """With rows of length 1, a peer's bare product is the cosine."""
    rows = np.empty((count, dim), np.float32)

    def fill(number: int, part: Floats) -> None:
        np.random.default_rng([seed, number]).standard_normal(out=part, dtype=np.float32)
        part /= np.sqrt(np.einsum("ij,ij->i", part, part))[:, None]

    with ThreadPoolExecutor() as threads:
        list(threads.map(fill, range(64), np.array_split(rows, 64)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--vectors", type=int, help="default: 1,000,000, or 200,000 on the CPU")
    parser.add_argument("--dim", type=int, default=768)
    parser.add_argument("--queries", type=int, nargs="+", default=[1, 64, 1024])
    parser.add_argument("--dtypes", nargs="+", default=["float32", "float16"])
    parser.add_argument("--sorted", action="store_true", help="each row beats the one before")
    parser.add_argument("--path", choices=["plain", "wmma", "mma", "wgmma"], help="of a GPU")
    parser.add_argument("-k", type=int, default=10)
    args = parser.parse_args()

    on_cpu = args.device == "cpu"
    if args.path:
        importlib.import_module("cukernels._core").use_search_path(args.path)
    count = args.vectors or (200_000 if on_cpu else 1_000_000)
    vectors = unit_rows(count, args.dim, 0)
    queries = unit_rows(max(args.queries), args.dim, 1)
    if args.sorted:
        queries[:] = queries[0]
        vectors = vectors[np.argsort(vectors @ queries[0])]

    print(f"Top {args.k} of {count:,} x {args.dim} on {ck.Device(args.device).name}")
    print("dtype    queries  cukernels ms    GB/s  TFLOP/s  of limit  each peer's ms and speed-up")
    for dtype in args.dtypes:
        index = ck.FlatIndex(vectors, dtype=dtype, device=args.device)
        ours: Search = partial(index.search, k=args.k)
        peers = (
            cpu_searches(vectors, args.k)
            if on_cpu
            else torch_search(vectors, args.k, index.device, dtype)
        )
        reading = (
            0 if on_cpu else reading_seconds(vectors.size * index.dtype.itemsize, index.device)
        )
        for batch in (queries[:size] for size in args.queries):
            for name, peer in peers.items():
                tolerance = 1e-5 if dtype == "float32" and "TF32" not in name else 1e-3
                np.testing.assert_allclose(ours(batch)[0], peer(batch)[0], atol=tolerance)
            mine, *theirs = median_seconds([partial(s, batch) for s in (ours, *peers.values())])
            limit = max(reading, 2 * vectors.size * len(batch) / PEAK_FLOPS)
            share = "" if on_cpu else f"{limit / mine:.0%}"
            pairs = zip(peers, theirs, strict=True)
            others = "; ".join(f"{name} {t * 1e3:.3f}, {t / mine:.2f}x" for name, t in pairs)
            rate = vectors.size / mine
            print(
                f"{dtype}{len(batch):9}{mine * 1e3:14.3f}{rate * index.dtype.itemsize / 1e9:8.0f}"
                f"{2 * rate * len(batch) / 1e12:9.2f}{share:>10}  {others}",
                flush=True,
            )


if __name__ == "__main__":
    main()
