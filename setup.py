import sys
from pathlib import Path

from setuptools import setup

# For `python setup.py ...`; pip finds the in-tree builder through backend-path.
sys.path.insert(0, str(Path(__file__).parent / "builder" / "src"))

from cuwheel import CudaExtension

setup(
    ext_modules=[
        CudaExtension(
            "cukernels._core",
            [
                "csrc/bindings/together.cpp",
                "csrc/bindings/array_type.cpp",
                "csrc/core/**/*.cpp",
                "csrc/cpu/**/*.cpp",
            ],
            cuda_sources=["cuda/**/*.cu", "cuda/**/*.cpp"],
            cpu_sources=["csrc/nocuda/*.cpp"],
            include_dirs=["csrc", "."],
            override=[{"sources": ["cuda/search/filter/coarse_scores_wgmma.cu"], "archs": "90a"}],
        )
    ]
)
