"""An extension's `framework` option, before and after the build that knows nothing of it."""

import importlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType

from cuwheel._binary import formats
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._frameworks import jax
from cuwheel._frameworks.torch import abi, extension
from cuwheel._frameworks.torch.installed import installed
from cuwheel._messages import UserError
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA
from cuwheel._wheel.record import Product
from cuwheel._wheel.symbols import has_init

_NAMES = {"torch": "PyTorch", "jax": "JAX"}
_MODULES = {"torch": "torch.utils.cpp_extension", "jax": "jax"}


def settings_for(targets: Sequence[Target], settings: Settings) -> Settings:
    """A build has one toolkit, so PyTorch's counts for all of `targets`."""
    for target in targets:
        if target.framework == "torch":
            _imported(target)
            return extension.settings_for(installed(), settings)
    return settings


def complete(target: Target) -> Target:
    """With its framework's headers, libraries, flags and `preload`."""
    if not target.framework:
        return target
    add = extension.complete if target.framework == "torch" else jax.complete
    target = add(target, _imported(target))
    return replace(target, preload=tuple(dict.fromkeys([str(target.framework), *target.preload])))


def with_requirement(target: Target, product: Product) -> Product:
    """With what the loader checks at import."""
    if not target.framework or target.kind != "module" or not product.binaries:
        return product
    binaries = {}
    for backend, path in product.binaries.items() if CAN_BUILD_CUDA else ():
        with open(path, "rb") as file:
            binaries[backend] = formats.read(file)
    lacking = [backend for backend, binary in binaries.items() if not has_init(binary)]
    if 0 < len(lacking) < len(binaries):
        raise UserError(
            f"The {lacking[0].upper()} build of {target.name} does not define "
            f"PyInit_{target.short_name}, though its other build does. Move the bindings to a C++ "
            "file in sources."
        )
    if target.framework == "jax":
        return replace(product, framework=jax.requirement())
    used = {symbol for binary in binaries.values() for symbol in binary.unbound}
    return replace(product, framework=abi.requirement(installed(), target, used))


def missing(target: Target) -> str:
    package = str(target.framework)
    return (
        f"{target.name} sets framework = \"{package}\", but there is no module named '{package}'. "
        f"An isolated build cannot see the {_NAMES[package]} that is installed. Install "
        f"{_NAMES[package]} and cuwheel, then build with `pip install --no-build-isolation` (or "
        f"`python -m build --no-isolation`). Or add {package} to build-system.requires, pinned to "
        f"the {'release' if package == 'torch' else 'oldest release'} that your users have."
    )


def _is_not_of_cuda_home(record: logging.LogRecord) -> bool:
    return record.funcName != "_find_cuda_home"


def _imported(target: Target) -> ModuleType:
    package = str(target.framework)
    # Without a GPU, PyTorch's builder would announce a CUDA_HOME that this build does not use.
    logging.getLogger(_MODULES["torch"]).addFilter(_is_not_of_cuda_home)
    try:
        importlib.import_module(package)
        return importlib.import_module(_MODULES[package])
    except Exception as error:  # A broken installation may raise anything.
        if isinstance(error, ModuleNotFoundError) and error.name == package:
            raise UserError(missing(target)) from None
        raise UserError(
            f"{target.name} is built against {_NAMES[package]}, which does not import "
            f"({type(error).__name__}: {error}). Repair or reinstall it."
        ) from None
