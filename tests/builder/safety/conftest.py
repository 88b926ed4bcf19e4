import pytest

from harness import Project

PYPROJECT = """
[project]
name = "pkg"
version = "1"
[tool.setuptools]
packages = ["pkg"]
[[tool.cuwheel.extension]]
name = "pkg.k"
sources = ["k.c"]
cpu = "sources"
"""
# Python.h would take longer to compile than all the rest.
MODULE = """
struct { long head[5]; const char *name, *doc; long size; void *rest[5]; } d = {{1}, "k", 0, -1};
void* PyModule_Create2(void*, int);
__attribute__((visibility("default"))) void* PyInit_k(void) { return PyModule_Create2(&d, 3); }
"""


@pytest.fixture
def module(tmp_path):
    """A project with one module, from a few lines of C, for the CPU."""
    (tmp_path / "empty").mkdir()
    project = Project(tmp_path / "empty", tmp_path / "project", tmp_path / "cache")
    project.env["CUWHEEL_CUDA"] = "off"
    project.write("pyproject.toml", PYPROJECT)
    project.write("pkg/__init__.py", "")
    project.write("k.c", MODULE)
    return project


@pytest.fixture
def library(module):
    """The same with a library, pkg/libk.so, whose `value` returns 1."""
    module.option('kind = "library"')
    module.write("k.c", "int value(void) { return 1; }\n")
    return module
