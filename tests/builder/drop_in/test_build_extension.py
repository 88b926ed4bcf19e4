"""Projects that are written for PyTorch's builder, built by it and by ours."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import REPOSITORY, cuobjdump, exports, images, run

pytestmark = pytest.mark.full

ONE_LINE = ("torch.utils.cpp_extension", "cuwheel.torch")
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
SUBCLASS = """
class Mine(BuildExtension):
    def build_extensions(self):
        self.extensions[0].define_macros.append(("MINE", "all"))
        super().build_extensions()

    def build_extension(self, ext):
        ext.extra_compile_args["nvcc"].append("-U__CUDA_NO_HALF_OPERATORS__")
        super().build_extension(ext)

commands = {"build_ext": Mine}
"""
GENCODE = ["-gencode", "arch=compute_80,code=sm_80", "-gencode=arch=compute_100f,code=sm_100"]
OPTIONS = {
    "defaults": {},
    "list": {"extra_compile_args": ["-O1", "-DMINE=two words", "-std=c++20"]},
    "dict": {"extra_compile_args": {"cxx": ["-O0"], "nvcc": ["-U__CUDA_NO_HALF_OPERATORS__"]}},
    "macros": {"define_macros": [("MINE", "7")], "undef_macros": ["NDEBUG"], "libraries": ["m"]},
    "gencode": {"extra_compile_args": {"cxx": [], "nvcc": [*GENCODE, "--threads", "2"]}},
    "limited": {"py_limited_api": True},
    "device link": {
        "extra_compile_args": {"cxx": [], "nvcc": ["-rdc=true"], "nvcc_dlink": ["-dlink"]}
    },
}


@dataclass
class Built:
    folder: Path
    log: str

    @property
    def binary(self):
        (path,) = self.folder.glob("*/_C*.so")
        return path

    def facts(self):
        """All that must not depend on the builder."""
        code = re.findall(r"Function : .*|/\* 0x\w{16} \*/", cuobjdump("-sass", self.binary))
        assert code
        return {
            "file": self.binary.name,
            "images": images(self.binary),
            "code": code,
            "needed": re.findall(r"\(NEEDED\).*", run("readelf", "-d", self.binary).stdout),
            # nvcc makes the others from a path.
            "exports": [name for name in exports(self.binary) if not name.startswith("__")],
        }

    def evaluate(self, python, expression):
        code = f"import torch; from pkg import _C; print({expression})"
        return run(python, "-W", "ignore", "-c", code, cwd=self.folder).stdout.strip()


def build(project, python, check=True, **env):
    shutil.rmtree(project.root / "build", ignore_errors=True)
    folder = project.root.with_name(f"lib{len(os.listdir(project.root.parent))}")
    folder.mkdir()
    done = project.run(python, "setup.py", "-q", "build", "--build-lib", folder, check=False, **env)
    assert (done.returncode == 0) == check, done.stdout
    return Built(folder, done.stdout)


def assert_same_as_pytorch(project, python, for_pytorch):
    theirs = build(project, python, **for_pytorch)
    ours = build(project, python, CUWHEEL_TORCH="1")
    assert "cuwheel" not in theirs.log and "cuwheel: built pkg._C" in ours.log
    assert ours.facts() == theirs.facts()
    assert ours.evaluate(python, "_C.seen()") == theirs.evaluate(python, "_C.seen()")


@pytest.mark.parametrize("name", OPTIONS)
def test_the_module_is_the_one_that_pytorch_builds(project, python, for_pytorch, name):
    project.replace("setup.py", "options = {}", f"options = {OPTIONS[name]!r}")
    assert_same_as_pytorch(project, python, for_pytorch)


def test_dlink_works_also_in_toolkits_where_its_lto_fails_under_pytorch(project, python):
    options = {"dlink": True, "extra_compile_args": {"cxx": [], "nvcc": ["-rdc=true"]}}
    project.replace("setup.py", "options = {}", f"options = {options!r}")
    built = build(project, python, CUWHEEL_TORCH="1")
    assert "Function" in cuobjdump("-sass", built.binary)
    assert built.evaluate(python, "callable(_C.seen)") == "True"


@pytest.mark.parametrize("option", ["use_ninja=False", "no_python_abi_suffix=True"])
def test_the_options_of_the_command_hold(project, python, for_pytorch, option):
    project.replace("setup.py", ": BuildExtension", f": BuildExtension.with_options({option})")
    assert_same_as_pytorch(project, python, for_pytorch)


def test_a_projects_own_subclass_keeps_working(project, python, for_pytorch):
    project.replace("setup.py", "{}", "{'extra_compile_args': {'cxx': [], 'nvcc': []}}")
    project.replace("setup.py", 'commands = {"build_ext": BuildExtension}', SUBCLASS)
    assert_same_as_pytorch(project, python, for_pytorch)


def test_one_line_is_enough_and_another_checkout_uses_the_cache(project, python, copy_project):
    project.replace("setup.py", *ONE_LINE)
    first = build(project, python)
    assert first.evaluate(python, "_C.seen()[1]").startswith("_C 1 ")
    other = copy_project(project.root, "my project")
    other.env = project.env
    assert "2 of 2 from the cache" in build(other, python).log


@pytest.mark.gpu
def test_its_kernel_runs(project, python):
    built = build(project, python, CUWHEEL_TORCH="1", TORCH_CUDA_ARCH_LIST=None)
    assert built.evaluate(python, "_C.twice(21)") == "42"


def test_with_no_gpu_it_builds_for_what_pytorch_was_built_for(project, python):
    built = build(project, python, CUWHEEL_TORCH="1", TORCH_CUDA_ARCH_LIST=None, **NO_GPU)
    flags = run(python, "-c", "import torch; print(torch._C._cuda_getArchFlags())").stdout
    cubins = [name for name in images(built.binary) if name.endswith(".cubin")]
    assert cubins == sorted(f"{arch}.cubin" for arch in re.findall(r"sm_\w+", flags))
    assert "building for the architectures of PyTorch" in built.log


def test_a_cuda_home_of_another_release_is_passed_over(project, python):
    project.write("old/bin/nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.1'")
    (project.root / "old/bin/nvcc").chmod(0o755)
    built = build(project, python, CUWHEEL_TORCH="1", CUDA_HOME=project.root / "old")
    assert "passed over CUDA 11.8" in built.log and images(built.binary) == ["sm_90.cubin"]


def test_a_compile_error_is_shown_once(project, python):
    project.append("src/kernel.cu", "int broken = no_such_name;")
    log = build(project, python, False, CUWHEEL_TORCH="1", TORCH_CUDA_ARCH_LIST="8.0;9.0").log
    assert log.count('"no_such_name" is undefined') == 1 and "Traceback" not in log


def test_a_project_that_writes_its_own_ninja_file_goes_back_to_pytorch(
    project, python, for_pytorch
):
    patch = """import torch.utils.cpp_extension as builder
