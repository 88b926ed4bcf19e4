"""cukernels with its cuda/ folder compiled by cuwheel's emulation, as a GPU for machines without.

This checks what the kernels compute and the order of the calls. It says nothing of races between
warps, of timing, or of NVIDIA's libraries. `python tests/emulated/emulated_gpu.py [OPTIONS]` builds
it in build/emulated and runs pytest on it.
"""

import glob
import os
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "support"))

from harness import REPOSITORY, Project, run  # noqa: E402

PYPROJECT = """
[project]
name = "cukernels"
version = "0"

[tool.setuptools]
package-dir = { "" = "python" }

[[tool.cuwheel.extension]]
name = "cukernels._core"
sources = ["csrc/bindings/*.cpp", "csrc/core/*.cpp", "csrc/cpu/*.cpp"]
cuda-sources = ["cuda/*.cu", "cuda/*.cpp"]
cpu = "emulate"
include-dirs = ["csrc", "nvtx"]
define-macros = ["CK_LAUNCH_ITEMS=16384"]
"""
SELECTION = ["--emulated-gpu", "-m", "gpu and not hardware", "-p", "no:cacheprovider"]


def headers(product):
    return next(f for site in sys.path for f in glob.glob(f"{site}/nvidia/{product}/include"))


def standin(name, library, *options):
    flags = ["-std=c++17", "-O2", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", *options]
    source = HERE / f"standin_{name}.cpp"
    run("g++", *flags, f"-Wl,-soname,{library.name}", source, "-o", library)
    return library


def build(folder):
    """Return the variables with which Python imports it."""
    with tempfile.TemporaryDirectory() as empty:
        project = Project(empty, folder / "project", REPOSITORY / "build/emulated-cache")
    for part in ("csrc", "cuda", "python"):
        shutil.copytree(REPOSITORY / part, project.root / part)
    shutil.copytree(Path(headers("nvtx"), "nvtx3"), project.root / "nvtx/nvtx3")
    for name in ("pretend.h", "ptx.cuh"):
        shutil.copy(HERE / name, project.root / "cuda")
    shutil.copy(HERE / "mma.h", project.root / "csrc")
    project.write("pyproject.toml", PYPROJECT)
    project.append("cuda/runtime.h", '#include "pretend.h"')
    claim = 'from cukernels import _core\n_core.__cuwheel__["backend"] = "cuda"'
    project.append("python/cukernels/__init__.py", claim)
    site = project.build({"cuda": "off"}).site
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])),
        "LD_PRELOAD": str(standin("cublas", folder / "libcublas.so.12", f"-I{REPOSITORY}/csrc")),
    }


if __name__ == "__main__":
    work = REPOSITORY / "build/emulated"
    shutil.rmtree(work, ignore_errors=True)
    variables = build(work)
    command = [sys.executable, "-m", "pytest", *SELECTION, *(sys.argv[1:] or ["tests/kernels"])]
    os.execve(sys.executable, command, os.environ | variables)
