"""The whole job on a project of the usual kind: pybind11, Thrust, CUB, calls across files."""

import re

import pytest

from harness import EXTRA_TOOLKITS, REFERENCE, UNOPTIMISED, cuobjdump, exports, images, run

pytestmark = pytest.mark.xdist_group("reference")

CHECK = (REFERENCE / "check.py").read_text()
SMOOTH_KERNEL = "_ZN7refproj13smooth_kernelEPKfPfli"


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((None, "80+PTX"), id="sm_80"),
        pytest.param((None, None), id="default", marks=pytest.mark.full),
        *(pytest.param((p, None), id=p.name, marks=pytest.mark.full) for p in EXTRA_TOOLKITS),
    ],
)
def choice(request):
    return dict(zip(("CUWHEEL_TOOLKIT", "CUWHEEL_ARCHS"), request.param, strict=True))


@pytest.fixture(scope="module")
def wheel(choice, copy_project):
    flags = UNOPTIMISED if choice["CUWHEEL_ARCHS"] else {}
    return copy_project(REFERENCE).build(**choice, **flags)


def test_it_holds_the_architectures_asked_for_or_the_toolkits_default_ones(wheel, choice):
    if choice["CUWHEEL_ARCHS"]:
        archs = [80]
    elif int(re.search(r"using CUDA (\d+)", wheel.log)[1]) >= 13:
        archs = [75, 80, 86, 89, 90]
    else:
        archs = [60, 70, 75, 80, 86, 89, 90]
    assert images(wheel.binary("cuda")) == [
        *(f"sm_{n}.cubin" for n in archs),
        f"sm_{archs[-1]}.ptx",
    ]


def test_lto_inlines_across_files_in_machine_code_and_ptx(wheel):
    for dump in ("-sass", "-ptx"):
        code = cuobjdump(dump, wheel.binary("cuda"))
        assert SMOOTH_KERNEL in code and "clamp_index" not in code


def test_it_needs_no_toolkit_and_exports_only_its_entry(wheel):
    for backend in ("cpu", "cuda"):
        assert exports(wheel.binary(backend)) == ["PyInit__core"]
        described = run("readelf", "-SWd", wheel.binary(backend)).stdout
        assert not re.search(r"__nv_relfatbin|libcuda|RUNPATH|RPATH", described)


def test_it_agrees_with_numpy_without_a_gpu(wheel):
    assert wheel.python(CHECK, CUDA_VISIBLE_DEVICES="") == "cpu"


@pytest.mark.gpu
def test_it_agrees_with_numpy_on_the_gpu(wheel):
    assert wheel.python(CHECK) == "cuda"


def test_the_module_goes_by_its_declared_name(wheel):
    code = """
import pickle, sys, refproj._core as core
from refproj._core import sort
assert pickle.loads(pickle.dumps(sort)) is sort and sys.modules["refproj._core"] is core
print(core.__name__, core.__spec__.name, sort.__module__, sorted(core.__cuwheel__))
print([name for name in sys.modules if name.startswith("refproj._core.")])
"""
    names = "refproj._core refproj._core refproj._core"
    assert wheel.python(code) == f"{names} ['archs', 'backend', 'reason', 'toolkit']\n[]"
