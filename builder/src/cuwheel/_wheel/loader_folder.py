"""The files that stand for an extension in a wheel: the loader, the modules and the record."""

import contextlib
import json
import os
import re
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from cuwheel import _runtime
from cuwheel._binary.reading import FormatError
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._runtime.rebuild import STATE
from cuwheel._wheel import in_use
from cuwheel._wheel.record import RECORD, Product, make_record, read_record

_RUNTIME = Path(_runtime.__file__).parent
_SIGNATURE = "Written by cuwheel"
_BINARY = re.compile(r"(cpu|cuda)\.(.+\.)?(so|pyd)")
_SIGNED = re.compile(r"__init__\.pyi?|\.gitignore|_cuwheel_\w+\.(py|data)")


def write(folder: Path, target: Target, product: Product, project: str, suffix: str) -> list[Path]:
    """Fill the folder that has the module's name, in place of an earlier build."""
    build = make_record(target, product, project, suffix)
    loader = (_RUNTIME / "loader.py").read_text(encoding="utf-8")
    blank = "_BUILD: dict[str, Any] = {}"
    texts = {
        RECORD: json.dumps(build, indent=1) + "\n",
        # A literal, because importing json would take longer than all the rest.
        "__init__.py": loader.replace(blank, f"_BUILD = {build!a}"),
    }
    parts = ["driver", "verdict"] if product.wanted_cuda else []
    if product.libraries or product.linked_dlls:
        parts.append("libraries")
    if product.framework:
        parts += ["framework", "verdict"]
    for part in parts:
        texts[f"_cuwheel_{part}.py"] = (_RUNTIME / f"{part}.py").read_text(encoding="utf-8")
    refuse_to_overwrite(folder, [*texts, *build["files"].values()])
    clear(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for backend, name in build["files"].items():
        shutil.copy(product.binaries[backend], folder / name)
    return [folder / name for name in (*texts, *build["files"].values())]


def add_stub(folder: Path, stub: Path) -> list[Path]:
    """Type checkers prefer the folder to the `.pyi` beside it, so the folder gets a copy."""
    copy = folder / "__init__.pyi"
    if not stub.is_file() or os.path.lexists(copy):
        return []
    # The copy lies one package deeper.
    text = re.sub(
        rb"^(\s*from\s+)\.", rb"\1..", stub.read_bytes().removeprefix(BOM_UTF8), flags=re.M
    )
    copy.write_bytes(f"# {_SIGNATURE}, from {stub.name}.\n".encode() + text)
    return [copy]


def put(folder: Path, files: Sequence[Path]) -> None:
    """Copy a module among the sources, where other processes may be importing or using it."""
    # A stub of the user's own takes the place of ours.
    refuse_to_overwrite(folder, [path.name for path in files if path.suffix != ".pyi"])
    earlier = set(generated(folder))
    folder.mkdir(parents=True, exist_ok=True)
    names = []
    # What tells that the others are ours goes first.
    for built in sorted(files, key=lambda path: path.name != RECORD):
        if folder / built.name in earlier or not os.path.lexists(folder / built.name):
            partial = Path(shutil.copy(built, folder / f".{built.name}.partial"))
            in_use.replace(partial, folder / built.name)
            names.append(built.name)
    if "_cuwheel_rebuild.py" in names:
        names.append(STATE)
    for path in earlier.difference(map(folder.joinpath, names)):
        in_use.remove(path)
    if not os.path.lexists(folder / ".gitignore"):
        lines = [f"# {_SIGNATURE}", ".gitignore", "__pycache__", *sorted(names)]
        if sys.platform == "win32":
            lines.append(in_use.SET_ASIDE)
        (folder / ".gitignore").write_text("\n".join([*lines, ""]), encoding="utf-8")


def refuse_to_overwrite(folder: Path, names: Iterable[str]) -> None:
    """Unless each of `names` is free, or holds a file of ours."""
    ours = generated(folder)
    taken = [p for p in map(folder.joinpath, names) if os.path.lexists(p) and p not in ours]
    if folder / "__init__.py" in taken:
        raise UserError(
            f"{folder.name} is both an extension and a package with its own __init__.py. "
            "Rename one of them."
        )
    if os.path.lexists(folder) and not folder.is_dir():
        taken = [folder]
    if taken:
        raise UserError(
            f"The build would replace {taken[0]}, which it has no record of making. Move or delete "
            "that file, or rename the extension."
        )


def record_in(folder: Path) -> dict[str, Any] | None:
    with contextlib.suppress(OSError, FormatError):
        return read_record((folder / RECORD).read_bytes())
    return None


def generated(folder: Path) -> list[Path]:
    """Our files in a module's folder, which may hold the user's too."""
    record, loader = record_in(folder), folder / "__init__.py"
    # setuptools copies a loader that was built in place without its record.
    text = loader.read_text(errors="replace") if _is_signed(loader) else ""
    if not record and not text:
        return []
    listed = [RECORD, *record["files"].values()] if record else []
    return sorted(
        path
        for path in folder.iterdir()
        if not path.is_symlink()
        and (
            path.name in listed
            or _is_signed(path)
            or (_BINARY.fullmatch(path.name) and ascii(path.name) in text)
        )
    )


def _is_signed(path: Path) -> bool:
    if not (_SIGNED.fullmatch(path.name) and path.is_file()):
        return False
    return _SIGNATURE.encode() in path.read_bytes()[:40]


def clear(folder: Path) -> None:
    _remove(folder, generated(folder))


def clear_copy(folder: Path) -> None:
    """In setuptools' own folders, where files of several builds may be mixed, or cut short."""
    ours = generated(folder)
    if ours or (folder / RECORD).is_file():
        like_ours = (p for p in folder.iterdir() if p.name == RECORD or _BINARY.fullmatch(p.name))
        _remove(folder, {*ours, *like_ours})


def _remove(folder: Path, paths: Collection[Path]) -> None:
    # What tells that the others are ours goes last.
    for path in sorted(paths, key=lambda path: path.name in (RECORD, "__init__.py")):
        in_use.remove(path)
    if paths and not folder.is_symlink() and not os.listdir(folder):
        folder.rmdir()
