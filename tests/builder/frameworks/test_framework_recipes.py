"""The recipes for PyTorch and JAX, built against the real ones and then used."""

import functools
import json
import re
import shutil
import tempfile

import pytest

from frameworks import python_with
from harness import PROJECTS, REPOSITORY, UNOPTIMISED, Wheel, images, run

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
RECIPES = [
    pytest.param(name, marks=pytest.mark.xdist_group(name))
    for name in ("pytorch", "pytorch-stable", "jax")
]
# As most projects write it: pybind11 and ATen in one .cu, with headers that a small toolkit lacks.
BINDINGS = """
#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

__global__ void fill(int* x, int value) { *x = value; }

at::Tensor filled(int value, int threads) {
  at::Tensor x = at::zeros({}, at::device(at::kCUDA).dtype(at::kInt));
  fill<<<1, threads, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<int>(), value);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return x;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("filled", &filled);
  m.def("twice", [](const at::Tensor& x) { return x + x; });
}
"""


class Built:
    def __init__(self, project, package):
        self.python = python_with(package)
        out = tempfile.mkdtemp(prefix="wheel", dir=project.root.parent)
        pip = [self.python, "-m", "pip", "wheel", "-v", "--no-build-isolation", "--no-deps"]
        self.wheel = Wheel.unpack(out, project.run(*pip, "-w", out, ".", **UNOPTIMISED).stdout)
        self.root = project.root

    def run(self, code, check=True, **env):
        """The last line that it prints."""
        done = run(self.python, "-c", code, cwd=self.wheel.site, check=check, **env)
        return done.stdout.splitlines()[-1]

    def check(self, **env):
        return self.run((self.root / "check.py").read_text(), **env)

    def needed(self, backend):
        listing = run("readelf", "-d", self.wheel.binary(backend)).stdout
        assert "PATH" not in listing
        return set(re.findall(r"\[lib(torch\w*|c10\w*|cu\w+)\.so", listing))


@pytest.fixture(scope="module")
def built(copy_project):
    def build(name):
        project = copy_project(name)
        for file in ("src/twice.h", "src/twice.cu", "check.py"):
            if not (project.root / file).exists():
                shutil.copy(PROJECTS / "pytorch" / file, project.root / file)
        return Built(project, "jax" if name == "jax" else "torch")

    return functools.cache(build)


@pytest.mark.full
@pytest.mark.parametrize("name", RECIPES)
def test_it_runs_without_a_gpu(built, name):
    assert built(name).check(**NO_GPU, JAX_PLATFORMS="cpu") == "cpu"
    assert images(built(name).wheel.binary("cuda")) == ["sm_90.cubin"]
    assert "No CUDA runtime" not in built(name).wheel.log
    assert built(name).needed("cpu") <= {"c10", "torch_cpu"}


@pytest.mark.full
@pytest.mark.gpu
@pytest.mark.parametrize("name", RECIPES)
def test_it_runs_on_the_gpu(built, name):
    assert built(name).check() == "cuda"


def as_release(version):
    return f"import torch; torch.__version__ = {version!r}; import demo._ops; print('imported')"


@pytest.mark.full
@pytest.mark.xdist_group("pytorch")
def test_an_operator_is_tied_to_its_pytorch(built):
    said = built("pytorch").run(as_release("99.0"), check=False)
    assert re.match(r"ImportError: demo._ops was built with PyTorch 2\..* PyTorch 99\.0 is", said)
    assert built("pytorch").needed("cuda") == {"c10", "c10_cuda", "torch_cpu"}


@pytest.mark.full
@pytest.mark.xdist_group("pytorch-stable")
def test_the_stable_abi_serves_later_releases_of_pytorch_and_python(built):
    stable = built("pytorch-stable")
    assert "-cp310-abi3-" in stable.wheel.path.name
    assert stable.needed("cuda") - {"c10"} == {"torch_cpu", "torch_cuda"}
    record = json.loads((stable.wheel.site / "demo/_ops/cuwheel.json").read_text())
    assert record["framework"]["minimum"] == "2.10"
    assert stable.run(as_release("99.0"), **NO_GPU) == "imported"
    assert "requires 2.10 or later" in stable.run(as_release("2.9.1"), check=False)


@pytest.fixture(scope="module")
def bindings(copy_project):
    project = copy_project("pytorch")
    project.write("src/twice.cu", BINDINGS)
    project.replace("pyproject.toml", 'sources = ["src/operator.cpp"]\n', "")
    project.replace("pyproject.toml", "cpu-sources = []", 'without-gpu = "load"')
    return Built(project, "torch")


@pytest.mark.full
@pytest.mark.xdist_group("pytorch-bindings")
def test_pybind11_converts_tensors(bindings):
    code = "from demo import _ops; import torch; print(_ops.twice(torch.ones(2)).tolist())"
    assert bindings.run(code, **NO_GPU) == "[2.0, 2.0]"
    assert "torch_python" in bindings.needed("cuda") and "cudart" not in bindings.needed("cuda")


@pytest.mark.full
@pytest.mark.gpu
@pytest.mark.xdist_group("pytorch-bindings")
def test_pytorchs_check_sees_a_launch_that_failed_in_the_static_runtime(bindings):
    code = """
from demo import _ops
try:
    _ops.filled(1, 5000)
except RuntimeError as error:
    print("CUDA error" in str(error), _ops.filled(7, 1).item())
"""
    assert bindings.run(code) == "True 7"


@pytest.mark.parametrize(
    ("file", "start"),
    [
        ("pytorch/pyproject.toml", "[[tool.cuwheel"),
        ("pytorch/src/operator.cpp", ""),
        ("pytorch-stable/pyproject.toml", "[tool.distutils"),
        ("pytorch-stable/src/operator.cpp", ""),
        ("jax/pyproject.toml", "[[tool.cuwheel"),
        ("jax/src/handlers.cpp", ""),
        ("jax/demo/__init__.py", ""),
    ],
)
def test_the_documented_recipe_is_the_tested_one(file, start):
    text = (PROJECTS / file).read_text()
    assert text[text.index(start) :] in (REPOSITORY / "docs/cuwheel/recipes.md").read_text()
