"""NVRTC, which needs no GPU, and ck.load_module on what it writes."""

import re
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import cukernels as ck
from cukernels._kernels.image import checked_image

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no NVRTC")

SOURCE = """
#include <cuda_fp16.h>
__device__ float table[1 << 20];
extern "C" __global__ void twice(__half* x) {
  __shared__ float room[8192];
  room[threadIdx.x] = __half2float(x[threadIdx.x]) + table[threadIdx.x];
  __syncthreads();
  x[threadIdx.x ^ 1] = __float2half(2 * room[threadIdx.x ^ 1]);
}
"""


def nvrtc(capability):
    from cukernels._kernels.nvrtc import Nvrtc

    return Nvrtc(13_000, capability)


def fatbin(ptx):
    """One uncompressed entry of PTX. Only its lengths are meant to be right."""
    entry = struct.pack("<HHIQ", 1, 0x101, 64, len(ptx)).ljust(64, b"\0") + ptx
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


def test_a_known_gpu_gets_machine_code_and_a_newer_one_ptx():
    assert nvrtc((9, 0)).compile(SOURCE, []).startswith(b"\x7fELF")
    assert b".entry twice" in nvrtc((99, 0)).compile(SOURCE, [])
    assert b".target sm_80" in nvrtc((9, 0)).compile(SOURCE, ["-arch=compute_80"])


def test_a_compile_error_carries_the_log():
    with pytest.raises(ck.KernelError, match=r'source\.cu\(2\): error: identifier "nope"'):
        nvrtc((9, 0)).compile("__global__ void f() {\n nope(); }", [])


def test_a_header_that_the_first_runtime_lacks_comes_from_the_next(monkeypatch, tmp_path):
    compiler, folders = nvrtc((9, 0)), [tmp_path / "wheel", tmp_path / "toolkit"]
    for folder in folders:
        folder.mkdir()
        (folder / "cuda_runtime_api.h").write_text(f"CUDART_VERSION {compiler.version[0]}000")
    (folders[1] / "rare.h").touch()
    monkeypatch.setattr(ck._devices.libraries, "folders", lambda _: folders)
    assert compiler.compile("#include <rare.h>", [])


def test_a_path_and_a_macro_may_hold_letters_beyond_ascii(tmp_path):
    (folder := tmp_path / "é").mkdir()
    (folder / "own.h").write_text('static_assert(sizeof(TEXT) == 4, "three bytes of UTF-8");')
    assert nvrtc((9, 0)).compile("#include <own.h>", [f"-I{folder}", '-DTEXT="文"'])


@pytest.mark.windows
def test_a_folder_that_nvrtc_cannot_spell_is_named(tmp_path):
    (folder := tmp_path / "ᚠ").mkdir()  # No code page has runes.
    (folder / "own.h").touch()
    with pytest.raises(ck.KernelError, match="ᚠ, whose letters Windows' code page lacks"):
        nvrtc((9, 0)).compile("#include <own.h>", [f"-I{folder}"])


@pytest.mark.windows
@pytest.mark.parametrize(
    ("variable", "folder"),
    [("CUDA_PATH", "bin"), ("CUDA_PATH_V13_0", "bin/x64"), ("CONDA_PREFIX", "Library/bin")],
)
def test_the_dlls_of_a_toolkit_are_sought(variable, folder, monkeypatch, tmp_path):
    (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv(variable, str(tmp_path))
    assert tmp_path / folder in map(Path, ck._devices.libraries.folders("lib"))


@pytest.mark.windows
def test_symbols_that_the_native_module_leaves_get_their_cpp_names():
    source = """
        namespace shapes { template <class T> __global__ void reverse(T*) {} }
        template __global__ void shapes::reverse<float>(float*);
        __global__ void count(long long) {}
    """
    symbols = re.findall(r"\.entry (\w+)", nvrtc((99, 0)).compile(source, []).decode())
    loaded = SimpleNamespace(kernels=lambda: [(symbol, symbol) for symbol in symbols])
    # pycxxfilt requires Python 3.11.
    names = ["count", "shapes::reverse<float>"] if sys.version_info >= (3, 11) else sorted(symbols)
    assert repr(ck.Module(loaded, 0)) == f"<Module on cuda:0: {', '.join(names)}>"


def test_a_missing_nvrtc_names_the_package(monkeypatch):
    monkeypatch.setattr(ck._devices.libraries, "load", lambda *_: None)
    with pytest.raises(ck.KernelError, match="pip install nvidia-cuda-nvrtc-cu12"):
        nvrtc((6, 0))


@pytest.mark.parametrize("capability", [(7, 5), (9, 0), (12, 0)])
def test_whole_images_pass_and_every_cut_is_refused(capability):
    for image in (nvrtc(capability).compile(SOURCE, []), fatbin(b".version 7.0\n" * 9)):
        assert checked_image(image, "it") == image
        for length in range(4, len(image), 37):
            with pytest.raises(ValueError, match="cut short"):
                ck.load_module(image[:length])


def test_what_is_not_device_code_is_named(tmp_path):
    for code, error, message in [
        (SOURCE.encode(), ValueError, r"not PTX.*ck\.compile"),
        (SOURCE, ValueError, "a string is a path"),
        (b"", ValueError, "not PTX"),
        (sys.executable, ValueError, "program for the host"),
        (tmp_path / "missing.ptx", FileNotFoundError, r"missing\.ptx"),
        (7, TypeError, "a path or bytes"),
    ]:
        with pytest.raises(error, match=message):
            ck.load_module(code)
    with pytest.raises(ck.NoDeviceError, match="only on a GPU"):
        ck.load_module(b".version 7.0\n", device="cpu")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ptx_from_a_windows_editor_is_read(encoding):
    saved = ".version 7.0\r\n.target sm_60\r\n".encode(encoding)
    assert checked_image(saved, "it") == b".version 7.0\n.target sm_60\n"


@pytest.mark.gpu
@pytest.mark.hardware
def test_cubin_and_ptx_run_from_bytes_and_from_files(tmp_path):
    compiler = nvrtc(ck.Device().compute_capability)
    for options in ([], [f"-arch={compiler.target.replace('sm', 'compute')}"]):
        (tmp_path / "code").write_bytes(image := compiler.compile(SOURCE, options))
        x = ck.ones(4, dtype="f2")
        for code in (image, tmp_path / "code"):
            ck.load_module(code)["twice"].launch(1, 4, x)
        np.testing.assert_array_equal(x, [4] * 4)
    with pytest.raises(ck.KernelError, match=r"(?s)failed to load.*line 3"):
        ck.load_module(b".version 7.0\n.target sm_60\nnonsense\n")
