"""NVIDIA's libraries and prebuilt device code for Windows, in folders laid out like NVIDIA's."""

import os
from types import SimpleNamespace

import pytest

from cuwheel._build import prebuilt
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._toolchain.device.nvcc.libraries import at_run_time, find_library

FILES = """
toolkit/lib/x64/cuda.lib toolkit/lib/x64/cufft.lib toolkit/bin/x64/cufft64_12.dll
toolkit/bin/x86_64/curand64_10.dll
own/CUSPARSE.LIB
site/nvidia/cu13/bin/x86_64/cublas64_13.dll site/nvidia/cu13/bin/x86_64/cublasLt64_13.dll
site/nvidia/cu13/bin/x86_64/cufft64_12.dll site/nvidia/cu13/bin/x86_64/cusparse64_12.dll
site/nvidia/cu13/bin/x86_64/nvJitLink_130_0.dll site/nvidia/cu13/bin/x86_64/cupti64_2025.3.1.dll
site/nvidia/cu13/bin/x86_64/nvrtc64_130_0.alt.dll site/nvidia/cu13/bin/x86_64/nvrtc64_130_0.dll
site/nvidia/cu13/bin/x86_64/nvrtc-builtins64_130.dll
site/nvidia/cudnn/bin/cudnn64_9.dll site/nvidia/cudnn/bin/cudnn_adv64_9.dll
site/nvidia_cudnn_cu13-9.0.dist-info/RECORD
site/nvidia/nvjpeg/bin/nvjpeg64_12.dll site/nvidia_nvjpeg_cu12-12.4.dist-info/RECORD
"""


@pytest.fixture
def find(tmp_path, monkeypatch):
    for name in FILES.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    toolkit = SimpleNamespace(
        nvcc=SimpleNamespace(release=(13, 0), version="13.0"),
        root=f"{tmp_path}/toolkit",
        library_dirs=(f"{tmp_path}/toolkit/lib/x64",),
    )
    host = SimpleNamespace(system="windows", find_file=lambda name: None)
    target = Target("a._core", library_dirs=(f"{tmp_path}/own", f"{tmp_path}/absent"))
    return lambda name: find_library(name, target, toolkit, host)


@pytest.mark.parametrize(
    "name, file, in_wheel",
    [
        ("cuda", "cuda.lib", False),
        ("cufft", "cufft.lib", False),
        ("curand", "curand64_10.dll", False),
        ("cusparse", "CUSPARSE.LIB", False),
        ("cublas", "cublas64_13.dll", True),
        ("cublasLt", "cublasLt64_13.dll", True),
        ("nvJitLink", "nvJitLink_130_0.dll", True),
        ("nvrtc", "nvrtc64_130_0.dll", True),
        ("cupti", "cupti64_2025.3.1.dll", True),
        ("cudnn", "cudnn64_9.dll", True),
    ],
)
def test_a_library_is_its_import_library_or_else_its_dll(find, name, file, in_wheel):
    library = find(name)
    assert (os.path.basename(library.path), library.in_wheel) == (file, in_wheel)


@pytest.mark.parametrize(
    "name, fix",
    [
        ("nvjpeg", "Add nvidia-nvjpeg to build-system.requires"),
        ("nccl", "NVIDIA does not make for Windows"),
        ("cubals", "cublas"),
    ],
)
def test_a_missing_library_is_named_with_its_fix(find, name, fix):
    with pytest.raises(UserError, match=f"a._core needs {name}.*{fix}"):
        find(name)


def test_each_of_nvidias_dlls_has_its_wheel():
    needed = ("KERNEL32.dll", "nvcuda.dll", "cublasLt64_12.dll", "nvJitLink_120_0.dll")
    assert at_run_time((*needed, "nvrtc64_120_0.dll"), 12) == {
        "cublasLt64_12.dll": "nvidia-cublas-cu12",
        "nvJitLink_120_0.dll": "nvidia-nvjitlink-cu12",
        "nvrtc64_120_0.dll": "nvidia-cuda-nvrtc-cu12",
    }


@pytest.mark.parametrize(
    "options, found",
    [
        ({"libraries": ("device", "host"), "library_dirs": ("lib",)}, ["lib/device.lib"]),
        ({"libraries": ("gnu",), "extra_link_args": ("-Llib",)}, ["lib/libgnu.a"]),
        ({"extra_link_args": ("/LIBPATH:lib", "device.lib", "cudadevrt.lib")}, ["lib/device.lib"]),
        ({"extra_objects": ("lib/UNIT.OBJ", "lib/host.lib")}, ["lib/UNIT.OBJ"]),
        ({"libraries": ("cudadevrt",), "library_dirs": ("lib",)}, []),
        ({"extra_objects": ("lib/UNIT.OBJ",), "rdc": False}, []),
    ],
)
def test_prebuilt_device_code_is_found_as_the_linker_finds_it(
    tmp_path, monkeypatch, options, found
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/host.lib").write_bytes(b".nv_fatbin\0")
    for name in ("device.lib", "libgnu.a", "UNIT.OBJ", "cudadevrt.lib"):
        (tmp_path / "lib" / name).write_bytes(b"__nv_relfatbin\0")
    assert prebuilt.relocatable(Target("a", **options), (), (), windows=True) == found
