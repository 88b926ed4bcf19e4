"""Choosing one toolkit, one host compiler and the architectures, with the reason for each."""

import contextlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cuwheel._cache import Cache
from cuwheel._config.archs import Arch, Archs
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError, warn
from cuwheel._process import ToolError
from cuwheel._runtime import driver
from cuwheel._toolchain.device.interface import Device
from cuwheel._toolchain.device.nvcc import answers, find
from cuwheel._toolchain.device.nvcc.compiler import NvccDevice
from cuwheel._toolchain.device.nvcc.find import Candidate
from cuwheel._toolchain.device.nvcc.pairing import choose_host
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc, Toolkit, Unfit, probe_nvcc, version_of
from cuwheel._toolchain.host.choose import hosts
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA, Host

_CPU_WAY_OUT = "To build for the CPU alone, set CUWHEEL_CUDA=off."
_INSTALL = "Install a CUDA toolkit, point CUWHEEL_TOOLKIT at one, or set CUWHEEL_TOOLKIT=pip."


@dataclass(frozen=True)
class Toolchain:
    host: Host
    reason: str
    """Why this toolkit, or why none."""
    toolkit: Toolkit | None = None
    device: Device[Any] | None = None
    """There is one whenever there is a toolkit."""
    archs: Archs = field(default_factory=Archs)
    """Of all extensions together."""
    lto: bool = False
    notices: tuple[str, ...] = ()
    """How the build departs from the settings' defaults."""
    passed_over: tuple[str, ...] = ()
    """Each other toolkit that the user may have expected, with the reason."""


def choose(
    settings: Settings, environ: Mapping[str, str], cache: Cache, targets: Sequence[Target] = ()
) -> Toolchain:
    """The toolkit must also build the architectures that `targets` have of their own."""
    if settings.cuda == "off":
        return _without_cuda(settings, f"{settings.origins['cuda']} turned CUDA off")
    if not CAN_BUILD_CUDA:
        return _without_cuda(settings, "CUDA is built on Linux and x64 Windows only")
    answers.keep_in(cache)
    try:
        return _with_cuda(settings, environ, cache, targets)
    except UserError as error:
        if not _may_do_without(settings, targets):
            raise
        toolchain = _without_cuda(settings, "the CUDA toolkit that was found cannot build it")
        warn(str(error).removesuffix(f"\n{_CPU_WAY_OUT}"))
        return toolchain


def _may_do_without(settings: Settings, targets: Sequence[Target]) -> bool:
    """The first release ignored toolkits on Windows, so one that nobody chose stops no build."""
    chosen = settings.origins.get("toolkit", "CUDA_PATH") not in ("CUDA_PATH", "CUDA_HOME")
    if sys.platform != "win32" or settings.cuda != "auto" or chosen or not targets:
        return False
    return all((t.cpu != "none" or t.optional) and not t.framework for t in targets)


def _with_cuda(
    settings: Settings, environ: Mapping[str, str], cache: Cache, targets: Sequence[Target]
) -> Toolchain:
    named = find.named(settings)
    refusals: list[Unfit] = []
    for candidate in [named] if named else find.search(environ):
        try:
            chosen = fit(candidate, settings, cache, targets)
        except Unfit as unfit:
            refusals.append(unfit)
            continue
        # No fix is needed once another toolkit fits.
        others = [f"passed over {unfit.cause}" for unfit in refusals]
        if named and chosen.toolkit:
            others += _rivals(named, chosen.toolkit, environ)
        return replace(chosen, passed_over=tuple(others))
    if refusals:
        raise UserError("\n".join([*dict.fromkeys(map(str, refusals)), _CPU_WAY_OUT]))
    return _without_cuda(settings, "no CUDA toolkit was found")


def _rivals(named: Candidate, toolkit: Toolkit, environ: Mapping[str, str]) -> Iterator[str]:
    for other in find.outranked(named, environ):
        # A wrapper of the same toolkit is no rival.
        with contextlib.suppress(ToolError):
            if (version := version_of(other.nvcc)) != toolkit.nvcc.version:
                yield (
                    f"passed over CUDA {version} at {other.nvcc} (from {other.origin}): "
                    f"{named.origin} comes first."
                )


def _without_cuda(settings: Settings, reason: str) -> Toolchain:
    if settings.cuda == "require":
        raise UserError(f"{settings.origins['cuda']} requires CUDA, but {reason}. {_INSTALL}")
    return Toolchain(next(hosts(settings)), reason)


def fit(
    candidate: Candidate, settings: Settings, cache: Cache, targets: Sequence[Target] = ()
) -> Toolchain:
    """Raises Unfit. The checks give the end of its cause, and the toolkit's name is added here."""
    notices: list[str] = []
    name = f"{candidate.nvcc} (from {candidate.origin})"
    try:
        nvcc = probe_nvcc(candidate.nvcc)
        name = f"CUDA {nvcc.version} at {name}"
        _check_version(nvcc, settings)
        if settings.is_cross:
            return _fit_clang(nvcc, name, settings, targets)
        archs = _all_archs(nvcc, settings, targets, notices)
        host, toolkit = choose_host(nvcc, settings, cache, notices)
        lto = _choose_lto(toolkit, settings, notices)
    except ToolError as error:
        raise Unfit(f"{name} does not work: {error}.", _INSTALL) from None
    except Unfit as unfit:
        raise Unfit(f"{name} {unfit.cause}", unfit.fix) from None
    device = NvccDevice(toolkit, host, lto)
    return Toolchain(host, f"using {name}", toolkit, device, archs, lto, tuple(notices))


