"""The emulation's cuBLAS against NumPy's dense algebra and SciPy's BLAS."""

import ctypes
import sys
from itertools import product

import numpy as np
import pytest
from scipy import linalg

from harness import run

pytestmark = pytest.mark.xdist_group("emulated blas")

ROUTINES = """
    asum axpy copy dot nrm2 rot rotg rotm rotmg scal swap gbmv gemv ger sbmv spmv spr spr2 symv syr
    syr2 tbmv tbsv tpmv tpsv trmv trsv gemm symm syrk syr2k syrkx trmm trsm geam dgmm gemmBatched
    gemmStridedBatched gemvBatched gemvStridedBatched trsmBatched getrfBatched getriBatched
    getrsBatched
"""
BOTH = (0, 1)
LOWER, LEFT = 0, 0
random = np.random.default_rng(0)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blas")
    names = [kind + name for kind in "SD" for name in ROUTINES.split()]
    names += ["Create", "Isamax", "Idamax", "Isamin", "Idamin"]
    lines = [f'extern "C" {{ auto* {name} = &cublas{name}; }}' for name in names]
    (folder / "blas.cu").write_text("\n".join(["#include <cublas_v2.h>", *lines]))
    command = ["emulate", "blas.cu", "-o", "blas.so", "--", "-O1", "-fvisibility=default"]
    run(sys.executable, "-m", "cuwheel", *command, cwd=folder)
    return ctypes.CDLL(str(folder / "blas.so"))


class Blas:
    """A matrix is passed with its leading dimension, a vector with its increment."""

    def __init__(self, library, dtype):
        self.library, self.dtype, self.handle = library, dtype, ctypes.c_void_p()
        assert self.find("Create")(ctypes.byref(self.handle)) == 0

    def find(self, name):
        return ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.c_void_p.in_dll(self.library, name).value)

    def __call__(self, name, *arguments):
        letter = "S" if self.dtype == np.float32 else "D"
        name = f"I{letter.lower()}{name[1:]}" if name[0] == "i" else letter + name
        words = [word for argument in arguments for word in self.words(argument)]
        assert self.find(name)(self.handle, *words) == 0, name

    def words(self, argument):
        if isinstance(argument, float):
            return [bare(np.array(argument, self.dtype))]
        if isinstance(argument, list):
            pointers = np.array([each.ctypes.data for each in argument], np.uintp)
            return [bare(pointers), self.words(argument[0])[1]]
        if isinstance(argument, np.ndarray):
            step = argument.strides[-1] // argument.itemsize
            return [bare(argument[-1:] if step < 0 else argument), step]
        return [argument]

    def vector(self, n, step=1):
        return random.uniform(-1, 1, n * abs(step)).astype(self.dtype)[::step]

    def matrix(self, m, n):
        return self.vector((m + 3) * n).reshape(n, -1).T[:m]

    def check(self, actual, expected):
        tolerance = 200 * np.finfo(self.dtype).eps * max(1, np.abs(expected).max())
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)


@pytest.fixture(params=[np.float32, np.float64])
def blas(request, library):
    return Blas(library, request.param)


def bare(array):
    return array.ctypes.data_as(ctypes.c_void_p)


def turned(a, op):
    return a.T if op else a


def part(a, fill):
    return np.tril(a) if fill == LOWER else np.triu(a)


def symmetric(a):
    return a + a.T - np.diag(a.diagonal())


def with_diagonal(a, unit):
    return np.where(np.eye(len(a)) * unit, 1, a)


def banded(blas, a, below, above):
    stored = blas.matrix(below + above + 1, a.shape[1])
    for i, j in zip(*a.nonzero(), strict=True):
        stored[above + i - j, j] = a[i, j]
    return stored


def packed(a, fill):
    return a.T[part(np.ones_like(a), fill).T != 0]


def layouts(blas, fill, n):
    """For each: its letter, the triangle that it holds, and the arguments that pass it."""
    full = blas.matrix(n, n)
    full += 4 * np.eye(n)
    narrow = np.triu(np.tril(part(full, fill), 2), -2)
    yield "r", part(full, fill), [full]
    yield "p", part(full, fill), [bare(packed(full, fill))]
    yield "b", narrow, [2, banded(blas, narrow, *((2, 0) if fill == LOWER else (0, 2)))]


