"""Each way of getting device code into the module."""

import re

import pytest

from harness import EXTRA_TOOLKITS, cuobjdump, images, run

RUN = "from tiny._core import *; print(backend(), scale(21))"


def without_rdc(project):
    project.replace("src/scale.cu", "times_factor(x);", "FACTOR * x;")
    project.option("rdc = false")


def test_lto_removes_a_call_across_files_that_stays_without_it(tiny):
    linked, plain = (tiny.build(CUWHEEL_LTO=lto).binary("cuda") for lto in ("on", "off"))
    assert "CALL" not in cuobjdump("-sass", linked)
    assert "CALL" in cuobjdump("-sass", plain) and "times_factor" in cuobjdump("-sass", plain)
    assert "__nv_relfatbin" not in run("readelf", "-SW", linked, plain).stdout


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


@pytest.mark.parametrize("toolkit", [None, *EXTRA_TOOLKITS], ids=lambda p: p and p.name)
def test_each_architecture_gets_its_own_branch(tiny, toolkit):
    tiny.replace("src/factor.cu", "FACTOR * x", "x + __CUDA_ARCH__")
    tiny.replace("src/factor.cu", "__device__", "#ifdef __CUDA_ARCH__\n__device__")
    tiny.append("src/factor.cu", "#endif")
    binary = tiny.build(CUWHEEL_ARCHS="80 86 89", CUWHEEL_TOOLKIT=toolkit).binary("cuda")
    for arch in (80, 86, 89):
        assert hex(arch * 10) in cuobjdump("-sass", "-arch", f"sm_{arch}", binary)


def test_a_repeated_device_name_suggests_turning_rdc_off(tiny):
    tiny.write("src/again.cu", "__device__ int result;")
    for lto in ("on", "off"):
        assert "rdc = false" in tiny.fail(CUWHEEL_LTO=lto)
    without_rdc(tiny)
    assert images(tiny.build().binary("cuda")) == ["sm_90.cubin"]


def test_a_static_library_supplies_device_functions(tiny):
    nvcc = re.search(r" at (.+) \(from", tiny.build().log)[1]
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


@pytest.mark.parametrize("flag", ["-cuda", "--optix-ir", "--no-such-flag"])
def test_a_flag_that_changes_what_nvcc_makes_is_refused(tiny, flag):
    tiny.option(f'nvcc-args = ["{flag}"]')
    assert "nvcc-args" in tiny.fail()
