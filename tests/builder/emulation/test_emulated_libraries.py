"""Programs that call cuBLAS and cuRAND.

answers/curand.txt is from cuRAND 10.4 on a CPU: its host generators, and its device functions as
the host compiler builds them.
"""

import glob
import re
import sys
from functools import cache
from pathlib import Path

import pytest

from emulated_programs import compiled, emulated
from harness import run

pytestmark = pytest.mark.xdist_group("emulated libraries")

FOLDER = Path(__file__).parent
DECIMAL = r"(-?\d+\.\d+(?:e[-+]\d+)?)"


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    build = cache(lambda name: emulated(FOLDER / f"programs/{name}.cu", folder, "-O1"))
    return lambda name, *arguments: run(*build(name), *arguments).stdout


def on_gpu(name, folder):
    library = name.split("_")[0]
    options = ["-std=c++17", f"-l{library}"]
    for path in (p for f in sys.path for p in glob.glob(f"{f}/nvidia/cu13/lib/lib{library}.so.*")):
        lib = Path(path).parent
        options[1:] = [f"-Xcompiler=-idirafter,{lib}/../include", f"-Xlinker={path},-rpath,{lib}"]
    text = run(*compiled(FOLDER / f"programs/{name}.cu", folder, *options)).stdout
    return re.sub(r" \*\* On entry to .*\n", "", text)


def assert_close(actual, expected):
    """A number with decimals may be off by ten in its last place."""
    for line, wanted in zip(actual.splitlines(), expected.splitlines(), strict=True):
        parts, wanted_parts = re.split(DECIMAL, line), re.split(DECIMAL, wanted)
        assert parts[::2] == wanted_parts[::2]
        for number, answer in zip(parts[1::2], wanted_parts[1::2], strict=True):
            digits, _, power = answer.partition("e")
            place = int(power or 0) - len(digits.partition(".")[2])
            assert abs(float(number) - float(answer)) <= 10.0 ** (place + 1), (line, wanted)


def outcomes(text):
    """By routine, by variation. The first is under `NnLlN`."""
    lines = re.findall(r"^(\w+): (NnLlN:.*)", text, re.M)
    return {name: dict(word.split(":") for word in rest.split()) for name, rest in lines}


@pytest.mark.parametrize("arguments", [[], ["host"]], ids=["device", "host"])
def test_random_numbers_are_nvidias(output, arguments):
    assert_close(output("curand", *arguments), (FOLDER / "answers/curand.txt").read_text())


def test_half_precision_and_mixed_types_agree_with_floats_on_small_integers(output):
    text = output("cublas")
    routines = outcomes(text)
    for name in ("gemm", "gemmBatched", "gemmStridedBatched"):
        assert routines[f"H{name}"] == routines[f"S{name}"]
    assert routines["SgemmEx"] == routines["Sgemm"]
    assert routines["GemmBatchedEx"] == routines["SgemmBatched"]
    mixes = re.findall(r"\d+-to-\d+:(\S+)", text)
    assert len(mixes) >= 20 and len(set(mixes)) == 1 and float(mixes[0])


def test_a_bad_argument_has_its_status_and_an_empty_problem_changes_nothing(output):
    routines = outcomes(output("cublas"))
    for name, bad, empty in [
        ("Sgemm", "m=-1 k=-1 lda=3 ldb=2 ldc=3 opa=bad opb=bad", "m=0 n=0"),
        ("Dgbmv", "kl=-1 ku=-1 lda=3 incx=0 incy=0", "m=0 n=0"),
        ("Strsm", "side=bad fill=bad diag=bad ldc=3", "m=0 n=0"),
        ("DgemmBatched", "count=-1", "count=0"),
        ("Saxpy", "", "n=0 n=-1 times=0"),
    ]:
        expected = dict.fromkeys(bad.split(), "E7") | dict.fromkeys(empty.split(), "none")
        assert expected.items() <= routines[name].items(), name
    assert not [name for name, each in routines.items() if "on_device=1" in each]


def test_a_graph_keeps_a_host_scalar_and_reads_a_device_scalar_anew(output):
    found = re.findall(r"^(?:captured|replayed twice): (.*)", output("cublas"), re.M)
    assert [[*map(float, line.split())] for line in found] == [[0, 1, 0, 0], [0, 1, 4, 10]]


def test_the_old_interface_does_what_the_new_one_does(output):
    old, new = outcomes(output("cublas_legacy")), outcomes(output("cublas"))
    # The programs give these different operands.
    names = old.keys() - {"Saxpy", "Dscal", "Srotg", "Srotm", "Strmm"}
    for name in names:
        assert len(old[name]) > 3 and old[name].items() <= new[name].items(), name
    assert len(names) > 25


@pytest.mark.full
@pytest.mark.parametrize("name", ["cublas", "curand"])
def test_a_check_build_finds_nothing_in_the_libraries(output, name, tmp_path):
    command = emulated(FOLDER / f"programs/{name}.cu", tmp_path, CUWHEEL_BUILD_TYPE="check")
    assert run(*command).stdout == output(name)


@pytest.mark.gpu
@pytest.mark.hardware
@pytest.mark.parametrize("name", ["cublas", "cublas_legacy", "curand"])
def test_the_gpu_gives_the_same(output, name, tmp_path):
    assert_close(output(name), on_gpu(name, tmp_path))
