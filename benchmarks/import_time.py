"""Time what the loader adds to importing an installed module, in fresh processes."""

import argparse
import importlib
import statistics
import subprocess
import sys
from pathlib import Path

TIMED = """
import sys, time
import numpy  # A module may import it, which would drown the figure.
sys.path.insert(0, sys.argv[1])
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""
THROUGH_LOADER = "__import__(sys.argv[2])"
DIRECTLY = """
from _frozen_importlib import _load
from _frozen_importlib_external import spec_from_file_location
_load(spec_from_file_location(sys.argv[2], sys.argv[3]))
"""


def milliseconds(code: str, binary: Path, runs: int) -> float:
    # Imported as a top-level module, so that the package around it is not timed.
    arguments = [str(binary.parents[1]), binary.parent.name, str(binary)]
    command = [sys.executable, "-c", TIMED.format(code), *arguments]
    return 1000 * statistics.median(float(subprocess.check_output(command)) for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", nargs="?", default="cukernels._core")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    module = importlib.import_module(args.module)
    binary = Path(str(module.__file__))
    whole, bare = (milliseconds(code, binary, args.runs) for code in (THROUGH_LOADER, DIRECTLY))
    print(f"{module.__cuwheel__['backend']}: {module.__cuwheel__['reason']}")
    print(
        f"import {whole:.1f} ms, the module alone {bare:.1f} ms, the loader {whole - bare:.1f} ms"
    )


if __name__ == "__main__":
    main()
