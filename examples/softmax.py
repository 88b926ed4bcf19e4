"""A softmax over each row, which stays on the device from its input to its result."""

import numpy as np

import cukernels as ck

shifted_exp = ck.fuse(lambda x, top: ck.exp(x - top))


def softmax(x: ck.Array) -> ck.Array:
    # Without the shift, exp would overflow for a large score.
    weights: ck.Array = shifted_exp(x, x.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def main() -> None:
    scores = np.random.default_rng(0).normal(100, 10, (64, 1000)).astype(np.float32)
    result = softmax(ck.asarray(scores))
    best = result[0].argmax()
    print(f"On {result.device}, row 0 gives class {best:d} a probability of {result[0, best]:.3f}.")

    weights = np.exp(scores.astype(np.float64))
    np.testing.assert_allclose(result, weights / weights.sum(axis=-1, keepdims=True), rtol=1e-4)
    print("NumPy agrees.")


if __name__ == "__main__":
    main()
