"""Builds on Windows: wine runs the real nvcc.exe, with a stand-in for Visual Studio."""

import json
import re
import shutil
import sys

import pytest

import wine
from harness import PROJECTS, run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("msvc")]

PIP_WHEEL = ("-m", "pip", "wheel", "-v", "--no-deps", "-w", "dist", ".")
FACTS = "import json, sums._core as c; print(json.dumps([c.__cuwheel__['backend'], *c.facts()]))"
GREETING = "a, b & ^c %PATH% \\ ü"
NO_DRIVER = 35


def images(path, *options):
    return sorted(
        re.findall(r"sm_\w+\.(?:cubin|ptx)", wine.cuobjdump(*options, "-lelf", "-lptx", path))
    )


def pe_names(path):
    """Its exports and the DLLs that it imports, by binutils."""
    said = run("objdump", "-p", path).stdout
    exports = re.findall(r"^\t\[ *\d+\] (\w+)$", said, re.M)
    return set(exports) - {"NvOptimusEnablementCuda"}, set(re.findall(r"DLL Name: (\S+)", said))


def compiled(built):
    return set(re.findall(r"\] (src/.*)", built.log))


@pytest.fixture(scope="module")
def sums(with_msvc):
    project = with_msvc.project("plain_api", "my prøject, 100% & co")
    (project.root / "src/shift.cu").rename(project.root / "src/shift, 5% & ^é.cu")
    project.env["CUWHEEL_ARCHS"] = "80 90+PTX"
    return project


@pytest.fixture(scope="module")
def first(sums):
    return sums.wheel_from(*PIP_WHEEL, "--no-build-isolation")


def test_pip_builds_both_modules_without_a_developer_prompt(first):
    assert "sums-1.0-cp311-cp311-win_amd64.whl" in first.log
    assert re.search(r"CUDA module \(.* MB, 80 90\+PTX, LTO\)", first.log)
    assert json.loads(first.python(FACTS)) == ["cpu", 0, 202002, GREETING, GREETING]
    # The loader would not choose it without a driver.
    shutil.copy(first.file("cuda.*.pyd"), first.site / "_core.pyd")
    facts = json.loads(first.python("import json, _core; print(json.dumps(_core.facts()))"))
    assert facts == [NO_DRIVER, 202002, GREETING, GREETING]


def test_cuobjdump_finds_machine_code_after_lto_and_ptx_for_later_gpus(first):
    module = first.file("cuda.*.pyd")
    assert images(module) == ["sm_80.cubin", "sm_90.cubin"]
    assert images(module, "-all").count("sm_90.ptx") == 3
    # Across files, only LTO inlines it.
    symbols = wine.cuobjdump("-symbols", module)
    assert "scale" in symbols and "shift" in symbols and "affine" not in symbols


def test_the_chatter_of_microsofts_tools_is_no_warning(first):
    assert not re.search(r"^\s*\S+\.(cu|cpp|c|obj|stub)$|Bibliothek|warning D", first.log, re.M)


def test_only_what_an_edit_touches_is_compiled_again(sums, first):
    again = sums.build()
    assert "7 of 7 from the cache" in again.log and not compiled(again)
    sums.replace("include/factor.h", "3", "5")
    assert compiled(sums.build()) == {"src/shared.cu"}


def test_the_variable_cl_reaches_the_compiler_and_the_cache(with_msvc):
    project = with_msvc.project("tiny")
    project.env |= {"CUDA_PATH": None}
    project.option('include-dirs = ["src"]')
    code = "import tiny._core as c; print(c.__cuwheel__['reason'], c.scale(1))"
    assert project.build().python(code).endswith("no CUDA toolkit was found 2")
    assert project.build(CL="/DFACTOR=9").python(code).endswith(" 9")
    # A new header hides the one that was read.
    project.write("src/Python.h", "#error hidden")
    assert "hidden" in project.fail()


def test_a_forced_header_is_read_once_and_g_shares_no_database(with_msvc):
    project = with_msvc.project("tiny")
    project.write("forced.h", "#pragma once\nstruct Forced {};\n#define FACTOR 7\n")
    project.option('nvcc-args = ["-g"]')
    options = {"CXXFLAGS": "-include forced.h", "STAND_IN_LOG": project.root / "build.log"}
    assert project.build(**options).python("import tiny._core as c; print(c.scale(1))") == "7"
    commands = (project.root / "build.log").read_text()
    assert '"-Z7"' in commands and '"-Zi"' not in commands
    assert not compiled(project.build(**options))
    project.replace("forced.h", "7", "8")
    assert any(name.endswith(".cu") for name in compiled(project.build(**options)))


