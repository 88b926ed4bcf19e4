"""With PyTorch's own Windows wheel, under wine. The stand-in MSVC cannot compile its headers."""

import re
import shutil

import pytest

import pypi
import wine

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("msvc")]

# Intel's OpenMP would call what wine lacks.
FOR_WINE = {"KMP_AFFINITY": "disabled"}
SETUP = """
from setuptools import setup
from cuwheel.torch import BuildExtension, CppExtension

setup(
    name="tiny",
    packages=["tiny"],
    ext_modules=[CppExtension("tiny._core", ["src/module.cpp", "src/cpu.cpp"])],
    cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False)},
)
"""
OPERATORS = """
#include <torch/csrc/api/include/torch/version.h>

extern "C" int aoti_torch_dtype_float32();
extern "C" int float32() { return aoti_torch_dtype_float32(); }
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    shutil.unpack_archive(pypi.download("torch==2.9.1", "win_amd64", "3.11"), folder, "zip")
    shutil.unpack_archive(pypi.download("typing-extensions==4.15.0"), folder, "zip")
    return folder


@pytest.fixture
def project(with_msvc, site):
    project = with_msvc.project("tiny")
    project.env |= {"PYTHONPATH": [wine.BUILDER, site], **FOR_WINE}
    return project


def test_the_drop_in_hands_back(project, site):
    (project.root / "pyproject.toml").unlink()
    project.write("setup.py", SETUP)
    built = project.wheel_from("setup.py", "bdist_wheel")
    assert re.search("PyTorch builds this itself: .* on Linux only", built.log)
    assert built.python("import tiny._core as c; print(c.scale(21))") == "42"


def test_framework_links_to_pytorch_and_needs_no_init_function(project, site):
    project.write("src/operators.cpp", OPERATORS)
    project.replace("pyproject.toml", "src/module.cpp", "src/operators.cpp")
    project.option('framework = "torch"\nexport-symbols = ["float32"]')
    built = project.build()
    code = "import ctypes, tiny._core as c; print(ctypes.CDLL(c.__file__).float32())"
    # ScalarType::Float.
    assert built.python(code, PYTHONPATH=site, **FOR_WINE) == "6"
