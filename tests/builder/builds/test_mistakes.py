"""A mistake in a project ends the build with a message that names it."""

import re
import shutil

import pytest

from harness import full


@pytest.mark.parametrize("name", ["src/*.cuda", "src/missing.cu"])
def test_a_source_that_is_not_there_is_named(tiny, name):
    tiny.replace("pyproject.toml", "src/*.cu", name)
    assert f"'{name}' in cuda-sources of tiny._core matches no file" in tiny.fail(no_toolkit=True)


@pytest.mark.parametrize("settings", [{}, *full({"lto": "off"}), {"archs": "90-virtual"}])
def test_an_undefined_device_function_is_named(tiny, settings):
    (tiny.root / "src/factor.cu").unlink()
    assert re.search("device link.*times_factor", tiny.fail(settings), re.S)


@pytest.mark.parametrize(("sources", "backend"), [("cpu-sources", "CPU"), ("cuda-sources", "CUDA")])
def test_an_undefined_host_function_is_named(tiny, sources, backend):
    tiny.write("src/caller.cpp", "int misspelt(int);\nint used = misspelt(1);")
    tiny.replace("pyproject.toml", f"{sources} = [", f'{sources} = ["src/caller.cpp", ')
    message = tiny.fail()
    assert f"The {backend} build of tiny._core" in message and "misspelt(int)" in message


def test_a_module_of_another_name_is_refused(tiny):
    tiny.replace("src/module.cpp", "PyInit__core", "PyInit_core")
    assert "does not define PyInit__core (it has: PyInit_core)" in tiny.fail({"cuda": "off"})


def test_a_path_of_the_build_is_refused_or_noted(tiny):
    tiny.env["CUWHEEL_CUDA"] = "off"
    tiny.write("helper.c", "int helper(void) { return 1; }")
    tiny.run("gcc", "-shared", "-fPIC", "helper.c", "-o", "libhelper.so")
    tiny.append("src/module.cpp", 'extern "C" int helper();\nint used = helper();')
    tiny.option('extra-objects = ["lib/libhelper.so"]')
    (tiny.root / "lib").mkdir()
    shutil.move(tiny.root / "libhelper.so", tiny.root / "lib")
    assert "would load lib/libhelper.so by that path" in tiny.fail()
    tiny.replace("pyproject.toml", 'extra-objects = ["lib/libhelper.so"]', 'libraries = ["helper"]')
    tiny.option('library-dirs = ["lib"]')
    assert "gone after the build" in tiny.fail(LDFLAGS="-Wl,-rpath,/tmp/pip-build-env-x/lib")
    assert "other machines may not have" in tiny.build(LDFLAGS="-Wl,-rpath,/opt/lib").log
