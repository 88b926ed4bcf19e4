"""The prebuilt objects and static libraries that hold relocatable device code."""

import mmap
import os
import re
from collections.abc import Iterable, Sequence

from cuwheel._config.environment import option_values
from cuwheel._config.target import Target
from cuwheel._toolchain.device.nvcc.libraries import ALWAYS_LINKED

_SUFFIXES = (".o", ".a", ".obj", ".lib")
_LIBPATH = re.compile(r"[-/]libpath:(.+)", re.I)


def relocatable(
    target: Target, link_flags: Sequence[str], others: Iterable[str], windows: bool
) -> list[str]:
    """Among the files that the host link will read. `others` are some more of those."""
    if target.rdc is False:
        return []
    args = [*link_flags, *target.extra_link_args]
    folders = [*target.library_dirs, *option_values(args, "-L")]
    paths = [*target.extra_objects, *args, *others]
    names = [*target.libraries, *option_values(args, "-l")]
    wanted = [_file_names(name, windows) for name in names if name not in ALWAYS_LINKED]
    if windows:
        folders += [match[1] for match in map(_LIBPATH.fullmatch, args) if match]
        # Microsoft's linker looks for a bare file name in those folders too.
        wanted += [[path] for path in paths if _is_searched_for(path)]
    for files in wanted:
        candidates = (os.path.join(folder, file) for folder in folders for file in files)
        paths.append(next(filter(os.path.isfile, candidates), ""))
    found = (path for path in paths if path.lower().endswith(_SUFFIXES) and os.path.isfile(path))
    return [path for path in dict.fromkeys(found) if _holds(path, b"__nv_relfatbin")]


def is_device_linked(path: str) -> bool:
    return _holds(path, b"__cudaPrelinkedFatbins")


def _file_names(name: str, windows: bool) -> list[str]:
    """In the linker's order of preference."""
    if name.startswith(":"):
        return [name[1:]]
    if windows:
        return [f"{name.removesuffix('.lib')}.lib", f"lib{name}.dll.a", f"lib{name}.a"]
    return [f"lib{name}.so", f"lib{name}.a"]


def _is_searched_for(path: str) -> bool:
    stem, suffix = os.path.splitext(path.lower())
    return suffix in (".obj", ".lib") and stem not in ALWAYS_LINKED and not os.path.isfile(path)


def _holds(path: str, text: bytes) -> bool:
    if not os.path.getsize(path):
        return False
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(text) >= 0
