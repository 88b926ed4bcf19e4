"""`cuwheel doctor`: what a build here would use and make, and a real one to prove it."""

import contextlib
import io
import os
import platform
import shlex
import shutil
import sys
import tempfile
import textwrap
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from cuwheel import _build, _flags, _plan, _pyproject, _search, _settings, _target, _toolchain
from cuwheel._cache import Cache, default_folder
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._runtime import driver, verdict
from cuwheel._settings import Settings
from cuwheel._text import size, table
from cuwheel._toolchain import Toolchain

_TRIAL = Path(__file__).with_name("_trial")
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
    findings, said = _Findings(), io.StringIO()
    project: dict[str, Any] = {}
    toolchain = None
    with contextlib.redirect_stderr(said), tempfile.TemporaryDirectory() as folder:
        with findings.noted():
            project = _pyproject.read_table(Path())
        _settings.warn_of_unknown_variables(os.environ)
        settings = _load_settings(project, findings)
        # Empty, so that every tool is really asked, and each question only once.
        cache = Cache(os.path.join(folder, "answers"))
        with findings.noted():
            settings = _flags.adopt_ccbin(settings, _flags.from_environment(os.environ))
            toolchain = _toolchain.choose(settings, os.environ, cache)
        toolkits = list(_toolkits(settings, toolchain, cache))
        host = toolchain.host if toolchain else None
        with contextlib.suppress(UserError, ToolError):
            off = replace(settings, cuda="off", origins={**settings.origins, "cuda": "doctor"})
            host = host or _toolchain.choose(off, os.environ, cache).host
        extensions = list(_extensions(project, toolchain, findings))
        trial = _try(settings, toolchain, folder, findings) if toolchain else None
    found = driver.survey()
    gpus = [_gpu(gpu, found, toolchain) for gpu in found.gpus]
    findings += [f"{g['name']} would go unused: {g['obstacle']}." for g in gpus if g["obstacle"]]
    findings += [f"A GPU is here, but {found.reason}."] * found.faulty
    warnings = [line.partition("cuwheel: warning: ")[2] for line in said.getvalue().splitlines()]
    return {
        "cuwheel": _version(),
        "python": f"{platform.python_version()} at {sys.executable}",
        "platform": platform.platform(),
        "settings": {name: _setting(settings, name) for name in _settings.FIELDS},
        "variables": {name: os.environ[name] for name in _FLAG_VARIABLES if name in os.environ},
        "toolkits": toolkits,
        "host_compiler": host and f"{host}, for {host.machine}",
        "driver": {
            "cuda": verdict.release(found.version) if found.version else None,
            "reason": found.reason,
        },
        "gpus": gpus,
        "build": toolchain and _outline(toolchain),
        "extensions": extensions,
        "trial": trial,
        "notes": list(dict.fromkeys(filter(None, warnings))),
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
        return _settings.load({}, os.environ, project)
    settings = Settings()
    environ: dict[str, str] = {}
    kept: dict[str, Any] = {}
    for key, value in project.items():
        with findings.noted():
            settings = _settings.load({}, {}, {**kept, key: value})
            kept[key] = value
    # Ours come first, as another tool's variable is not read where one of them is set.
    for name in sorted(os.environ, key=lambda name: not name.startswith("CUWHEEL_")):
        with findings.noted():
            settings = _settings.load({}, {**environ, name: os.environ[name]}, kept)
            environ[name] = os.environ[name]
    return settings


def _setting(settings: Settings, name: str) -> dict[str, str | None]:
    value = getattr(settings, _settings.FIELDS[name].name)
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
    candidates = list(_search.search(os.environ))
    # `choose` has reported a name that leads nowhere.
    with contextlib.suppress(UserError):
        if named := _search.named(settings):
            same = os.path.realpath(named.nvcc)
            candidates = [named, *(c for c in candidates if os.path.realpath(c.nvcc) != same)]
    if settings.cuda == "off":
        rival = f"{settings.origins['cuda']} turned CUDA off"
    elif settings.toolkit:
        rival = f"{settings.origins['toolkit']} names another"
    else:
        rival = "an earlier one was taken"
    awaited = bool(chosen and chosen.toolkit)
    for candidate in candidates:
        taken, version = False, None
        try:
            toolkit = _toolchain.fit(candidate, settings, cache, []).toolkit
        except (_toolchain.Unfit, UserError, ToolError, OSError) as error:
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
        "notices": [n for n in toolchain.notices if not n.startswith("passed over CUDA")],
    }


