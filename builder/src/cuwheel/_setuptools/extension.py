"""The extension class, for `setup.py` and for the table alike."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from setuptools import Extension

from cuwheel._config.pyproject import spelled
from cuwheel._config.target import OPTIONS, Target, declare, kernel_options
from cuwheel._messages import reported

Paths = Sequence["str | os.PathLike[str]"]


class CudaExtension(Extension):
    """An extension with a CUDA build, a CPU build, or both.

    It takes the keyword arguments of `setuptools.Extension` too. `sources` go into both builds,
    except `.cu` files, and every list of sources may hold globs. See docs/cuwheel/reference.md.
    """

    _kernel_format: str | None = None

    def __init__(
        self,
        name: str,
        sources: Paths = (),
        *,
        cuda_sources: Paths = (),
        cpu_sources: Paths | None = None,
        cpu: Literal["sources", "emulate", "none"] | None = None,
        without_gpu: Literal["raise", "load"] = "raise",
        rdc: bool | Literal["auto"] = "auto",
        archs: str | Sequence[str | int] | None = None,
        override: Sequence[Mapping[str, Any]] = (),
        nvcc_args: Sequence[str] = (),
        cuda_libraries: Sequence[str] = (),
        cpu_compile_args: Sequence[str] = (),
        cpu_link_args: Sequence[str] = (),
        kind: Literal["module", "library"] = "module",
        preload: Sequence[str] = (),
        framework: Literal["torch", "jax"] | None = None,
        **options: Any,
    ) -> None:
        options |= {key: value for key, value in locals().items() if key in OPTIONS}
        with reported():
            target = declare(options)
        super().__init__(name, [])
        # As lists, and under setuptools' names, so that a project's build_ext can adjust them.
        for key in OPTIONS:
            value = getattr(target, key)
            setattr(self, key, list(value) if isinstance(value, tuple) else value)
        self.archs, self.override = archs, list(override or ())
        pairs = [macro.partition("=") for macro in target.define_macros]
        self.define_macros = [(key, value if equals else None) for key, equals, value in pairs]


def from_table(table: Mapping[str, Any], others: Sequence[object]) -> list[CudaExtension]:
    def entries(name: str) -> list[dict[str, Any]]:
        rows = table.get(name, [])
        return [{spelled(k).replace("-", "_"): v for k, v in row.items()} for row in rows]

    def create(options: dict[str, Any]) -> CudaExtension:
        declare(options)
        return CudaExtension(**options)

    extensions = list(map(create, entries("extension")))
    # Without a toolkit, a project that has something for the CPU builds that, less its kernels.
    optional = any(getattr(e, "cpu", "none") != "none" for e in (*others, *extensions))
    for entry in entries("kernel"):
        options, kernel_format = kernel_options(entry, optional)
        extensions.append(create(options))
        extensions[-1]._kernel_format = kernel_format
    return extensions


def declared(extension: CudaExtension) -> Target:
    target = declare({key: getattr(extension, key) for key in OPTIONS})
    return replace(target, kind=extension._kernel_format or target.kind)
