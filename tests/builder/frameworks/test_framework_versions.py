"""Which toolkit goes with a PyTorch, and which PyTorch with a module."""

import pytest

from cuwheel._config.settings import merge_settings
from cuwheel._config.target import declare
from cuwheel._frameworks.torch import abi, extension
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._messages import UserError
from cuwheel._runtime.framework import accepts
from cuwheel._toolchain.device.nvcc import find

TORCH = Torch("2.14.1+cu130", "13.0", "")
SHIM = "aoti_torch_get_data_ptr"
CPP = "_ZNK2at10TensorBase8data_ptrIfEEPT_v"
OTHERS = ["_ZNSt8ios_base4InitC1Ev", "PyModule_Create2"]
FOR_2_10 = "TORCH_TARGET_VERSION=0x020A000000000000"


@pytest.mark.parametrize(
    ("minimum", "version", "accepted"),
    [
        (None, "2.14.1+cu130", True),
        (None, "2.14.1", True),
        (None, "2.14.1+cpu", True),
        (None, "2.14.0+cu130", False),
        (None, "2.14.1.dev20260101+cu130", False),
        ("2.10", "2.9.1", False),
        ("2.10", "2.10.0a0+git1234567", True),
        ("2.10", "2.15.0+cpu", True),
        ("2.10", "3.0", True),
        ("0.10.2.dev20260101", "0.10.2", True),
        ("0.10.2", "0.10.1", False),
    ],
)
def test_the_check_at_import(minimum, version, accepted):
    assert accepts({"version": TORCH.version, "minimum": minimum}, version) == accepted


@pytest.mark.parametrize(
    ("options", "used", "minimum"),
    [
        ({}, [], None),
        ({"py_limited_api": True}, [CPP], None),
        ({}, [SHIM, CPP], None),
        ({}, [SHIM, "_ZN3c106detail14torchCheckFailEPKcS2_jS2_"], None),
        ({}, [SHIM, "_Z16THPVariable_WrapRKN2at10TensorBaseE"], None),
        ({}, [SHIM], "2.14"),
        ({"define_macros": [FOR_2_10]}, [SHIM], "2.10"),
        ({"extra_compile_args": [f"-D{FOR_2_10}ULL"]}, [SHIM], "2.10"),
        ({"nvcc_args": ["-D", f"TORCH_TARGET_VERSION={0x020B << 48}"]}, [SHIM], "2.11"),
        ({"define_macros": ["TORCH_TARGET_VERSION=TORCH_VERSION_2_12_0"]}, [SHIM], "2.12"),
        ({"define_macros": ["TORCH_TARGET_VERSION=(OLDEST + 1)"]}, [SHIM], "2.14"),
        ({"define_macros": [FOR_2_10]}, [SHIM, CPP], None),
    ],
)
def test_only_the_stable_abi_gets_a_minimum(options, used, minimum, capsys):
    found = abi.requirement(TORCH, declare({"name": "ops", **options}), [*used, *OTHERS])
    assert (found.minimum, found.cuda) == (minimum, None if minimum else "13.0")
    is_misled = CPP in used and "define_macros" in options
    assert ("outside the stable ABI:\n  float* at::" in capsys.readouterr().err) == is_misled


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """For TORCH, where the search finds toolkits of `releases`. Each is in a folder of its name."""
    for release in ("12.9", "13.0", "13.2"):
        nvcc = tmp_path / release / "bin/nvcc"
        nvcc.parent.mkdir(parents=True)
        nvcc.write_text(f"#!/bin/sh\necho 'release {release}'\n")
        nvcc.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cuwheel._frameworks.torch.toolkit.root_of", str)

    def adjusted(*releases, torch=TORCH, **environ):
        found = [find.Candidate(f"{tmp_path}/{name}/bin/nvcc", "PATH") for name in releases]
        monkeypatch.setattr(find, "search", lambda environ: iter(found))
        return extension.settings_for(torch, merge_settings({}, environ, {}))

    return adjusted


def test_the_toolkit_is_of_pytorchs_major_release(settings, capsys):
    chosen = settings("12.9", "13.2", CUWHEEL_TOOLKIT_VERSION="<13.3")
    assert list(chosen.toolkit_version.filter(["12.9", "13.2", "13.3", "14.0"])) == ["13.2"]
    assert "warning: using CUDA 13.2, though PyTorch" in capsys.readouterr().err
    assert settings("13.2", CUDA_HOME="13.0").toolkit == "13.0"
    assert settings("13.0", CUDA_HOME="12.9").toolkit is None
    assert "passed over CUDA 12.9" in capsys.readouterr().err


def test_without_one_the_error_gives_the_command(settings):
    for releases, environ in [
        (["12.9"], {}),
        (["13.0"], {"CUWHEEL_TOOLKIT": "12.9"}),
        ([], {"CUWHEEL_CUDA": "require"}),
    ]:
        with pytest.raises(UserError, match=r"pip install 'cuda-toolkit.*==13\.0\.\*'"):
            settings(*releases, **environ)
    with pytest.raises(UserError, match="Install a CUDA build of PyTorch"):
        settings("13.0", torch=Torch("2.14.1+cpu", None, ""), CUWHEEL_CUDA="require")


def test_a_build_for_the_cpu_asks_for_no_toolkit(settings):
    assert settings() == merge_settings({}, {}, {})
    assert settings("12.9", CUWHEEL_CUDA="off").cuda == "off"
