"""Explaining a step that failed."""

import re

from cuwheel._run import ninja
from cuwheel._toolchain.device.nvcc.libraries import header_package

_KILLED = 128 + 9
_FIXES = {
    r"Multiple definition of|symbol multiply defined": (
        "Two files that are linked together define the same device name. Make it static or rename "
        "it. If the files share no other device symbol, remove rdc = true."
    ),
    r"multiple definition of": (
        "Two files define the same function or variable. Make it static or inline, or rename it."
    ),
    r"Unresolved extern function": (
        "A device function from another file needs a device link: remove rdc = false."
    ),
    r"Undefined reference to": (
        "Define that device function, or add its file to cuda-sources. If an override leaves that "
        "file out, put the call under #ifdef CUWHEEL_HAS_SM90A or the like."
    ),
    r"__(host|device|global)__. does not name a type|unknown type name .__(host|device|global)__": (
        "Only .cu files are compiled as CUDA, even with -x cu. Rename the file, or include it from "
        "a .cu file. For a header that host code shares, put the keywords under #ifdef __CUDACC__."
    ),
    r"No space left on device": "The disk is full. Free some space there or in TMPDIR.",
    r"fatal error: Python\.h": "Install Python's headers (python3-dev or python3-devel).",
    r"fatal error: '?(thrust/(?!system/cuda)|cuda/std/)": (
        "Without a toolkit, those headers come from PyPI, on Linux: pip install nvidia-cuda-cccl, "
        "or add that to build-system.requires."
    ),
    r"fatal error: (pybind11|nanobind|numpy)/": "Add that package to build-system.requires.",
}


def explain(failure: ninja.Outcome, jobs: int) -> str:
    output = ninja.log(failure.task, failure.step).rstrip()
    label = failure.task.label
    if failure.status == _KILLED or "Killed signal terminated" in output:
        fewer = f", or set CUWHEEL_JOBS below {jobs}" if jobs > 1 else ""
        return (
            f"the compiler was killed while building {label}, most likely for lack of memory. "
            f"Give the build more memory{fewer}."
        )
    fixes = [fix for pattern, fix in _FIXES.items() if re.search(pattern, output)]
    if not failure.task.advice:
        fixes += _missing_nvidia_header(output)
    script = f"{failure.task.stem(failure.step)}.{ninja.system.SCRIPT}"
    ending = fixes[:1] or [f"{failure.task.advice} The command is in {script}.".lstrip()]
    return "\n".join([f"building {label} failed:", output or f"status {failure.status}", *ending])


def _missing_nvidia_header(output: str) -> list[str]:
    return [
        f"{header} is in NVIDIA's {wheel} for CUDA 13, and {header_package(header, 12)} for "
        "CUDA 12. Add the one for your toolkit to build-system.requires; without build isolation, "
        "install it. Only the CUDA module sees it: include it from cuda-sources, or under "
        "#ifdef CUWHEEL_WITH_CUDA."
        for header in re.findall(r"fatal error: '?([\w/]+\.\w+)", output)
        if (wheel := header_package(header, 13))
    ]
