"""Time all that a build does before its first compiler runs, for 6, 60 and 600 CUDA sources."""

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
sources = ["src/*.cu"]
"""
BUILD = "from cuwheel import backend; backend.build_wheel('dist')"


def seconds(count: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "pyproject.toml").write_text(PYPROJECT)
        Path(name, "src").mkdir()
        for index in range(count):
            Path(name, f"src/k{index}.cu").write_text("#error the first compiler ends the build\n")
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", BUILD], cwd=name, capture_output=True)
        if b"error: building src/" not in done.stderr:
            raise SystemExit(done.stderr.decode())
        return time.perf_counter() - start


if __name__ == "__main__":
    for count in (6, 60, 600):
        print(f"{count} sources: {min(seconds(count) for _ in range(3)):.1f} s")
