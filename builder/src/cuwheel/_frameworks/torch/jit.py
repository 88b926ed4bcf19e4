"""`load` and `load_inline`: PyTorch's own functions, with cuwheel in the place of its ninja file.

They run on a copy of their module's globals, so PyTorch's module stays as it is, in every thread.
"""

import contextlib
import copy
import functools
import inspect
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from cuwheel._frameworks.torch import stamp
from cuwheel._frameworks.torch.commands import (
    HandBack,
    check_can_serve,
    translate,
    without_default_archs,
    words,
)
from cuwheel._frameworks.torch.installed import import_torch, installed
from cuwheel._messages import say, warn
from cuwheel._runtime import driver

TOOLKIT = "/CUWHEEL_TOOLKIT_ROOT"
"""Stands for CUDA_HOME in the commands, so that an unchanged extension loads without a search."""

_ENTRIES = ("load", "load_inline", "_jit_compile")
_originals: dict[str, Any] = {}


def entry(name: str) -> Callable[..., Any]:
    """Our version of one of PyTorch's functions, with its signature."""
    builder = import_torch("torch.utils.cpp_extension")
    if not _originals:
        _originals.update({each: getattr(builder, each) for each in _ENTRIES})

    @functools.wraps(_originals[name])
    def ours(*args: Any, **kwargs: Any) -> Any:
        return _Call(builder).functions[name](*args, **kwargs)

    return ours


def install() -> None:
    """Make `load` and `load_inline` of torch.utils.cpp_extension cuwheel's, in this process."""
    vars(import_torch("torch.utils.cpp_extension")).update({n: entry(n) for n in _ENTRIES})


class _Call:
    def __init__(self, builder: ModuleType) -> None:
        self._builder = builder
        self._texts: dict[str, str] = {}
        self._written: dict[str, Any] = {}
        self._arguments: dict[str, Any] = {}
        self._lock = -1
        self.functions: dict[str, Any] = {**vars(builder), **_originals}
        for name, value in self.functions.items():
            if isinstance(value, FunctionType) and value.__globals__ is vars(builder):
                self.functions[name] = _rebound(value, self.functions)
        self._pytorchs_steps = self.functions["_jit_compile"]
        self.functions.update(
            without_default_archs(builder),
            CUDA_HOME=TOOLKIT,
            # Sources are written once the lock is held.
            _maybe_write=self._texts.__setitem__,
            _jit_compile=self._compile_and_load,
            _write_ninja_file=lambda **written: self._written.update(written),
            _run_ninja_build=self._build,
            FileBaton=_NoLock,
            FileLock=_NoLock,
            verify_ninja_availability=lambda: None,
            get_compiler_abi_compatibility_and_version=lambda compiler: None,
            _check_and_build_extension_h_precompiler_headers=lambda *_, **__: say(
                "use_pch has no effect: the cache could not tell what a precompiled header holds"
            ),
        )

    def _compile_and_load(self, *args: Any, **kwargs: Any) -> Any:
        original = _originals["_jit_compile"]
        try:
            bound = inspect.signature(original).bind(*args, **kwargs)
        except TypeError:
            # Libraries tell PyTorch's releases apart by the text of its own error.
            return original(*args, **kwargs)
        self._arguments = bound.arguments
        name, folder = bound.arguments["name"], os.fspath(bound.arguments["build_directory"])
        os.makedirs(folder, exist_ok=True)
        with _locked(folder) as self._lock:
            for path, text in self._texts.items():
                self._builder._maybe_write(path, text)
            try:
                check_can_serve(self._builder, bound.arguments["sources"], sys.platform)
                # PyTorch's steps add to these lists.
                args, kwargs = copy.deepcopy((args, kwargs))
                with self._forgotten_on_failure(name):
                    return self._pytorchs_steps(*args, **kwargs)
            except HandBack as reason:
                say(f"PyTorch builds {name} itself: {reason}")
            return original(*bound.args, **bound.kwargs)

    @contextlib.contextmanager
    def _forgotten_on_failure(self, name: str) -> Iterator[None]:
        """PyTorch would take the same arguments for built, and a retry would find no file."""
        entries = self._builder.JIT_EXTENSION_VERSIONER.entries
        before = entries.get(name)
        try:
            yield
        except BaseException:
            entries.pop(name, None)
            if before is not None:
                entries[name] = before
            raise

    def _build(self, build_directory: str, verbose: bool, error_prefix: str) -> None:
        folder, written = os.path.abspath(build_directory), self._written
        torch_folder = os.path.dirname(self._builder.torch.__file__)
        name, cxx = self._arguments["name"], self._builder.get_cxx_compiler()
        commands = translate(name, written, cxx, torch_folder)
        request = {
            "commands": asdict(commands),
            "link": words(written["ldflags"]),
            "output": written["library_target"],
            "torch": asdict(installed()),
        }
        # The architectures follow the GPUs, and machines may share a home folder.
        follows_gpus = commands.nvcc_flags is not None
        gpus = sorted({gpu.arch for gpu in driver.survey().gpus}) if follows_gpus else []
        key = stamp.key([request, gpus], os.environ)
        if stamp.is_current(Path(folder, written["library_target"]), key):
            return
        answer = _ask_worker({**request, "key": key}, folder, self._lock, verbose)
        if not verbose:
            for notice in answer["notices"]:
                say(notice)
            for warning in answer["warnings"]:
                warn(warning)
        if answer["error"]:
            raise RuntimeError(f"{error_prefix}: {answer['error']}")


def _ask_worker(request: dict[str, Any], folder: str, lock: int, verbose: bool) -> dict[str, Any]:
    """A build works in its current folder and starts many processes, so it gets one of its own."""
    path = os.pathsep.join([str(Path(__file__).parents[3]), *map(os.path.abspath, sys.path)])
    variables = {name: _anchored(name, value) for name, value in os.environ.items()}
    done = subprocess.run(
        [sys.executable, "-m", "cuwheel._frameworks.torch.jit_worker"],
        input=json.dumps(request),
        cwd=folder,
        env={**variables, "PYTHONPATH": path, "PYTHONSAFEPATH": "1"},
        stdout=subprocess.PIPE,
        stderr=None if verbose else subprocess.PIPE,
        pass_fds=[lock],
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        error = f"the build ended with status {done.returncode}.\n{done.stderr or ''}"
        return {"error": error.strip(), "notices": [], "warnings": []}
    answer: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return answer


def _anchored(name: str, value: str) -> str:
    """Settings that name a path mean it from the caller's folder."""
    is_path = name in ("CUWHEEL_CACHE_DIR", "CUWHEEL_TOOLKIT", "CUDA_HOME", "CUDA_PATH")
    is_relative = os.sep in value or os.path.isdir(value)
    return os.path.abspath(os.path.expanduser(value)) if is_path and is_relative else value


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[int]:
    """The kernel releases it when the process ends, however that happens."""
    with open(os.path.join(folder, "cuwheel.lock"), "ab") as file:
        if sys.platform == "win32":
            yield file.fileno()
            return
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield file.fileno()
        finally:
            # Closing would not release it while a forked process lives.
            fcntl.flock(file, fcntl.LOCK_UN)


class _NoLock(contextlib.nullcontext):  # type: ignore[type-arg]
    """In the place of PyTorch's lock file, which outlives a killed process in most releases."""

    def try_acquire(self) -> bool:
        return True

    def release(self) -> None:
        pass


def _rebound(function: FunctionType, names: dict[str, Any]) -> FunctionType:
    other = FunctionType(
        function.__code__, names, None, function.__defaults__, function.__closure__
    )
    other.__kwdefaults__ = function.__kwdefaults__
    return other
