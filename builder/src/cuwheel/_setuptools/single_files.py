"""Libraries and kernel files in folders that are the user's, such as among the sources.

Neither kind can be signed, so a hidden file beside each holds the digest of what a build put there.
"""

import os
import shutil
from pathlib import Path

from cuwheel._cache import sha256
from cuwheel._messages import UserError
from cuwheel._wheel import in_use


def receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.cuwheel")


def is_ours(path: Path) -> bool:
    return (
        _is_plain(path) and _is_plain(receipt(path)) and receipt(path).read_bytes() == _text(path)
    )


def are_equal(path: Path, other: Path) -> bool:
    """Two files, and not two names for one."""
    if not (_is_plain(path) and other.is_file()) or path.samefile(other):
        return False
    return path.stat().st_size == other.stat().st_size and path.read_bytes() == other.read_bytes()


def claim(path: Path) -> None:
    receipt(path).unlink(missing_ok=True)
    receipt(path).write_bytes(_text(path))


def clear(path: Path) -> None:
    if is_ours(path):
        in_use.remove(path)
        receipt(path).unlink()


def refuse_to_overwrite(path: Path, built: Path) -> None:
    if os.path.lexists(path) and not is_ours(path) and not are_equal(path, built):
        raise UserError(
            f"The build would replace {path}, which it has no record of making. Move or delete "
            "that file, or rename the extension."
        )


def put(built: Path, path: Path) -> None:
    """Replacing, unlike overwriting, does not crash a process that has the old file loaded."""
    refuse_to_overwrite(path, built)
    partial = receipt(path).with_suffix(".cuwheel-partial")
    try:
        shutil.copy(built, partial)
        in_use.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    claim(path)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _text(path: Path) -> bytes:
    return f"Written by cuwheel: {sha256(path.read_bytes())}\n".encode()
