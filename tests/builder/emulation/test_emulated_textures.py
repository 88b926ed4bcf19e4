"""Textures, surfaces and CUDA arrays, against what an H200 printed for the same programs."""

import functools
from pathlib import Path

import pytest

from emulated_programs import compiled, emulated
from harness import run

HERE = Path(__file__).parent
ILLEGAL_ADDRESS, MISALIGNED_ADDRESS, NOT_SUPPORTED = 700, 716, 801

pytestmark = pytest.mark.xdist_group("emulated-textures")


@pytest.fixture(scope="module")
def emulate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("textures")
    return functools.cache(lambda name: emulated(HERE / f"programs/{name}.cu", folder, "-O1"))


@pytest.fixture(scope="module", params=["emulated", pytest.param("gpu", marks=pytest.mark.gpu)])
def program(request, emulate, tmp_path_factory):
    if request.param == "emulated":
        return emulate
    folder = tmp_path_factory.mktemp("textures-gpu")
    return functools.cache(lambda name: compiled(HERE / f"programs/{name}.cu", folder))


def answers(name):
    return (HERE / f"answers/{name}.txt").read_text().splitlines()


@pytest.mark.parametrize("name", ["textures", "surfaces", "texture_calls"])
def test_every_answer_is_the_gpus(program, name):
    assert run(*program(name)).stdout.splitlines() == answers(name)


def test_gradients_choose_the_level_to_within_two_256ths(program):
    found = run(*program("textures"), "gradients").stdout.splitlines()
    assert [*map(int, found)] == pytest.approx([*map(int, answers("texture_gradients"))], abs=2)


@pytest.mark.parametrize(
    ("case", "error"),
    [(case, ILLEGAL_ADDRESS) for case in (0, 1, 2, 5)]
    + [(case, MISALIGNED_ADDRESS) for case in (6, 7, 8, 11)],
)
def test_a_bad_surface_access_stops_the_kernel(program, case, error):
    assert run(*program("surfaces"), str(case)).stdout.splitlines()[-1] == str(error)


def test_a_surface_fault_names_the_line_and_the_place(emulate):
    message = run(*emulate("surfaces"), "0").stdout
    line = int(message.partition("surfaces.cu:")[2].partition(":")[0])
    assert "surf2Dread" in (HERE / "programs/surfaces.cu").read_text().splitlines()[line - 1]
    assert "(20, 0, 0) is outside a surface of 20 bytes x 3 x 1" in message


@pytest.mark.parametrize(
    ("case", "error", "cause"),
    [
        ("anisotropy", NOT_SUPPORTED, "set the texture's maxAnisotropy to 1"),
        ("integers", NOT_SUPPORTED, "levels of integers cannot be blended"),
        ("null", ILLEGAL_ADDRESS, "the texture or surface object is 0"),
    ],
)
def test_a_fetch_that_cannot_be_emulated_stops_the_kernel(emulate, case, error, cause):
    message, code = run(*emulate("textures"), case).stdout.splitlines()
    assert int(code) == error
    assert cause in message


@pytest.mark.full
def test_optimisation_and_fused_arithmetic_change_no_bit(tmp_path):
    command = emulated(HERE / "programs/textures.cu", tmp_path, "-O3", "-march=native")
    assert run(*command).stdout.splitlines() == answers("textures")
