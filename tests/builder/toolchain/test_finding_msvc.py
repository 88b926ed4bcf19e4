"""Which Visual Studio and toolkit a build on Windows chooses, under wine."""

import shutil

import pytest

import msvc
import wine

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("msvc")]

CHOOSE = """
import os
from cuwheel._build.settings import load_settings
from cuwheel._cache import Cache
from cuwheel._messages import UserError
from cuwheel._toolchain.choose import choose
try:
    chosen = choose(load_settings({}), os.environ, Cache(None))
    print(*chosen.notices, chosen.reason, f"lto={chosen.lto}", chosen.host.version, sep="\\n")
except UserError as error:
    print("error:", error)
"""
BOTH = "2022 2026"


@pytest.fixture
def choose(with_msvc):
    def said(cwd=with_msvc.drive_d, **variables):
        return with_msvc.python(
            "-c", CHOOSE, cwd=cwd, CUWHEEL_ARCHS="90", **variables
        ).stdout.strip()

    return said


def prompt(cl, architecture="x64"):
    """What a developer prompt sets."""
    headers = [msvc.HOME / "include" / name for name in ("", "msvcrt", "windows")]
    return {"PATH": cl.parent, "INCLUDE": headers, "VSCMD_ARG_TGT_ARCH": architecture}


def test_the_newest_is_taken_unless_nvcc_refuses_it(choose):
    assert choose(STAND_IN_STUDIOS=BOTH).endswith("MSVC 19.50.35717")
    said = choose(STAND_IN_STUDIOS=BOTH, CUDA_PATH=wine.TOOLKIT)
    assert "(MSVC 19.50.35717): unsupported Microsoft Visual Studio version" in said
    assert said.endswith("lto=True\nMSVC 19.44.35207")


def test_the_error_says_what_to_install(choose):
    assert "Install Microsoft C++ Build Tools" in choose(STAND_IN_STUDIOS=" ")
    said = choose(STAND_IN_STUDIOS="2026", CUDA_PATH=wine.TOOLKIT)
    assert "add the MSVC build tools of Visual Studio 2022" in said


def test_a_toolkit_that_nobody_chose_does_not_stop_a_build(with_msvc):
    variables = {"STAND_IN_STUDIOS": "2026", "CUDA_PATH": wine.TOOLKIT}
    project = with_msvc.project("tiny")
    log = project.build(**variables, CUWHEEL_CUDA="auto").log
    assert "add the MSVC build tools of Visual Studio 2022" in log and "building for the CPU" in log
    assert "Visual Studio 2022" in project.fail(**variables, CUWHEEL_CUDA="require")


def test_an_open_prompt_counts_if_it_is_for_this_processor(choose):
    assert choose(STAND_IN_STUDIOS=BOTH, **prompt(msvc.CL_2022)).endswith("19.44.35207")
    assert choose(STAND_IN_STUDIOS=BOTH, **prompt(msvc.CL_2022, "x86")).endswith("19.50.35717")


def test_distutils_use_sdk_allows_no_search(choose):
    assert "only the cl.exe on PATH counts" in choose(DISTUTILS_USE_SDK=1)
    assert choose(DISTUTILS_USE_SDK=1, PATH=msvc.CL_2026.parent).endswith("19.50.35717")


def test_a_named_compiler_is_never_substituted(choose):
    named = f'"{wine.path(msvc.CL_2026)}" /W4'
    assert choose(CUWHEEL_HOST_COMPILER=named).endswith("19.50.35717")
    said = choose(NVCC_CCBIN=msvc.CL_2026.parent, CUDA_PATH=wine.TOOLKIT)
    assert "does not work with the host compiler that NVCC_CCBIN names" in said
    assert "does not exist" in choose(CUWHEEL_HOST_COMPILER=r"D:\absent\cl.exe")
    assert choose(CXX="g++").endswith("19.44.35207")


def test_each_place_of_a_toolkit_is_searched(choose, with_msvc):
    assert "(from PATH)" in choose(PATH=wine.TOOLKIT / "bin")
    assert "(from NVIDIA's wheels)" in choose(PYTHONPATH=[wine.BUILDER, wine.TOOLKIT_SITE])
    installer = with_msvc.prefix / "drive_c/Program Files/NVIDIA GPU Computing Toolkit"
    (installer / "CUDA").mkdir(parents=True)
    (installer / "CUDA/v13.0").symlink_to(wine.TOOLKIT)
    try:
        assert "(from a system folder)\nlto=True" in choose()
    finally:
        shutil.rmtree(installer)


def test_condas_layout_builds(with_msvc, choose):
    """As conda-forge lays CUDA 12 out, with the files of NVIDIA's wheels."""
    project = with_msvc.project("tiny")
    library = project.root / "cønda env/Library"
    shutil.copytree(wine.TOOLKIT, library)
    for path in (*library.glob("lib/x64/*"), *library.glob("bin/x86_64/nvvm*")):
        path.rename(library / ("lib" if path.suffix == ".lib" else "nvvm/bin") / path.name)
    profile = (library / "bin/nvcc.profile").read_text()
    (library / "bin/nvcc.profile").write_text(f'{profile}\nLIBRARIES += "/LIBPATH:$(TOP)/lib"\n')
    assert "(from conda)\nlto=True" in choose(CONDA_PREFIX=library.parent)
    assert "90, LTO" in project.build(CUWHEEL_TOOLKIT="cønda env/Library").log


def test_a_folder_that_nvcc_cannot_name_is_refused(choose, with_msvc):
    (with_msvc.drive_d / "日本").mkdir()
    said = choose(cwd=with_msvc.drive_d / "日本", CUDA_PATH=wine.TOOLKIT, PYTHONUTF8=1)
    assert "letters outside the system's code page" in said
