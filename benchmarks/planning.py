"""Time cuwheel's own work on projects of many CUDA sources, through the backend and without pip.

--unchanged first builds each project, which takes about a second of one core for each source.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PYPROJECT = """
[project]
name = "many"
version = "1"

[tool.setuptools]
packages = []

[[tool.cuwheel.extension]]
name = "many"
kind = "library"
sources = ["src/*.cu"]
"""
BUILD = "from cuwheel import backend; backend.build_wheel('dist')"
FAILING = "#error the first compiler ends the build\n"
KERNEL = "__global__ void k{}(int* x) {{ ++*x; }}\n"


def build(folder: str, expected: str) -> float:
    env = os.environ | {"CUWHEEL_CACHE_DIR": f"{folder}/cache", "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", BUILD], cwd=folder, env=env, capture_output=True)
    if not re.search(expected.encode(), done.stderr):
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def seconds(count: int, unchanged: bool) -> float:
    """The best of three."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "pyproject.toml").write_text(PYPROJECT)
        Path(name, "src").mkdir()
        for index in range(count):
            Path(name, f"src/k{index}.cu").write_text(
                KERNEL.format(index) if unchanged else FAILING
            )
        expected = "error: building src/"
        if unchanged:
            build(name, "built many")
            expected = r" (\d+) of \1 from the cache"
        return min(build(name, expected) for _ in range(3))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[6, 60, 600], help="of sources")
    parser.add_argument("--unchanged", action="store_true", help="time a whole second build")
    args = parser.parse_args()
    what = "for an unchanged build" if args.unchanged else "until the first compiler"
    for count in args.counts:
        print(f"{count} sources: {seconds(count, args.unchanged):.1f} s {what}")
