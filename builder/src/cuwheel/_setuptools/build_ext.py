"""The command that builds our extensions, and leaves all others to setuptools."""

import os
import re
import sys
import sysconfig
import threading
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from setuptools import Extension

from cuwheel._build.settings import load_settings
from cuwheel._config.settings import Settings, warn_of_unknown_variables
from cuwheel._config.target import Target
from cuwheel._messages import UserError, reported
from cuwheel._setuptools.extension import CudaExtension, declared
from cuwheel._setuptools.link_order import in_link_order
from cuwheel._setuptools.placement import Placement, ours
from cuwheel._wheel import loader_folder
from cuwheel._wheel.record import Product

# Most hooks build nothing, so what only a build requires is imported where it is used.
if TYPE_CHECKING:
    from cuwheel._build.builder import Builder

config_settings: dict[str, object] = {}
"""From `-C`. The backend sets them, as setuptools has no way to pass them on."""

earlier_install: dict[str, Any] | None = None
"""Set where an import repeats the build of an editable install."""

_lock = threading.Lock()


def _for_mingw(settings: Settings) -> Settings:
    """setuptools uses that with `--compiler=mingw32`, and by default in MSYS2's Python."""
    origin = "setuptools' compiler mingw32"
    origins = {**settings.origins, "host-compiler": origin}
    settings = replace(settings, host_compiler=settings.host_compiler or ("g++",), origins=origins)
    if settings.cuda != "auto":
        return settings
    return replace(settings, cuda="off", origins={**origins, "cuda": origin})


