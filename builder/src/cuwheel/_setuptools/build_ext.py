"""The command that builds our extensions, and leaves all others to setuptools."""

import contextlib
import os
import re
import shutil
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

from cuwheel import _package, _plan, _settings
from cuwheel._build import Builder, Product
from cuwheel._messages import UserError, reported
from cuwheel._pyproject import read_table
from cuwheel._setuptools.extension import CudaExtension, declared
from cuwheel._setuptools.sdist import source_files
from cuwheel._target import Target

config_settings: dict[str, object] = {}
"""From `-C`. The backend sets them, as setuptools has no way to pass them on."""

_lock = threading.Lock()


def ours(dist: Distribution) -> list[CudaExtension]:
    return [ext for ext in dist.ext_modules or [] if isinstance(ext, CudaExtension)]


class BuildExt(build_ext):
    """`build_ext` for `CudaExtension`s and plain extensions alike.

    cuwheel mixes it into the project's command by itself; name it only to derive from it.
    """

    command_name = "build_ext"

    _cuwheel_builder: Builder | None = None
    _cuwheel_outputs: Mapping[str, list[Path]] = {}

    def build_extension(self, ext: Extension) -> None:
        if not isinstance(ext, CudaExtension):
            super().build_extension(ext)
            return
        # All at once uses the cores best, unless the project prepares them one by one.
        one_by_one = type(self).build_extension is not BuildExt.build_extension
        with _lock, reported():
            if ext.name not in self._cuwheel_outputs:
                batch = [ext] if one_by_one else self.extensions
                self._build([self._target(e) for e in batch if isinstance(e, CudaExtension)])

    def _command(self, name: str) -> Any:
        return self.get_finalized_command(name)

    def _target(self, ext: CudaExtension) -> Target:
        """With the command's own options, less the folders that setuptools adds for Python."""
        pythons = {sysconfig.get_path("include"), os.path.join(sys.exec_prefix, "include")}
        target = declared(ext)
        macros = [f"{name}={value}" for name, value in self.define or []]
        return replace(
            target,
            include_dirs=(
                *target.include_dirs,
                *(d for d in self.include_dirs if d not in pythons),
            ),
            define_macros=(*target.define_macros, *macros),
            undef_macros=(*target.undef_macros, *(self.undef or [])),
            libraries=(*target.libraries, *self.libraries),
            library_dirs=(*target.library_dirs, *(self.library_dirs if self.libraries else [])),
        )

    def _build(self, targets: list[Target]) -> None:
        if self._cuwheel_builder is None:
            _settings.warn_of_unknown_variables(os.environ)
            settings = _settings.load(config_settings, os.environ, read_table(Path()))
            if self.debug:
                settings = replace(settings, build_type="debug")
            base = self._command("build").build_base
            self._cuwheel_builder = Builder(settings, os.path.join(base, "cuwheel"))
            self._cuwheel_settings = settings
            self._clear_earlier_builds()
        products = self._cuwheel_builder.build(targets)
        for target, product in zip(targets, products, strict=True):
            outputs = self._install(target, product) if product.binaries else []
            self._cuwheel_outputs = {**self._cuwheel_outputs, target.name: outputs}

    def _clear_earlier_builds(self) -> None:
        """setuptools keeps its folders, and packs whatever they hold."""
        wheel = self.distribution.command_obj.get("bdist_wheel")
        for root in filter(None, [self.build_lib, getattr(wheel, "bdist_dir", None)]):
            for record in list(Path(root).rglob(_package.RECORD)):
                _package.clear(record.parent)
            for ext in ours(self.distribution):
                parent = Path(root, *self.get_ext_fullname(ext.name).split(".")).parent
                (parent / self._file_name(declared(ext))).unlink(missing_ok=True)

    def _install(self, target: Target, product: Product) -> list[Path]:
        assert self._cuwheel_builder
        folder = Path(self.build_lib, *self.get_ext_fullname(target.name).split("."))
        if target.kind == "library":
            folder.parent.mkdir(parents=True, exist_ok=True)
            (binary,) = product.binaries.values()
            return [Path(shutil.copy(binary, folder.with_name(self._file_name(target))))]
        suffix = self._suffix(target, self._cuwheel_builder.toolchain.host.machine)
        record = _package.record(
            target,
            self._cuwheel_builder.toolchain,
            self.distribution.get_name(),
            files={backend: backend + suffix for backend in product.binaries},
            archs=product.archs.names(),
            lto=product.lto,
            wanted_cuda=self._cuwheel_settings.cuda != "off",
        )
        written = _package.write(folder, product.binaries, record)
        return written + _package.add_stub(folder, self._in_place(target).with_suffix(".pyi"))

    def _file_name(self, target: Target) -> str:
        if target.kind == "library":
            return _plan.library_file(target)
        name = self.get_ext_fullname(target.name)
        return Path(self.get_ext_filename(name)).name  # type: ignore[no-untyped-call]

    def _suffix(self, target: Target, machine: str) -> str:
        """Of a module's file. It and the wheel's tag follow the compiler's processor."""
        suffix = self._file_name(target).removeprefix(target.short_name)
        system, _, native = sysconfig.get_platform().partition("-")
        if system != "linux" or machine not in ("x86_64", "aarch64"):
            return suffix
        if machine != native:
            if len(ours(self.distribution)) < len(self.extensions):
                raise UserError(
                    f"The host compiler builds for {machine}, but setuptools builds the project's "
                    f"plain extensions for {native}. Set CC, CXX and SETUPTOOLS_EXT_SUFFIX for "
                    f"{machine} too, with _PYTHON_HOST_PLATFORM=linux-{machine}."
                )
            if wheel := self.distribution.command_obj.get("bdist_wheel"):
                vars(wheel).update(plat_name=f"linux_{machine}", plat_name_supplied=True)
        return re.sub("x86_64|aarch64", machine, suffix)

    def _in_place(self, target: Target) -> Path:
        """The module's folder among the sources."""
        package, _, name = self.get_ext_fullname(target.name).rpartition(".")
        return Path(self._command("build_py").get_package_dir(package), name)

    def _mapping(self) -> dict[Path, Path]:
        """From each file that was built to its place among the sources."""
        mapping = {}
        for target in map(declared, ours(self.distribution)):
            folder = self._in_place(target)
            for path in self._cuwheel_outputs.get(target.name, []):
                mapping[path] = (folder.parent if target.kind == "library" else folder) / path.name
        return mapping

    def _libraries_in_place(self) -> list[Path]:
        targets = [t for t in map(declared, ours(self.distribution)) if t.kind == "library"]
        return [self._in_place(target).with_name(self._file_name(target)) for target in targets]

    @contextlib.contextmanager
    def _plain_only(self) -> Iterator[None]:
        everything = self.extensions
        self.extensions = [ext for ext in everything if not isinstance(ext, CudaExtension)]
        try:
            yield
        finally:
            self.extensions = everything

    def copy_extensions_to_source(self) -> None:
        with self._plain_only():
            super().copy_extensions_to_source()
        modules = [t for t in map(declared, ours(self.distribution)) if t.kind == "module"]
        with reported():
            # Removed rather than overwritten, which would crash a process that has them loaded.
            for path in self._libraries_in_place():
                path.unlink(missing_ok=True)
            for folder in map(self._in_place, modules):
                _package.clear(folder)
                _package.refuse_to_overwrite(folder)
            for built, placed in self._mapping().items():
                placed.parent.mkdir(parents=True, exist_ok=True)
                if not placed.exists():
                    shutil.copy(built, placed)
            for folder in filter(_package.generated, map(self._in_place, modules)):
                _package.hide_from_git(folder)

    def get_outputs(self) -> list[str]:
        with self._plain_only():
            return sorted({*super().get_outputs(), *map(str, self._mapping())})

    def get_output_mapping(self) -> dict[str, str]:
        mapping = self._mapping() if self.inplace else {}
        with self._plain_only():
            return super().get_output_mapping() | {str(a): str(b) for a, b in mapping.items()}

    def get_source_files(self) -> list[str]:
        with reported():
            own = [name for ext in ours(self.distribution) for name in source_files(declared(ext))]
        with self._plain_only():
            return [*super().get_source_files(), *own]
