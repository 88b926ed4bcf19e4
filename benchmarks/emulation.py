"""Emulated kernels against plain C++ loops on the same cores, and against Numba's simulator.

Needs cuwheel and NumPy. Numba is measured if it is installed.
"""

import ctypes
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

SOURCE = Path(__file__).with_suffix(".cu")
CORES = len(os.sched_getaffinity(0))
ROUNDS = 21
TILE = 16

cuda: Any = None  # The simulator replaces this global while a kernel runs.


def random(*shape: int) -> list[Any]:
    return list(np.random.default_rng(0).random(shape, dtype=np.float32))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(library: ctypes.CDLL, name: str, arrays: list[Any], n: int) -> tuple[float, float]:
    """Median seconds, emulated and plain. They alternate, so that noise hits both alike."""
    arguments = [*(array.ctypes for array in arrays), n, CORES]
    emulated, plain = (partial(library[f"{k}_{name}"], *arguments) for k in ("emulated", "plain"))
    start = arrays[-1].copy()
    emulated()
    result, arrays[-1][:] = arrays[-1].copy(), start
    plain()
    np.testing.assert_allclose(result, arrays[-1], rtol=1e-4)
    ours, theirs = zip(*((seconds(emulated), seconds(plain)) for _ in range(ROUNDS)), strict=True)
    return statistics.median(ours), statistics.median(theirs)


def tiled_matmul(a: Any, b: Any, c: Any) -> None:
    tile_a = cuda.shared.array((TILE, TILE), np.float32)
    tile_b = cuda.shared.array((TILE, TILE), np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    total = 0.0
    for start in range(0, len(a), TILE):
        tile_a[ty, tx] = a[row, start + tx]
        tile_b[ty, tx] = b[start + ty, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[ty, k] * tile_b[k, tx]
        cuda.syncthreads()
    c[row, column] = total


def simulate(a: Any, b: Any, c: Any) -> float:
    global cuda
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    cuda = importlib.import_module("numba.cuda")
    kernel = cuda.jit(tiled_matmul)[(len(a) // TILE,) * 2, (TILE, TILE)]
    c[:] = 0
    taken = seconds(lambda: kernel(a, b, c))
    np.testing.assert_allclose(c, a @ b, rtol=1e-4)
    return taken


def report(label: str, emulated: float, other: float, rival: str = "plain loop") -> None:
    times = f"emulated {1000 * emulated:8.2f} ms, {rival} {1000 * other:8.2f} ms"
    print(f"{label:20} {times}, ratio {emulated / other:.3g}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/kernels.so"
        subprocess.run([sys.executable, "-m", "cuwheel", "emulate", SOURCE, "-o", path], check=True)
        library = ctypes.CDLL(path)
    print(f"{CORES} cores, load {os.getloadavg()[0]:.1f}, medians of {ROUNDS}")
    report("saxpy, 16M floats", *compare(library, "saxpy", random(2, 1 << 24), 1 << 24))
    for n in (512, 1024):
        report(f"tiled matmul, {n}", *compare(library, "matmul", random(3, n, n), n))
    if importlib.util.find_spec("numba"):
        matrices = random(3, 64, 64)
        emulated, _ = compare(library, "matmul", matrices, 64)
        report("tiled matmul, 64", emulated, simulate(*matrices), "Numba's simulator (one run)")


if __name__ == "__main__":
    main()
