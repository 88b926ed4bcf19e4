"""Projects of each usual kind, built and then used."""

import functools
import os
import re

import pytest

from harness import PROJECTS, UNOPTIMISED, cuobjdump, exports, images, run
from plans import plan

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
MODULES = ["nanobind", "cython", "abi3", "mixed", "driver"]
SETTINGS = {"CUWHEEL_ARCHS": "80+PTX", **UNOPTIMISED}
KERNEL_SETTINGS = {"CUWHEEL_ARCHS": "80 90+PTX"}


def grouped(*names):
    return [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]


def check(wheel, name, **env):
    return wheel.python((PROJECTS / name / "check.py").read_text(), **env)


@pytest.fixture(scope="module")
def built(example, copy_project):
    """From its sdist, which must hold all that the build needs."""

    def build(name):
        project = example(name)
        if '"src/*.cu"' in (project.root / "pyproject.toml").read_text():
            project.join_kernels()
        env = KERNEL_SETTINGS if name == "kernels" else SETTINGS
        return copy_project(project.sdist()).build(**env)

    return functools.cache(build)


@pytest.mark.parametrize("name", grouped(*MODULES))
def test_it_runs_without_a_gpu(built, name):
    assert check(built(name), name, **NO_GPU) == "cpu"
    for binary in built(name).site.rglob("cuda.*.so"):
        assert [symbol[:7] for symbol in exports(binary)] == ["PyInit_"]


@pytest.mark.gpu
@pytest.mark.parametrize("name", grouped(*MODULES, "library", "kernels"))
def test_it_runs_on_the_gpu(built, name):
    assert check(built(name), name) == "cuda"


@pytest.mark.xdist_group("abi3")
def test_an_abi3_wheel_is_named_for_every_python(built):
    wheel = built("abi3")
    assert "-cp310-abi3-" in wheel.path.name and wheel.binary("cuda").name == "cuda.abi3.so"


@pytest.mark.xdist_group("driver")
def test_the_driver_is_needed_by_name_and_never_bundled(built):
    wheel = built("driver")
    assert "[libcuda.so.1]" in run("readelf", "-d", wheel.binary("cuda")).stdout
    assert not [name for name in wheel.names if "libcuda" in name]


@pytest.mark.full
def test_a_misspelt_driver_call_fails_the_build(example):
    project = example("driver")
    project.append("src/driver.cpp", 'extern "C" int cuInnit();\nint used = cuInnit();')
    assert "cuInnit" in project.fail()


@pytest.mark.xdist_group("mixed")
def test_an_optional_extension_is_left_out_without_a_toolkit(example):
    wheel = example("mixed").build(no_toolkit=True, **SETTINGS)
    assert check(wheel, "mixed", **NO_GPU) == "cpu" and "_extra" not in str(wheel.names)


@pytest.mark.full
def test_a_cython_error_is_one_message(example):
    project = example("cython")
    project.append("src/bindings.pyx", "cdef nonsense x")
    assert re.search(r"building src/bindings.pyx failed.*nonsense", project.fail(), re.S)


@pytest.mark.full
@pytest.mark.xdist_group("library")
def test_a_library_exports_its_c_functions_or_the_listed_ones(built, example):
    wheel = built("library")
    assert wheel.names == ["demo/__init__.py", "demo/libscaling.so"]
    assert exports(wheel.site / "demo/libscaling.so") == ["demo_backend", "demo_scale"]
    assert "sm_80.cubin" in images(wheel.site / "demo/libscaling.so")
    project = example("library")
    assert check(project.build(no_toolkit=True), "library") == "cpu"
    project.option('export-symbols = ["demo_scale"]')
    assert exports(project.build({"cuda": "off"}).site / "demo/libscaling.so") == ["demo_scale"]


