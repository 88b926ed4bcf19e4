"""CUDA for the host compiler: headers in `include`, and a rewrite of what is not C++.

A source is preprocessed against the headers, rewritten, and compiled. Builds run the rewriter in a
bare Python, so this package imports only the standard library.
"""

import os

FOLDER = os.path.dirname(os.path.abspath(__file__))
INCLUDE = os.path.join(FOLDER, "include")
REWRITTEN, VARIABLES = "cpu.ii", "variables.txt"
"""In the driver's folder: what the compiler reads, and the symbols of the device variables."""

LIBRARIES = ("cublas", "curand")
"""NVIDIA's libraries that the headers replace."""
HOST_FLAGS = (
    *("-DCUWHEEL_EMULATED", "-isystem", INCLUDE),
    "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP",
    "-DCCCL_DISABLE_FP16_SUPPORT",  # It reaches into NVIDIA's own __half.
    "-DCCCL_DISABLE_NVTX",  # It would take our NVTX for the whole of NVIDIA's.
)
"""For every source of an emulated module."""
CODE_FLAGS = ("-fno-strict-aliasing", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off")
"""Kernels reinterpret memory freely, have no errno or traps, and should round alike everywhere."""
PREPROCESS = (
    "-E",
    "-DCUWHEEL_REWRITE",
    "-include",
    os.path.join(INCLUDE, "cuda_runtime.h"),
    "-include",
    os.path.join(INCLUDE, "cuwheel", "passes.h"),
    "-x",
    "c++",
)
