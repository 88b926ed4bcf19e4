"""Running code in a new process that has imported the backend already.

That import is a third of the time of a cached build.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Only a process that is really started reads these.
READ_AT_START = {"PYTHONPATH", "LD_LIBRARY_PATH", "LD_PRELOAD"}
# All that a build imports on the way.
PRELOADED = [
    "cuwheel.backend",
    "setuptools.config._validate_pyproject",
    *(f"setuptools.command.{name}" for name in ("bdist_wheel", "build_py", "egg_info", "install")),
]
# Before tests extend it.
PATH = list(sys.path)


def run_forked(code, cwd, env, timeout):
    """As `python -c`, with both streams in `stdout`."""
    context = multiprocessing.get_context("forkserver")
    # Each child imports the program's main module, which imports pytest.
    context.set_forkserver_preload([*PRELOADED, "pytest"])
    with tempfile.NamedTemporaryFile() as log:
        child = context.Process(target=_child, args=(code, cwd, env, PATH, log.name))
        child.start()
        child.join(timeout)
        if child.is_alive():
            child.kill()
            raise TimeoutError(code)
        said = Path(log.name).read_text(errors="replace")
    return subprocess.CompletedProcess(code, child.exitcode, said)


def _child(code, cwd, env, path, log):
    # multiprocessing has replaced the server's path, to which setuptools had added its libraries.
    sys.path[:] = ["", *path, str(Path(sys.modules["setuptools"].__file__).with_name("_vendor"))]
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    exec(code, {})
