"""A Python that has PyTorch or JAX, and this checkout's cuwheel."""

import fcntl
import functools
import re
import sys

from harness import REPOSITORY, run


@functools.cache
def python_with(package):
    """This one if it will do. Otherwise one is installed, and kept for later runs."""
    # In a new process, because other tests extend sys.path.
    if run(sys.executable, "-c", f"import {package}", check=False).returncode == 0:
        return sys.executable
    venv = REPOSITORY / ".toolkits/extra" / package
    venv.mkdir(parents=True, exist_ok=True)
    python = venv / "bin/python"
    with open(venv / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not python.exists():
            run(sys.executable, "-m", "venv", venv)
        run(python, "-m", "pip", "install", package, "numpy", "-e", REPOSITORY / "builder")
    return python


def printed(done):
    """A process's output, less what PyTorch logs where it finds no GPU."""
    return re.sub(r".*No CUDA runtime is found.*\n", "", done.stdout).strip()
