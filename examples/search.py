"""Find the originals of some noisy vectors, on the GPU if there is one."""

import time

import numpy as np

import cukernels as ck


def main() -> None:
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((100_000, 128), dtype=np.float32)
    originals = np.array([7, 4_242, 99_999])
    queries = vectors[originals] + rng.normal(scale=0.5, size=(3, 128))

    index = ck.FlatIndex(vectors, metric="cosine")
    start = time.perf_counter()
    scores, ids = index.search(queries, 3)
    milliseconds = (time.perf_counter() - start) * 1e3

    print(f"Searched {len(index):,} vectors on {index.device} in {milliseconds:.1f} ms.")
    for original, best_ids, best_scores in zip(originals, ids, scores, strict=True):
        found = ", ".join(f"{i} ({s:.2f})" for i, s in zip(best_ids, best_scores, strict=True))
        print(f"Nearest to a noisy copy of {original}: {found}")

    expected = np.argsort(-(queries @ vectors.T) / np.linalg.norm(vectors, axis=1))[:, :3]
    np.testing.assert_array_equal(ids, expected)
    print("NumPy agrees.")


if __name__ == "__main__":
    main()
