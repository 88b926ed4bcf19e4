"""Written by cuwheel: replaces itself with this extension's CUDA module or its CPU module."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, ModuleSpec

# Every import pays for this file, so it loads neither typing nor ctypes.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_BUILD: dict[str, Any] = {}
_SEARCH_SYSTEM32 = 0x800


def _part(name: str) -> Any:
    """A file beside this one. The real module is no package, so it is not left registered."""
    module = import_module(f"{__name__}._cuwheel_{name}")
    del sys.modules[module.__name__]
    return module


def _has_driver() -> bool:
    if sys.platform not in ("linux", "win32"):
        return False
    try:
        native = import_module("_ctypes")
    except ImportError:
        return os.path.exists("/dev/nvidiactl")
    if sys.platform == "win32":
        try:
            return bool(native.LoadLibrary("nvcuda.dll", _SEARCH_SYSTEM32))
        except OSError:
            return False
    for name in ("libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"):
        try:
            return bool(native.dlopen(name))
        except OSError:
            continue
    return False


def _decide(wish: str) -> tuple[bool, str, str]:
    """Whether CUDA can run, the reason, and the warning to give, if any."""
    if wish == "cpu":
        return False, "CUWHEEL_BACKEND=cpu is set", ""
    built = "cuda" in _BUILD["files"]
    if not built and not _BUILD["wanted_cuda"]:
        return False, f"it was built without CUDA: {_BUILD['reason']}", ""
    if not _has_driver():
        also = "" if built else f", and it was built without CUDA: {_BUILD['reason']}"
        return False, f"no NVIDIA driver was found{also}", ""
    verdict: tuple[bool, str, str] = _part("verdict").decide(_BUILD, _part("driver").survey())
    return verdict


def _add_dll_folders() -> list[Any]:
    """In place of a run path, which Windows lacks."""
    if sys.platform != "win32":
        return []
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # A plain module would lie in the package's folder, and find the DLLs beside it.
    named = (path.replace("$ORIGIN", package) for path in _BUILD.get("dll_folders", ()))
    folders = (package, *filter(os.path.isabs, named))
    return [os.add_dll_directory(os.path.abspath(f)) for f in folders if os.path.isdir(f)]


def _create(backend: str) -> tuple[ModuleType, ModuleSpec]:
    path = os.path.join(os.path.dirname(__file__), _BUILD["files"][backend])
    loader = ExtensionFileLoader(__name__, path)
    spec = ModuleSpec(__name__, loader, origin=path)
    spec.has_location = True
    searched = _add_dll_folders()
    try:
        if _BUILD["framework"] and (module := _part("framework").without_init(spec)):
            return module, spec
        return loader.create_module(spec), spec
    finally:
        for folder in searched:
            folder.close()


def _load() -> ModuleType:
    wish = os.environ.get("CUWHEEL_BACKEND", "").strip().lower() or "auto"
    if wish not in ("auto", "cpu", "cuda"):
        raise ImportError(f"CUWHEEL_BACKEND is {wish!r}. Set it to cpu, cuda or auto, or unset it.")
    for name in _BUILD["preload"]:
        import_module(name)
    if linked := _BUILD.get("linked_dlls"):
        _part("libraries").load(*linked)
    usable, reason, warning = _decide(wish)
    if _BUILD["framework"]:
        usable, reason, warning = _part("framework").review(
            _BUILD, (usable, reason, warning), lambda: _part("verdict").reinstall(_BUILD)
        )
    backend = "cpu"
    if usable or (_BUILD["without_gpu"] == "load" and "cpu" not in _BUILD["files"]):
        try:
            if _BUILD["libraries"]:
                _part("libraries").load(_BUILD["libraries"], int(float(_BUILD["toolkit"])))
            module, spec = _create("cuda")
            backend = "cuda"
        except ImportError as error:
            usable = False
            reason = warning = f"its CUDA module does not load: {error}"
    if wish == "cuda" and not usable and not _BUILD["host_only"]:
        raise ImportError(f"CUWHEEL_BACKEND=cuda, but {__name__} cannot use CUDA: {reason}.")
    if backend == "cpu":
        if "cpu" not in _BUILD["files"]:
            raise ImportError(f"{__name__} has no CPU version, and cannot use CUDA: {reason}.")
        module, spec = _create("cpu")
    if warning:
        outcome = "runs on the CPU" if backend == "cpu" else "leaves a GPU unused"
        import_module("warnings").warn(f"{__name__} {outcome}: {warning}.", RuntimeWarning, 3)

    found = {"backend": backend, "reason": reason}
    vars(module).update(
        __spec__=spec,
        __loader__=spec.loader,
        __file__=spec.origin,
        __package__=spec.parent,
        __cuwheel__={**found, "archs": _BUILD["archs"], "toolkit": _BUILD["toolkit"]},
    )
    # The import system makes other threads wait for a module whose spec has this flag.
    vars(spec)["_initializing"] = True
    sys.modules[__name__] = module
    ExtensionFileLoader(__name__, str(spec.origin)).exec_module(module)
    vars(spec)["_initializing"] = False
    return module


_loaded = _load()


def __getattr__(name: str) -> object:
    # A thread that waited for this import may still be handed this module, so it forwards.
    if name in vars(_loaded):
        return vars(_loaded)[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
