import itertools
import os
import sys

import pytest

from harness import PROJECTS, REPOSITORY, Project, run


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """One for the whole run, across workers, and never the developer's own."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"


@pytest.fixture(scope="session")
def copy_project(tmp_path_factory, shared_cache):
    numbers = itertools.count()

    def copy(source, folder="project"):
        root = tmp_path_factory.mktemp(f"p{next(numbers)}-") / folder
        return Project(PROJECTS / source, root, shared_cache)

    return copy


@pytest.fixture
def tiny(copy_project):
    """A plain C API module with two CUDA sources, which builds in seconds."""
    return copy_project("tiny")


@pytest.fixture(scope="session")
def tiny_wheel(copy_project):
    return copy_project("tiny").build(CUWHEEL_ARCHS="80 90+PTX")


@pytest.fixture(scope="session")
def cuwheel_links(copy_project):
    """A folder with cuwheel's own wheel, for --find-links."""
    builder = copy_project(REPOSITORY / "builder").root
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", builder)
    return builder / "dist"
