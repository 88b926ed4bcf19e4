"""CUDA 13.5 from PyPI, with what it adds to fat binaries."""

import sys

import pytest

from cuwheel._binary import elf
from cuwheel._binary.compatibility import GENERATIONS, Code
from cuwheel._config.settings import merge_settings
from cuwheel._toolchain.device.nvcc import find
from dumps import dumped_images
from harness import REPOSITORY, cuobjdump, images, run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("newest-toolkit")]

RELEASE = "13.5"
KERNELS = """
#include <cuda_tile.h>
__tile_global__ void tiled(int* p) { *p = 2; }
__global__ void plain(int* p) { *p = 1; }
"""


@pytest.fixture(scope="module")
def nvcc():
    site = REPOSITORY / ".toolkits" / "extra" / f"pypi-{RELEASE}"
    if not (site / "ready").exists():
        toolkit = find.pip_requirement(merge_settings({"toolkit-version": RELEASE}, {}, {}))
        pip = [sys.executable, "-m", "pip", "install", "--upgrade", "--target", site]
        run(*pip, toolkit, f"cuda-toolkit[tileiras]=={RELEASE}.*")
        (site / "ready").touch()
    return site / "nvidia/cu13/bin/nvcc"


def test_it_builds_with_lto_and_both_modules_load(tiny, nvcc, machine):
    wheel = tiny.build(CUWHEEL_TOOLKIT=nvcc, CUWHEEL_ARCHS="80+PTX 107", CUWHEEL_LTO="on")
    binary = wheel.binary("cuda")
    assert f"using CUDA {RELEASE}" in wheel.log
    assert images(binary) == ["sm_107.cubin", "sm_80.cubin", "sm_80.ptx"]
    assert "CALL" not in cuobjdump("-sass", binary)
    assert "PATH)" not in run("readelf", "-d", binary).stdout
    for gpu, backend in ((107, "cuda"), ("", "cpu")):
        assert wheel.python("import tiny._core as m; print(m.backend())", **machine(gpu)) == backend


def test_inspect_knows_each_architecture(nvcc):
    listed = run(nvcc, "--list-gpu-code").stdout.split()
    assert "sm_107" in listed and set(listed) <= {f"sm_{gpu}" for gpu in GENERATIONS}


@pytest.mark.parametrize("flags", [[], ["--concat"], ["--concat", "-rdc=true"]], ids=" ".join)
def test_tile_and_concatenated_images_are_those_that_cuobjdump_lists(nvcc, tmp_path, flags):
    (tmp_path / "k.cu").write_text(KERNELS)
    codes = [f"-gencode=arch=compute_{a},code=[sm_{a},compute_{a}]" for a in (80, 90)]
    run(nvcc, "-std=c++20", "--enable-tile", *flags, *codes, "-c", "k.cu", cwd=tmp_path)
    with (tmp_path / "k.o").open("rb") as file:
        found = elf.read(file).images
    assert sorted((i.kind, str(i.arch)) for i in found) == dumped_images(tmp_path / "k.o")
    assert "tile" in {image.kind for image in found}
    code = Code(found)
    assert (code.outcome(120, has_cpu=False), code.partly(120)) == ("ptx", False)
