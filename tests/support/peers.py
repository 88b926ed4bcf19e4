"""Libraries that only the full tests and the benchmarks use."""

import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

# Not the environment itself, where PyTorch's CUDA wheels would change what other tests find.
FOLDER = Path(__file__).parents[2] / f".toolkits/extra/{sys.implementation.cache_tag}"


def peer(module, *requirements):
    """Import a library, installing it first if this environment lacks it."""
    if not importlib.util.find_spec(module):
        import fcntl  # Here, because Windows lacks it and collects the tests that use this.

        target = FOLDER / module
        target.mkdir(parents=True, exist_ok=True)
        with (target / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (target / module).exists():
                pip = [sys.executable, "-m", "pip", "install", "-q", "--target", target]
                subprocess.run([*pip, *(requirements or [module])], check=True)
        sys.path.append(str(target))
    return importlib.import_module(module)
