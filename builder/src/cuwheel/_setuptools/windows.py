"""Native Windows: the CPU module, compiled by setuptools."""

import os
import sys
from typing import Any

from setuptools import Extension
from setuptools.command.build_ext import build_ext

from cuwheel._build import bindings
from cuwheel._build.builder import has_cpu_build
from cuwheel._config.includes import Scanner
from cuwheel._config.settings import Settings
from cuwheel._config.sources import resolve
from cuwheel._config.target import Target, language
from cuwheel._messages import UserError, say
from cuwheel._wheel.record import Product

IN_USE = sys.platform == "win32"

_REASON = "cuwheel does not build CUDA on native Windows; install the package under WSL2 for that"
_FLAGS = {"msvc": ["/std:c++17", "/EHsc", "/bigobj", "/utf-8"]}


def build(command: Any, declared: Target, settings: Settings) -> Product:
    if settings.cuda == "require":
        raise UserError(f"{settings.origins['cuda']} requires CUDA, but {_REASON}.")
    target = resolve(declared)
    if not has_cpu_build(target, _REASON):
        return Product({}, _REASON)
    if target.kind == "library":
        raise UserError(f"{target.name} is a library, which cuwheel builds under WSL2 only.")
    if target.framework:
        raise UserError(f"{target.name} sets framework, which cuwheel builds under WSL2 only.")
    if "cuda" in map(language, target.sources_for("cpu")):
        raise UserError(
            f"{target.name} emulates CUDA, which native Windows cannot. Build it under WSL2, or "
            "give each .cu file a stand-in with the same stem in cpu-sources."
        )
    say(f"building for the CPU: {_REASON}")
    target = bindings.complete(target, Scanner(), command.build_temp)
    macros = [macro.partition("=") for macro in target.define_macros]
    plain = Extension(
        target.name,
        list(target.sources_for("cpu")),
        include_dirs=[*target.include_dirs, *bindings.include_dirs()],
        define_macros=[(name, value if equals else None) for name, equals, value in macros],
        undef_macros=list(target.undef_macros),
        library_dirs=list(target.library_dirs),
        libraries=list(target.libraries),
        extra_objects=list(target.extra_objects),
        extra_compile_args=[
            *_FLAGS.get(command.compiler.compiler_type, ["-std=c++17"]),
            *target.extra_compile_args,
            *target.cpu_compile_args,
        ],
        extra_link_args=[*target.extra_link_args, *target.cpu_link_args],
        export_symbols=list(target.export_symbols),
        py_limited_api=target.py_limited_api,
    )
    # What setuptools notes on each extension that it knows from the start.
    vars(plain).update(_needs_stub=False, _links_to_dynamic=False, _full_name=target.name)
    build_ext.build_extension(command, plain)
    binary = os.path.join(command.build_temp, f"{target.name}.built")
    os.replace(command.get_ext_fullpath(target.name), binary)
    return Product({"cpu": binary}, _REASON)
