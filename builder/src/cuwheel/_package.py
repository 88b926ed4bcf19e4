"""The files that stand for an extension in a wheel: the loader, the modules and the record."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cuwheel._messages import UserError
from cuwheel._target import Target
from cuwheel._toolchain import Toolchain

RECORD = "cuwheel.json"

_RUNTIME = Path(__file__).with_name("_runtime")
_PARTS = ("driver", "verdict")
_SIGNATURE = "Written by cuwheel"
_GENERATED = re.compile(r"cuwheel\.json|_cuwheel_\w+\.py|(cpu|cuda)\.(.+\.)?(so|pyd)")
_SIGNED = ("__init__.py", "__init__.pyi", ".gitignore")


def record(
    target: Target, toolchain: Toolchain, distribution: str, **built: object
) -> dict[str, Any]:
    """What the loader and `cuwheel inspect` know of a build. It names no folder."""
    toolkit = toolchain.toolkit
    return {
        "format": 1,
        "module": target.name,
        "distribution": distribution,
        "toolkit": toolkit.nvcc.version if toolkit else None,
        "reason": "a CUDA toolkit was found" if toolkit else toolchain.reason,
        "preload": list(target.preload),
        "without_gpu": target.without_gpu,
        **built,
    }


def write(folder: Path, binaries: Mapping[str, str], build: Mapping[str, Any]) -> list[Path]:
    """Fill the folder that has the module's name, which must be clear."""
    refuse_to_overwrite(folder)
    loader = (_RUNTIME / "loader.py").read_text(encoding="utf-8")
    blank = "_BUILD: dict[str, Any] = {}"
    texts = {
        RECORD: json.dumps(build, indent=1) + "\n",
        # A literal, because importing json would take longer than all the rest.
        "__init__.py": loader.replace(blank, f"_BUILD = {dict(build)!a}"),
    }
    if build["wanted_cuda"]:
        for part in _PARTS:
            texts[f"_cuwheel_{part}.py"] = (_RUNTIME / f"{part}.py").read_text(encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for backend, name in build["files"].items():
        shutil.copy(binaries[backend], folder / name)
    return [folder / name for name in (*texts, *build["files"].values())]


def add_stub(folder: Path, stub: Path) -> list[Path]:
    """Type checkers prefer the folder to the `.pyi` beside it, so the folder gets a copy."""
    copy = folder / "__init__.pyi"
    if not stub.is_file() or copy.exists():
        return []
    text = stub.read_text(encoding="utf-8-sig")
    # The copy lies one package deeper.
    text = re.sub(r"^(\s*from\s+)\.", r"\1..", text, flags=re.M)
    copy.write_text(f"# {_SIGNATURE}, from {stub.name}.\n{text}", encoding="utf-8")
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
    if not (folder / RECORD).is_file():
        return []
    return sorted(
        path
        for path in folder.iterdir()
        if _GENERATED.fullmatch(path.name)
        or (path.name in _SIGNED and _SIGNATURE.encode() in path.read_bytes()[:40])
    )


def clear(folder: Path) -> None:
    for path in sorted(generated(folder), key=lambda path: path.name == RECORD):
        path.unlink()
    if folder.is_dir() and not os.listdir(folder):
        folder.rmdir()
