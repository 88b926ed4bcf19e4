"""Programs that check themselves, and that plain nvcc builds too."""

from pathlib import Path

import pytest

from emulated_programs import compiled, emulated
from harness import run

NAMES = ("addresses", "barriers", "declarations", "passes", "passes_in_classes")
PROGRAMS = [Path(__file__).parent / f"programs/{name}.cu" for name in NAMES]


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_passes(source, tmp_path):
    command = emulated(source, tmp_path, "-O1", "-Wall", "-Wextra", "-Werror")
    assert run(*command).stdout == "passed\n"


@pytest.mark.gpu
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_it_passes_on_the_gpu(source, tmp_path):
    assert run(*compiled(source, tmp_path, "--extended-lambda")).stdout == "passed\n"