@pytest.mark.parametrize("step", [1, 3, -2])
def test_level_1(blas, step):
    x, y, out = blas.vector(99, step), blas.vector(99, 2), blas.vector(1)
    a, b = x.copy(), y.copy()
    blas("dot", 99, x, y, bare(out))
    blas.check(out, a @ b)
    blas("swap", 99, x, y)
    blas("axpy", 99, 2.0, x, y)
    blas.check(y, a + 2 * b)
    blas("rot", 99, x, y, 0.6, 0.8)
    blas.check([x, y], [0.6 * b + 0.8 * (a + 2 * b), 0.6 * (a + 2 * b) - 0.8 * b])
    blas("copy", 99, a, x)
    blas("scal", 99, 4.0, x)
    assert (x == (4 * a if step > 0 else a)).all()
    for name, order in [("asum", 1), ("nrm2", 2)]:
        blas(name, 99, x, bare(out))
        blas.check(out, np.linalg.norm(x, order) if step > 0 else 0)
    for name, find in [("iamax", np.argmax), ("iamin", np.argmin)]:
        place = ctypes.c_int()
        blas(name, 99, x, ctypes.byref(place))
        assert place.value == (find(abs(x)) + 1 if step > 0 else 0)


def test_rotations_are_those_of_the_blas(blas):
    for a, b in product([-4, 0, 3], repeat=2):
        v = np.array([a, b, 9, 9], blas.dtype)
        blas("rotg", *(bare(v[i:]) for i in range(4)))
        cosine, sine = linalg.blas.drotg(a, b)
        blas.check(v[[0, 2, 3]], [cosine * a + sine * b, cosine, sine])
    for given in [(2, 3, 5, 1), (2, 3, 1, 5), (-1, 3, 1, 5), (2, 3, 1, 0), (1e9, 3, 1, 5)]:
        v = np.array([*given, 0, 0, 0, 0, 0], blas.dtype)
        blas("rotmg", *(bare(v[i:]) for i in range(5)))
        blas.check(v[4:], linalg.blas.drotmg(*given))
        x, y = blas.vector(7, -1), blas.vector(7)
        expected = linalg.blas.drotm(x.copy(), y.copy(), v[4:])
        blas("rotm", 7, x, y, bare(v[4:]))
        blas.check([x, y], expected)


@pytest.mark.parametrize("op", BOTH)
def test_general_matrices_with_vectors(blas, op):
    a = blas.matrix(9, 6)
    x, y = blas.vector(9 if op else 6, -2), blas.vector(6 if op else 9, 3)
    y[:] = np.nan
    blas("gemv", op, 9, 6, 2.0, a, x, 0.0, y)
    blas.check(y, 2 * turned(a, op) @ x)
    band = np.triu(np.tril(a, 1), -3)
    expected = 2 * turned(band, op) @ x - y
    blas("gbmv", op, 9, 6, 3, 1, 2.0, banded(blas, band, 3, 1), x, -1.0, y)
    blas.check(y, expected)
    x, y = (x, y) if op else (y, x)
    expected = a + 2 * np.outer(x, y)
    blas("ger", 9, 6, 2.0, x, y, a)
    blas.check(a, expected)


@pytest.mark.parametrize("fill", BOTH)
def test_triangular_and_symmetric_matrices_with_vectors(blas, fill):
    for (letter, a, stored), op, unit in product(layouts(blas, fill, 7), BOTH, BOTH):
        x, y = blas.vector(7, -2), blas.vector(7)
        expected = 2 * symmetric(a) @ x - y
        blas(f"s{letter.replace('r', 'y')}mv", fill, 7, *stored[:-1], 2.0, stored[-1], x, -1.0, y)
        blas.check(y, expected)
        before = x.copy()
        blas(f"t{letter}mv", fill, op, unit, 7, *stored, x)
        blas.check(x, turned(with_diagonal(a, unit), op) @ before)
        blas(f"t{letter}sv", fill, op, unit, 7, *stored, x)
        blas.check(x, before)
    a = blas.matrix(7, 7)
    tight = packed(a, fill)
    expected = a + part(2 * np.outer(x, x) + 3 * (np.outer(x, y) + np.outer(y, x)), fill)
    for letter, stored in [("y", a), ("p", bare(tight))]:
        blas(f"s{letter}r", fill, 7, 2.0, x, stored)
        blas(f"s{letter}r2", fill, 7, 3.0, x, y, stored)
    blas.check(a, expected)
    blas.check(tight, packed(expected, fill))


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (17, 5, 9), (139, 251, 261)])
def test_general_products(blas, m, n, k):
    for opa, opb in product(BOTH, BOTH):
        a = blas.matrix(k, m) if opa else blas.matrix(m, k)
        b = blas.matrix(n, k) if opb else blas.matrix(k, n)
        c = blas.matrix(m, n)
        c[:] = np.nan
        expected = turned(a, opa) @ turned(b, opb)
        blas("gemm", opa, opb, m, n, k, 2.0, a, b, 0.0, c)
        blas("gemm", opa, opb, m, n, k, 1.0, a, b, -1.0, c)
        blas.check(c, -expected)
        a[:] = np.nan
        blas("gemm", opa, opb, m, n, k, 0.0, a, b, -1.0, c)
        blas.check(c, expected)


