"""Choosing the host compiler that goes with a toolkit."""

import os
import platform
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._binary import elf
from cuwheel._cache import Cache
from cuwheel._config.environment import flags_from
from cuwheel._config.settings import Settings
from cuwheel._process import ToolError, ask, temporary_folder
from cuwheel._toolchain.device.nvcc import dryrun, find
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc, Toolkit, Unfit, locate
from cuwheel._toolchain.host.choose import hosts
from cuwheel._toolchain.host.interface import Host


@dataclass(frozen=True)
class _Fault:
    """Why one compiler does not go with the toolkit."""

    host: Host
    detail: str
    newest_gcc: str | None = None
    """That the toolkit supports, where this one is too new."""
    other_processor: bool = False
    glibc_too_new: bool = False

    def __str__(self) -> str:
        return f"{self.host}: {self.detail}"


def choose_host(
    nvcc: Nvcc, settings: Settings, cache: Cache, notices: list[str]
) -> tuple[Host, Toolkit]:
    """The first that works with `nvcc`, and the toolkit for its processor. Raises Unfit."""
    flags = flags_from(os.environ, settings.origins.get("toolkit"))
    nvcc_flags = (*flags.nvcc_prepend, *flags.cudacxx, *flags.nvcc_append)
    allow = any(flag.lstrip("-") == "allow-unsupported-compiler" for flag in nvcc_flags)
    if sys.platform == "win32":
        from cuwheel._toolchain.device.nvcc import pairing_msvc

        return pairing_msvc.choose_host(nvcc, settings, cache, notices, allow)
    faults: list[_Fault] = []
    for host in hosts(settings, os.path.dirname(nvcc.path)):
        outcome = _try(nvcc, host, cache, allow)
        if isinstance(outcome, Toolkit):
            notices += [f"passed over the host compiler {fault}" for fault in faults]
            return host, outcome
        faults.append(outcome)
    origin = settings.origins.get("host-compiler")
    which = f"the host compiler that {origin} names" if origin else "any host compiler here"
    cause = f"does not work with {which}: {'; '.join(map(str, faults))}"
    raise Unfit(cause, _fix(nvcc, faults, origin))


def _try(nvcc: Nvcc, host: Host, cache: Cache, allow: bool) -> Toolkit | _Fault:
    try:
        toolkit = locate(nvcc, host)
        machine = elf.archive_machine(toolkit.cudart)
        if machine not in (None, host.machine):
            detail = f"it builds for {host.machine}, and the toolkit for {machine} only"
            return _Fault(host, detail, other_processor=True)
        _try_front_end(toolkit, host, cache, allow)
    except ToolError as error:
        return _classify(host, str(error))
    return toolkit


def _classify(host: Host, said: str) -> _Fault:
    """NVIDIA's headers report these faults as text only."""
    # Less the paragraph of advice that follows the complaint.
    complaint = re.search(r"unsupported \w+ version![^!.]*", said)
    newest = re.search(r"gcc versions later than (\d+)", said)
    return _Fault(
        host,
        complaint[0] if complaint else said,
        newest_gcc=newest[1] if newest else None,
        glibc_too_new="exception specification is incompatible" in said,
    )


def _fix(nvcc: Nvcc, faults: Sequence[_Fault], origin: str | None) -> str:
    if newest := next((fault.newest_gcc for fault in faults if fault.newest_gcc), None):
        use = f", and point {origin} at it or unset that" if origin else ""
        return (
            f"Install g++-{newest}{use}. To try this one at your own risk, set "
            "NVCC_APPEND_FLAGS=-allow-unsupported-compiler."
        )
    if any(fault.other_processor for fault in faults):
        return (
            "Add NVIDIA's cross-compiling packages to the toolkit (targets/sbsa-linux for "
            "aarch64), or point CUWHEEL_HOST_COMPILER at a compiler for this machine."
        )
    if any(fault.glibc_too_new for fault in faults):
        return _glibc_fix(nvcc)
    return "Complete the toolkit, or point CUWHEEL_HOST_COMPILER at a compiler that it supports."


def _glibc_fix(nvcc: Nvcc) -> str:
    if nvcc.release < find.FOR_NEW_GLIBC:
        release = ".".join(map(str, find.FOR_NEW_GLIBC))
        newer = (
            f"Use CUDA {release} or later: with CUWHEEL_TOOLKIT=pip and "
            f"CUWHEEL_TOOLKIT_VERSION='>={release}', an isolated build fetches it."
        )
    else:
        newer = "Use a newer CUDA."
    # conda's newest g++ is too new for most toolkits.
    gcc = 12 if nvcc.release >= (12, 0) else 9
    system = "linux-" + platform.machine().replace("x86_64", "64")
    return (
        f"This glibc is too new for the toolkit's headers. {newer} Or install conda-forge's "
        f"gxx_{system}={gcc} with sysroot_{system}=2.28, and point CUWHEEL_HOST_COMPILER at it."
    )


def _try_front_end(toolkit: Toolkit, host: Host, cache: Cache, allow: bool) -> None:
    """Parse an empty CUDA file, which is where a compiler or a glibc that is too new fails."""
    flags = ["-std=c++17", "-rdc=true"]
    if allow:
        flags.append("-allow-unsupported-compiler")
    tools = (host, toolkit.root, toolkit.nvcc.version, cache.digest(toolkit.nvcc.path))
    question = f"front end {tools} {allow} {platform.libc_ver()}"
    if cache.recall(question):
        return
    run = dryrun.compiling(toolkit.nvcc.path, host.path, flags)
    parse = run.first("cudafe++")
    preprocess = next(c for c in run.calls if c.tool == "preprocess" and c.args[-1] in parse.args)
    with tempfile.TemporaryDirectory(dir=temporary_folder()) as folder:
        Path(folder, "unit.cu").touch()
        Path(folder, "unit.module_id").write_text("probe")
        for program, call in ((host.command, preprocess), ((parse.program,), parse)):
            args = [a.replace(dryrun.SOURCE, f"{dryrun.FOLDER}/unit.cu") for a in call.args]
            ask(*program, *(arg.replace(dryrun.FOLDER, folder) for arg in args))
    cache.remember(question, "works")
