"""Linking NVIDIA's DLLs and prebuilt device code, by both routes, and calling them under wine."""

import json
import re
import shutil
import zipfile

import pytest

import mingw
import msvc
import pypi
import wine
from harness import Wheel

pytestmark = pytest.mark.full

NVJPEG = "nvidia-nvjpeg==13.0.1.86"
ASKS_NVJPEG = """
#include <nvjpeg.h>

const char* backend() { return "cuda"; }
int scale(int x) {
  int major = 0;
  nvjpegGetProperty(MAJOR_VERSION, &major);
  return major * x;
}
"""
# The loader would choose the CPU module, as there is no driver.
CALL = """
import glob, importlib.util, json
from cuwheel._runtime import libraries
libraries.load(json.load(open("tiny/_core/cuwheel.json"))["libraries"], 13)
spec = importlib.util.spec_from_file_location("_core", *glob.glob("tiny/_core/cuda*.pyd"))
print(importlib.util.module_from_spec(spec).scale(2))
"""


@pytest.fixture
def site(tmp_path):
    """With nvJPEG's wheel, which has no import library."""
    with zipfile.ZipFile(pypi.download(NVJPEG, "win_amd64")) as wheel:
        assert not any(name.endswith(".lib") for name in wheel.namelist())
        wheel.extractall(tmp_path / "site")
    return tmp_path / "site"


def build_on(machine, project, *sites):
    out = project.root / "dist"
    done = machine.python(
        *("-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check"),
        cwd=project.root,
        PYTHONPATH=[wine.BUILDER, *sites],
        CUDA_PATH=wine.TOOLKIT,
        CUWHEEL_ARCHS="90",
        CUWHEEL_CACHE_DIR=project.root.with_name("cache"),
    )
    return Wheel.unpack(out, done.stdout)


@pytest.mark.parametrize("route", ["cross", "cross, with library-dirs", "msvc"])
def test_a_library_is_linked_from_its_dll(tiny, site, request, route):
    (tiny.root / "src/factor.cu").unlink()
    tiny.write("src/scale.cu", ASKS_NVJPEG)
    tiny.option('cuda-libraries = ["nvjpeg"]')
    if route == "msvc":
        wheel = build_on(request.getfixturevalue("with_msvc"), tiny, site)
    elif route == "cross":
        shutil.unpack_archive(pypi.download(NVJPEG), linux := site.with_name("linux"), "zip")
        wheel = tiny.build(PYTHONPATH=linux, **mingw.variables())
    else:
        tiny.option(f'library-dirs = ["{site}/nvidia/cu13/bin/x86_64"]')
        tiny.option(f'include-dirs = ["{site}/nvidia/cu13/include"]')
        wheel = tiny.build(**mingw.variables())
    record = json.loads((wheel.site / "tiny/_core/cuwheel.json").read_text())
    assert record["libraries"] == {"nvjpeg64_13.dll": "nvidia-nvjpeg"}
    assert wine.python("-c", CALL, cwd=wheel.site, PYTHONPATH=[wine.BUILDER, site]).stdout == "26\n"


def test_device_code_in_a_static_library_is_linked(tiny, with_msvc):
    (tiny.root / "prebuilt").mkdir()
    (tiny.root / "src/factor.cu").rename(tiny.root / "factor.cu")
    nvcc = f'"{wine.path(wine.TOOLKIT / "bin/nvcc.exe")}" --use-local-env -Xcompiler /MD'
    with_msvc.in_prompt(f"{nvcc} -dc -arch=sm_90 -Isrc factor.cu -o factor.obj", cwd=tiny.root)
    librarian = msvc.CL_2022.with_name("lib.exe")
    with_msvc.run(librarian, "/out:prebuilt/factor.lib", "factor.obj", cwd=tiny.root)
    tiny.option('libraries = ["factor"]\nlibrary-dirs = ["prebuilt"]')
    wheel = build_on(with_msvc, tiny)
    (module,) = wheel.site.rglob("cuda*.pyd")
    defined = re.findall(r"FUNC +GLOBAL +\w+ +\S+ +(_Z\w+)", wine.cuobjdump("-symbols", module))
    assert {"_Z12scale_kerneli", "_Z12times_factori"} <= set(defined)


def test_the_audit_stops_a_cross_build_that_needs_the_compilers_dll(tiny):
    variables = mingw.variables()
    shared = mingw.PREFIX / "x86_64-w64-mingw32/sysroot/usr/lib/libwinpthread.dll.a"
    tiny.append("src/cpu.cpp", "#include <pthread.h>\nauto self = pthread_self();")
    tiny.option(f'extra-objects = ["{shared}"]')
    assert "needs libwinpthread-1.dll" in tiny.fail(CUWHEEL_CUDA="off", **variables)
