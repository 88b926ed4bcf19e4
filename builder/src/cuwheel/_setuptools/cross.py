"""Having setuptools pack a wheel for Windows, on Linux."""

import sys
import sysconfig

from setuptools import Distribution

from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._setuptools.extension import CudaExtension, declared
from cuwheel._toolchain.host.mingw.inputs import MSVC_REASON
from cuwheel._toolchain.host.mingw.python import release


def configure(dist: Distribution, settings: Settings) -> None:
    """Before any command has read its options."""
    asks = f"{settings.origins['target']} asks for a Windows wheel"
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
                "Linux. Declare it as a CudaExtension with cpu_sources=[], which has no CUDA."
            )
        _check_framework(declared(extension), asks)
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


def _check_framework(target: Target, asks: str) -> None:
    if target.framework == "torch":
        raise UserError(
            f"{asks}, but {target.name} links PyTorch, which MSVC built. {MSVC_REASON} Build it "
            "on Windows."
        )
    if target.framework:
        raise UserError(f"{asks}, but JAX, which {target.name} is for, has no CUDA on Windows.")


def file_name(target: Target) -> str:
    if target.kind != "module":
        return target.file_name_on("win32")
    tag = "" if target.py_limited_api else f".cp{release()}-win_amd64"
    return f"{target.short_name}{tag}.pyd"
