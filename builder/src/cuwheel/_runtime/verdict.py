"""Written by cuwheel: which GPUs can run a build, and what to tell the user about the others."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from cuwheel._runtime.driver import Survey

# Each pair is for Linux and for Windows.
_MINIMUM_DRIVER = {11: ("450.80", "452.39"), 12: ("525", "528.33"), 13: ("580", "580")}
_ZSTD_DRIVER = ("550.54", "551.61")
_ZSTD_VERSION = 12040  # The CUDA release of that driver.
_REQUIRE = "CUWHEEL_CUDA=require"

# Jetson Thor was sm_101 until CUDA 13 renamed it.
_THOR = (101, 110)
_TEGRA = (53, 62, 72, 87, *_THOR)


def runs_on(image: str, is_ptx: bool, gpu: int, toolkit: tuple[int, ...] = ()) -> bool:
    """Whether code for an architecture such as "86", "90a" or "100f" runs on sm_`gpu`.

    `toolkit` is the CUDA release that built it, if that is known.
    """
    number = int(image.rstrip("af"))
    if gpu == number or (gpu in _THOR and number in _THOR):
        return True
    if image.endswith("a"):
        return False
    if is_ptx and not image.endswith("f"):
        return gpu > (max(_THOR) if number in _THOR else number)
    if gpu in _TEGRA or number in _TEGRA:
        # Tegra shares no machine code with its family, but for Orin from CUDA 13.2 on.
        return gpu == 87 and number in (80, 86) and toolkit >= (13, 2)
    return gpu > number and gpu // 10 == number // 10


def release(version: int) -> str:
    return f"{version // 1000}.{version % 1000 // 10}"


def minimum_driver(major: int, zstd: bool, windows: bool) -> str | None:
    """For a major release of CUDA, and whether code is compressed by zstd. None before CUDA 11."""
    if zstd and major < 13:
        return _ZSTD_DRIVER[windows]
    if major > max(_MINIMUM_DRIVER):
        return f"one for CUDA {major}"
    return _MINIMUM_DRIVER[major][windows] if major in _MINIMUM_DRIVER else None


def obstacle(build: Mapping[str, Any], driver: int, gpu: int) -> str:
    """Why sm_`gpu` cannot run the build, and the fix. Empty if it can."""
    major, minor = map(int, build["toolkit"].split("."))
    zstd = "zstd" in build.get("compression", ())
    minimum = minimum_driver(major, zstd, sys.platform == "win32")
    if driver // 1000 < major:
        return (
            f"the driver is too old: it supports CUDA {release(driver)}, and the module was built "
            f"with {build['toolkit']}. Upgrade the driver to {minimum} or later"
        )
    if zstd and driver < _ZSTD_VERSION:
        return (
            f"the driver (CUDA {release(driver)}) is too old to unpack device code that was built "
            f"with --compress-mode=size or balance. Upgrade the driver to {minimum} or later"
        )
    names = build["archs"]
    real = [name.removesuffix("+PTX") for name in names if not name.endswith("-virtual")]
    ptx = [n.replace("-", "+").partition("+")[0] for n in names if n.endswith(("PTX", "virtual"))]
    if os.environ.get("CUDA_FORCE_PTX_JIT") == "1":
        real = []
    if not names or any(runs_on(image, False, gpu, (major, minor)) for image in real):
        return ""
    held = f"the module holds code for {', '.join(f'sm_{name}' for name in names)}"
    if not any(runs_on(image, True, gpu) for image in ptx):
        command = reinstall(build, _REQUIRE, f"CUWHEEL_ARCHS={gpu}")
        return f"{held}. Build it for this GPU: {command}"
    if os.environ.get("CUDA_DISABLE_PTX_JIT") == "1":
        return f"{held}, and CUDA_DISABLE_PTX_JIT=1 forbids compiling its PTX. Unset that"
    if driver < major * 1000 + minor * 10:
        return (
            f"{held}, and the driver (CUDA {release(driver)}) is too old to compile PTX from CUDA "
            f"{build['toolkit']}. Upgrade the driver"
        )
    return ""


def decide(build: Mapping[str, Any], found: Survey) -> tuple[bool, str, str]:
    """Whether CUDA can run, the reason, and the warning to give, if any."""
    if not found.gpus:
        return False, found.reason, found.reason if found.faulty else ""
    if "cuda" not in build["files"]:
        reason = (
            f"{found.gpus[0]} is here, but the module was built without CUDA: {build['reason']}. "
            "Install a CUDA toolkit (or add CUWHEEL_TOOLKIT=pip), and build it again: "
            + reinstall(build, _REQUIRE)
        )
        return False, reason, reason
    obstacles = {str(gpu): obstacle(build, found.version, gpu.arch) for gpu in found.gpus}
    fit = [gpu for gpu, fault in obstacles.items() if not fault]
    unfit = "; ".join(f"{gpu} cannot be used: {fault}" for gpu, fault in obstacles.items() if fault)
    if not fit:
        return False, unfit, unfit
    if unfit:
        unfit += ", or hide it with CUDA_VISIBLE_DEVICES"
    return True, f"{', '.join(fit)} can run it", unfit


def reinstall(build: Mapping[str, Any], *variables: str) -> str:
    """The command that rebuilds the package from where it came, past pip's cache of wheels."""
    import json
    import shlex
    from importlib import metadata

    name = source = build["distribution"]
    try:
        origin = json.loads(metadata.distribution(name).read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        origin = {}
    if url := origin.get("url"):
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        if folder := origin.get("subdirectory"):
            url += f"#subdirectory={folder}"
        source = "PATH_TO_ITS_SOURCE" if url.endswith(".whl") else f"{name} @ {url}"
    options = f"--force-reinstall --no-deps --no-cache-dir --no-binary {name}"
    if build.get("framework"):
        options = f"--no-build-isolation {options}"
    if origin.get("dir_info", {}).get("editable"):
        options, source = f"{options} -e", url
    if sys.platform == "win32":
        return f"`{_for_cmd(variables, options, source)}`"
    return f"`{' '.join([*variables, 'pip install', options, shlex.quote(source)])}`"


def _for_cmd(variables: tuple[str, ...], options: str, source: str) -> str:
    """One line for both cmd and PowerShell, which share no way to set a variable."""
    from urllib.parse import quote

    # Quotes do not nest, so the source is written without what either shell would act on.
    word = quote(source.replace(" @ ", "@", 1), safe="%/:@#?=&+[]").replace("&", "^&")
    # A space before && would become part of the value.
    steps = [*(f"set {variable}" for variable in variables), f"pip install {options} {word}"]
    return f'cmd /c "{"&& ".join(steps)}"'
