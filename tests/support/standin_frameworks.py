"""Packages that answer as PyTorch and JAX do, with headers and libraries of a few lines."""

from harness import run

TORCH = {
    "__init__.py": """
import ctypes, os, types
from . import utils, version
from .version import __version__
_C = types.SimpleNamespace()
compiled_with_cxx11_abi = lambda: True
library = ctypes.CDLL(f"{__path__[0]}/lib/libc10.so")
if version.cuda:
    ctypes.CDLL(f"{__path__[0]}/lib/libc10_cuda.so")
""",
    "utils/__init__.py": "cmake_prefix_path = f'{__path__[0]}/../share/cmake'",
    "utils/cpp_extension.py": """
import torch
COMMON_NVCC_FLAGS = ["-DNO_HALF", "-DNO_BFLOAT", "--expt-relaxed-constexpr"]
include_paths = lambda: [f"{torch.__path__[0]}/include"]
library_paths = lambda: [f"{torch.__path__[0]}/lib"]
""",
    "share/cmake/Torch/TorchConfig.cmake": "set_property(TARGET torch PROPERTY CXX_STANDARD 20)",
    "include/standin.h": "namespace c10 { int add(int); int add_on_gpu(); }",
    # An empty linker script will do for a library that nothing uses.
    **{f"lib/lib{name}.so": "" for name in ("torch", "torch_cpu", "torch_cuda", "torch_python")},
}
LIBRARIES = {
    "c10": 'extern "C" { int total; } namespace c10 { int add(int n) { return total += n; } }',
    "c10_cuda": "namespace c10 { int add_on_gpu() { return 10; } }",
}


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


def install_torch(site):
    """Code that calls c10::add when it is loaded shows in `total` of `torch.library`."""
    _write(site / "torch", TORCH)
    for name, code in LIBRARIES.items():
        _write(site, {f"{name}.cpp": code})
        link = ["g++", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,lib{name}.so"]
        run(*link, f"{name}.cpp", "-o", f"torch/lib/lib{name}.so", cwd=site)


def set_torch_version(site, version, cuda):
    text = f"__version__ = {version!r}\ncuda: 'str | None' = {cuda!r}\nhip = None"
    _write(site / "torch", {"version.py": text})


def install_jax(site, version):
    files = {
        "jax/__init__.py": "from . import ffi",
        "jax/ffi.py": f"include_dir = lambda: {str(site / 'jaxlib/include')!r}",
        "jaxlib/__init__.py": f"__version__ = {version!r}",
        "jaxlib/include/standin.h": "#define ANSWER 42",
    }
    _write(site, files)
