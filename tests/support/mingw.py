"""Building for Windows on Linux. The first use installs the compilers, as a build says to."""

import fcntl
import functools
import shlex
import sys

from harness import REPOSITORY, run

DATA = (REPOSITORY / ".toolkits/windows/data").resolve()
PREFIX = DATA / "cuwheel/win_amd64"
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
