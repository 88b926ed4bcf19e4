"""Runs the GPU tests of cukernels with cuda/ compiled by cuwheel's emulation.

    make install && python tests/kernels/emulated_gpu/run.py [--check] [PYTEST OPTIONS]

This checks what the kernels compute and the order of the calls. It says nothing of timing, or of
NVIDIA's libraries. The package is built in build/emulated. With --check it is a `check` build, in
build/checked, in which a race or a bad access fails the test.
Without --full, a test meets each value of its parameters, but not each combination.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "support"))

from harness import REPOSITORY, Project, environment  # noqa: E402
from standins import headers, standin  # noqa: E402

PYPROJECT = """
[project]
name = "cukernels"
version = "0"

[tool.setuptools]
package-dir = { "" = "python" }

[[tool.cuwheel.extension]]
name = "cukernels._core"
cuda-sources = ["cuda/**/*.cu", "cuda/**/*.cpp"]
cpu = "emulate"
include-dirs = ["csrc", "."]
define-macros = ["CK_LAUNCH_ITEMS=16384"]
nvcc-args = ["-D__CUDA_ARCH__=800"]   # as pretend.h says
override = [{ sources = ["cuda/search/filter/coarse_scores_wgmma.cu"], archs = "90a" }]
"""
HOST_SOURCES = [
    "csrc/bindings/together.cpp",
    "csrc/bindings/array_type.cpp",
    "csrc/core/**/*.cpp",
    "csrc/cpu/**/*.cpp",
]


def host_objects():
    """csrc/ as `make install` compiled it. It sees no CUDA header, so it serves unchanged.

    There are none after an edit, or if that whole build came from the cache.
    """
    objects = sorted(REPOSITORY.glob("build/cuwheel/*/cpu.o"))
    files = [path for path in (REPOSITORY / "csrc").rglob("*") if path.suffix in (".h", ".cpp")]
    included = (REPOSITORY / "csrc/bindings/together.cpp").read_text().count("#include")
    complete = len(objects) == sum(path.suffix == ".cpp" for path in files) - included
    if not complete or max(map(os.path.getmtime, files)) > min(map(os.path.getmtime, objects)):
        return []
    # The emulated cuda/ takes the place of csrc/nocuda/no_device.cpp.
    return [str(path) for path in objects if not path.parent.name.startswith("no_device")]


def build(folder, build_type):
    """Return the variables with which Python imports the package."""
    objects = host_objects()
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as empty:
        project = Project(empty, folder / "project", os.environ.get("CUWHEEL_CACHE_DIR"))
    for part in ("csrc", "cuda", "python"):
        shutil.copytree(REPOSITORY / part, project.root / part)
    shutil.copytree(Path(headers("nvtx"), "nvtx3"), project.root / "nvtx3")
    shutil.copy(HERE / "pretend.h", project.root)
    project.append("cuda/runtime/runtime.h", '#include "pretend.h"')
    project.write("pyproject.toml", PYPROJECT)
    project.option(f"extra-objects = {json.dumps(objects, ensure_ascii=False)}")
    if not objects:
        project.option(f"sources = {json.dumps(HOST_SOURCES)}")
    claim = 'from cukernels import _core\n_core.__cuwheel__["backend"] = "cuda"'
    project.append("python/cukernels/__init__.py", claim)
    # More optimisation costs more time to compile than it saves in the tests.
    site = project.build({"cuda": "off", "build-type": build_type}, CXXFLAGS="-O1").site
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])),
        "LD_PRELOAD": standin("cublas", folder / "libcublas.so.12", f"-I{REPOSITORY}/csrc"),
    }


if __name__ == "__main__":
    options = [word for word in sys.argv[1:] if word != "--check"]
    if "--check" in sys.argv:
        variables = build(REPOSITORY / "build/checked", "check")
        variables |= {k: v for k, v in os.environ.items() if k.startswith("CUWHEEL_CHECK_")}
    else:
        variables = build(REPOSITORY / "build/emulated", "release")
    pytest = [sys.executable, "-m", "pytest", "--emulated-gpu", "-o", "testpaths=tests/kernels"]
    os.execve(sys.executable, [*pytest, *options], environment(**variables))
