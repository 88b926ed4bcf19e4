"""Random arrays in awkward layouts, each as a NumPy array and as a view on the current device."""

import numpy as np

import cukernels as ck

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "f2", "f4", "f8"]


class Interface:
    """Offers an array through __cuda_array_interface__ alone."""

    def __init__(self, owner, **changes):
        self.owner, self.__cuda_array_interface__ = owner, owner.__cuda_array_interface__ | changes


class Producer:
    """Offers an array through DLPack alone."""

    def __init__(self, owner):
        self._owner = owner

    def __dlpack__(self, **options):
        return self._owner.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._owner.__dlpack_device__()


def random_shape(rng, most_axes=4, lengths=(0, 1, 1, 2, 3, 4, 5, 7, 8, 17, 33)):
    return tuple(map(int, rng.choice(lengths, rng.integers(most_axes + 1))))


def shared_view(base, view):
    """`view` of the NumPy array `base`, with the same strides and alignment, on the device."""
    if ck.Device() == "cpu":
        return ck.asarray(view)
    whole = ck.asarray(base)
    address = whole.__cuda_array_interface__["data"][0] + view.ctypes.data - base.ctypes.data
    data = (address if view.size else 0, False)
    return ck.asarray(Interface(whole, data=data, shape=view.shape, strides=view.strides))


def small_values(rng, shape, dtype):
    return np.asarray(rng.standard_normal(shape) * 8).astype(dtype)


def edge_values(rng, shape, dtype):
    """Many ties, and the ends of the type's range."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        pool = [np.nan, np.inf, -np.inf, -0.0, 0.1, np.finfo(dtype).max, *np.arange(-9, 9) / 2]
    elif dtype.kind == "b":
        pool = [False, True]
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pool = [low, low + 1, high, high - 1, high // 3, *range(max(low, -3), 6)]
    return np.asarray(rng.choice(np.array(pool, dtype), shape))


def random_pair(rng, shape, dtype, values=small_values):
    """Permuted, offset, stepped and reversed at random."""
    plain = rng.random() < 0.3
    order = np.arange(len(shape)) if plain else rng.permutation(len(shape))
    steps = [1 if plain else int(rng.choice([1, 1, 1, 2, -1])) for _ in shape]
    spare = [0 if plain else int(rng.integers(2)) for _ in shape]
    lengths = [shape[axis] * abs(steps[axis]) + spare[axis] for axis in order]
    base = values(rng, lengths, dtype)
    view = base.transpose(np.argsort(order))
    view = view[(*(slice(skip, None) for skip in spare), ...)]
    view = view[(*(slice(None, None, step) for step in steps), ...)]
    return view, shared_view(base, view)


def assert_same(array, expected):
    """Bit for bit, apart from which NaN."""
    assert isinstance(array, ck.Array)
    assert array.device == ck.Device()
    np.testing.assert_array_equal(array.numpy(), np.asarray(expected), strict=True)
