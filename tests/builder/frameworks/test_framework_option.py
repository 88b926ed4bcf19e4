"""The `framework` option, against stand-ins. test_framework_recipes.py has the real ones."""

import json
import re
import sys

import pytest

from cuwheel import _cli
from cuwheel._config.target import declare
from cuwheel._frameworks import option
from cuwheel._messages import UserError
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.toolkit import version_of
from harness import environment, run
from plans import plan
from standin_frameworks import install_jax, install_torch, set_torch_version

OPERATOR = """
#include <standin.h>
static const int on_cpu = c10::add(1);
#ifdef CUWHEEL_WITH_CUDA
static const int on_gpu = c10::add(c10::add_on_gpu());
#endif
"""
IMPORT = """
import ctypes, json, warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    from tiny import _core
import torch
total = ctypes.c_int.in_dll(torch.library, "total").value
said = [str(warning.message) for warning in caught]
print(json.dumps(_core.__cuwheel__ | {"total": total, "warnings": said}))
"""


@pytest.fixture(scope="module")
def cuda():
    """The release of the toolkit that a build here finds."""
    return version_of(next(find.search(environment())).nvcc)


@pytest.fixture(scope="module")
def torch_site(tmp_path_factory):
    site = tmp_path_factory.mktemp("standin") / "site-packages"
    install_torch(site)
    return site


@pytest.fixture
def site(torch_site, cuda):
    set_torch_version(torch_site, "2.14.1+cu", cuda)
    return torch_site


def seeing(site):
    """For a build. Versions change within a second, which compiled files would hide."""
    prelude = f"import sys; sys.path.insert(0, {str(site)!r}); sys.dont_write_bytecode = True\n"
    return {"prelude": prelude}


def imported(wheel, site, code=IMPORT, **env):
    path = {"PYTHONPATH": f"{wheel.site}:{site}", "PYTHONDONTWRITEBYTECODE": 1}
    return run(sys.executable, "-S", "-c", code, check=False, **path, **env).stdout


def with_one_source(project, framework, code):
    project.write("src/module.cpp", code)
    project.replace("pyproject.toml", 'cuda-sources = ["src/*.cu"]\n', "")
    project.replace("pyproject.toml", '["src/cpu.cpp"]', "[]")
    project.option(f'framework = "{framework}"')
    return project


@pytest.fixture(scope="module")
def operator(copy_project, torch_site, cuda):
    set_torch_version(torch_site, "2.14.1+cu", cuda)
    project = with_one_source(copy_project("tiny"), "torch", OPERATOR)
    return project.build(**seeing(torch_site))


@pytest.mark.xdist_group("framework")
def test_importing_sources_without_bindings_registers_their_operators(operator, site, machine):
    on_gpu, on_cpu = (json.loads(imported(operator, site, **machine(gpu))) for gpu in (90, ""))
    assert (on_gpu["backend"], on_gpu["total"]) == ("cuda", 11)
    assert (on_cpu["backend"], on_cpu["total"]) == ("cpu", 1)
    needs = {b: run("readelf", "-d", operator.binary(b)).stdout for b in ("cpu", "cuda")}
    assert "[libc10_cuda.so]" in needs["cuda"] and "cuda" not in needs["cpu"]
    assert "PATH" not in needs["cpu"] + needs["cuda"]


@pytest.mark.xdist_group("framework")
def test_another_build_of_the_same_release_gets_the_cpu_module(operator, site, machine):
    set_torch_version(site, "2.14.1+cpu", None)
    found = json.loads(imported(operator, site, **machine(90)))
    assert (found["backend"], found["total"], found["warnings"]) == ("cpu", 1, [])
    assert found["reason"] == "PyTorch 2.14.1+cpu is a build without CUDA"
    set_torch_version(site, "2.14.1+cu990", "99.0")
    found = json.loads(imported(operator, site, **machine(90)))
    assert found["backend"] == "cpu"
    assert re.search(r"is for CUDA 99\.0.*--no-build-isolation", found["warnings"][0])


@pytest.mark.xdist_group("framework")
def test_after_an_upgrade_the_import_names_both_versions_and_the_command(operator, site, cuda):
    set_torch_version(site, "2.15.0+cu", cuda)
    error = imported(operator, site).splitlines()[-1]
    assert re.match(r"ImportError: tiny._core .* PyTorch 2\.14\.1\+cu .* 2\.15\.0\+cu is", error)
    assert error.endswith(
        "`pip install --no-build-isolation --force-reinstall --no-deps --no-cache-dir "
        "--no-binary tiny tiny`"
    )


@pytest.mark.xdist_group("framework")
def test_inspect_names_the_release(operator, capsys):
    assert _cli.main(["inspect", str(operator.path)]) == 0
    assert "\n  requires PyTorch 2.14.1+cu\n" in capsys.readouterr().out