@pytest.mark.parametrize(("side", "fill", "op"), [*product(BOTH, repeat=3)])
def test_symmetric_and_triangular_products(blas, side, fill, op):
    m, n = 133, 247
    size = m if side == LEFT else n
    a, b, c = blas.matrix(size, size), blas.matrix(m, n), blas.matrix(m, n)

    def times(square):
        return square @ b if side == LEFT else b @ square

    expected = 2 * times(symmetric(part(a, fill))) - c
    blas("symm", side, fill, m, n, 2.0, a, b, -1.0, c)
    blas.check(c, expected)
    a[:] = a / size + 2 * np.eye(size)
    for unit in BOTH:
        blas("trmm", side, fill, op, unit, m, n, 2.0, a, b, c)
        blas.check(c, 2 * times(turned(with_diagonal(part(a, fill), unit), op)))
        blas("trsm", side, fill, op, unit, m, n, 0.5, a, c)
        blas.check(c, b)
    x, y = turned(b, op), turned(blas.matrix(m, n), op)
    for name, factors, added in [
        ("syrk", [x], x @ x.T),
        ("syrkx", [x, y], x @ y.T),
        ("syr2k", [x, y], x @ y.T + y @ x.T),
    ]:
        c = blas.matrix(len(x), len(x))
        expected = c + part(2 * added - 2 * c, fill)
        blas(name, fill, op, *x.shape, 2.0, *(turned(each, op) for each in factors), -1.0, c)
        blas.check(c, expected)


def test_sums_and_diagonal_products(blas):
    a, b, c = blas.matrix(5, 7), blas.matrix(7, 5), blas.matrix(5, 7)
    blas("geam", 0, 1, 5, 7, 2.0, a, 3.0, b, c)
    blas.check(c, 2 * a + 3 * b.T)
    for side, x in enumerate([blas.vector(5, 2), blas.vector(7, -1)]):
        blas("dgmm", side, 5, 7, a, x, c)
        blas.check(c, x[:, None] * a if side == LEFT else a * x)


def test_batches_of_products(blas):
    whole = [blas.matrix(6, 18) for _ in range(3)]
    a, b, c = (np.hsplit(each, 3) for each in whole)
    stride, zero = ctypes.c_longlong(6 * 9), ctypes.c_longlong(0)
    blas("gemmBatched", 0, 0, 6, 6, 6, 1.0, a, b, 0.0, c, 3)
    blas("gemmStridedBatched", 1, 0, 6, 6, 6, 2.0, a[0], stride, b[0], zero, 1.0, c[0], stride, 3)
    blas.check(c, [a[i] @ b[i] + 2 * a[i].T @ b[0] for i in range(3)])
    x, y = [each[:, 0] for each in b], [each[:, 0] for each in c]
    blas("gemvBatched", 0, 6, 6, 1.0, a, x, 0.0, y, 3)
    blas("gemvStridedBatched", 1, 6, 6, 2.0, a[0], stride, x[0], zero, 1.0, y[0], stride, 3)
    blas.check(y, [a[i] @ x[i] + 2 * a[i].T @ x[0] for i in range(3)])
    expected = [np.linalg.solve(with_diagonal(np.tril(a[i]), 1), b[i]) for i in range(3)]
    blas("trsmBatched", LEFT, LOWER, 0, 1, 6, 6, 1.0, a, b, 3)
    blas.check(b, expected)


def test_batches_of_factorisations(blas):
    a = [blas.matrix(8, 8) for _ in range(3)]
    for each in a:
        each += 5 * random.permutation(np.eye(8))
    a[2][:, 4] = 0
    given = np.array(a)
    pivots, info = np.zeros((3, 8), np.int32), np.full(3, 9, np.int32)
    blas("getrfBatched", 8, a, bare(pivots), bare(info), 3)
    assert info.tolist() == [0, 0, 5]
    for i in range(3):
        lu, rows, _ = linalg.lapack.dgetrf(given[i])
        blas.check(a[i], lu)
        assert (pivots[i] == rows + 1).all()
    for op in BOTH:
        b = [blas.matrix(8, 3) for _ in range(2)]
        expected = [np.linalg.solve(turned(given[i], op), b[i]) for i in range(2)]
        blas("getrsBatched", op, 8, 3, a[:2], bare(pivots), b, bare(info), 2)
        blas.check(b, expected)
    inverses = [blas.matrix(8, 8) for _ in range(2)]
    blas("getriBatched", 8, a[:2], bare(pivots), inverses, bare(info), 2)
    blas.check(inverses, np.linalg.inv(given[:2]))
