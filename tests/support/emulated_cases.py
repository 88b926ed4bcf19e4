"""For each kernel of projects/emulated: a function that gives its result, and NumPy's answer.

`run(name, grid, block, *arguments, shared=0)` gives the arguments as they are after the launch.
"""

import math
from statistics import NormalDist

import numpy as np

CASES = {}
f32, i32, u32 = np.float32, np.int32, np.uint32


def case(function):
    CASES[function.__name__] = function
    return function


def ints(rng, *shape, dtype=i32, low=-100, high=100):
    return rng.integers(low, high, shape).astype(dtype)


def reals(rng, *shape):
    return rng.standard_normal(shape, dtype=f32)


def per_warp(values):
    return np.repeat(values, 32, axis=0)


@case
def tree_sum(run, rng):
    x = ints(rng, 5000)
    got = run("tree_sum_int", 5, 1024, x, np.zeros(5, i32), 5000, shared=4096)[1]
    return got, np.add.reduceat(x, range(0, 5000, 1024))


@case
def tree_sum_of_doubles(run, rng):
    x = rng.random(640)
    got = run("tree_sum_double", 10, 64, x, np.zeros(10), 640, shared=512)[1]
    return got, x.reshape(10, 64).sum(1)


@case
def dot(run, rng):
    x, y = ints(rng, 2, 100_003, dtype=f32, low=-9, high=10)
    return run("dot", 37, 256, x, y, np.zeros(1, f32), len(x))[2], [x @ y]


@case
def layer_norm(run, rng):
    x = reals(rng, 9, 777)
    return run("layer_norm", 9, 96, x, 777)[0], (x - x.mean(1)[:, None]) / x.std(1)[:, None]


@case
def last_block_sum(run, rng):
    x = ints(rng, 200 * 256, dtype=f32)
    return run("last_block_sum", 200, 256, x, np.zeros(200, f32), np.zeros(1, f32))[2], [x.sum()]


@case
def doubling_scan(run, rng):
    x = ints(rng, 7, 333)
    return run("doubling_scan", 7, 333, x, shared=4 * 333)[0], x.cumsum(1)


@case
def sweep_scan(run, rng):
    x = ints(rng, 2048)
    return run("sweep_scan", 1, 1024, x)[0], x.cumsum() - x


@case
def chained_scan(run, rng):
    x = ints(rng, 300, 64, dtype=f32)
    zeros = np.zeros(300, f32), np.zeros(300, i32), np.zeros(1, i32)
    return run("chained_scan", 300, 64, x, *zeros)[1], x.sum(1).cumsum()


@case
def shared_histogram(run, rng):
    x = ints(rng, 200_001, dtype=np.uint8, low=0, high=256)
    return run("shared_histogram", 50, 100, x, np.zeros(256, u32), len(x))[1], np.bincount(x)


@case
def weighted_histogram(run, rng):
    x, weights = ints(rng, 1 << 18, low=0, high=3), rng.random(1 << 18)
    return run("weighted_histogram", 1024, 256, x, weights, np.zeros(3))[2], np.bincount(x, weights)


@case
def every_atomic(run, rng):
    x = ints(rng, 64_128, low=-9999, high=9999)
    start = i32([0, 0, 0, -1, 0, 0, 0, 0]), np.zeros(1, np.uint64), np.zeros(2, u32)
    _, out, wide, rings = run("every_atomic", 501, 128, x, *start)
    bits = (
        np.bitwise_and.reduce(x | 0x55),
        np.bitwise_or.reduce(x & 0x5A5),
        np.bitwise_xor.reduce(x),
    )
    got = [*out[:6], out[6] + out[7], int(wide[0]), *rings]
    return got, [x.min(), x.max(), -x.sum(), *bits, x.sum(), len(x) << 33, 128, 872]


@case
def float_max(run, rng):
    x = reals(rng, 6400)
    return run("float_max", 100, 64, x, f32([-np.inf]))[1], [x.max()]


@case
def spin_lock(run, rng):
    return run("locked_count", 40, 50, i32([0]), i32([0]))[1], [2000]


@case
def waiting_for_a_later_thread(run, rng):
    return run("relay", 1, 40, np.zeros(41, i32))[0], [*range(39, -1, -1), 40]


@case
def halo_stencil(run, rng):
    x = reals(rng, 1000)
    expected = np.correlate(np.pad(x, 2, mode="edge"), [1, -2, 4, 3, 5])
    return run("halo_stencil", 8, 128, x, 0 * x, 1000)[1], expected