original = builder._write_ninja_file
builder._write_ninja_file = lambda **written: (print("mine ran"), original(**written))
options = {}"""
    project.replace("setup.py", "options = {}", patch)
    built = build(project, python, CUWHEEL_TORCH="1", **for_pytorch)
    assert "PyTorch builds this itself: _write_ninja_file" in built.log and "mine ran" in built.log
    assert images(built.binary) == ["sm_90.cubin"]


@pytest.fixture(scope="module")
def reference(copy_project, python):
    """With PyTorch's headers, through pip, and with no line changed."""
    project = copy_project(REPOSITORY / "benchmarks/reference-torch")
    pip = [python, "-m", "pip", "install", "--no-build-isolation", "--no-deps", "-t", "site", "."]
    project.run(*pip, CUWHEEL_TORCH="1")
    assert (project.root / "build/cuwheel-torch").is_dir()
    check = (project.root / "check.py").read_text()
    return lambda **env: run(python, "-c", check, cwd=project.root / "site", **env).stdout.split()


@pytest.mark.xdist_group("reference-torch")
def test_the_reference_project_works_without_a_gpu(reference):
    assert reference(**NO_GPU) == ["cpu"]


@pytest.mark.gpu
@pytest.mark.xdist_group("reference-torch")
def test_the_reference_project_works_on_the_gpu(reference):
    assert reference() == ["cpu", "cuda"]
