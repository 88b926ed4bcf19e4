import itertools
import shutil
import sys

import pytest

import msvc
from harness import PROJECTS, REPOSITORY, Project, run, run_cache


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return run_cache(tmp_path_factory)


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


@pytest.fixture(scope="session")
def with_msvc(tmp_path_factory):
    """A Windows with a stand-in Visual Studio."""
    with msvc.machine(tmp_path_factory.mktemp("msvc")) as windows:
        yield windows


@pytest.fixture(scope="session")
def driver_libraries(tmp_path_factory):
    """Two folders with the stand-in driver: one with NVML, one where it does not load."""
    folders = {nvml: tmp_path_factory.mktemp("driver") for nvml in (True, False)}
    library = folders[True] / "libcuda.so.1"
    source = REPOSITORY / "tests/support/standin_driver.c"
    run("gcc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", source, "-o", library)
    shutil.copy(library, folders[True] / "libnvidia-ml.so.1")
    shutil.copy(library, folders[False])
    (folders[False] / "libnvidia-ml.so.1").touch()
    return folders


@pytest.fixture
def machine(driver_libraries, tmp_path):
    """The variables that give a process these GPUs, in PCI order."""

    def variables(gpus, version=99000, fault=None, nvml=True):
        return {
            "LD_LIBRARY_PATH": driver_libraries[nvml],
            "STANDIN_GPUS": gpus,
            "STANDIN_VERSION": version,
            "STANDIN_FAULT": fault,
            "STANDIN_STARTS": tmp_path / "starts",
            "CUDA_VISIBLE_DEVICES": None,
            "CUDA_DEVICE_ORDER": None,
        }

    return variables


@pytest.fixture(scope="session")
def example(copy_project):
    """One of the other projects, with the tiny one's sources beside its own."""

    def copy(name):
        project = copy_project(name)
        shutil.copytree(PROJECTS / "tiny/src", project.root / "src", dirs_exist_ok=True)
        return project

    return copy