@case
def life(run, rng):
    start = cells = ints(rng, 16, 32, low=0, high=2)
    for _ in range(9):
        around = sum(np.roll(cells, (i // 3 - 1, i % 3 - 1), (0, 1)) for i in range(9)) - cells
        cells = i32((around == 3) | (cells == 1) & (around == 2))
    return run("life", 1, (32, 16), start, 9)[0], cells


@case
def laplacian(run, rng):
    x = ints(rng, 15, 12, 14)
    expected = sum(np.roll(x, d, axis) for d in (-1, 1) for axis in range(3)) - 6 * x
    return run("laplacian", (2, 4, 3), (7, 3, 5), x, 0 * x)[1], expected


@case
def transpose(run, rng):
    x = reals(rng, 70, 101)
    return run("transpose", (4, 3), (32, 8), x, np.zeros((101, 70), f32), 70, 101)[1], x.T


@case
def matmul(run, rng):
    a, b = reals(rng, 2, 40, 40)
    product = np.einsum("ij,jk", a, b)  # Under qemu, a @ b prints false warnings.
    return run("matmul", (5, 5), (8, 8), a, b, 0 * a, 40, shared=512)[2], product


@case
def bitonic_sort(run, rng):
    x = ints(rng, 6, 512)
    return run("bitonic_sort", 6, 512, x)[0], np.sort(x)


@case
def block_votes(run, rng):
    x = ints(rng, 3, 70, low=0, high=3)
    x[0], x[1] = 0, 5
    expected = np.stack([(x != 0).sum(1), x.all(1), x.any(1)], 1).repeat(70, axis=0)
    return run("block_votes", 3, 70, x, np.zeros((210, 3), i32))[1], expected


@case
def leaving_before_a_barrier(run, rng):
    x = ints(rng, 5, 128)
    expected = np.hstack([x[:, :37], x[:, 99:36:-1], x[:, 100:]])
    return run("reverse_middle", 5, 128, x, 37, 99, shared=512)[0], expected


@case
def softmax(run, rng):
    x = reals(rng, 12, 32)
    return run("softmax", 3, (32, 4), x)[0], np.exp(x) / np.exp(x).sum(1)[:, None]


@case
def warp_scan(run, rng):
    x = ints(rng, 8, 32, dtype=np.int64) << 35
    return run("warp_scan", 2, 128, x)[0], x.cumsum(1)


@case
def shuffles_in_segments(run, rng):
    got, expected, t = [], [], np.arange(64)
    for by, width in [(1, 32), (3, 8), (9, 8), (16, 16), (31, 32), (0, 1), (1, 2)]:
        got.append(run("segments", 1, 64, np.zeros((64, 4), i32), by, width)[0])
        start = t - t % width
        up, down = np.where(t - by >= start, t - by, t), np.where(t + by < start + width, t + by, t)
        across = np.where(t ^ by < start + width, t ^ by, t)
        expected.append(np.stack([start + (t + by) % width, up, down, across], 1))
    return got, expected


@case
def compact(run, rng):
    x = ints(rng, 4096)
    _, out, count = run("compact", 32, 128, x, 0 * x, i32([0]))
    return np.sort(out[: count[0]]), np.sort(x[x > 0])


@case
def aggregated_count(run, rng):
    x = ints(rng, 3000)
    return run("aggregated_count", 30, 100, x, i32([0]))[1], [(x % 3 == 0).sum()]


@case
def warp_votes(run, rng):
    x = ints(rng, 4, 32, low=0, high=2)
    x[0], x[1] = 0, 1
    votes = [x @ (1 << np.arange(32)), x.any(1), x.all(1), x.all(1) | ~x.any(1)]
    return run("warp_votes", 2, 64, x, np.zeros((128, 4), u32))[1], per_warp(np.stack(votes, 1))


@case
def peers(run, rng):
    x = ints(rng, 2, 32, low=0, high=5)
    expected = (x[:, :, None] == x[:, None, :]) @ (1 << np.arange(32))
    return run("peers", 1, 64, x, np.zeros((2, 32), u32))[1], expected


@case
def warp_extremes(run, rng):
    x = ints(rng, 3, 32)
    expected = per_warp(np.stack([x.sum(1), x.min(1), x.max(1)], 1))
    return run("warp_extremes", 1, 96, x, np.zeros((96, 3), i32))[1], expected


@case
def diverging_halves(run, rng):
    x = ints(rng, 2, 32)
    return run("halves", 1, 64, x)[0], np.stack([x[:, 31], x[:, :16].sum(1)], 1).repeat(16, axis=1)


@case
def syncwarp_sum(run, rng):
    x = ints(rng, 64)
    return run("syncwarp_sum", 1, 64, x)[0][:32], per_warp(x.sum(keepdims=True))


@case
def saxpy_in_fours(run, rng):
    x, y = reals(rng, 2, 4 * 640)
    return run("saxpy4", 10, 64, f32(1.5), x, y)[2], 1.5 * x + y


@case
def struct_by_value(run, rng):
    terms, x = rng.random(4), rng.random(50)
    return run("evaluate", 2, 25, terms, x)[1], np.polyval(terms[::-1], x) + 7


@case
def sparse_product(run, rng):
    matrix, x = rng.random((60, 80)) < 0.1, reals(rng, 80)
    starts, columns = i32([0, *matrix.sum(1).cumsum()]), i32(matrix.nonzero()[1])
    return run("sparse_product", 3, 20, starts, columns, x, np.zeros(60, f32))[3], matrix @ x


@case
def real_functions(run, rng):
    x = reals(rng, 256).astype(float)
    cdf = [math.erfc(-v / math.sqrt(2)) / 2 for v in x]
    expected = [np.sin(x), np.cos(x), np.sin(np.pi * x), np.cos(np.pi * x), cdf, x.clip(0, 1)]
    expected += [abs(x) ** -0.5, np.log(abs(x)), 10**x, 2**x, 1 / np.cbrt(x), np.sqrt(x * x + 5)]
    got = run("real_functions", 2, 128, f32(x), np.zeros((256, 12), f32))[1]
    return got, np.stack(expected, 1)


@case
def roundings(run, rng):
    x = np.r_[np.arange(-20, 20) / 4, 3e9, -3e9, np.inf, np.nan]
    whole = np.stack([f(np.nan_to_num(x)) for f in (np.rint, np.trunc, np.ceil, np.floor)], 1)
    got = run("roundings", 1, 44, f32(x), np.zeros((44, 4), i32))[1]
    return got, whole.clip(-(2**31), 2**31 - 1).astype(int)


@case
def directed_rounding(run, rng):
    x = reals(rng, 500, 2)
    a, b = x.astype(float).T

    def towards(exact, limit):
        near = f32(exact)
        falls_short = np.sign(exact - near) == np.sign(limit - exact)
        return np.where(falls_short, np.nextafter(near, f32(limit)), near)

    expected = [f32(a * b), towards(a * b, 0), towards(a / b, np.inf), towards(a + b, -np.inf)]
    got = run("directed", 5, 100, x, np.zeros((500, 4), f32))[1]
    return got.view(u32), np.stack(expected, 1).view(u32)


@case
def inverse_error_functions(run, rng):
    p = np.r_[rng.random(96), 2.0**-50, 1e-9, 0.5, 1 - 1e-9]
    z = np.array([NormalDist().inv_cdf(v) for v in p])
    expected = np.outer(z, [1, -(0.5**0.5), 0.5**0.5])
    return run("inverses", 1, 100, p, np.zeros((100, 3)))[1], expected


@case
def bit_functions(run, rng):
    x = ints(rng, 64, 2, dtype=u32, low=0, high=1 << 32) >> u32(np.arange(64) % 32)[:, None]
    x[0] = 0

    def answers(a, b):
        both = (b << 32 | a).to_bytes(8, "little")
        yield from (a.bit_count(), 32 - a.bit_length(), (a & -a).bit_length())
        yield from (int(f"{a:032b}"[::-1], 2), a * b >> 32)
        yield int.from_bytes(bytes(both[i] for i in (3, 0, 7, 4)), "little")
        yield from (
            b << 5 | a >> 27,
            abs(a - b) + 1,
            2 + sum(both[i] * both[i + 4] for i in range(4)),
        )
        yield a % 2**24 * (b % 2**24)

    expected = np.array([list(answers(*pair)) for pair in x.tolist()]) % 2**32
    return run("bit_functions", 1, 64, x, np.zeros((64, 10), u32))[1], expected


@case
def rounding_to_16_bits(run, rng):
    every = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(f32)
    ties = (every + np.r_[every[1:], f32(65536)]) / 2
    near = [every, -ties, np.nextafter(ties, f32(0)), np.nextafter(ties, f32(np.inf))]
    x = np.concatenate([*near, ints(rng, 1024, low=0, high=0x7F800001).view(f32)])
    _, halves, brains = run("narrow", len(x) // 256, 256, x, *np.zeros((2, len(x)), np.uint16))
    bits = x.view(u32)
    with np.errstate(over="ignore"):
        expected = x.astype(np.float16).view(np.uint16), (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return [halves, brains], expected


@case
def every_half_widens(run, rng):
    x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    got = run("widen", 256, 256, x, np.zeros(1 << 16, f32))[1]
    with np.errstate(invalid="ignore"):
        return [np.where(np.isnan(v), f32(np.nan), v).view(u32) for v in (got, x.astype(f32))]


@case
def half_arithmetic(run, rng):
    a, b = reals(rng, 2, 512, 2).astype(np.float16)
    zeros = np.zeros((512, 3, 2), np.float16), np.zeros(1, np.float16)
    *_, out, total = run("half_arithmetic", 4, 128, a, b, *zeros)
    expected = np.stack([a + b, a * b, (a.astype(float) * b + a).astype(np.float16)], 1)
    got = np.r_[out.ravel().view(np.uint16), int(total[0])]
    return got, np.r_[expected.ravel().view(np.uint16), (a > b)[:, 0].sum()]
