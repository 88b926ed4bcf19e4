"""What a `check` build costs in time and memory, against a `release` build of the same kernels.

Needs only cuwheel. Each figure comes from a process of its own.
"""

import ctypes
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).with_suffix(".cu")
ROUNDS = 7
# The kernel, its size, and the floats in each of its arrays.
CASES = {
    "saxpy, 16M floats": ("saxpy", 1 << 24, [1 << 24] * 2),
    "tiled matmul, 512": ("matmul", 512, [512**2] * 3),
}


def mebibytes(field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def measure(path: str, case: str) -> None:
    """Prints the median time and processor time of a launch, and the memory that all of it took."""
    kernel, size, counts = CASES[case]
    before = mebibytes("VmRSS")
    library = ctypes.CDLL(path)
    library.filled.restype = ctypes.c_void_p
    arrays = [ctypes.c_void_p(library.filled(ctypes.c_size_t(count))) for count in counts]
    times = []
    for _ in range(ROUNDS):
        start, used = time.perf_counter(), time.process_time()
        library[f"emulated_{kernel}"](*arrays, size, 0)
        times.append((time.perf_counter() - start, time.process_time() - used))
    assert library.status() == 0
    print(*map(statistics.median, zip(*times, strict=True)), mebibytes("VmHWM") - before)


def main() -> None:
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        paths = {kind: f"{folder}/{kind}.so" for kind in ("release", "check")}
        for kind, path in paths.items():
            command = [sys.executable, "-m", "cuwheel", "emulate", str(SOURCE), "-o", path]
            subprocess.run(command, env={**os.environ, "CUWHEEL_BUILD_TYPE": kind}, check=True)
        for case in CASES:
            release, check = (
                map(float, subprocess.check_output([sys.executable, __file__, path, case]).split())
                for path in paths.values()
            )
            print(case)
            units = [("time", "ms", 1000), ("processor time", "ms", 1000), ("memory", "MiB", 1)]
            for (name, unit, scale), plain, checked in zip(units, release, check, strict=True):
                both = f"release {scale * plain:8.1f} {unit}, check {scale * checked:8.1f} {unit}"
                print(f"  {name:15} {both}, ratio {checked / plain:.1f}")


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
