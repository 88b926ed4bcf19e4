"""Each way of getting device code into the module."""

import re

import pytest

from harness import TOOLKITS, cuobjdump, full, images, run
from plans import plan

RUN = "from tiny._core import *; print(backend(), scale(21))"


def without_rdc(project):
    project.replace("src/scale.cu", "times_factor(x);", "FACTOR * x;")
    project.option("rdc = false")


@pytest.mark.full
def test_lto_removes_a_call_across_files_that_stays_without_it(tiny):
    linked, plain = (tiny.build(CUWHEEL_LTO=lto).binary("cuda") for lto in ("on", "off"))
    assert "CALL" not in cuobjdump("-sass", linked)
    assert "CALL" in cuobjdump("-sass", plain) and "times_factor" in cuobjdump("-sass", plain)
    assert "__nv_relfatbin" not in run("readelf", "-SW", linked, plain).stdout


@pytest.mark.parametrize("mode", ["lto", *full("no-lto", "no-rdc")])
def test_the_module_holds_machine_code_ptx_or_both(tiny, mode):
    tiny.join_kernels()
    if mode == "no-rdc":
        without_rdc(tiny)
    lto = "off" if mode == "no-lto" else "auto"
    wheel = tiny.build(CUWHEEL_ARCHS="80+PTX 86-virtual 90a", CUWHEEL_LTO=lto)
    assert images(wheel.binary("cuda")) == ["sm_80.cubin", "sm_80.ptx", "sm_86.ptx", "sm_90a.cubin"]


@pytest.mark.full
def test_ptx_alone_leaves_out_the_machine_code_that_checked_the_link(tiny):
    assert images(tiny.build(CUWHEEL_ARCHS="90-virtual").binary("cuda")) == ["sm_90.ptx"]


@pytest.mark.full
@pytest.mark.parametrize("mode", ["lto", "no-lto", "no-rdc"])
@pytest.mark.parametrize(
    ("archs", "expected"),
    [
        ("80+PTX", ["sm_80.cubin", "sm_80.ptx"]),
        ("90-virtual", ["sm_90.ptx"]),
        ("86 90a", ["sm_86.cubin", "sm_90a.cubin"]),
    ],
)
def test_the_module_holds_what_was_asked_for(tiny, mode, archs, expected):
    if mode == "no-rdc":
        without_rdc(tiny)
    wheel = tiny.build(CUWHEEL_ARCHS=archs, CUWHEEL_LTO="off" if mode == "no-lto" else "auto")
    assert images(wheel.binary("cuda")) == expected


@pytest.mark.gpu
@pytest.mark.parametrize("mode", ["lto", "no-lto", "no-rdc"])
@pytest.mark.parametrize("archs", ["native", "75+PTX", "75-virtual"])
def test_machine_code_and_ptx_run(tiny, mode, archs):
    if mode == "no-rdc":
        without_rdc(tiny)
    wheel = tiny.build(CUWHEEL_ARCHS=archs, CUWHEEL_LTO="off" if mode == "no-lto" else "auto")
    assert wheel.python(RUN) == "cuda 42"


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_architectures_share_a_front_end_run_only_where_they_read_the_same(tiny, toolkit):
    tiny.join_kernels()
    ada = "#if __CUDA_ARCH__ == 890\n#define FACTOR 0x1ada\n#endif"
    tiny.replace("src/tiny.h", "FACTOR 2", "FACTOR 0x1a3b")
    tiny.replace("src/tiny.h", "once", f"once\n{ada}")
    binary = tiny.build(CUWHEEL_ARCHS="80 86 89", CUWHEEL_TOOLKIT=toolkit).binary("cuda")
    for arch, factor in {80: "0x1a3b", 86: "0x1a3b", 89: "0x1ada"}.items():
        assert factor in cuobjdump("-sass", "-arch", f"sm_{arch}", binary)
    shared = [path for path in tiny.root.glob("build/cuwheel/*/*.ltoir") if path.is_symlink()]
    assert [path.stem[-2:] for path in shared] == ["86"]


@pytest.mark.full
def test_a_repeated_device_name_in_one_link_names_the_fix(tiny):
    tiny.join_kernels()
    tiny.write("src/again.cu", "__device__ int result;")
    tiny.option("rdc = true")
    for lto in ("on", "off"):
        assert "remove rdc = true" in tiny.fail(CUWHEEL_LTO=lto)


@pytest.mark.full
def test_a_static_library_supplies_device_functions(tiny):
    nvcc = re.search(r" at (.+) \(from", plan(tiny).log)[1]
    tiny.run(
        nvcc,
        "-lib",
        "-rdc=true",
        "-arch=sm_90",
        "-Xcompiler=-fPIC",
        "src/factor.cu",
        "-o",
        "libf.a",
    )
    (tiny.root / "src/factor.cu").unlink()
    tiny.option('cuda-libraries = ["f"]\nlibrary-dirs = ["."]')
    assert "times_factor" in cuobjdump("-sass", tiny.build({"lto": "off"}).binary("cuda"))
