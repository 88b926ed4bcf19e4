"""The build record: what the loader and `cuwheel inspect` know of a build. It names no folder."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from cuwheel._binary import formats
from cuwheel._binary.reading import FormatError
from cuwheel._config.archs import Archs, parse_archs
from cuwheel._config.target import Target

RECORD = "cuwheel.json"

_FORMAT = 1


@dataclass(frozen=True)
class Requirement:
    """The releases of a framework with which a module can be imported."""

    name: str
    """For messages."""
    module: str
    """The one whose `__version__` tells."""
    version: str
    """That it was built with."""
    minimum: str | None = None
    """The oldest that will do. Without one, only `version` will."""
    cuda: str | None = None
    """The release of CUDA that the framework had, if the CUDA module depends on it."""


@dataclass(frozen=True)
class Product:
    binaries: Mapping[str, str]
    """By backend. Empty for an optional extension that was left out."""
    reason: str
    """Why it has CUDA or not. It goes into the wheel, so it names no folder."""
    toolkit: str | None = None
    archs: Archs = field(default_factory=Archs)
    lto: bool = False
    libraries: Mapping[str, str] = field(default_factory=dict)
    """NVIDIA's shared libraries that the CUDA build needs, each with its wheel."""
    wanted_cuda: bool = False
    machine: str | None = None
    """The processor, on Linux."""
    host_only: bool = False
    """It has no device code, so its CPU module is all that it needs on any machine."""
    framework: Requirement | None = None
    linked_dlls: tuple[Mapping[str, str], int] | None = None
    """As `libraries`, what either module needs through a library, and for which major CUDA."""


def make_record(target: Target, product: Product, project: str, suffix: str) -> dict[str, Any]:
    record = {
        "format": _FORMAT,
        "module": target.name,
        "distribution": project,
        "files": {backend: backend + suffix for backend in product.binaries},
        "toolkit": product.toolkit,
        "reason": product.reason,
        "wanted_cuda": product.wanted_cuda,
        "archs": product.archs.names(),
        "lto": product.lto,
        "libraries": dict(product.libraries),
        "preload": list(target.preload),
        "without_gpu": target.without_gpu,
        # Records from before this key lack it.
        "compression": _compression(product),
        "host_only": product.host_only,
        "framework": product.framework and asdict(product.framework),
    }
    if suffix.endswith(".pyd"):
        # Elsewhere the module holds them, as its run path.
        folders = target.runtime_library_dirs
        record["dll_folders"] = [path.replace("${ORIGIN}", "$ORIGIN") for path in folders]
        record["linked_dlls"] = product.linked_dlls
    return record


def _compression(product: Product) -> list[str]:
    """From the binary, because a prebuilt library may bring images that no flag tells of."""
    if "cuda" not in product.binaries:
        return []
    with open(product.binaries["cuda"], "rb") as file:
        images = formats.read(file, symbols=False).images
    return sorted({image.compression for image in images if image.compression})


def read_record(data: bytes) -> dict[str, Any]:
    """Raises FormatError."""
    try:
        record: dict[str, Any] = json.loads(data)
        texts = [record["module"], record["reason"], *record["files"].values()]
        if record["archs"]:
            parse_archs(" ".join(record["archs"]))
        valid = record["format"] == _FORMAT and all(isinstance(text, str) for text in texts)
        if valid and re.fullmatch(r"(\d{1,3}\.\d{1,3})?", record["toolkit"] or ""):
            return record
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise FormatError("it is damaged, or is from a newer cuwheel")
