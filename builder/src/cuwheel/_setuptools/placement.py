"""Where each extension's files go: in the build folder, and among the sources."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from setuptools import Distribution
from setuptools.command.build_ext import build_ext

from cuwheel._config.target import Target
from cuwheel._messages import reported
from cuwheel._plan.link import file_name
from cuwheel._setuptools.extension import CudaExtension, declared
from cuwheel._setuptools.sdist import source_files
from cuwheel._wheel import loader_folder
from cuwheel._wheel.record import RECORD


def ours(dist: Distribution) -> list[CudaExtension]:
    return [ext for ext in dist.ext_modules or [] if isinstance(ext, CudaExtension)]


class Placement(build_ext):
    """setuptools takes an extension for one file. A module of ours is a folder."""

    _cuwheel_outputs: Mapping[str, list[Path]] = {}
    """By extension, once it is built."""

    def _command(self, name: str) -> Any:
        return self.get_finalized_command(name)

    def _targets(self) -> list[Target]:
        return [declared(ext) for ext in ours(self.distribution)]

    def _file_name(self, target: Target) -> str:
        """For a module, the name that setuptools would give it."""
        if target.kind != "module":
            return file_name(target)
        name = self.get_ext_fullname(target.name)
        return Path(self.get_ext_filename(name)).name  # type: ignore[no-untyped-call]

    def _place(self, target: Target, root: str | None) -> Path:
        """A module's folder or another kind's file, under `root` or else among the sources."""
        package, _, name = self.get_ext_fullname(target.name).rpartition(".")
        if root is None:
            parent = Path(self._command("build_py").get_package_dir(package))
        else:
            parent = Path(root, *package.split("."))
        return parent / (name if target.kind == "module" else self._file_name(target))

    def _clear(self, root: str | None) -> None:
        """Removing, unlike overwriting, does not crash a process that has the old file loaded."""
        for target in self._targets():
            place = self._place(target, root)
            if target.kind == "module":
                loader_folder.clear(place)
            if root is not None or target.kind != "module":
                place.with_name(self._file_name(target)).unlink(missing_ok=True)

    def _clear_earlier_builds(self) -> None:
        """setuptools keeps its folders, and packs whatever they hold."""
        wheel = self.distribution.command_obj.get("bdist_wheel")
        for root in filter(None, [self.build_lib, getattr(wheel, "bdist_dir", None)]):
            for record in list(Path(root).rglob(RECORD)):
                loader_folder.clear(record.parent)
            self._clear(os.fspath(root))

    def _mapping(self) -> dict[Path, Path]:
        """From each file that was built to its place among the sources."""
        return {
            path: self._place(target, None) / (path.name if target.kind == "module" else "")
            for target in self._targets()
            for path in self._cuwheel_outputs.get(target.name, [])
        }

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
        folders = [self._place(t, None) for t in self._targets() if t.kind == "module"]
        with reported():
            self._clear(None)
            for folder in folders:
                loader_folder.refuse_to_overwrite(folder)
            for built, placed in self._mapping().items():
                placed.parent.mkdir(parents=True, exist_ok=True)
                if not placed.exists():
                    shutil.copy(built, placed)
            for folder in filter(loader_folder.generated, folders):
                loader_folder.hide_from_git(folder)

    def get_outputs(self) -> list[str]:
        with self._plain_only():
            return sorted({*super().get_outputs(), *map(str, self._mapping())})

    def get_output_mapping(self) -> dict[str, str]:
        mapping = self._mapping() if self.inplace else {}
        with self._plain_only():
            return super().get_output_mapping() | {str(a): str(b) for a, b in mapping.items()}

    def get_source_files(self) -> list[str]:
        with reported():
            own = [name for target in self._targets() for name in source_files(target)]
        with self._plain_only():
            return [*super().get_source_files(), *own]
