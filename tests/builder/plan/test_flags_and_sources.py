"""Which sources go into which binary, and which flags reach which source."""

import json
import re

import pytest

from plans import plan

KERNELS = ["src/factor.cu", "src/scale.cu"]


def defined(planned, source, names):
    """The distinct sets of `names` with which the source is read."""
    return sorted({tuple(sorted(set(names) & set(macros))) for macros in planned.macros(source)})


def test_each_binary_gets_the_shared_sources_and_its_own(tiny):
    planned = plan(tiny)
    assert planned.linked_sources("cpu") == ["src/cpu.cpp", "src/module.cpp"]
    assert planned.linked_sources("cuda") == ["src/factor.cu", "src/module.cpp", "src/scale.cu"]


def test_flags_reach_only_the_files_that_they_are_for(tiny):
    tiny.option('extra-compile-args = ["-DHOST"]\ncpu-compile-args = ["-DCPU"]')
    tiny.option('nvcc-args = ["-DNVCC"]\ndefine-macros = ["ALL"]\nundef-macros = ["NDEBUG"]')
    tiny.option('extra-link-args = ["-Wl,-z,now"]\ncpu-link-args = ["-Wl,-z,nodelete"]')
    planned = plan(tiny)
    names = ["ALL", "HOST", "CPU", "NVCC", "CUWHEEL_WITH_CUDA", "NDEBUG"]
    cpu, cuda = ("ALL", "CPU", "HOST"), ("ALL", "CUWHEEL_WITH_CUDA", "HOST")
    assert defined(planned, "src/cpu.cpp", names) == [cpu]
    assert defined(planned, "src/module.cpp", names) == [cpu, cuda]
    assert defined(planned, "src/scale.cu", names) == [("ALL", "CUWHEEL_WITH_CUDA", "NVCC")]
    assert {"-Wl,-z,now", "-Wl,-z,nodelete"} <= set(planned.link("cpu"))
    assert "-Wl,-z,now" in planned.link("cuda") and "-Wl,-z,nodelete" not in planned.link("cuda")


def test_each_language_gets_its_own_variable_and_standard(tiny):
    tiny.write("src/plain.c", "")
    tiny.replace("pyproject.toml", '"src/module.cpp"', '"src/module.cpp", "src/plain.c"')
    tiny.option('extra-compile-args = ["-std=c11", "-std=c++20"]')
    planned = plan(tiny, CFLAGS="-DC", CXXFLAGS="-DCXX", CPPFLAGS="-DBOTH")
    for source, own in {"src/plain.c": "C", "src/module.cpp": "CXX", "src/scale.cu": "CXX"}.items():
        assert defined(planned, source, ["C", "CXX", "BOTH"]) == [("BOTH", own)]
    for source, standard in {"src/plain.c": "-std=c11", "src/module.cpp": "-std=c++20"}.items():
        for command in planned.readers(source):
            assert [word for word in command if word.startswith("-std=")][-1] == standard


def test_declared_include_folders_come_before_numpys(tiny):
    tiny.write("own/numpy/halffloat.h", "")
    tiny.option('include-dirs = ["own"]')
    planned = plan(tiny)
    for source in ("src/module.cpp", "src/scale.cu"):
        for folders in planned.include_dirs(source):
            assert folders[0] == "own" and any("/numpy/" in folder for folder in folders)


def test_sources_of_one_name_and_sources_above_do_not_collide(tiny):
    names = ["a/k.cu", "b/k.cu", "k.cpp", "../k.cu"]
    for name in names:
        tiny.write(name, "")
    tiny.replace("pyproject.toml", '["src/*.cu"]', json.dumps(names))
    planned = plan(tiny)
    assert planned.linked_sources("cuda") == sorted([*names, "src/module.cpp"])
    outputs = [output for task in planned.tasks for output in task.outputs]
    assert len(set(outputs)) == len(outputs)
    assert all(output.startswith("build/cuwheel/") and ".." not in output for output in outputs)


@pytest.mark.parametrize("macros", [[], ["FACTOR=3"]])
def test_two_extensions_share_an_object_only_if_their_flags_agree(tiny, macros):
    tiny.option(f'[[tool.cuwheel.extension]]\nname = "tiny.other._core"\ndefine-macros = {macros}')
    tiny.option('sources = ["src/module.cpp", "src/*.cu"]\ncpu-sources = ["src/cpu.cpp"]')
    planned = plan(tiny)
    for backend in ("cpu", "cuda"):
        first, second = (
            {word for word in planned.link(backend, name) if re.fullmatch(r"build/.*\.o", word)}
            for name in ("tiny._core", "tiny.other._core")
        )
        assert first and (first.isdisjoint(second) if macros else first == second)


def test_a_task_comes_after_those_whose_outputs_it_reads(tiny):
    made = set()
    for task in plan(tiny, CUWHEEL_ARCHS="80 86 90+PTX").tasks:
        assert all(path in made or (tiny.root / path).exists() for path in task.inputs), task.label
        made.update(task.outputs)
        steps = [step.name for step in task.steps]
        assert len(set(steps)) == len(steps)
        assert all(set(step.after) <= set(steps) - {step.name} for step in task.steps)


def test_depends_is_an_input_of_every_source(tiny):
    tiny.write("notes.txt", "")
    tiny.option('depends = ["notes.txt"]')
    readers = [task.label for task in plan(tiny).tasks if "notes.txt" in task.inputs]
    assert sorted(readers) == sorted([*KERNELS, "src/cpu.cpp", "src/module.cpp"])
