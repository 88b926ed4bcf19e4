"""Programs that check themselves, and that plain nvcc builds too."""

from pathlib import Path

import pytest

from cuwheel._toolchain import cccl
from emulated_programs import compiled, emulated
from harness import run

NAMES = ("addresses", "barriers", "declarations", "passes", "passes_in_classes", "references")
PROGRAMS = [Path(__file__).parent / f"programs/{name}.cu" for name in NAMES]
THRUST = Path(__file__).parent / "programs/thrust_streams.cu"


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_a_program_passes(source, tmp_path):
    command = emulated(source, tmp_path, "-O1", "-Wall", "-Wextra", "-Werror")
    assert run(*command).stdout == "passed\n"


@pytest.mark.full
@pytest.mark.skipif(not cccl.include_dir(None), reason="requires Thrust")
def test_thrust_takes_streams(tmp_path):
    assert run(*emulated(THRUST, tmp_path, "-O0")).stdout == "passed\n"


def test_a_reference_that_a_kernel_would_copy_is_refused(tmp_path):
    (tmp_path / "a.cu").write_text("using Count = int&;\n__global__ void k(Count n) { ++n; }\n")
    with pytest.raises(AssertionError, match=r"a\.cu:2:.*`Type& name`"):
        emulated(tmp_path / "a.cu", tmp_path, "-O0")


@pytest.mark.parametrize(
    "node",
    [
        "{ using Box = Box<T>; __device__ T get() { return Box().seven(); } }",
        ": Box<T> { __device__ T get() { return same(T(7)); } }",
    ],
    ids=["alias", "base"],
)
def test_names_are_found_as_nvcc_finds_them(node, tmp_path):
    (tmp_path / "a.cu").write_text(
        "template <class T> struct Box {\n"
        "  __device__ T seven() { return 7; }\n"
        "  __device__ T same(T x) { return x; }\n"
        "};\n"
        f"template <class T> struct Node {node};\n"
        '__global__ void k() { printf("%d", Node<int>().get()); }\n'
        "int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n"
    )
    assert run(*emulated(tmp_path / "a.cu", tmp_path, "-O0")).stdout == "7"


@pytest.mark.gpu
@pytest.mark.parametrize("source", [*PROGRAMS, THRUST], ids=lambda path: path.stem)
def test_it_passes_on_the_gpu(source, tmp_path):
    assert run(*compiled(source, tmp_path, "--extended-lambda")).stdout == "passed\n"
