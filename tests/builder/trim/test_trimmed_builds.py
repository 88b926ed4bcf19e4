"""When a build trims, and what happens when that goes wrong."""

from pathlib import Path

import pytest

from cuwheel._messages import UserError
from cuwheel._trim.verify import SET_ASIDE, verdict
from harness import run
from plans import plan

LIBRARY = """
namespace at {
inline int used() { return 1; }
inline int unused() { return 2; }
}
"""


@pytest.fixture
def heavy(tiny):
    """One CUDA source and one C++ source that include a stand-in for PyTorch's headers."""
    tiny.join_kernels()
    tiny.library = tiny.root.parent / "include/ATen/ATen.h"
    tiny.library.parent.mkdir(parents=True)
    tiny.library.write_text(LIBRARY)
    tiny.option(f'include-dirs = ["{tiny.library.parents[1]}"]')
    for source in ("scale.cu", "cpu.cpp"):
        tiny.append(f"src/{source}", "#include <ATen/ATen.h>\nint one() { return at::used(); }")
    return tiny


def trimmed_sources(project, **config):
    return sorted(task.label for task in plan(project, config).tasks if task.tools)


def fell_back(project):
    markers = project.root.glob("build/cuwheel/*/trimming-failed")
    return sorted(path.parent.name.rpartition("-")[0] for path in markers)


def test_auto_trims_the_sources_with_pytorchs_headers(heavy):
    assert trimmed_sources(heavy) == ["src/cpu.cpp", "src/scale.cu"]
    assert trimmed_sources(heavy, **{"trim-headers": "off"}) == []
    assert len(trimmed_sources(heavy, **{"trim-headers": "verify"})) == 3


@pytest.mark.parametrize("header", ["thrust/sort.h", "cub/cub.cuh"])
def test_auto_trims_thrust_and_cub_too(tiny, header):
    tiny.join_kernels()
    tiny.append("src/scale.cu", f"#include <{header}>")
    assert trimmed_sources(tiny) == ["src/scale.cu"]


@pytest.mark.parametrize(("count", "trimmed"), [(3, 0), (4, 4)])
def test_auto_trims_light_cuda_sources_once_there_are_several(tiny, count, trimmed):
    tiny.join_kernels()
    for index in range(count - 1):
        (tiny.root / f"src/more{index}.cu").touch()
    assert len(trimmed_sources(tiny)) == trimmed


def test_device_debug_information_is_of_the_full_text(heavy):
    assert trimmed_sources(heavy, **{"build-type": "debug"}) == ["src/cpu.cpp"]


def test_only_the_fall_back_waits_for_the_memory_of_the_full_text(heavy):
    task, whole = (
        next(t for t in plan(heavy, {"trim-headers": mode}).tasks if t.label == "src/scale.cu")
        for mode in ("auto", "off")
    )
    needed = max(step.memory for step in whole.steps)
    assert max(step.memory for step in task.steps if step.only_if) == needed
    assert max(step.memory for step in task.steps if not step.only_if) < needed / 2


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("int f() { return 1; }", "_Z1gv is defined only in the full build"),
        ("int f() { return 1; } int g() { return 2; }", "is a variable only in the full build"),
    ],
)
def test_verify_refuses_an_object_that_has_lost_something(tmp_path, source, complaint):
    whole = "int f() { return 1; } int g() { return 2; } int h(); static int v = h();"
    for folder, text in ((tmp_path, whole), (tmp_path / SET_ASIDE, source)):
        folder.mkdir(exist_ok=True)
        (folder / "a.cpp").write_text(text)
        run("g++", "-c", "a.cpp", cwd=folder)
    with pytest.raises(UserError, match=f"{complaint}.*static initialisers differ"):
        verdict(tmp_path, "a.cpp")


def test_verify_refuses_other_device_code(tmp_path):
    for folder in (tmp_path, tmp_path / SET_ASIDE):
        folder.mkdir(exist_ok=True)
        (folder / "unit.ptx").write_text(folder.name)
    with pytest.raises(UserError, match=r"unit\.ptx differs"):
        verdict(tmp_path, "a.cu")


@pytest.mark.full
@pytest.mark.parametrize("lto", ["on", "off"])
def test_verify_reports_on_each_source_also_from_the_cache(heavy, lto):
    for _ in range(2):
        log = heavy.build({"trim-headers": "verify", "lto": lto, "archs": "80 86"}).log
        for source in ("module.cpp", "cpu.cpp", "scale.cu"):
            assert f"trim-headers: src/{source}: same result" in log


@pytest.mark.full
def test_an_unused_declaration_no_longer_separates_two_architectures(heavy):
    heavy.library.write_text(f"{LIBRARY}#if __CUDA_ARCH__ == 860\nconstexpr int limit = 1;\n#endif")
    heavy.build({"archs": "80 86"})
    assert fell_back(heavy) == []
    (ir,) = heavy.root.glob("build/cuwheel/scale_cu-*/*86.ltoir")
    assert ir.is_symlink()


@pytest.mark.full
@pytest.mark.parametrize("source", ["scale.cu", "cpu.cpp"])
def test_messages_are_those_of_the_full_text(heavy, source):
    heavy.option('extra-compile-args = ["-Wall"]')
    heavy.append(f"src/{source}", "void warns() { int idle; }")
    logs = [heavy.build({"trim-headers": mode}).log for mode in ("off", "auto")]
    assert fell_back(heavy) == []
    warnings = [[line for line in log.splitlines() if "idle" in line] for log in logs]
    assert warnings[0] == warnings[1] != []

    # The trimmed text could not suggest `unused`.
    heavy.append(f"src/{source}", "static int wrong() { return at::unuzed(); }")
    # Either of nvcc's two front ends may fail first, and only one of them warns.
    logs = [heavy.fail({"trim-headers": mode}) for mode in ("off", "auto")]
    errors = [[line for line in log.splitlines() if "unuzed" in line] for log in logs]
    assert errors[0] == errors[1] != []


@pytest.mark.full
def test_a_kernel_that_the_device_pass_would_lose_brings_back_the_full_text(heavy):
    # Only the project's code, which the library's function leads back to, names the kernel.
    heavy.library.write_text(
        LIBRARY
        + "namespace at { struct Tag {}; template <class T> void call(T t) { hook(t); }\n"
        + "inline void start() { call(Tag{}); } }"
    )
    heavy.append(
        "src/scale.cu",
        "template <class T> __global__ void hooked() {}\n"
        "namespace at { template <class T> void hook(T) { hooked<T><<<1, 1>>>(); } }\n"
        "int (*keep)() = [] { at::start(); return 0; };",
    )
    heavy.build()
    assert fell_back(heavy) == ["scale_cu"]
    (stub,) = heavy.root.glob("build/cuwheel/scale_cu-*/*.stub.c")
    assert "hooked" in stub.read_text()


@pytest.mark.full
def test_a_compiler_that_cannot_build_the_trimmer_still_builds_the_project(heavy):
    compiler = Path(heavy.root.parent, "g++")
    compiler.write_text('#!/bin/sh\ncase "$*" in *together.cpp*) exit 1;; esac\nexec g++ "$@"\n')
    compiler.chmod(0o755)
    wheel = heavy.build({"host-compiler": str(compiler)})
    assert fell_back(heavy) == ["cpu_cpp", "scale_cu", "trimmer"]
    assert wheel.binary("cuda")
