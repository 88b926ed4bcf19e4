"""Choosing one toolkit, one host compiler and the architectures, with the reason for each."""

import contextlib
import os
import platform
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cuwheel import _dryrun, _elf, _host, _search, _toolkit
from cuwheel._archs import Arch, Archs
from cuwheel._cache import Cache
from cuwheel._host import Host
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask
from cuwheel._runtime import driver
from cuwheel._search import Candidate
from cuwheel._settings import Settings
from cuwheel._toolkit import Nvcc, Toolkit

_CPU_WAY_OUT = "To build for the CPU alone, set CUWHEEL_CUDA=off."
_INSTALL = "Install a CUDA toolkit, point CUWHEEL_TOOLKIT at one, or set CUWHEEL_TOOLKIT=pip."


@dataclass(frozen=True)
class Toolchain:
    host: Host
    reason: str
    """Why this toolkit, or why none."""
    toolkit: Toolkit | None = None
    archs: Archs = field(default_factory=Archs)
    lto: bool = False
    notices: tuple[str, ...] = ()


class Unfit(Exception):
    """Why a toolkit cannot do this build: the rest of a sentence that begins with its name."""


def choose(settings: Settings, environ: Mapping[str, str], cache: Cache) -> Toolchain:
    if settings.cuda == "off":
        return _without_cuda(settings, f"{settings.origins['cuda']} turned CUDA off")
    if not _host.CAN_BUILD_CUDA:
        return _without_cuda(settings, "CUDA is built on Linux and WSL2 only")
    named = _search.named(settings)
    refusals: list[str] = []
    for candidate in [named] if named else _search.search(environ):
        try:
            # The first line is the cause. No cure is needed once another toolkit fits.
            causes = [f"passed over {refusal.splitlines()[0]}" for refusal in refusals]
            chosen = fit(candidate, settings, cache, causes)
        except Unfit as unfit:
            refusals.append(str(unfit))
        else:
            rivals = _rivals(named, chosen.toolkit, environ) if named and chosen.toolkit else ()
            return replace(chosen, notices=(*chosen.notices, *rivals))
    if refusals:
        raise UserError("\n".join([*dict.fromkeys(refusals), _CPU_WAY_OUT]))
    return _without_cuda(settings, "no CUDA toolkit was found")


def _rivals(named: Candidate, toolkit: Toolkit, environ: Mapping[str, str]) -> Iterator[str]:
    for other in _search.outranked(named, environ):
        # A wrapper of the same toolkit is no rival.
        with contextlib.suppress(ToolError):
            if (version := _toolkit.version_of(other.nvcc)) != toolkit.nvcc.version:
                yield (
                    f"passed over CUDA {version} at {other.nvcc} (from {other.origin}): "
                    f"{named.origin} comes first."
                )


def _without_cuda(settings: Settings, reason: str) -> Toolchain:
    if settings.cuda == "require":
        raise UserError(f"{settings.origins['cuda']} requires CUDA, but {reason}. {_INSTALL}")
    return Toolchain(next(hosts(settings)), reason)


def fit(candidate: Candidate, settings: Settings, cache: Cache, notices: list[str]) -> Toolchain:
    """Raises Unfit, with a whole sentence."""
    name = f"{candidate.nvcc} (from {candidate.origin})"
    try:
        nvcc = _toolkit.probe_nvcc(candidate.nvcc)
        name = f"CUDA {nvcc.version} at {name}"
        _check_version(nvcc, settings)
        archs = _choose_archs(nvcc, settings, notices)
        host, toolkit = _choose_host(nvcc, settings, cache, notices)
        lto = _choose_lto(toolkit, settings, notices)
    except ToolError as error:
        raise Unfit(f"{name} does not work: {error}.\n{_INSTALL}") from None
    except Unfit as unfit:
        raise Unfit(f"{name} {unfit}") from None
    return Toolchain(host, f"using {name}", toolkit, archs, lto, tuple(notices))


def _check_version(nvcc: Nvcc, settings: Settings) -> None:
    if nvcc.release < (11, 0):
        raise Unfit(f"is too old: cuwheel needs CUDA 11.0 or later.\n{_INSTALL}")
    if nvcc.version not in settings.toolkit_version:
        origin = settings.origins.get("toolkit-version")
        raise Unfit(
            f"is outside toolkit-version {settings.toolkit_version}, which {origin} sets.\n"
            "Point CUWHEEL_TOOLKIT at a toolkit in that range, or widen it."
        )
    if not nvcc.archs:
        raise ToolError("it lists no architectures")


def _choose_archs(nvcc: Nvcc, settings: Settings, notices: list[str]) -> Archs:
    origin = settings.origins.get("archs")
    native = _native(origin) if "native" in settings.archs.keywords else []
    archs = settings.archs.expand(nvcc.archs, native)
    missing = [arch for arch in archs.all if arch not in nvcc.archs]
    if not missing:
        return archs
    listed = ", ".join(f"sm_{arch}" for arch in missing)
    too_old = missing[0] < min(nvcc.archs)
    other = "CUDA 12.9 or older" if too_old else "a toolkit that has it"
    if origin is None and len(missing) < len(archs.all):
        notices.append(f"CUDA {nvcc.version} cannot build {listed}: left out. That takes {other}.")
        return archs.shrink(nvcc.archs)
    raise Unfit(
        f"cannot build {listed}, which {origin or 'the default'} asks for.\n"
        f"It builds {' '.join(map(str, sorted(nvcc.archs)))}. Remove "
        f"{' and '.join(map(str, missing))}, or point CUWHEEL_TOOLKIT at {other}."
    )


