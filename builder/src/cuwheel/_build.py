"""A whole build: settings -> toolchain -> plan -> ninja -> audit."""

import importlib.util
import os
import re
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cuwheel import _audit, _flags, _host, _plan, _recipe, _target, _toolchain
from cuwheel._archs import Archs
from cuwheel._cache import Cache, default_folder
from cuwheel._context import Context
from cuwheel._execute import execute
from cuwheel._includes import Scanner
from cuwheel._messages import UserError, say, warn
from cuwheel._places import Places
from cuwheel._runtime import driver, verdict
from cuwheel._settings import Settings
from cuwheel._target import Target

_HEADER_PACKAGES = {"pybind11": ["include"], "numpy": ["_core/include", "core/include"]}


@dataclass(frozen=True)
class Product:
    binaries: Mapping[str, str]
    """By backend. Empty for an optional extension that was left out."""
    archs: Archs
    lto: bool


def open_cache(settings: Settings, environ: Mapping[str, str]) -> Cache:
    folder = settings.cache_dir or default_folder(environ)
    return Cache(None if folder.lower() in ("off", "false") else folder)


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
        self._context = Context(settings, self.toolchain, flags, _fresh(work), _include_dirs())
        self._announce()

    def build(self, declared: Sequence[Target]) -> list[Product]:
        targets = [_target.resolve(target) for target in declared]
        wanted = [target for target in targets if self._is_wanted(target)]
        context = self._context_for(wanted)
        recipes = {target: _recipe.for_target(context, target) for target in wanted}
        plans = {target: _plan.plan(context, target, recipes[target]) for target in wanted}
        if plans:
            execute([task for plan in plans.values() for task in plan.tasks], context, self._cache)
        products = dict.fromkeys(targets, Product({}, Archs(), False))
        for target, plan in plans.items():
            recipe = recipes[target]
            archs = self.toolchain.archs if recipe else Archs()
            products[target] = Product(plan.binaries, archs, bool(recipe and recipe.lto))
            for backend, path in plan.binaries.items() if _host.CAN_BUILD_CUDA else ():
                expected = archs if backend == "cuda" else Archs()
                folders = _plan.library_folders(context, target)
                _audit.audit(path, backend, target, context, expected, folders)
            say(_summary(target, products[target]))
        return [products[target] for target in targets]

    def _is_wanted(self, target: Target) -> bool:
        if self.toolchain.toolkit or target.cpu != "none":
            return True
        if not target.optional:
            raise UserError(
                f"{target.name} has no CPU version, and {self.toolchain.reason}. Build with a "
                "CUDA toolkit (CUWHEEL_TOOLKIT=pip fetches one), or give the extension "
                "cpu-sources or optional = true."
            )
        say(f"leaving out the optional {target.name}: {self.toolchain.reason}")
        return False

    def _context_for(self, targets: Sequence[Target]) -> Context:
        context, toolkit = self._context, self.toolchain.toolkit
        named = {".": os.getcwd(), "python": sysconfig.get_path("include")}
        named |= {"cuda": toolkit.root} if toolkit else {}
        folders = [folder for target in targets for folder in target.include_dirs]
        scanner = Scanner()
        costs = {
            source: scanner.cost(source, target.include_dirs)
            for target in targets
            for source in (*target.sources, *target.cuda_sources, *target.cpu_sources)
        }
        places = Places.around(named, [*folders, *context.include_dirs])
        return replace(context, places=places, costs=costs)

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


def _include_dirs() -> tuple[str, ...]:
    folders = []
    for package, places in _HEADER_PACKAGES.items():
        # Found without importing, which for NumPy takes longer than a cached build.
        if (spec := importlib.util.find_spec(package)) and spec.origin:
            folders += [os.path.join(os.path.dirname(spec.origin), place) for place in places]
    folders += [sysconfig.get_path("include"), sysconfig.get_path("platinclude")]
    return tuple(dict.fromkeys(filter(os.path.isdir, folders)))


def _summary(target: Target, product: Product) -> str:
    parts = []
    for backend, path in product.binaries.items():
        details = [f"{os.path.getsize(path) / 1e6:.2f} MB"]
        if backend == "cuda" and product.archs.all:
            details += [str(product.archs), "LTO" if product.lto else "no LTO"]
        parts.append(f"{backend.upper()} {target.kind} ({', '.join(details)})")
    return f"built {target.name}: {' and '.join(parts)}"
