"""The trimmer's sources, and what it is told about a build."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cuwheel._config.environment import option_values

MAIN = "together.cpp"
"""It includes all the others, which so compile in a third of the time."""

# A file that marks an include folder as a library's, and the part of the folder that is.
_LIBRARIES = {
    "ATen/ATen.h": "",
    "torch/all.h": "",
    "Python.h": "",
    "cuda_runtime.h": "",
    "pybind11/pybind11.h": "/pybind11",
}


@cache
def sources() -> dict[str, str]:
    """By file name."""
    paths = sorted(Path(__file__).with_name("native").iterdir())
    files = {p.name: p.read_text(encoding="utf-8") for p in paths if p.suffix in (".h", ".cpp")}
    return files | {
        MAIN: "".join(f'#include "{name}"\n' for name in files if name.endswith(".cpp"))
    }


def library_folders(command: Sequence[str], source: str) -> list[str]:
    """Those of a preprocessor's `command` whose headers may be cut, beside the system's."""
    named = [*option_values(command, "-I"), *option_values(command, "-isystem")]
    own = Path(source).resolve()
    return [
        folder.rstrip("/") + part
        for folder in dict.fromkeys(named)
        for marker, part in _LIBRARIES.items()
        if os.path.isfile(f"{folder}/{marker}") and Path(folder).resolve() not in own.parents
    ]
