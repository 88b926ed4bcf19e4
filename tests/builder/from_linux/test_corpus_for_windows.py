"""Programs of the nvcc corpus, compiled for Windows. Nothing here can run them."""

import pytest

import corpus
import mingw
from harness import run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("corpus-for-windows")]


@pytest.fixture
def build(tmp_path, shared_cache, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(mingw.variables()["XDG_DATA_HOME"]))

    def one(name):
        programs = [program for program in corpus.PROGRAMS if program.name == name]
        mode = corpus.Mode(settings={"target": "win_amd64"})
        return corpus.build(programs, mode, tmp_path / "corpus", shared_cache)[name]

    return one


@pytest.mark.parametrize(
    "name",
    [
        "extern_without_definition",
        "kernel_named_from_cpp",
        "repeated_names_beside_linked",
        "virtual_functions",
        "weak_functions",
    ],
)
def test_it_builds_and_exports_its_function(build, name):
    built = build(name)
    assert built.library, built.log
    dll = built.library.with_suffix(".dll")
    assert "Name: run\n" in run(mingw.PREFIX / "bin/llvm-readobj", "--coff-exports", dll).stdout


def test_a_launch_goes_to_the_threads_own_stream(build, tmp_path):
    assert build("per_thread_stream").library
    objects = [*tmp_path.glob("corpus/projects/*/build/cuwheel/*/cuda.o")]
    needed = run(mingw.PREFIX / "bin/llvm-nm", "-uj", *objects).stdout.split()
    assert "cudaLaunchKernel_ptsz" in needed and "cudaLaunchKernel" not in needed


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("managed_variable", "clang has no __managed__. Use cudaMallocManaged."),
        ("dynamic_parallelism", "calls the CUDA runtime from device code"),
    ],
)
def test_what_clang_lacks_is_refused(build, name, cause):
    built = build(name)
    assert not built.library and cause in built.log
