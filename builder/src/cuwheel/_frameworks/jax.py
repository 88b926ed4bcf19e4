"""What an XLA FFI target requires. It has only headers, and takes its stream from the caller."""

import importlib
from dataclasses import replace
from types import ModuleType

from cuwheel._config.target import Provided, Target
from cuwheel._messages import UserError
from cuwheel._wheel.record import Requirement

# jaxlib holds both the headers and the runtime that calls a handler.
_RUNTIME = "jaxlib"


def complete(target: Target, jax: ModuleType) -> Target:
    if not hasattr(jax, "ffi"):
        raise UserError(f"{target.name} requires jax.ffi, which this JAX lacks. Upgrade JAX.")
    return replace(target, provided=Provided((jax.ffi.include_dir(),)))


def requirement() -> Requirement:
    """XLA accepts a handler that was built with older headers, but not always with newer."""
    version = str(importlib.import_module(_RUNTIME).__version__)
    return Requirement(_RUNTIME, _RUNTIME, version, minimum=version)