def test_a_command_of_any_length_builds(with_msvc):
    project = with_msvc.project("tiny")
    project.join_kernels()
    macros = [f"UNUSED_{number}={'x' * 100}" for number in range(400)]
    project.option(f"define-macros = {[*macros, 'FACTOR=4']}")
    assert project.build().python("import tiny._core as c; print(c.scale(1))") == "4"


def test_libraries_abi3_overrides_and_repeated_device_names(with_msvc):
    built = with_msvc.project("plain_extras").build()
    assert built.python("import demo._core as c; print(c.answer())") == "42"
    assert pe_names(built.file("libcounting.dll"))[0] == {"counting_answer", "counting_start"}
    exports, imports = pe_names(built.file("cuda.pyd"))
    assert exports == {"PyInit__core", "twin_answer"}
    assert {"python3.dll", "libcounting.dll"} <= imports
    # Without PTX, the objects' own device code is of no use.
    assert images(built.file("cuda.pyd"), "-all") == ["sm_90.cubin"] * 2
    assert b"__nv_rel" not in built.file("cuda.pyd").read_bytes()


def test_kernel_files_hold_linked_ptx(with_msvc):
    project = with_msvc.project("kernels")
    for name in ("factor.cu", "tiny.h"):
        shutil.copy(PROJECTS / "tiny/src" / name, project.root / "src")
    built = project.build(CUWHEEL_ARCHS="90+PTX")
    for name in ("alone", "linked"):
        assert images(built.file(f"{name}_binary.fatbin")) == ["sm_90.cubin", "sm_90.ptx"]
        # Linux's ptxas finds nothing undefined.
        run("nvcc", "-cubin", "-arch=sm_90", built.file(f"{name}.ptx"), "-o", "/dev/null")


def test_a_debug_build_has_no_lto_and_the_release_runtime(with_msvc):
    project = with_msvc.project("tiny")
    project.option("rdc = true")
    built = project.build(CUWHEEL_BUILD_TYPE="debug", CUWHEEL_NVCC_MODE="split")
    assert "no LTO" in built.log and "nvcc-mode=whole, which is the only one" in built.log
    assert "times_factor" in wine.cuobjdump("-symbols", built.file("cuda.*.pyd"))
    assert list(project.root.glob("build/cuwheel/*/_core.pdb"))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("#include <dlfcn.h>", r"geöffnet.*dlfcn\.h(?s:.*)#ifndef _WIN32"),
        ("int absent(); int value = absent();", r"LNK2019.*absent(?s:.*)Define each missing"),
    ],
)
def test_an_error_in_another_language_gets_its_fix(with_msvc, code, message):
    project = with_msvc.project("tiny")
    project.append("src/cpu.cpp", code)
    assert re.search(message, project.fail(CUWHEEL_CUDA="off"))


def test_an_isolated_build_fetches_the_toolkit_and_shares_the_cache(with_msvc, cuwheel_links):
    wheels = wine.ROOT / "toolkit-wheels"
    if not list(wheels.glob("cuda_toolkit-*")):
        for_windows = ("--platform=win_amd64", "--only-binary=:all:", "--no-deps")
        parts = [
            "cuda-toolkit==13.0.2",
            "nvidia-cuda-cccl==13.0.85",
            "nvidia-cuda-runtime==13.0.96",
        ]
        parts += [f"nvidia-{name}==13.0.88" for name in ("cuda-nvcc", "cuda-crt", "nvvm")]
        run(sys.executable, "-m", "pip", "download", *for_windows, "-d", wheels, *parts)
    project = with_msvc.project("tiny")
    project.join_kernels()
    options = ("-Ctoolkit=pip", "-f", wheels, "-f", cuwheel_links)
    logs = [
        project.wheel_from(*PIP_WHEEL, *options, PYTHONPATH=None, PATH=None).log for _ in range(2)
    ]
    assert re.search(r"pip-build-env.*\(from -Ctoolkit=pip\)", logs[0]) and "90, LTO" in logs[0]
    assert "4 of 4 from the cache" in logs[1]
