"""A Python that has PyTorch and this checkout's cuwheel."""

import fcntl
import functools
import sys

from harness import REPOSITORY, run


@functools.cache
def python_with_torch():
    """This one if it will do. Otherwise one is installed, and kept for later runs."""
    # In a new process, because other tests extend sys.path.
    if run(sys.executable, "-c", "import torch", check=False).returncode == 0:
        return sys.executable
    venv = REPOSITORY / ".toolkits/extra/torch"
    venv.mkdir(parents=True, exist_ok=True)
    with open(venv / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (venv / "bin/python").exists():
            run(sys.executable, "-m", "venv", venv)
        packages = ["torch", "numpy", "-e", REPOSITORY / "builder"]
        run(venv / "bin/python", "-m", "pip", "install", *packages)
    return str(venv / "bin/python")