def _extensions(
    project: Mapping[str, Any], toolchain: Toolchain | None, findings: _Findings
) -> Iterator[dict[str, Any]]:
    for entry in project.get("extension", []):
        with findings.noted():
            options = {key.replace("-", "_"): value for key, value in entry.items()}
            target = _target.resolve(_target.declare(options))
            if toolchain is None:
                continue
            backends = _plan.backends(target, toolchain.toolkit is not None)
            if not backends and not target.optional:
                raise UserError(
                    f"{target.name} has no CPU version, and {toolchain.reason}. Build with a CUDA "
                    "toolkit, or give the extension cpu-sources or optional = true."
                )
            yield {"name": target.name, "kind": target.kind, "backends": backends}


def _gpu(gpu: driver.Gpu, found: driver.Survey, toolchain: Toolchain | None) -> dict[str, str]:
    obstacle = ""
    if toolchain and toolchain.toolkit:
        build = _outline(toolchain) | {"distribution": "PACKAGE"}
        obstacle = verdict.obstacle(build, found.version, gpu.arch)
    elif toolchain and not toolchain.reason.endswith("turned CUDA off"):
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
    target = _target.Target("trial", ("module.cpp",), ("kernel.cu",), cpu="sources")
    began, home = time.monotonic(), os.getcwd()
    built: list[str] = []
    with findings.noted():
        os.chdir(shutil.copytree(_TRIAL, f"{folder}/trial", copy_function=shutil.copyfile))
        try:
            os.chmod(".", 0o700)
            built += _build.Builder(settings, "build").build([target])[0].binaries
        finally:
            os.chdir(home)
    return {"ok": bool(built), "backends": built, "seconds": round(time.monotonic() - began, 1)}


def render(found: Mapping[str, Any]) -> Iterator[str]:
    yield f"cuwheel {found['cuwheel']}, Python {found['python']}, {found['platform']}"
    yield "\nSettings"
    rows = [(name, s["origin"], s["value"] or "-") for name, s in found["settings"].items()]
    yield from table(rows + [(name, "", value) for name, value in found["variables"].items()])
    yield "\nToolkits" + "\n  none was found" * (not found["toolkits"])
    for toolkit in found["toolkits"]:
        version = f"CUDA {toolkit['version']} at " if toolkit["version"] else ""
        yield f"  {version}{toolkit['nvcc']} (from {toolkit['origin']})"
        outcome = "taken" if toolkit["taken"] else "passed over"
        yield textwrap.indent(f"{outcome}: {toolkit['reason']}", "    ")
    yield f"\nHost compiler\n  {found['host_compiler'] or 'none that runs'}"
    yield "\nDriver and GPUs"
    if found["driver"]["cuda"]:
        yield f"  the driver supports CUDA {found['driver']['cuda']}"
    gpus = [f"  {gpu['name']} (sm_{gpu['arch']})" for gpu in found["gpus"]]
    yield from gpus or [f"  {found['driver']['reason']}"]
    yield "\nA build here"
    yield from (f"  {line}" for line in _render_build(found))
    yield "\nTrial compile and link"
    if (trial := found["trial"]) and trial["ok"]:
        yield f"  built {_modules(trial['backends'], 'module')} in {trial['seconds']} s"
    else:
        yield "  failed" if trial else "  not tried, for lack of a toolchain"
    yield from (f"\nnote: {note}" for note in found["notes"])


def _render_build(found: Mapping[str, Any]) -> Iterator[str]:
    if not (build := found["build"]):
        yield "would stop, with a problem below"
        return
    if build["toolkit"]:
        lto = "with" if build["lto"] else "without"
        yield f"uses CUDA {build['toolkit']} for {' '.join(build['archs'])}, {lto} LTO"
    else:
        yield f"is for the CPU alone: {build['reason']}"
    yield from build["notices"]
    for each in found["extensions"]:
        yield f"{each['name']}: {_modules(each['backends'], each['kind']) or 'left out'}"


def _modules(backends: list[str], kind: str) -> str:
    return " and ".join(f"a {backend.upper()} {kind}" for backend in backends)
