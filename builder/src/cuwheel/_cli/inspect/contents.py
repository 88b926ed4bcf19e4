"""Reading the binaries and build records of a wheel, a file, a folder or an installed package."""

import importlib.util
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import IO, Any

from cuwheel._binary import formats
from cuwheel._binary.binary import Binary
from cuwheel._binary.reading import FormatError
from cuwheel._messages import UserError
from cuwheel._wheel.record import RECORD, read_record

_LARGEST_RECORD = 1 << 20
_MOST_IMAGES = 500_000
# Real wheels unpack to less than ten times their size; deflate allows a thousand.
_MOST_INFLATION = 50
_ALWAYS_UNPACKED = 256 << 20
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
_UNREAD_CODE = (".so", ".pyd", ".dll", ".dylib", ".cubin", ".ptx")


@dataclass
class Contents:
    names: list[str] = field(default_factory=list)
    binaries: dict[str, Binary] = field(default_factory=dict)
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the path of the record."""
    damaged: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """Code in a form that is not read: for another system, or one that a program loads itself."""
    wheel_size: int | None = None
    images: int = 0

    def wants(self, name: str, start: bytes) -> bool:
        self.names.append(name)
        if formats.is_readable(start):
            return True
        if name.lower().endswith(_UNREAD_CODE):
            self.unread.append(name)
        return PurePosixPath(name).name == RECORD

    def add(self, name: str, stream: IO[bytes]) -> None:
        stream.seek(0)
        try:
            if PurePosixPath(name).name == RECORD:
                self.records[name] = read_record(stream.read(_LARGEST_RECORD))
            else:
                self.binaries[name] = formats.read(stream, symbols=False)
                self.images += len(self.binaries[name].images)
        except FormatError as error:
            self.damaged[name] = str(error)
        if self.images > _MOST_IMAGES:
            raise UserError(f"There are over {_MOST_IMAGES} device images. Inspect fewer files.")


def read(target: str) -> Contents:
    """Raises UserError where there is nothing to report on."""
    path = Path(target)
    if target and path.is_dir():
        contents = _read_files(_walk(path), path)
    elif path.is_file():
        contents = _read_file(path)
    elif target and path.exists():
        raise UserError(f"{target} is not a regular file. Save it as one first.")
    else:
        contents = _read_installed(target)
    if contents.unread and not (contents.binaries or contents.records or contents.damaged):
        raise UserError(
            f"{target} has no code that inspect reads, only the like of {contents.unread[0]}. "
            "Give it libraries for Linux or Windows, or fat binaries."
        )
    return contents


def _read_file(path: Path) -> Contents:
    with path.open("rb") as file:
        if file.read(2) == b"PK":
            try:
                return _read_wheel(file)
            except (*_ZIP_FAULTS, OSError, FormatError) as error:
                raise UserError(
                    f"{path} cannot be read as a wheel: {error}. Download or build it again."
                ) from None
    contents = _read_files([path], path.parent)
    if contents.damaged:
        fault = contents.damaged[path.name]
        raise UserError(f"{path} cannot be read: {fault}. Download or build it again.")
    if not contents.binaries:
        raise UserError(
            f"{path} is not a wheel, a library for Linux or Windows, or a fat binary. Give one of "
            "those, a folder, or the name of an installed package."
        )
    beside = _read_files([path.with_name(RECORD)], path.parent).records
    files = beside[RECORD]["files"] if beside else {}
    if path.name == files.get("cuda", files.get("cpu")):
        contents.records = beside
        contents.names += filter(lambda name: (path.parent / name).is_file(), files.values())
    return contents


def _read_wheel(file: IO[bytes]) -> Contents:
    size = file.seek(0, os.SEEK_END)
    contents = Contents(wheel_size=size)
    allowance = _ALWAYS_UNPACKED + _MOST_INFLATION * size
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            # zipfile bounds the output of no other method.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FormatError(f"{member.filename} is compressed with other than deflate")
            with archive.open(member) as packed:
                start = packed.read(formats.HEAD)
                if not contents.wants(member.filename, start):
                    continue
                allowance -= member.file_size
                if allowance < 0:
                    raise FormatError(f"it unpacks to over {_MOST_INFLATION} times its size")
                # Each backward seek in the archive would inflate the member again.
                with tempfile.TemporaryFile() as copy:
                    copy.write(start)
                    shutil.copyfileobj(packed, copy)
                    contents.add(member.filename, copy)
    return contents


def _read_installed(name: str) -> Contents:
    """By the name of a distribution, or else of a module. Neither is imported."""
    found = None
    modules = [name]
    if re.fullmatch(r"\w[\w.-]*", name):
        for dist in metadata.distributions(name=name):
            root = Path(str(dist.locate_file("")))
            found = _read_files((root / file for file in dist.files or ()), root)
            if found.binaries or found.records or found.damaged:
                return found
            # An editable install lists none of its modules' files.
            modules = (dist.read_text("top_level.txt") or name.replace("-", "_")).split()
            break
    if places := [place for module in modules for place in _places(module)]:
        parents = [place.parent for place in places if place.drive == places[0].drive]
        root = Path(os.path.commonpath(parents))
        return _read_files([file for place in places for file in (place, *_walk(place))], root)
    if found is None:
        raise UserError(
            f"{name!r} is neither a file nor a package installed for this Python. Correct the "
            "name, or give the package's folder."
        )
    return found


def _places(module: str) -> list[Path]:
    top, *rest = module.split(".")
    try:
        spec = importlib.util.find_spec(top) if top.isidentifier() else None
    except ValueError:
        return []
    if spec is None:
        return []
    places = [Path(p) for p in spec.submodule_search_locations or [spec.origin or top]]
    # find_spec would import the parents of a dotted name.
    for part in rest:
        children = [child for place in places if place.is_dir() for child in place.iterdir()]
        places = [child for child in children if child.name.partition(".")[0] == part]
    return [place.absolute() for place in places if place.exists()]


def _walk(root: Path) -> list[Path]:
    return [Path(folder, name) for folder, _, names in os.walk(root) for name in names]


def _read_files(paths: Iterable[Path], root: Path) -> Contents:
    contents, seen = Contents(), set()
    for path in sorted(filter(Path.is_file, paths), key=lambda path: (path.is_symlink(), path)):
        # A namespace package may lie on several drives, and no relative path joins those.
        name = Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()
        if path.resolve() in seen:
            contents.names.append(name)
            continue
        seen.add(path.resolve())
        with path.open("rb") as file:
            if contents.wants(name, file.read(formats.HEAD)):
                contents.add(name, file)
    return contents