class BuildExt(Placement):
    """`build_ext` for `CudaExtension`s and plain extensions alike.

    cuwheel mixes it into the project's command by itself; name it only to derive from it.
    """

    command_name = "build_ext"

    def build_extensions(self) -> None:
        # A project's own build_extension gets them one by one, so libraries must come first.
        with reported():
            waves = in_link_order(ours(self.distribution))
        ranks = {ext.name: rank for rank, wave in enumerate(waves) for ext in wave}
        self.extensions = sorted(self.extensions, key=lambda ext: ranks.get(ext.name, len(waves)))
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        if not isinstance(ext, CudaExtension):
            super().build_extension(ext)
            return
        # All at once uses the cores best, unless the project prepares them one by one.
        one_by_one = type(self).build_extension is not BuildExt.build_extension
        batch = [
            e for e in ([ext] if one_by_one else self.extensions) if isinstance(e, CudaExtension)
        ]
        with _lock, reported():
            if not self._cuwheel_outputs:
                self._clear_earlier_builds()
            if ext.name not in self._cuwheel_outputs:
                for wave in in_link_order(batch):
                    self._build([self._target(e) for e in wave])

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        if self._cuwheel_outputs and self._rebuilds_at_import:
            with reported():
                self._note_for_rebuilds()

    @property
    def _rebuilds_at_import(self) -> bool:
        # With `inplace` in setup.cfg, a wheel's build copies to the sources too.
        is_packed = {"bdist_wheel", "install"}.intersection(self.distribution.commands)
        in_place = self._cuwheel_in_place and not is_packed
        return in_place and self._cuwheel_settings.editable_rebuild

    def _note_for_rebuilds(self) -> None:
        from cuwheel._build import editable, in_place

        base, dist = self._command("build").build_base, self.distribution
        targets = [self._target(ext) for ext in ours(dist)]
        modules = [
            in_place.Module(target, self._place(target, None), self._suffix(target))
            for target in targets
            if target.kind == "module"
        ]
        direct = None
        only_the_table = type(self) is BuildExt and not os.path.exists("setup.py")
        if only_the_table and len(modules) == len(self.extensions):
            direct = in_place.remembered(dist.get_name(), f"{base}/cuwheel", modules)
        editable.write_states(
            [module.place for module in modules if self._cuwheel_outputs.get(module.target.name)],
            earlier_install or editable.describe_install(config_settings, base),
            direct,
            self._cuwheel_builder,
            targets,
            vars(dist)["_cuwheel_began"],
        )

    @cached_property
    def _cuwheel_settings(self) -> Settings:
        warn_of_unknown_variables(os.environ)
        settings = load_settings(config_settings)
        return replace(settings, build_type="debug") if self.debug else settings

    @cached_property
    def _cuwheel_builder(self) -> "Builder":
        from cuwheel._build.builder import Builder
        from cuwheel._frameworks import option

        work = f"{self._command('build').build_base}/cuwheel"
        targets = self._targets()
        settings = self._cuwheel_settings
        if getattr(self.compiler, "compiler_type", None) == "mingw32":
            settings = _for_mingw(settings)
        return Builder(option.settings_for(targets, settings), work, targets)

    def _target(self, ext: CudaExtension) -> Target:
        """With the command's own options, less the folders that setuptools adds for Python."""
        pythons = {sysconfig.get_path("include"), os.path.join(sys.exec_prefix, "include")}
        includes = [folder for folder in self.include_dirs if folder not in pythons]
        macros = [f"{name}={value}" for name, value in self.define or []]
        built = [self._place(t, self.build_lib) for t in self._targets() if t.kind == "library"]
        # On Windows, a cross-build for Arm gets Python's import library this way.
        given = self.library_dirs if self.libraries or sys.platform == "win32" else []
        folders = [*given, *(str(path.parent) for path in built)]
        target = declared(ext)
        wheel = self.distribution.get_option_dict("bdist_wheel")
        abi = re.fullmatch(r"cp3(\d+)", str(wheel.get("py_limited_api", ("", ""))[1]))
        if abi and target.py_limited_api and "Py_LIMITED_API" not in str(target.define_macros):
            macros.append(f"Py_LIMITED_API=0x03{int(abi[1]):02X}0000")
        return replace(
            target,
            include_dirs=(*target.include_dirs, *includes),
            define_macros=(*target.define_macros, *macros),
            undef_macros=(*target.undef_macros, *(self.undef or [])),
            libraries=(*target.libraries, *self.libraries),
            library_dirs=(*target.library_dirs, *folders),
        )

    def _build(self, targets: list[Target]) -> None:
        from cuwheel._frameworks import option

        targets = list(map(option.complete, targets))
        products = self._cuwheel_builder.build(targets)
        products = list(map(option.with_requirement, targets, products))
        for target, product in zip(targets, products, strict=True):
            outputs = self._install(target, product) if product.binaries else []
            self._cuwheel_outputs = {**self._cuwheel_outputs, target.name: outputs}

    def _install(self, target: Target, product: Product) -> list[Path]:
        place = self._place(target, self.build_lib)
        if product.machine in ("x86_64", "aarch64"):
            self._follow_processor(product.machine)
        if target.kind != "module":
            (binary,) = product.binaries.values()
            self._put_file(binary, place)
            return [place]
        suffix = re.sub("x86_64|aarch64", product.machine or r"\g<0>", self._suffix(target))
        written = loader_folder.write(place, target, product, self.distribution.get_name(), suffix)
        if self._rebuilds_at_import:
            from cuwheel._build.editable import add_to_loader

            written += add_to_loader(place)
        return written + loader_folder.add_stub(
            place, self._place(target, None).with_suffix(".pyi")
        )

    def _file_name(self, target: Target) -> str:
        if not self._cuwheel_settings.is_cross:
            return super()._file_name(target)
        from cuwheel._setuptools import cross

        return cross.file_name(target)

    def _suffix(self, target: Target) -> str:
        return self._file_name(target).removeprefix(target.short_name)

    def _follow_processor(self, machine: str) -> None:
        """Tag the wheel for the processor that the compiler builds for."""
        native = sysconfig.get_platform().partition("-")[2]
        if machine == native:
            return
        if len(ours(self.distribution)) < len(self.extensions):
            raise UserError(
                f"The host compiler builds for {machine}, but setuptools builds the project's "
                f"plain extensions for {native}. Set CC, CXX and SETUPTOOLS_EXT_SUFFIX for "
                f"{machine} too, with _PYTHON_HOST_PLATFORM=linux-{machine}."
            )
        if wheel := self.distribution.command_obj.get("bdist_wheel"):
            vars(wheel).update(plat_name=f"linux_{machine}", plat_name_supplied=True)
