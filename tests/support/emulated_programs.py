"""CUDA programs with a `main`, run by the emulation or by a GPU."""

import sys

from harness import run

CALL_MAIN = """
import ctypes, os, sys
words = [*map(os.fsencode, sys.argv[1:])]
library = ctypes.CDLL(sys.argv[1])
sys.exit(library.main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))
"""


def emulated(source, folder, *options, **env):
    """The command that runs it."""
    library = folder / f"{source.stem}.so"
    command = ["emulate", source.name, "-o", library, "--", "-fvisibility=default", *options]
    run(sys.executable, "-m", "cuwheel", *command, cwd=source.parent, **env)
    return [sys.executable, "-S", "-c", CALL_MAIN, library]


def compiled(source, folder, *options):
    """The same, by plain nvcc for this machine's GPU."""
    program = folder / source.stem
    run("nvcc", "-arch=native", source.name, "-o", program, *options, cwd=source.parent)
    return [program]
