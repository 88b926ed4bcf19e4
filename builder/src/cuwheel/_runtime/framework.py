"""Written by cuwheel: checks the PyTorch or JAX that is installed against the one that built it."""

from __future__ import annotations

import ctypes
import re
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


def review(
    build: Mapping[str, Any], verdict: tuple[bool, str, str], reinstall: Callable[[], str]
) -> tuple[bool, str, str]:
    """`verdict` is whether CUDA can run, the reason and the warning. Raises ImportError."""
    needs = build["framework"]
    framework, name = import_module(needs["module"]), needs["name"]
    here = str(framework.__version__)
    if not accepts(needs, here):
        minimum = needs["minimum"]
        requires = f"requires {minimum} or later" if minimum else "works with no other release"
        release = f"{minimum} or later" if minimum else _public(needs["version"])
        raise ImportError(
            f"{build['module']} was built with {name} {needs['version']} and {requires}, but "
            f"{name} {here} is installed. Install {name} {release}, or build it again where "
            f"cuwheel is installed: {reinstall()}",
            name=build["module"],
        )
    if needs["module"] != "torch" or not verdict[0]:
        return verdict
    if not (cuda := framework.version.cuda):
        # The user's own choice, so it gets no warning.
        return False, f"{name} {here} is a build without CUDA", ""
    if needs["cuda"] and _numbers(cuda)[0] != _numbers(needs["cuda"])[0]:
        reason = (
            f"it was built with a {name} for CUDA {needs['cuda']}, but {name} {here} is for CUDA "
            f"{cuda}. Build it again where cuwheel is installed: {reinstall()}"
        )
        return False, reason, reason
    return verdict


def accepts(needs: Mapping[str, Any], version: str) -> bool:
    if needs["minimum"]:
        return _numbers(version) >= _numbers(needs["minimum"])
    return _public(version) == _public(needs["version"])


def _public(version: str) -> str:
    """Less the "+cu130" or "+cpu" that tells builds of one release apart."""
    return version.partition("+")[0]


def _numbers(version: str) -> list[int]:
    """Major, minor and patch. A nightly build counts as the release that it leads to."""
    release = re.split(r"[^\d.]", version)[0]
    return [*map(int, re.findall(r"\d+", release)), 0, 0, 0][:3]


def without_init(spec: ModuleSpec) -> ModuleType | None:
    """An empty module if the file has no init function. Loading it registers its operators."""
    mode = 0
    if sys.platform != "win32":
        mode = sys.getdlopenflags()
    try:
        library = ctypes.CDLL(spec.origin, mode)
    except OSError as error:
        raise ImportError(str(error), name=spec.name, path=spec.origin) from None
    name = spec.name.rpartition(".")[2]
    if not name.isascii():
        name = name.encode("punycode").decode().replace("-", "_")
    prefixes = ("PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_")
    if any(hasattr(library, prefix + name) for prefix in prefixes):
        return None
    return type(sys)(spec.name)
