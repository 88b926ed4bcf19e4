"""k-means, with no copy to the host and no wait for the device until the result is read."""

import numpy as np

import cukernels as ck


def nearest(points: ck.Array, centres: ck.Array) -> ck.Array:
    # A point's own length adds the same to each of its squared distances, so it is left out.
    return ((centres**2).sum(axis=1) - 2 * (points @ centres.T)).argmin(axis=1)


def kmeans(points: ck.Array, k: int, steps: int) -> tuple[ck.Array, ck.Array]:
    """Return the centres, and each point's cluster. The first k points are the first centres."""
    centres = points[:k]
    clusters = ck.asarray(np.arange(k), device=points.device)
    for _ in range(steps):
        members = clusters[:, None] == nearest(points, centres)
        counts = members.sum(axis=1, keepdims=True).astype(points.dtype)
        centres = ck.where(counts > 0, members @ points / counts, centres)
    return centres, nearest(points, centres)


def main() -> None:
    rng = np.random.default_rng(0)
    k, truth = 5, np.arange(2000) % 5
    points = (rng.normal(0, 5, (k, 16))[truth] + rng.normal(size=(2000, 16))).astype(np.float32)

    centres, labels = kmeans(ck.asarray(points), k, steps=5)
    print(f"On {centres.device}, cluster 0 has {(labels == 0).sum():d} of {len(labels)} points.")

    np.testing.assert_array_equal(labels, truth)
    means = [points[truth == cluster].mean(axis=0) for cluster in range(k)]
    np.testing.assert_allclose(centres, means, atol=1e-4)
    print("NumPy agrees.")


if __name__ == "__main__":
    main()
