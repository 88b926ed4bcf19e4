"""The files that stand for an extension in a wheel: the loader, the modules and the record."""

import json
import os
import re
import shutil
from codecs import BOM_UTF8
from pathlib import Path

from cuwheel import _runtime
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._wheel.record import RECORD, Product, make_record

_RUNTIME = Path(_runtime.__file__).parent
_SIGNATURE = "Written by cuwheel"
_GENERATED = re.compile(r"cuwheel\.json|_cuwheel_\w+\.py|(cpu|cuda)\.(.+\.)?(so|pyd)")
_SIGNED = ("__init__.py", "__init__.pyi", ".gitignore")


def write(folder: Path, target: Target, product: Product, project: str, suffix: str) -> list[Path]:
    """Fill the folder that has the module's name, which must be clear."""
    refuse_to_overwrite(folder)
    build = make_record(target, product, project, suffix)
    loader = (_RUNTIME / "loader.py").read_text(encoding="utf-8")
    blank = "_BUILD: dict[str, Any] = {}"
    texts = {
        RECORD: json.dumps(build, indent=1) + "\n",
        # A literal, because importing json would take longer than all the rest.
        "__init__.py": loader.replace(blank, f"_BUILD = {build!a}"),
    }
    parts = ["driver", "verdict"] if product.wanted_cuda else []
    if product.libraries:
        parts.append("libraries")
    for part in parts:
        texts[f"_cuwheel_{part}.py"] = (_RUNTIME / f"{part}.py").read_text(encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for backend, name in build["files"].items():
        shutil.copy(product.binaries[backend], folder / name)
    return [folder / name for name in (*texts, *build["files"].values())]


def add_stub(folder: Path, stub: Path) -> list[Path]:
    """Type checkers prefer the folder to the `.pyi` beside it, so the folder gets a copy."""
    copy = folder / "__init__.pyi"
    if not stub.is_file() or copy.exists():
        return []
    # The copy lies one package deeper.
    text = re.sub(
        rb"^(\s*from\s+)\.", rb"\1..", stub.read_bytes().removeprefix(BOM_UTF8), flags=re.M
    )
    copy.write_bytes(f"# {_SIGNATURE}, from {stub.name}.\n".encode() + text)
    return [copy]


def hide_from_git(folder: Path) -> None:
    names = [path.name for path in generated(folder)]
    if not (folder / ".gitignore").exists():
        lines = [f"# {_SIGNATURE}", ".gitignore", "__pycache__", *names, ""]
        (folder / ".gitignore").write_text("\n".join(lines), encoding="utf-8")


def refuse_to_overwrite(folder: Path) -> None:
    if (folder / "__init__.py").exists():
        raise UserError(
            f"{folder.name} is both an extension and a package with its own __init__.py. "
            "Rename one of them."
        )


def generated(folder: Path) -> list[Path]:
    """Our files in a module's folder, which may hold the user's too."""
    # setuptools copies a loader that was built in place without its record.
    if not (folder / RECORD).is_file() and not _is_signed(folder / "__init__.py"):
        return []
    return sorted(p for p in folder.iterdir() if _GENERATED.fullmatch(p.name) or _is_signed(p))


def _is_signed(path: Path) -> bool:
    return path.name in _SIGNED and path.is_file() and _SIGNATURE.encode() in path.read_bytes()[:40]


def clear(folder: Path) -> None:
    for path in sorted(generated(folder), key=lambda path: path.name == RECORD):
        path.unlink()
    if folder.is_dir() and not os.listdir(folder):
        folder.rmdir()
