"""CUDA C++ on the CPU, compiled by `cuwheel emulate`."""

import ctypes
import importlib.util
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cukernels._array.array import Array
from cukernels._errors import KernelError

# NVRTC's options that tune code for a GPU, and mean nothing here.
_GPU_ONLY = re.compile(
    r"--?(use_fast_math|ftz|fmad|prec-div|prec-sqrt|arch|gpu-architecture|maxrregcount|lineinfo|G"
    r"|generate-line-info|device-debug|dopt|extra-device-vectorization|restrict|default-device"
    r"|device-as-default-execution-space|Xptxas|ptxas-options)(=.*)?"
)
_SPELLINGS = {
    "--define-macro=": "-D",
    "--undefine-macro=": "-U",
    "--include-path=": "-I",
    "--pre-include=": "-include",
}
_Extent = ctypes.c_uint * 3
_Launch = ctypes.CFUNCTYPE(
    ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p
)


class _Function(ctypes.Structure):
    """cuwheel's `struct cuwheel_kernel`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("count", ctypes.c_size_t),
        ("sizes", ctypes.POINTER(ctypes.c_size_t)),
        ("launch", _Launch),
    )
    max_threads, max_shared_bytes = 1024, 48 << 10

    @property
    def parameter_sizes(self) -> list[int]:
        return [self.sizes[index] for index in range(self.count)]


def toolchain() -> object:
    """What decides the compiled library, beside its source and options."""
    if os.name == "nt":
        raise KernelError(
            "ck.compile on the CPU requires cuwheel's emulation, which does not run on Windows. "
            'Pass device="cuda", or use WSL.'
        )
    spec = importlib.util.find_spec("cuwheel")
    if spec is None or spec.origin is None:
        raise KernelError(
            "ck.compile on the CPU requires cuwheel and a C++ compiler. Install cuwheel from the "
            'builder folder of the cukernels repository, or pass device="cuda".'
        )
    files = sorted(f for f in Path(spec.origin).parent.rglob("*.*") if f.suffix != ".pyc")
    settings = {k: v for k, v in os.environ.items() if k.startswith(("CUWHEEL", "CXX", "CPP"))}
    return [(f, f.stat().st_mtime_ns) for f in files], sorted(settings.items()), platform.uname()


def _host_option(option: str) -> str:
    name, equals, value = option.partition("=")
    return _SPELLINGS.get(name + equals, name + equals) + value


def compile(source: str, options: Sequence[str]) -> bytes:
    """Return a shared library."""
    options = [_host_option(option) for option in options if not _GPU_ONLY.fullmatch(option)]
    with tempfile.TemporaryDirectory() as folder:
        text, library = Path(folder, "source.cu"), Path(folder, "source.so")
        text.write_bytes(source.encode())
        # With -m alone, a cuwheel.py in the working folder would be run instead.
        run = "import runpy, sys; sys.path[:1] = []; runpy.run_module('cuwheel', None, '__main__')"
        command = [
            sys.executable,
            "-c",
            run,
            "emulate",
            str(text),
            "-o",
            str(library),
            "--",
            *options,
        ]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            messages = done.stderr.replace(folder + os.sep, "").strip()
            raise KernelError(f"the source does not compile:\n{messages}")
        return library.read_bytes()


def _parameter_types(library: ctypes.CDLL, index: int) -> str:
    types_at = getattr(library, "cuwheel_parameter_types_at", None)
    if types_at is None:  # The first release of cuwheel does not tell.
        return ""
    types_at.restype, types_at.argtypes = ctypes.c_char_p, [ctypes.c_size_t]
    return str(types_at(index).decode())


class Library:
    """A loaded library. Like any that ctypes loads, it stays until exit."""

    def __init__(self, code: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "kernels.so")
            path.write_bytes(code)
            try:
                library = ctypes.CDLL(str(path))
            except OSError as error:
                raise KernelError(
                    f"the compiled source does not load: {error}. Define what it lacks, or point "
                    "TMPDIR at a folder from which programs may run."
                ) from None
        kernel_at = library.cuwheel_kernel_at
        kernel_at.restype, kernel_at.argtypes = ctypes.POINTER(_Function), [ctypes.c_size_t]
        self._functions: dict[str, _Function] = {}
        self._declarations: dict[str, str] = {}
        while pointer := kernel_at(index := len(self._functions)):
            name = pointer.contents.name.decode()
            symbol = f"{name}#{index}"  # Overloads share a name.
            self._functions[symbol] = pointer.contents
            self._declarations[symbol] = name + _parameter_types(library, index)

    def kernels(self) -> list[tuple[str, str]]:
        return list(self._declarations.items())

    def find(self, symbol: str) -> _Function | None:
        return self._functions.get(symbol)

    def launch(
        self,
        function: _Function,
        grid: tuple[int, ...],
        block: tuple[int, ...],
        shared_bytes: int,
        values: list[bytes],
        arrays: tuple[Array, ...],
    ) -> None:
        arguments = (ctypes.c_char_p * len(values))(*values)
        if failure := function.launch(_Extent(*grid), _Extent(*block), shared_bytes, arguments):
            raise KernelError(
                f"{function.name.decode()} failed: {failure.decode(errors='replace')}"
            )
