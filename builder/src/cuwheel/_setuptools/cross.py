"""Having setuptools pack a wheel for Windows, on Linux."""

import sys
import sysconfig
import zipfile
from pathlib import Path
from typing import NoReturn

from setuptools import Distribution

from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError, warn
from cuwheel._setuptools.extension import CudaExtension, declared
from cuwheel._toolchain.host.mingw.inputs import MSVC_REASON
from cuwheel._toolchain.host.mingw.python import release

_DECLARE = "Declare each as a CudaExtension with cpu_sources=[], which needs no CUDA source."


def configure(dist: Distribution, settings: Settings) -> None:
    """Before any command has read its options."""
    asks = _asks(settings)
    is_usual = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_DEBUG")
    if sys.platform != "linux" or not is_usual:
        raise UserError(f"{asks}, which requires Linux and a release build of CPython. Unset it.")
    in_place = dist.get_option_dict("build_ext").get("inplace", ("", False))[1]
    if {"editable_wheel", "develop"}.intersection(dist.commands) or (
        in_place and "bdist_wheel" not in dist.commands
    ):
        raise UserError(
            f"{asks}, but an editable or in-place build is for this machine. Unset it, or run "
            "pip wheel."
        )
    for extension in dist.ext_modules or []:
        if not isinstance(extension, CudaExtension):
            raise UserError(
                f"{asks}, but setuptools would build the plain extension {extension.name} for "
                f"Linux. {_DECLARE}"
            )
        if (framework := declared(extension).framework) == "torch":
            refuse_pytorch(extension.name, settings)
        if framework:
            raise UserError(f"{asks}, but JAX has no CUDA there, and {extension.name} is for JAX.")
    if dist.libraries:
        raise UserError(
            f"{asks}, but setuptools would build the `libraries` of setup() for Linux. Add their "
            "sources to the extensions that use them."
        )
    base = dist.get_option_dict("build").get("build_base", ("", "build"))[1]
    # setuptools packs all that its folder holds, so a build for Linux must not share it.
    options = {
        ("build", "build_platlib"): f"{base}/lib.win-amd64-cpython-{release()}",
        ("build_ext", "inplace"): "0",
        ("bdist_wheel", "plat_name"): "win_amd64",
    }
    for (command, option), value in options.items():
        dist.get_option_dict(command)[option] = ("cuwheel", value)


def refuse_pytorch(name: str, settings: Settings) -> NoReturn:
    raise UserError(
        f"{_asks(settings)}, but {name} links PyTorch, which MSVC built. {MSVC_REASON} Build it "
        "on Windows."
    )


def check_wheel(path: Path, settings: Settings) -> None:
    """Without an extension of ours, setuptools has built the project for Linux by itself."""
    if not path.stem.endswith(("-win_amd64", "-any")):
        path.unlink()
        raise UserError(f"{_asks(settings)}, but the project's extensions are plain. {_DECLARE}")
    with zipfile.ZipFile(path) as wheel:
        for name in wheel.namelist():
            with wheel.open(name) as file:
                if file.read(4) == b"\x7fELF" and not name.endswith(".cubin"):
                    warn(f"the wheel for Windows holds {name}, which was built for Linux.")


def _asks(settings: Settings) -> str:
    return f"{settings.origins['target']} asks for a Windows wheel"


def file_name(target: Target) -> str:
    if target.kind != "module":
        return target.file_name_on("win32")
    tag = "" if target.py_limited_api else f".cp{release()}-win_amd64"
    return f"{target.short_name}{tag}.pyd"
