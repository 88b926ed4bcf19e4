"""Explaining a step that failed."""

import re

from cuwheel._run import ninja
from cuwheel._toolchain.device.nvcc.libraries import header_package

_KILLED = 128 + 9
_ONLY_CU_FILES = (
    "Only .cu files are compiled as CUDA, even with -x cu. Rename the file, or include it from "
    "a .cu file. For a header that host code shares, put the keywords under #ifdef __CUDACC__."
)
# Microsoft's tools are known by their codes, as their words are translated.
_FIXES = {
    r"Multiple definition of|symbol multiply defined": (
        "Two files that are linked together define the same device name. Make it static or rename "
        "it. If the files share no other device symbol, remove rdc = true."
    ),
    r"multiple definition of|duplicate symbol: |\bLNK2005\b": (
        "Two files define the same function or variable. Make it static or inline, or rename it."
    ),
    r"Unresolved extern function": (
        "Define that device function, or add its file to cuda-sources. One from another file needs "
        "a device link: remove rdc = false."
    ),
    r"Undefined reference to": (
        "Define that device function, or add its file to cuda-sources. If an override leaves that "
        "file out, put the call under #ifdef CUWHEEL_HAS_SM90A or the like."
    ),
    r"__(host|device|global)__. does not name a type|unknown type name .__(host|device|global)__": (
        _ONLY_CU_FILES
    ),
    r"\bC(2065|2146|4430)\b.*__(host|device|global)__": _ONLY_CU_FILES,
    r"\bLNK20(01|19)\b.*\bPyInit": (
        "No source defines the module's init function. Its name must end as the extension's does."
    ),
    r"\bLNK20(01|19)\b": (
        "Define each missing name in sources, cuda-sources or cpu-sources, or add its library to "
        "libraries. MSVC's names include the return type and const, so declarations must match."
    ),
    r"\bLNK2038\b": (
        "A prebuilt file was made for another C runtime. Python's modules require /MD: rebuild it "
        "with that, or link its release build for the DLL runtime."
    ),
    r"\bLNK1(104|181)\b.*\bpython\d+t?(_d)?\.lib": (
        "This Python has no such import library. Use a full installation of Python, and remove "
        "_DEBUG and /MDd from the flags."
    ),
    r"\bLNK1(104|181)\b": (
        "Add that file's folder to library-dirs. A library that Windows lacks belongs in setup.py, "
        "under a test of sys.platform."
    ),
    r"\bC1083\b.*\b(corecrt|io|stdio|stddef|basetsd|windows)\.h|\bLNK1158\b": (
        "Add a Windows SDK in Visual Studio Installer."
    ),
    r"\bC1083\b.*\b(unistd|pthread|dlfcn|sys/(mman|time))\.h": (
        "Windows has no such header. Put what uses it under #ifndef _WIN32."
    ),
    r"No space left on device": "The disk is full. Free some space there or in TMPDIR.",
    r"fatal error: Python\.h": "Install Python's headers (python3-dev or python3-devel).",
    r"fatal error: '?(thrust/(?!system/cuda)|cuda/std/)": (
        "Without a toolkit, those headers come from PyPI, on Linux: pip install nvidia-cuda-cccl, "
        "or add that to build-system.requires."
    ),
    r"(fatal error: |\bC1083\b.*\W)(pybind11|nanobind|numpy)/": (
        "Add that package to build-system.requires."
    ),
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
        for header in re.findall(r"(?:fatal error: '?|\bC1083\b.*?)([\w/]+\.\w+)", output)
        if (wheel := header_package(header, 13))
    ]
