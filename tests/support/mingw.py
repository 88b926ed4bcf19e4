"""Building for Windows on Linux. The first use installs the compilers, as a build says to."""

import fcntl
import functools
import os
import shlex
import shutil
import sys

from harness import REPOSITORY, run, run_cache

DATA = (REPOSITORY / ".toolkits/windows/data").resolve()
PREFIX = DATA / "cuwheel/win_amd64"
SIZES = [4, 2, 8, 24, 16]
"""Those that the project for_windows lists, on Windows with mingw-w64."""
FIND = """
from cuwheel._config.settings import Settings
from cuwheel._toolchain.host.mingw.find import find
find(Settings())
"""


@functools.cache
def variables():
    """With these, a build is for Windows."""
    DATA.mkdir(parents=True, exist_ok=True)
    with open(DATA / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Parallel tests ask at once.
        found = run(sys.executable, "-c", FIND, check=False, XDG_DATA_HOME=DATA, CONDA_PREFIX=None)
        if found.returncode:
            run(*shlex.split(found.stdout.splitlines()[-1]))
    return {"CUWHEEL_TARGET": "win_amd64", "XDG_DATA_HOME": DATA}


def cukernels_wheel(tmp_path_factory):
    root = tmp_path_factory.mktemp("cukernels")
    for folder in ("builder/src", "csrc", "cuda", "python"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    for file in ("LICENSE", "pyproject.toml", "setup.py"):
        shutil.copy(REPOSITORY / file, root)
    cache = os.environ.get("CUWHEEL_CACHE_DIR") or run_cache(tmp_path_factory)
    options = ["--no-build-isolation", "--no-deps", "-Ccuda=require", "-Carchs=90+PTX"]
    pip = (sys.executable, "-m", "pip", "wheel", *options, ".")
    run(*pip, cwd=root, CUWHEEL_CACHE_DIR=cache, **variables())
    (path,) = root.glob("cukernels-*-win_amd64.whl")
    return path
