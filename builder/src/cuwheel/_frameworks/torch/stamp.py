"""A note beside a built extension of all that went into it, which is quick to check."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

_VARIABLES = re.compile(
    r"CUWHEEL_(?!TORCH|JOBS|VERBOSE|CACHE).*|NVCC_.*|CUDA_(HOME|PATH)|CONDA_PREFIX|PATH"
    r"|TORCH_CUDA_ARCH_LIST|PYTORCH_NVCC|CPATH|CPLUS_INCLUDE_PATH|LIBRARY_PATH"
)


def key(request: object, environ: Mapping[str, str]) -> str:
    variables = sorted(item for item in environ.items() if _VARIABLES.fullmatch(item[0]))
    return hashlib.sha256(json.dumps([request, variables]).encode()).hexdigest()


def is_current(output: Path, wanted: str) -> bool:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        noted = json.loads(_path(output).read_bytes())
        files = noted["files"].items()
        return noted["key"] == wanted and all(_state(path) == state for path, state in files)
    return False


def write(output: Path, wanted: str, inputs: Iterable[str], began: int) -> None:
    """`began` is the file system's time. What changed since may not be what was compiled."""
    files = {os.path.abspath(path): _state(path) for path in inputs if os.path.exists(path)}
    if all(changed < began for *_, changed in files.values()):
        files[os.path.abspath(output)] = _state(output)
        _path(output).write_text(json.dumps({"key": wanted, "files": files}), encoding="ascii")


def _path(output: Path) -> Path:
    return output.with_name(f"{output.name}.cuwheel.json")


def _state(path: str | Path) -> list[int]:
    # No program can set ctime, so an edit cannot hide from it.
    status = os.stat(path)
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