def _native(origin: str | None) -> list[Arch]:
    found = driver.survey()
    if not found.gpus:
        raise UserError(
            f"{origin} asks for the native architecture, but {found.reason}, as is usual in "
            "`docker build` and CI. List the architectures, as in CUWHEEL_ARCHS='80 90+PTX'."
        )
    return [Arch(gpu.arch) for gpu in found.gpus]


def _choose_lto(toolkit: Toolkit, settings: Settings, notices: list[str]) -> bool:
    if settings.lto == "off" or settings.build_type == "debug":
        if settings.lto == "on":
            raise UserError("lto=on cannot go with build-type=debug. Use lto=auto, or profile.")
        return False
    if toolkit.libnvvm and toolkit.nvcc.release >= (11, 2):
        return True
    old = toolkit.nvcc.release < (11, 2)
    why = "that takes CUDA 11.2" if old else "it lacks libnvvm, or an nvlink that can emit PTX"
    if settings.lto == "on":
        raise Unfit(
            f"cannot do LTO, which {settings.origins['lto']} asks for: {why}.\n"
            "Set lto to auto, or point CUWHEEL_TOOLKIT at a newer toolkit."
        )
    notices.append(f"building without LTO, which CUDA {toolkit.nvcc.version} cannot do: {why}.")
    return False


def hosts(settings: Settings, near: str | None = None) -> Iterator[Host]:
    """The compiler that the user named, or else every one that runs."""
    if settings.host_compiler:
        try:
            yield _host.probe(settings.host_compiler)
        except ToolError as error:
            origin = settings.origins["host-compiler"]
            raise UserError(
                f"{origin} names a C++ compiler that does not run: {error}. Correct or unset it."
            ) from None
        return
    found = False
    for path in _host.installed(near):
        try:
            yield _host.probe([path])
            found = True
        except ToolError:
            continue
    if not found:
        raise UserError("No C++ compiler was found. Install g++, or set CUWHEEL_HOST_COMPILER.")


def _choose_host(
    nvcc: Nvcc, settings: Settings, cache: Cache, notices: list[str]
) -> tuple[Host, Toolkit]:
    faults: list[str] = []
    for host in hosts(settings, os.path.dirname(nvcc.path)):
        try:
            toolkit = _toolkit.locate(nvcc, host)
            _check_processor(toolkit, host)
            _try_front_end(toolkit, host, cache)
        except ToolError as error:
            faults.append(f"{host}: {_shortened(str(error))}")
        else:
            notices += [f"passed over the host compiler {fault}" for fault in faults]
            return host, toolkit
    origin = settings.origins.get("host-compiler")
    which = f"the host compiler that {origin} names" if origin else "any host compiler here"
    raise Unfit(f"does not work with {which}: {'; '.join(faults)}\n{_host_cure(faults, origin)}")


def _shortened(error: str) -> str:
    """NVIDIA's complaint about a compiler, less the paragraph of advice that follows it."""
    match = re.search(r"unsupported \w+ version![^!.]*", error)
    return match[0] if match else error


def _host_cure(faults: list[str], origin: str | None) -> str:
    said = "\n".join(faults)
    if newest := re.search(r"gcc versions later than (\d+)", said):
        use = f", and point {origin} at it or unset that" if origin else ""
        return (
            f"Install g++-{newest[1]}{use}. To try this one at your own risk, set "
            "NVCC_APPEND_FLAGS=-allow-unsupported-compiler."
        )
    if "it builds for" in said:
        return (
            "Add NVIDIA's cross-compiling packages to the toolkit (targets/sbsa-linux for "
            "aarch64), or point CUWHEEL_HOST_COMPILER at a compiler for this machine."
        )
    if "exception specification is incompatible" in said:
        return (
            "This glibc is too new for the toolkit's headers. Install conda-forge's gxx_linux-64 "
            "with sysroot_linux-64=2.28 and point CUWHEEL_HOST_COMPILER at it, or use a newer CUDA."
        )
    return "Complete the toolkit, or point CUWHEEL_HOST_COMPILER at a compiler that it supports."


def _check_processor(toolkit: Toolkit, host: Host) -> None:
    machine = _elf.archive_machine(toolkit.cudart)
    if machine not in (None, host.machine):
        raise ToolError(f"it builds for {host.machine}, and the toolkit for {machine} only")


def _try_front_end(toolkit: Toolkit, host: Host, cache: Cache) -> None:
    """Parse an empty CUDA file, which is where a compiler or a glibc that is too new fails."""
    allow = "allow-unsupported-compiler" in "".join(
        os.environ.get(f"NVCC_{place}_FLAGS", "") for place in ("PREPEND", "APPEND")
    )
    flags = ["-std=c++17", "-rdc=true", *["-allow-unsupported-compiler"] * allow]
    tools = (host, toolkit.root, toolkit.nvcc.version, cache.digest(toolkit.nvcc.path))
    question = f"front end {tools} {allow} {platform.libc_ver()}"
    if cache.recall(question):
        return
    run = _dryrun.compiling(toolkit.nvcc.path, host.path, flags)
    parse = run.first("cudafe++")
    preprocess = next(c for c in run.calls if c.tool == "preprocess" and c.args[-1] in parse.args)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "unit.cu").touch()
        Path(folder, "unit.module_id").write_text("probe")
        for program, call in ((host.command, preprocess), ((parse.program,), parse)):
            args = [a.replace(_dryrun.SOURCE, f"{_dryrun.FOLDER}/unit.cu") for a in call.args]
            ask(*program, *(arg.replace(_dryrun.FOLDER, folder) for arg in args))
    cache.remember(question, "works")
