"""`cuwheel doctor`: what a build here would use and make, and a real one to prove it."""

import contextlib
import io
import os
import platform
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from cuwheel._build.builder import Builder
from cuwheel._cache import Cache, default_folder
from cuwheel._cli.doctor import extensions, pytorch
from cuwheel._cli.text import size
from cuwheel._config.environment import flags_from
from cuwheel._config.pyproject import read_table
from cuwheel._config.settings import FIELDS, Settings, merge_settings, warn_of_unknown_variables
from cuwheel._config.target import Target
from cuwheel._messages import UserError, collected_warnings
from cuwheel._process import ToolError
from cuwheel._runtime import driver, verdict
from cuwheel._toolchain.choose import Toolchain, choose, fit
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.flags import adopt_ccbin
from cuwheel._toolchain.device.nvcc.toolkit import Unfit

_TRIAL = Path(__file__).with_name("trial")
_FLAG_VARIABLES = (
    *("CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"),
    *("CUDA_VISIBLE_DEVICES", "CUWHEEL_BACKEND"),
)


class _Findings(list[str]):
    @contextlib.contextmanager
    def noted(self) -> Iterator[None]:
        """A broken machine is what the report is for, so no fault ends it."""
        try:
            yield
        except (UserError, ToolError, OSError) as error:
            self.append(str(error))


def report() -> dict[str, Any]:
    findings = _Findings()
    project: dict[str, Any] = {}
    toolchain = None
    with (
        contextlib.redirect_stderr(io.StringIO()),
        collected_warnings() as warnings,
        tempfile.TemporaryDirectory() as folder,
    ):
        with findings.noted():
            project = read_table(Path())
        warn_of_unknown_variables(os.environ)
        settings = _load_settings(project, findings)
        targets = []
        for entry in project.get("extension", []):
            with findings.noted():
                targets.append(extensions.declared(entry))
        torch = pytorch.describe(settings)
        # Empty, so that every tool is really asked, and each question only once.
        cache = Cache(os.path.join(folder, "answers"))
        with findings.noted():
            settings = pytorch.settings_for(targets, settings)
            flags = flags_from(os.environ, settings.origins.get("toolkit"))
            settings = adopt_ccbin(settings, flags)
            toolchain = choose(settings, os.environ, cache)
        toolkits = list(_toolkits(settings, toolchain, cache))
        host = toolchain.host if toolchain else None
        with contextlib.suppress(UserError, ToolError):
            off = replace(settings, cuda="off", origins={**settings.origins, "cuda": "doctor"})
            host = host or choose(off, os.environ, cache).host
        predicted = []
        for target in targets:
            with findings.noted():
                if toolchain:
                    predicted.append(extensions.predict(target, toolchain))
        trial = _try(settings, toolchain, folder, findings) if toolchain else None
    found = driver.survey()
    gpus = [_gpu(gpu, found, toolchain, settings) for gpu in found.gpus]
    findings += [f"{g['name']} would go unused: {g['obstacle']}." for g in gpus if g["obstacle"]]
    if found.faulty:
        findings.append(f"A GPU is here, but {found.reason}.")
    return {
        "cuwheel": _version(),
        "python": f"{platform.python_version()} at {sys.executable}",
        "platform": platform.platform(),
        "settings": {name: _setting(settings, name) for name in FIELDS},
        "variables": {name: os.environ[name] for name in _FLAG_VARIABLES if name in os.environ},
        "toolkits": toolkits,
        "host_compiler": host and f"{host}, for {host.machine}",
        "pytorch": torch,
        "driver": {
            "cuda": verdict.release(found.version) if found.version else None,
            "reason": found.reason,
        },
        "gpus": gpus,
        "build": toolchain and _outline(toolchain),
        "extensions": predicted,
        "trial": trial,
        "notes": list(dict.fromkeys(warnings)),
        "findings": list(dict.fromkeys(findings)),
    }


def _version() -> str:
    try:
        return metadata.version("cuwheel")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _load_settings(project: Mapping[str, Any], findings: _Findings) -> Settings:
    """Without the entries that are not valid, each of which is a finding."""
    with contextlib.suppress(UserError):
        return merge_settings({}, os.environ, project)
    settings = Settings()
    environ: dict[str, str] = {}
    kept: dict[str, Any] = {}
    for key, value in project.items():
        with findings.noted():
            settings = merge_settings({}, {}, {**kept, key: value})
            kept[key] = value
    # Ours come first, as another tool's variable is not read where one of them is set.
    for name in sorted(os.environ, key=lambda name: not name.startswith("CUWHEEL_")):
        with findings.noted():
            settings = merge_settings({}, {**environ, name: os.environ[name]}, kept)
            environ[name] = os.environ[name]
    return settings


