"""Taking files from the Windows wheels of a package, which pip cannot install here."""

import contextlib
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from cuwheel._cache import Cache, sha256
from cuwheel._messages import UserError, say
from cuwheel._process import ToolError, ask, temporary_folder

_FOR_WINDOWS = ("--no-deps", "--only-binary=:all:", "--platform=win_amd64")
_TIMEOUT = 3600


def fetch(
    requirement: str, pick: Callable[[zipfile.ZipFile], dict[str, bytes]], cache: Cache
) -> dict[str, bytes]:
    """What `pick` takes from the wheel. Only that is kept in the cache."""
    key = sha256(f"win_amd64 {requirement} {pick.__name__}")
    for path, archive in cache.entries(key):
        with contextlib.suppress(Exception):  # Damage of any kind.
            files = {name: archive.read(name) for name in archive.namelist()}
            cache.used(path)
            return files
    say(f"downloading {requirement} for Windows")
    with tempfile.TemporaryDirectory(dir=temporary_folder()) as folder:
        pip = (sys.executable, "-m", "pip", "download", "--quiet", *_FOR_WINDOWS)
        try:
            ask(*pip, "--dest", folder, requirement, timeout=_TIMEOUT)
        except ToolError as error:
            raise UserError(
                f"pip could not download {requirement} for Windows: {error}\nThe build requires "
                "pip, and an index in PIP_INDEX_URL or pip's configuration. Without a network, put "
                "that wheel in a folder that PIP_FIND_LINKS names."
            ) from None
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            files = pick(wheel)
    cache.put(key, "files", files)
    return files


def unpack(files: dict[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
