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
from cuwheel._setuptools import single_files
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

    _cuwheel_in_place = False
    """setuptools turns `inplace` off while it builds."""

    def run(self) -> None:
        self._cuwheel_in_place = bool(self.inplace)
        super().run()

    def _command(self, name: str) -> Any:
        return self.get_finalized_command(name)

    def _targets(self) -> list[Target]:
        return [declared(ext) for ext in ours(self.distribution)]

    def _file_name(self, target: Target) -> str:
        """For a module, the name that setuptools would give it."""
        if target.kind != "module":
            return target.file_name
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

    def _is_scratch(self, root: str) -> bool:
        """Whether all in `root` is built or copied. With --build-lib, it may be any folder."""
        build = self._command("build")
        is_packed = {"bdist_wheel", "editable_wheel"}.intersection(self.distribution.command_obj)
        if is_packed and root == build.build_lib:
            return True
        return Path(root).parent == Path(build.build_base) and Path(root).name.startswith("lib.")

    def _clear_earlier_builds(self) -> None:
        self._claim_earlier_files()
        if self._is_scratch(self.build_lib):
            self._clear_scratch(self.build_lib)
        else:
            # The others are replaced once they are built. These may be left out.
            for target in self._targets():
                if target.optional:
                    self._clear(target, self.build_lib)
        if folder := getattr(self.distribution.command_obj.get("bdist_wheel"), "bdist_dir", None):
            self._clear_scratch(os.fspath(folder))

    def _clear_scratch(self, root: str) -> None:
        """setuptools keeps its folders, and packs whatever they hold."""
        for record in list(Path(root).rglob(RECORD)):
            if loader_folder.record_in(record.parent):
                loader_folder.clear_copy(record.parent)
        for target in self._targets():
            place = self._place(target, root)
            if target.kind == "module":
                loader_folder.clear_copy(place)
            place.with_name(self._file_name(target)).unlink(missing_ok=True)
            single_files.receipt(place).unlink(missing_ok=True)

    def _clear(self, target: Target, root: str | None) -> None:
        """Removing, unlike overwriting, does not crash a process that has the old file loaded."""
        if target.kind == "module":
            loader_folder.clear(self._place(target, root))
        else:
            single_files.clear(self._place(target, root))

    def _claim_earlier_files(self) -> None:
        """The first release left no receipts, but the build folder still has what it linked."""
        roots: list[str | None] = [] if self._is_scratch(self.build_lib) else [self.build_lib]
        if self._cuwheel_in_place:
            roots.append(None)
        work = Path(self._command("build").build_base, "cuwheel")
        for target in self._targets():
            if target.kind == "module":
                continue
            suffix = target.kind if target.is_kernel_file else "so"
            for place in (self._place(target, root) for root in roots):
                others = list(work.glob(f"*/*.{suffix}"))
                # build_py may have copied it, as package data.
                if place != self._place(target, None):
                    others.append(self._place(target, None))
                if any(single_files.are_equal(place, other) for other in others):
                    single_files.claim(place)

    def _put_file(self, built: str, place: Path) -> None:
        """A library or a kernel file, under `build_lib`."""
        place.parent.mkdir(parents=True, exist_ok=True)
        if self._is_scratch(self.build_lib):
            shutil.copy(built, place)
        else:
            single_files.put(Path(built), place)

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
        # With --build-lib, they may be there already.
        targets = [
            target
            for target in self._targets()
            if self._place(target, None).resolve() != self._place(target, self.build_lib).resolve()
        ]
        with reported():
            for target in targets:
                self._check_in_place(target)
            for target in targets:
                self._put_in_place(target)

    def _check_in_place(self, target: Target) -> None:
        place, outputs = self._place(target, None), self._cuwheel_outputs.get(target.name, [])
        if outputs and target.kind == "module":
            # A stub of the user's own takes the place of ours.
            names = [path.name for path in outputs if path.suffix != ".pyi"]
            loader_folder.refuse_to_overwrite(place, names)
        elif outputs:
            single_files.refuse_to_overwrite(place, outputs[0])

    def _put_in_place(self, target: Target) -> None:
        place, outputs = self._place(target, None), self._cuwheel_outputs.get(target.name, [])
        if not outputs:
            self._clear(target, None)
        elif target.kind == "module":
            loader_folder.put(place, outputs)
        else:
            place.parent.mkdir(parents=True, exist_ok=True)
            single_files.put(outputs[0], place)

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