def _fit_clang(nvcc: Nvcc, name: str, settings: Settings, targets: Sequence[Target]) -> Toolchain:
    from cuwheel._toolchain.device.clang.compiler import ClangDevice
    from cuwheel._toolchain.device.clang.toolkit import pair

    notices: list[str] = []
    tools = pair(nvcc, settings)
    archs = _all_archs(tools.toolkit.nvcc, settings, targets, notices)
    device = ClangDevice(tools, _wants_lto(settings))
    return Toolchain(
        tools.host, f"using {name}", tools.toolkit, device, archs, device.lto, tuple(notices)
    )


def _all_archs(
    nvcc: Nvcc, settings: Settings, targets: Sequence[Target], notices: list[str]
) -> Archs:
    wishes = [_wish(target, settings) for target in targets] or [_wish(None, settings)]
    return Archs.union([_choose_archs(nvcc, *wish, notices) for wish in dict.fromkeys(wishes)])


def _check_version(nvcc: Nvcc, settings: Settings) -> None:
    if nvcc.release < (11, 0):
        raise Unfit("is too old: cuwheel requires CUDA 11.0 or later.", _INSTALL)
    if nvcc.version not in settings.toolkit_version:
        origin = settings.origins.get("toolkit-version")
        raise Unfit(
            f"is outside toolkit-version {settings.toolkit_version}, which {origin} sets.",
            "Point CUWHEEL_TOOLKIT at a toolkit in that range, or widen it.",
        )
    if not nvcc.archs:
        raise ToolError("it lists no architectures")


def archs_for(target: Target, nvcc: Nvcc, settings: Settings) -> Archs:
    try:
        return _choose_archs(nvcc, *_wish(target, settings), [])
    except Unfit as unfit:
        raise UserError(f"CUDA {nvcc.version} {unfit}") from None


def _wish(target: Target | None, settings: Settings) -> tuple[Archs, str | None]:
    """The architectures that are asked for, and by what."""
    if target and target.archs and not settings.overrules_archs:
        return target.archs, f"archs of {target.name}"
    return settings.archs, settings.origins.get("archs")


def _choose_archs(nvcc: Nvcc, wanted: Archs, origin: str | None, notices: list[str]) -> Archs:
    native = _native(origin) if "native" in wanted.keywords else []
    archs = wanted.expand(nvcc.archs, native)
    missing = [arch for arch in archs.all if arch not in nvcc.archs]
    if not missing:
        return archs
    listed = ", ".join(f"sm_{arch}" for arch in missing)
    too_old = missing[0] < min(nvcc.archs)
    other = "CUDA 12.9 or older" if too_old else "a toolkit that has it"
    if origin is None and len(missing) < len(archs.all):
        notices.append(
            f"CUDA {nvcc.version} cannot build {listed}: left out. That requires {other}."
        )
        return archs.shrink(nvcc.archs)
    raise Unfit(
        f"cannot build {listed}, which {origin or 'the default'} asks for.",
        f"It builds {' '.join(map(str, sorted(nvcc.archs)))}. Remove "
        f"{' and '.join(map(str, missing))}, or point CUWHEEL_TOOLKIT at {other}.",
    )


def _native(origin: str | None) -> list[Arch]:
    found = driver.survey()
    if not found.gpus:
        raise UserError(
            f"{origin} asks for the native architecture, but {found.reason}, as is usual in "
            "`docker build` and CI. List the architectures, as in CUWHEEL_ARCHS='80 90+PTX'."
        )
    return [Arch(gpu.arch) for gpu in found.gpus]


def _wants_lto(settings: Settings) -> bool:
    if settings.lto == "on" and settings.build_type == "debug":
        raise UserError("lto=on cannot go with build-type=debug. Use lto=auto, or profile.")
    return settings.lto != "off" and settings.build_type != "debug"


def _choose_lto(toolkit: Toolkit, settings: Settings, notices: list[str]) -> bool:
    if not _wants_lto(settings):
        return False
    if toolkit.libnvvm and toolkit.nvcc.release >= (11, 2):
        return True
    old = toolkit.nvcc.release < (11, 2)
    why = "that requires CUDA 11.2" if old else "it lacks libnvvm, or an nvlink that can emit PTX"
    if settings.lto == "on":
        raise Unfit(
            f"cannot do LTO, which {settings.origins['lto']} asks for: {why}.",
            "Set lto to auto, or point CUWHEEL_TOOLKIT at a newer toolkit.",
        )
    notices.append(f"building without LTO, which CUDA {toolkit.nvcc.version} cannot do: {why}.")
    return False
