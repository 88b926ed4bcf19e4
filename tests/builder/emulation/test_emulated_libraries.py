"""Programs that call cuBLAS and cuRAND. The answers are an H100's, with CUDA 13.0."""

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
# By routine, the variations in which cuBLAS 13 departs from the BLAS or its own manual.
UNLIKE_THE_GPU = {
    # It reads A though alpha is 0.
    r".(gbmv|symv|sbmv|spmv|symm|syr2?kx?|tr[ms]m)|.*Batched(Ex)?": r"unread-a",
    # It computes with these, or gives another error.
    r".gemv.*": r"[mn]=-1|inc[xy]=0|opa=bad|no-rows|count=-1",
    r".getrsBatched|Gemm.*BatchedEx": r"count=(0|-1)",
    # It has no kernel for some layouts of bytes.
    r"GemmEx of bytes": r".TLlN|lda=5|ldb=[24]",
}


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


def comparable(text):
    for routine, variation in UNLIKE_THE_GPU.items():
        text = re.sub(
            rf"(?m)^({routine}): .*",
            lambda line, unlike=variation: re.sub(rf" ({unlike}):\S+", "", line[0]),
            text,
        )
    return text


def answers(name):
    return (FOLDER / f"answers/{name}.txt").read_text()


def outcomes(text):
    """By routine, by variation. The first is under `NnLlN`."""
    lines = re.findall(r"^(\w+): (NnLlN:.*)", text, re.M)
    return {name: dict(word.split(":") for word in rest.split()) for name, rest in lines}


@pytest.mark.parametrize("arguments", [[], ["host"]], ids=["device", "host"])
def test_random_numbers_are_nvidias(output, arguments):
    assert_close(output("curand", *arguments), answers("curand"))


@pytest.mark.parametrize("name", ["cublas", "cublas_legacy"])
def test_cublas_gives_the_gpus_answers(output, name):
    assert_close(comparable(output(name)), comparable(answers(name)))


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


@pytest.mark.full
@pytest.mark.parametrize("name", ["cublas", "curand"])
def test_a_check_build_finds_nothing_in_the_libraries(output, name, tmp_path):
    command = emulated(FOLDER / f"programs/{name}.cu", tmp_path, CUWHEEL_BUILD_TYPE="check")
    assert run(*command).stdout == output(name)


@pytest.mark.gpu
@pytest.mark.hardware
@pytest.mark.parametrize("name", ["cublas", "cublas_legacy", "curand"])
def test_the_gpu_still_gives_them(name, tmp_path):
    assert_close(comparable(on_gpu(name, tmp_path)), comparable(answers(name)))
