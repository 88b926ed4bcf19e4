"""Cooperative groups and CUB, against what NVIDIA's own gave on an H200 with CUDA 13.0."""

import subprocess
from pathlib import Path

import pytest

from cuwheel import _emulation
from emulated_programs import compiled, emulated
from harness import run

HERE = Path(__file__).parent
STRICT = ("-O1", "-Wall", "-Wextra", "-Werror")
# The answers, the program, and its options. Those with options require CCCL's headers.
PROGRAMS = [
    pytest.param("groups", "groups", [], id="groups"),
    pytest.param("cub_blocks", "cub_blocks", [], id="cub_blocks"),
    pytest.param("cub_device", "cub_device", [], id="cub_device"),
    pytest.param(
        "groups_atomics", "groups", ["-DWITH_LIBCUDACXX"], id="atomics", marks=pytest.mark.full
    ),
    pytest.param(
        "cub_thrust", "cub_device", ["-DWITH_THRUST"], id="thrust", marks=pytest.mark.full
    ),
]


def agrees(command, answers):
    expected = (HERE / f"answers/{answers}.txt").read_text()
    assert run(*command).stdout.splitlines() == expected.splitlines()


@pytest.mark.parametrize(("answers", "name", "options"), PROGRAMS)
def test_the_emulation_gives_the_answers_of_a_gpu(answers, name, options, tmp_path):
    agrees(emulated(HERE / f"programs/{name}.cu", tmp_path, *STRICT, *options), answers)


@pytest.mark.full
@pytest.mark.parametrize("name", ["groups", "cub_blocks", "cub_device"])
def test_a_check_build_reports_nothing(name, tmp_path):
    agrees(emulated(HERE / f"programs/{name}.cu", tmp_path, CUWHEEL_BUILD_TYPE="check"), name)


@pytest.mark.gpu
@pytest.mark.parametrize(("answers", "name", "options"), PROGRAMS)
def test_the_gpu_gives_them(answers, name, options, tmp_path):
    agrees(compiled(HERE / f"programs/{name}.cu", tmp_path, *options), answers)


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    """It also includes each of CUB's headers."""
    headers = sorted(Path(_emulation.INCLUDE, "cub").rglob("*.cuh"))
    folder = tmp_path_factory.mktemp("collectives")
    (folder / "every.h").write_text("".join(f'#include "{path}"\n' for path in headers))
    source = HERE / "programs/collective_faults.cu"
    return emulated(source, folder, *STRICT, "-include", folder / "every.h")


@pytest.mark.xdist_group("collectives")
def test_the_names_that_only_cub_2_has_work(others):
    assert run(*others, "legacy").stdout == "14 15 9 4 7\n"


@pytest.mark.xdist_group("collectives")
@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("tile", "the tile size 3 is not a power of two"),
        ("lanes", "not every lane of the mask 0x0000ffff"),
        ("grid", "requires cudaLaunchCooperativeKernel"),
        ("block", "not every thread reaches this barrier"),
    ],
)
def test_a_fault_names_the_line_of_the_caller(others, case, words):
    lines = (HERE / "programs/collective_faults.cu").read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if text.endswith(f"// {case}"))
    result = subprocess.run([*others, case], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert f"collective_faults.cu:{line}: " in result.stderr and words in result.stderr