def test_pytorchs_flags_come_before_the_projects(tiny, site):
    tiny.write("vendored/pybind11/pybind11.h", "")
    tiny.option('framework = "Torch"\ninclude-dirs = ["vendored", "src"]')
    tiny.option('undef-macros = ["NO_HALF"]\nextra-compile-args = ["-std=c++23"]')
    planned = plan(tiny, **seeing(site))
    for source in ("src/module.cpp", "src/scale.cu"):
        for macros in planned.macros(source):
            assert macros["TORCH_EXTENSION_NAME"] == "_core"
            assert macros["_GLIBCXX_USE_CXX11_ABI"] == "1"
            assert ("NO_BFLOAT" in macros) == source.endswith(".cu") and "NO_HALF" not in macros
        for folders in planned.include_dirs(source):
            theirs = [folder for folder in folders if re.search("torch/|vendored|pybind11", folder)]
            assert theirs[:2] == [f"{site}/torch/include", "vendored"]
            assert folders.index("src") < folders.index(theirs[0])
    for source, standard in (("src/module.cpp", "-std=c++23"), ("src/scale.cu", "-std=c++20")):
        for command in planned.readers(source):
            assert [word for word in command if word.startswith("-std=")][-1] == standard
    cpu, gpu = (set(planned.link(backend)) for backend in ("cpu", "cuda"))
    assert {"-lc10", "-ltorch_cpu", "-ltorch_python"} <= cpu & gpu
    assert {"-lc10_cuda", "-ltorch_cuda"} <= gpu - cpu


def test_a_pytorch_without_cuda_gets_the_cpu_module_alone(tiny, site):
    set_torch_version(site, "2.14.1+cpu", None)
    tiny.option('framework = "torch"\npy-limited-api = true')
    planned = plan(tiny, **seeing(site))
    assert "for the CPU: PyTorch 2.14.1+cpu, a build without CUDA" in planned.log
    assert not any("cuda" in task.label for task in planned.tasks)
    assert "-ltorch_python" not in planned.link("cpu")


@pytest.mark.full
def test_bindings_must_have_the_modules_name_and_be_in_both_builds(tiny, site):
    with_one_source(tiny, "torch", 'extern "C" [[gnu::visibility("default")]] void PyInit_x() {}')
    assert "does not define PyInit__core (it has: PyInit_x)" in tiny.fail(**seeing(site))
    tiny.replace("src/module.cpp", "PyInit_x() {}", "PyInit__core() {}\n#endif")
    tiny.replace("src/module.cpp", "extern", "#ifdef CUWHEEL_WITH_CUDA\nextern")
    assert "CPU build of tiny._core does not define PyInit__core" in tiny.fail(**seeing(site))


@pytest.mark.full
def test_a_cpu_module_cannot_use_pytorchs_cuda_libraries(tiny, site):
    with_one_source(tiny, "torch", OPERATOR.replace("#ifdef CUWHEEL_WITH_CUDA", "#if 1"))
    assert re.match(r"The CPU build .*\n  c10::add_on_gpu", tiny.fail(**seeing(site)))


def test_jax_must_be_no_older_than_the_one_that_built_it(tiny, tmp_path):
    install_jax(tmp_path, "0.10.2")
    with_one_source(
        tiny, "jax", '#include <standin.h>\nextern "C" int handler() { return ANSWER; }'
    )
    tiny.option('export-symbols = ["handler"]')
    wheel = tiny.build({"cuda": "off"}, **seeing(tmp_path))
    code = "import ctypes; from tiny import _core; print(ctypes.CDLL(_core.__file__).handler())"
    install_jax(tmp_path, "0.11.0")
    assert imported(wheel, tmp_path, code) == "42\n"
    install_jax(tmp_path, "0.9.9")
    assert "requires 0.10.2 or later, but jaxlib 0.9.9 is" in imported(wheel, tmp_path, code)


@pytest.mark.parametrize("package", ["torch", "jax"])
def test_a_framework_that_is_missing_or_broken_is_one_message(package, tmp_path, monkeypatch):
    target = declare({"name": "demo._ops", "framework": package})
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(UserError, match=f"--no-build-isolation.*add {package} to build-system"):
        option.complete(target)
    del sys.modules[package]
    (tmp_path / f"{package}.py").write_text("raise OSError('libomp.so is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"does not import \(OSError: libomp.so is missing\)"):
        option.complete(target)


@pytest.mark.full
@pytest.mark.parametrize("package", ["torch", "jax"])
def test_an_isolated_build_names_the_way_out(tiny, cuwheel_links, package):
    tiny.option(f'framework = "{package}"')
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-f", cuwheel_links, "."]
    said = tiny.run(*pip, check=False).stdout
    assert re.search(r"cuwheel: error: .*`pip install --no-build-isolation`", said)
    assert "Traceback" not in said
