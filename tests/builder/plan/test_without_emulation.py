"""`cpu = "emulate"` with a host compiler that cannot emulate, as MSVC cannot."""

import pytest

from plans import plan

CANNOT = """
from cuwheel._toolchain.host.gnu.compiler import Gnu
Gnu.can_emulate = False
"""


@pytest.fixture
def project(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', 'cpu = "emulate"')
    return tiny


def test_the_cuda_module_is_built_alone_with_one_warning(project):
    planned = plan(project, prelude=CANNOT)
    assert planned.linked_sources("cuda") == ["src/factor.cu", "src/module.cpp", "src/scale.cu"]
    assert not any("(cpu)" in task.label for task in planned.tasks)
    assert planned.log.count("cannot emulate CUDA. It runs only on a GPU") == 1


def test_without_a_toolkit_the_error_names_both_causes(project):
    message = project.fail(no_toolkit=True, prelude=CANNOT)
    assert "cannot emulate CUDA, and no CUDA toolkit was found" in message


def test_stand_ins_for_every_file_still_give_a_cpu_module(project):
    project.join_kernels()
    (project.root / "src/cpu.cpp").rename(project.root / "src/scale.cpp")
    project.option('cpu-sources = ["src/scale.cpp"]')
    planned = plan(project, no_toolkit=True, prelude=CANNOT)
    assert planned.linked_sources("cpu") == ["src/module.cpp", "src/scale.cpp"]
    assert "cannot emulate" not in planned.log
