import fcntl

import pytest

from cuwheel._trim import program
from harness import run


@pytest.fixture(scope="session")
def trimmer(shared_cache):
    """The native program, built once for all workers."""
    folder = shared_cache.with_name("trimmer")
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "trim").exists():
            for name, text in program.sources().items():
                (folder / name).write_text(text)
            strict = ("-Wall", "-Wextra", "-Werror", "-D_GLIBCXX_ASSERTIONS")
            run("g++", "-std=c++17", *strict, program.MAIN, "-o", "trim", cwd=folder)
    return folder / "trim"
