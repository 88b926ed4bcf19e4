"""CUDA, CPU, or an error: never a quiet change from one to another."""

import re
import sys

import pytest

RUN = "from tiny._core import *; print(backend(), scale(21))"
REASON = "import tiny._core as core; print(core.__cuwheel__['reason'])"


def binaries(wheel):
    return [name.split("/")[-1].split(".")[0] for name in wheel.names if name.endswith(".so")]


def test_a_toolkit_gives_both_modules(tiny_wheel):
    assert binaries(tiny_wheel) == ["cpu", "cuda"]
    assert tiny_wheel.python(RUN, CUWHEEL_BACKEND="cpu") == "cpu 42"


def test_no_toolkit_gives_the_cpu_module(tiny):
    wheel = tiny.build(no_toolkit=True)
    assert binaries(wheel) == ["cpu"]
    assert wheel.python(RUN, CUDA_VISIBLE_DEVICES="") == "cpu 42"
    assert "requires CUDA" in tiny.fail({"cuda": "require"}, no_toolkit=True)


def test_cuda_off_says_so_at_run_time(tiny):
    wheel = tiny.pip_wheel("--no-build-isolation", "-Ccuda=off")
    assert binaries(wheel) == ["cpu"]
    assert wheel.python(REASON) == "it was built without CUDA: -Ccuda turned CUDA off"


def test_nothing_of_one_build_is_left_in_the_next(tiny):
    first = tiny.build()
    assert binaries(tiny.build(CUWHEEL_FORCE_CPU="1")) == ["cpu"]
    assert tiny.build().names == first.names


def test_a_cuda_only_extension_needs_a_toolkit_unless_optional(tiny):
    tiny.replace("pyproject.toml", 'cpu-sources = ["src/cpu.cpp"]', "")
    assert "has no CPU version" in tiny.fail(no_toolkit=True)
    assert binaries(tiny.build()) == ["cuda"]
    tiny.option("optional = true")
    assert tiny.build(no_toolkit=True).names == ["tiny/__init__.py"]
    tiny.append("src/scale.cu", "int broken = nonsense;")
    assert "nonsense" in tiny.fail()


@pytest.mark.parametrize(("source", "archs"), [("src/scale.cu", "75 80"), ("src/module.cpp", "90")])
def test_a_compile_error_is_shown_once(tiny, source, archs):
    if source.endswith(".cu"):
        tiny.join_kernels()
    tiny.append(source, "int broken = nonsense;")
    message = tiny.fail(CUWHEEL_ARCHS=archs)
    assert f"building {source} failed" in message and message.count("error:") == 1


def test_a_wrong_setting_or_option_stops_the_build(tiny):
    assert "Did you mean 'archs'?" in tiny.fail({"arch": "80"})
    assert re.search(r"'sm_9o' is not an.*builds .*80 86", tiny.fail(CUWHEEL_ARCHS="sm_9O"), re.S)
    tiny.option('cuda-source = ["x.cu"]')
    assert "Did you mean 'cuda-sources'?" in tiny.fail()


def test_setuptools_own_backend_finds_the_table(tiny):
    tiny.replace("pyproject.toml", "cuwheel.backend", "setuptools.build_meta")
    assert binaries(tiny.pip_wheel("--no-build-isolation")) == ["cpu", "cuda"]


@pytest.mark.parametrize("cmdclass", ["{}", "{'build_ext': cuwheel.BuildExt}"])
def test_setup_py_declares_the_same(tiny, cmdclass):
    tiny.join_kernels()
    (tiny.root / "pyproject.toml").unlink()
    tiny.write(
        "setup.py",
        f"""
import cuwheel, setuptools
core = cuwheel.CudaExtension(
    "tiny._core", ["src/module.cpp"], cuda_sources=["src/*.cu"], cpu_sources=["src/cpu.cpp"],
    define_macros=[("FACTOR", "5"), ("UNUSED", None)],
)
setuptools.setup(name="tiny", packages=["tiny"], ext_modules=[core], cmdclass={cmdclass})
""",
    )
    tiny.run(sys.executable, "setup.py", "build_ext", "--inplace")
    assert len(list(tiny.root.glob("tiny/_core/*.so"))) == 2
    assert tiny.run(sys.executable, "-c", RUN, CUWHEEL_BACKEND="cpu").stdout == "cpu 105\n"
