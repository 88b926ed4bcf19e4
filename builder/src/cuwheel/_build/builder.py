"""A whole build: settings -> toolchain -> plan -> ninja -> audit."""

import contextlib
import os
import re
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cuwheel import (
    _audit,
    _bindings,
    _cccl,
    _compile_commands,
    _emulation,
    _flags,
    _host,
    _libraries,
    _plan,
    _recipe,
    _search,
    _settings,
    _target,
    _toolchain,
    _toolkit,
)
from cuwheel._archs import Archs
from cuwheel._cache import Cache, default_folder
from cuwheel._context import Context, Recipe
from cuwheel._execute import execute
from cuwheel._includes import Scanner
from cuwheel._messages import UserError, say, warn
from cuwheel._places import Places
from cuwheel._process import ToolError
from cuwheel._pyproject import read_table
from cuwheel._runtime import driver, verdict
from cuwheel._settings import Settings
from cuwheel._target import Target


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


def has_cpu_build(target: Target, reason: str) -> bool:
    """For a build without CUDA. Only an optional extension may lack one."""
    if target.cpu == "none" and not target.optional:
        raise UserError(
            f"{target.name} has no CPU version, and {reason}. Build with a CUDA toolkit "
            "(CUWHEEL_TOOLKIT=pip fetches one), or give it cpu-sources or optional = true. "
            'With cpu = "emulate", its CUDA sources are compiled for the CPU too.'
        )
    if target.cpu == "none":
        warn(f"leaving out {target.name}, which needs CUDA: {reason}")
    return target.cpu != "none"


def load_settings(config: Mapping[str, object]) -> Settings:
    """For the project in the current folder."""
    table = read_table(Path())
    try:
        return _settings.load(config, os.environ, table)
    except _settings.InvalidArchs as error:
        message = str(error)
    with contextlib.suppress(UserError, ToolError, StopIteration):
        others = _settings.load(
            _without_archs(config) | {"archs": "all"},
            _without_archs(os.environ),
            _without_archs(table),
        )
        nvcc = _toolkit.probe_nvcc((_search.named(others) or next(_search.search(os.environ))).nvcc)
        message += f"\nCUDA {nvcc.version} builds {' '.join(map(str, sorted(nvcc.archs)))}."
    raise UserError(message)


def _without_archs(source: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in source.items() if "arch" not in key.lower()}


def open_cache(settings: Settings, environ: Mapping[str, str]) -> Cache:
    folder = settings.cache_dir or default_folder(environ)
    return Cache(None if folder.lower() in ("off", "false", "no", "0") else folder)