def test_a_module_links_to_a_library_of_its_project(example):
    project = example("library")
    project.write("src/user.c", (PROJECTS / "abi3/src/module.c").read_text())
    project.option('[[tool.cuwheel.extension]]\nname = "demo._core"\nsources = ["src/user.c"]')
    project.option('cpu-sources = []\ndefine-macros = ["Py_LIMITED_API=0x030A0000"]')
    project.option('libraries = ["scaling"]\nruntime-library-dirs = ["$ORIGIN"]')
    assert check(project.build({"cuda": "off"}), "abi3") == "cpu"


@pytest.mark.xdist_group("kernels")
def test_kernel_files_follow_the_settings(built):
    folder = built("kernels").site / "demo"
    for name in ("alone", "linked"):
        ptx = (folder / f"{name}.ptx").read_text()
        assert ".target sm_80" in ptx and ".entry scale_all" in ptx and "call" not in ptx
        binary = folder / f"{name}_binary.fatbin"
        assert images(binary) == ["sm_80.cubin", "sm_90.cubin", "sm_90.ptx"]
        assert "Function : scale_all" in cuobjdump("-sass", binary)
    assert re.search(r"ld\.global.*offset", (folder / "linked.ptx").read_text())


@pytest.mark.full
@pytest.mark.xdist_group("kernels")
def test_kernel_files_are_cached_and_need_a_toolkit(built, example, tiny):
    built("kernels")
    project = example("kernels")
    assert re.search(r" (\d+) of \1 from the cache", project.build(**KERNEL_SETTINGS).log)
    assert "requires LTO" in project.fail({"lto": "off"})
    assert "demo.alone has no CPU version" in project.fail(no_toolkit=True)
    tiny.option('[[tool.cuwheel.kernel]]\nname = "tiny.k"\nsources = ["src/factor.cu"]')
    assert "tiny/k.fatbin" in tiny.build().names
    assert "tiny/k.fatbin" not in tiny.build(no_toolkit=True).names
    tiny.option('format = "PXT"')
    assert "Did you mean 'ptx'?" in tiny.fail()


@pytest.mark.full
def test_a_library_is_found_in_nvidias_wheels_or_else_named(tiny, machine, tmp_path):
    major = re.search(r"using CUDA (\d+)", plan(tiny).log)[1]
    wheel_name = "nvidia-cublas" if int(major) >= 13 else f"nvidia-cublas-cu{major}"
    tiny.option('cuda-libraries = ["cublasStandIn"]')
    assert f"Add {wheel_name} to build-system.requires" in tiny.fail()

    site = tmp_path / "site-packages"
    tiny.write(site / f"nvidia/cu{major}/include/standin.h", 'extern "C" int standin();')
    tiny.write(site / f"nvidia/cu{major}/lib/standin.c", "int standin(void) { return 1; }")
    name = "libcublasStandIn.so.7"
    link = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{name}", "standin.c", "-o", name]
    run(*link, cwd=site / f"nvidia/cu{major}/lib")
    tiny.join_kernels()
    tiny.append("src/scale.cu", "#include <standin.h>\nint used = standin();")
    wheel = tiny.build(PYTHONPATH=os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")]))
    code = "import tiny._core as core; print(core.backend(), core.__cuwheel__['reason'])"
    assert (
        wheel.python(f"import sys; sys.path.append('{site}'); {code}", **machine(90))[:4] == "cuda"
    )
    said = wheel.python(code, **machine(90), PYTHONWARNINGS="ignore")
    assert said.startswith("cpu") and f"{name} is missing. Run: pip install {wheel_name}" in said


@pytest.mark.full
def test_real_libraries_come_with_the_toolkit_from_pypi(example, cuwheel_links):
    wheel = example("cublas").pip_wheel("-f", cuwheel_links, "-Ctoolkit=pip")
    assert "needs nvidia-cublas, needs nvidia-cufft, needs nvidia-curand" in wheel.log
    assert "PATH" not in run("readelf", "-d", wheel.binary("cuda")).stdout
    assert check(wheel, "cublas", **NO_GPU) == "cpu"


@pytest.mark.gpu
@pytest.mark.full
def test_real_libraries_run_on_the_gpu(built):
    assert check(built("cublas"), "cublas") == "cuda"
