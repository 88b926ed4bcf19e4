"""An import library for a DLL that comes without one, as those in NVIDIA's wheels do."""

import os
import sys
from pathlib import Path

from cuwheel._binary import formats
from cuwheel._binary.reading import FormatError
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host.interface import Host

_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}


def linkable(path: str, host: Host, work: str) -> str:
    """What to give the linker for a library. A cross-build's lld takes a DLL as it is."""
    if sys.platform == "win32" and path.lower().endswith(".dll"):
        return _import_library(Path(path), host, work)
    return path


def _import_library(dll: Path, host: Host, work: str) -> str:
    librarian = os.path.join(os.path.dirname(host.path), "lib.exe")
    stem = f"{work}/import-libraries/{dll.stem}"
    try:
        with dll.open("rb") as file:
            names = sorted(formats.read(file).exported)
        os.makedirs(os.path.dirname(stem), exist_ok=True)
        lines = [f'LIBRARY "{dll.name}"', "EXPORTS", *(f'"{name}"' for name in names), ""]
        Path(f"{stem}.def").write_text("\n".join(lines), encoding="utf-8")
        # Without /Brepro it holds the time, and no link could come from the cache.
        options = ("/nologo", "/Brepro", f"/machine:{_MACHINES.get(host.machine, 'x86')}")
        ask(librarian, *options, f"/def:{stem}.def", f"/out:{stem}.lib", variables=host.variables)
    except (FormatError, ToolError) as error:
        raise UserError(
            f"No import library could be made for {dll}: {error}. Reinstall its package, or add "
            "a folder with its .lib file to library-dirs."
        ) from None
    return f"{stem}.lib"
