import os

import torch
from setuptools import setup
from torch.utils import cpp_extension

from cuwheel import CudaExtension

if torch.version.cuda:
    os.environ.setdefault("CUWHEEL_TOOLKIT_VERSION", torch.version.cuda.partition(".")[0])
else:
    os.environ.setdefault("CUWHEEL_CUDA", "off")

operator = CudaExtension(
    "demo._ops",
    ["src/operator.cpp", "src/kernel.cu"],
    cpu_sources=[],
    include_dirs=cpp_extension.include_paths(),
    library_dirs=cpp_extension.library_paths(),
    libraries=["c10", "torch_cpu"],
    cuda_libraries=["c10_cuda"],
    define_macros=[f"_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"],
    extra_compile_args=["-std=c++20"],
    nvcc_args=["-std=c++20", "--expt-relaxed-constexpr"],
    preload=["torch"],
)
setup(ext_modules=[operator])