class Builder:
    """Builds extensions of the project in the current folder, all with one toolchain."""

    def __init__(self, settings: Settings, work: str) -> None:
        flags = _flags.from_environment(os.environ)
        settings = _flags.adopt_ccbin(settings, flags)
        if settings.launcher and not shutil.which(settings.launcher[0]):
            raise UserError(
                f"{settings.origins['launcher']} names the launcher {settings.launcher[0]!r}, "
                "which was not found. Install it, or unset that."
            )
        self._cache = open_cache(settings, os.environ)
        self.toolchain = _toolchain.choose(settings, os.environ, self._cache)
        includes = _bindings.include_dirs()
        self._context = Context(settings, self.toolchain, flags, _fresh(work), includes)
        self._commands: list[dict[str, object]] = []
        self._announce()

    def build(self, declared: Sequence[Target]) -> list[Product]:
        toolchain, work, scanner = self.toolchain, self._context.work, Scanner()
        targets = [
            _bindings.complete(target, scanner, work)
            for target in map(_target.resolve, declared)
            if toolchain.toolkit or has_cpu_build(target, toolchain.reason)
        ]
        contexts = [self._context_for(target, scanner) for target in targets]
        places = self._places(targets, contexts)
        plans = []
        for target, context in zip(targets, contexts, strict=True):
            context = replace(context, places=places)
            recipe = _recipe.for_target(context, target)
            plans.append((target, context, recipe, _plan.plan(context, target, recipe)))
            self._commands += _compile_commands.entries(context, target)
        _compile_commands.write(work, self._commands)
        if tasks := [task for *_, plan in plans for task in plan.tasks]:
            execute(tasks, replace(self._context, places=places), self._cache)
        products = {planned[0].name: _check(*planned) for planned in plans}
        return [products.get(target.name, Product({}, toolchain.reason)) for target in declared]

    def _context_for(self, target: Target, scanner: Scanner) -> Context:
        toolchain, toolkit = self.toolchain, self.toolchain.toolkit
        libraries = {
            name: _libraries.find(name, target, toolkit, toolchain.host)
            for name in target.cuda_libraries
            if toolkit and name not in _libraries.ALWAYS_LINKED
        }
        if target.kind == "ptx":
            # One text must serve every architecture, and the oldest's does.
            toolchain = replace(toolchain, archs=Archs(virtual=frozenset(toolchain.archs.all[:1])))
        costs = {source: scanner.cost(source, target.include_dirs) for source in target.all_sources}
        prebuilt = [*target.extra_objects, *(library.path or "" for library in libraries.values())]
        prebuilt += [
            f"{folder}/lib{n}.a" for n in target.libraries for folder in target.library_dirs
        ]
        archives = tuple(p for p in prebuilt if p.endswith((".o", ".a")) and os.path.isfile(p))
        cccl = _cccl.include_dir(toolkit) if _cccl.is_needed(target, scanner) else None
        return replace(
            self._context,
            toolchain=toolchain,
            libraries=libraries,
            archives=archives,
            costs=costs,
            cccl=cccl,
        )

    def _places(self, targets: Sequence[Target], contexts: Sequence[Context]) -> Places:
        named = {".": os.getcwd(), "python": sysconfig.get_path("include")}
        folders = [*self._context.include_dirs, *(f for t in targets for f in t.include_dirs)]
        folders += filter(None, (context.cccl for context in contexts))
        if any(target.cpu == "emulate" for target in targets):
            named["cuwheel"] = os.path.dirname(_emulation.FOLDER)
        if toolkit := self.toolchain.toolkit:
            named["cuda"] = toolkit.root
            folders += [word for context in contexts for word in context.cuda_headers()]
        return Places.around(named, folders)

    def _announce(self) -> None:
        toolchain = self.toolchain
        for notice in toolchain.notices:
            say(notice)
        say(toolchain.reason if toolchain.toolkit else f"building for the CPU: {toolchain.reason}")
        say(f"host compiler: {toolchain.host}")
        if toolchain.toolkit and (found := driver.survey()).version:
            release = verdict.release(found.version)
            supported = tuple(map(int, release.split(".")))
            if supported < toolchain.toolkit.nvcc.release:
                whole = supported[0] < toolchain.toolkit.nvcc.release[0]
                warn(
                    f"CUDA {toolchain.toolkit.nvcc.version} is newer than this machine's driver, "
                    f"which supports {release}, so {'this build' if whole else 'its PTX'} will not "
                    "run here. Upgrade the driver, or point CUWHEEL_TOOLKIT at an older toolkit."
                )


def _fresh(work: str) -> str:
    """An empty folder whose name every one of NVIDIA's tools can take."""
    for folder in (os.path.relpath(work), "build/cuwheel"):
        if re.fullmatch(r"[\w.][\w./+-]*", folder, re.ASCII):
            break
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir(parents=True)
    return folder


def _check(target: Target, context: Context, recipe: Recipe | None, plan: _plan.Plan) -> Product:
    """Audit what was built, and sum it up."""
    toolchain, toolkit = context.toolchain, context.toolchain.toolkit
    archs, lto = (toolchain.archs, recipe.lto) if recipe else (Archs(), False)
    libraries, parts = {}, []
    for backend, path in plan.binaries.items():
        details = [f"{os.path.getsize(path) / 1e6:.2f} MB"]
        if toolkit and backend == "cuda":
            needed = _audit.audit(path, backend, target, context, archs)
            libraries = _libraries.at_run_time(needed, toolkit.nvcc.release[0])
            details += [str(archs), "LTO" if lto else "no LTO"] * bool(recipe)
            details += [f"needs {wheel}" for wheel in dict.fromkeys(libraries.values())]
        elif _host.CAN_BUILD_CUDA:
            _audit.audit(path, backend, target, context, Archs())
        details += ["emulated"] * (backend == "cpu" and target.cpu == "emulate")
        parts.append(f"{backend.upper()} {target.kind} ({', '.join(details)})")
    say(f"built {target.name}: {' and '.join(parts)}")
    return Product(
        plan.binaries,
        "a CUDA toolkit was found" if toolkit else toolchain.reason,
        toolkit.nvcc.version if toolkit else None,
        archs,
        lto,
        libraries,
        wanted_cuda=_host.CAN_BUILD_CUDA and context.settings.cuda != "off",
        machine=toolchain.host.machine if _host.CAN_BUILD_CUDA else None,
    )