def _setting(settings: Settings, name: str) -> dict[str, str | None]:
    value = getattr(settings, FIELDS[name].name)
    if isinstance(value, tuple):
        value = shlex.join(value)
    elif isinstance(value, bool):
        value = "on" if value else "off"
    elif name == "cache-size":
        value = size(value)
    elif name == "cache-dir":
        value = value or default_folder(os.environ)
    origin = settings.origins.get(name, "default")
    return {"value": None if value is None else str(value), "origin": origin}


def _toolkits(
    settings: Settings, chosen: Toolchain | None, cache: Cache
) -> Iterator[dict[str, Any]]:
    candidates, named = list(find.search(os.environ)), None
    # `choose` has reported a name that leads nowhere.
    with contextlib.suppress(UserError):
        if named := find.named(settings):
            same = os.path.realpath(named.nvcc)
            candidates = [named, *(c for c in candidates if os.path.realpath(c.nvcc) != same)]
    if settings.cuda == "off":
        rival = f"{settings.origins['cuda']} turned CUDA off"
    elif settings.toolkit and not (chosen is None and named):
        rival = f"{settings.origins['toolkit']} names another"
    elif chosen is None:
        rival = "the build would stop, with a problem below"
    else:
        rival = "an earlier one was taken"
    awaited = bool(chosen and chosen.toolkit)
    for candidate in candidates:
        taken, version = False, None
        try:
            toolkit = fit(candidate, settings, cache).toolkit
        except (Unfit, UserError, ToolError, OSError) as error:
            reason = str(error)
        else:
            taken, awaited, version = awaited, False, toolkit and toolkit.nvcc.version
            why = "it was named" if settings.toolkit else "it is the first that can do this build"
            reason = why if taken else f"it would work, but {rival}"
        yield {
            "nvcc": candidate.nvcc,
            "origin": candidate.origin,
            "version": version,
            "taken": taken,
            "reason": reason,
        }


def _outline(toolchain: Toolchain) -> dict[str, Any]:
    return {
        "toolkit": toolchain.toolkit and toolchain.toolkit.nvcc.version,
        "reason": toolchain.reason,
        "archs": toolchain.archs.names(),
        "lto": toolchain.lto,
        "notices": list(toolchain.notices),
    }


def _gpu(
    gpu: driver.Gpu, found: driver.Survey, toolchain: Toolchain | None, settings: Settings
) -> dict[str, str]:
    obstacle = ""
    if settings.is_cross:
        pass  # The wheel is not for this machine.
    elif toolchain and toolchain.toolkit:
        build = _outline(toolchain) | {"distribution": "PACKAGE"}
        obstacle = verdict.obstacle(build, found.version, gpu.arch)
    elif toolchain and settings.cuda != "off":
        obstacle = f"{toolchain.reason}. Install one, or build with CUWHEEL_TOOLKIT=pip"
    return {"name": gpu.name, "arch": str(gpu.arch), "obstacle": obstacle}


def _try(
    settings: Settings, toolchain: Toolchain, folder: str, findings: _Findings
) -> dict[str, Any]:
    def anchored(path: str) -> str:
        return os.path.abspath(path) if os.path.exists(path) else path

    launcher = settings.launcher
    settings = replace(
        settings,
        cache_dir="off",
        verbose=False,
        # These may be relative to the folder that the trial leaves.
        toolkit=settings.toolkit and anchored(settings.toolkit),
        host_compiler=settings.host_compiler and toolchain.host.command,
        launcher=launcher and (anchored(launcher[0]), *launcher[1:]),
    )
    target = Target("trial", ("module.cpp",), ("kernel.cu",), cpu="sources")
    began, home = time.monotonic(), os.getcwd()
    built: list[str] = []
    with findings.noted():
        os.chdir(shutil.copytree(_TRIAL, f"{folder}/trial", copy_function=shutil.copyfile))
        try:
            os.chmod(".", 0o700)
            built += Builder(settings, "build").build([target])[0].binaries
        finally:
            os.chdir(home)
    return {"ok": bool(built), "backends": built, "seconds": round(time.monotonic() - began, 1)}
