"""Finding MSVC, with or without a developer prompt, and the variables that it requires.

setuptools knows only the newest Visual Studio, which nvcc often refuses, so vswhere is asked here.
"""

import contextlib
import os
import platform
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from cuwheel._config.environment import LAUNCHERS
from cuwheel._config.settings import Settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host.msvc.compiler import Msvc

INSTALL = (
    "Install Microsoft C++ Build Tools with the workload 'Desktop development with C++': "
    "https://visualstudio.microsoft.com/visual-cpp-build-tools/"
)

_IN_TOOLSET = re.compile(
    r"(.+)[\\/]Tools[\\/]MSVC[\\/]([\d.]+)[\\/]bin[\\/]Host(\w+)[\\/](\w+)", re.I
)
_MACHINES = {"x64": "x86_64", "arm64": "aarch64", "x86": "i386"}
# Left by another developer prompt, these would make vcvarsall.bat set that one up again.
_OF_A_PROMPT = re.compile(r"_*VSCMD_\w+|V[CS]\w*(DIR|VERSION)|VS\d+COMNTOOLS|VISUALSTUDIOVERSION")


def names_another(settings: Settings) -> bool:
    """Whether the user asks for a compiler that is not MSVC."""
    # MSYS2 and Strawberry Perl set CXX for their own builds, and setuptools ignores it.
    return settings.origins.get("host-compiler") != "CXX" and not _command(settings)


def _command(settings: Settings) -> tuple[list[str], int] | None:
    """The user's, and the place of cl.exe in it."""
    words = list(settings.host_compiler or ["cl"])
    at = int(len(words) > 1 and Path(words[0]).stem.lower() in LAUNCHERS)
    if os.path.isdir(words[at]):
        words[at] = os.path.join(words[at], "cl.exe")
    return (words, at) if Path(words[at]).stem.lower() == "cl" else None


def hosts(settings: Settings) -> Iterator[Msvc]:
    """The compiler that the user named, or else every one that runs."""
    words, at = _command(settings) or (["cl"], 0)
    origin = settings.origins.get("host-compiler")
    is_named = bool(os.path.dirname(words[at]))
    faults, found = [], False
    for path in (
        [os.path.abspath(Path(words[at]).with_suffix(".exe"))] if is_named else _installed()
    ):
        try:
            yield _probe([*words[:at], path, *words[at + 1 :]], path)
            found = True
        except ToolError as error:
            faults.append(f"{path}: {error}")
    if is_named and faults:
        raise UserError(
            f"{origin} names a C++ compiler that does not run: {faults[0]}. Correct or unset it."
        )
    if not found:
        raise UserError(_none_found(faults))


def _none_found(faults: Sequence[str]) -> str:
    cause = f"No MSVC works ({'; '.join(faults)})" if faults else "MSVC was not found"
    if os.environ.get("DISTUTILS_USE_SDK"):
        return (
            f"{cause}. With DISTUTILS_USE_SDK set, only the cl.exe on PATH counts. Unset that, or "
            f"build in the {_architecture()} Native Tools Command Prompt."
        )
    return f"{cause}. {INSTALL}"


def _architecture() -> str:
    """That of this Python. As with setuptools, a prompt for Arm makes it a cross-build."""
    if os.environ.get("VSCMD_ARG_TGT_ARCH") == "arm64":
        return "arm64"
    return {"win32": "x86", "win-arm64": "arm64"}.get(sysconfig.get_platform(), "x64")


def _of_prompt() -> str | None:
    """The cl.exe for which this process has its variables already."""
    # The plain Developer Command Prompt is for x86.
    suits = os.environ.get("VSCMD_ARG_TGT_ARCH") == _architecture()
    path = shutil.which("cl.exe") if suits or os.environ.get("DISTUTILS_USE_SDK") else None
    return path and os.path.abspath(path)


def _installed() -> Iterator[str]:
    """The open prompt's, and then each toolset of each Visual Studio, the newest first."""
    if prompt := _of_prompt():
        yield prompt
    if os.environ.get("DISTUTILS_USE_SDK"):
        return
    toolsets = [path for root in _visual_studios() for path in root.glob("VC/Tools/MSVC/[0-9]*")]
    toolsets.sort(key=lambda path: [*map(int, re.findall(r"\d+", path.name))], reverse=True)
    # The 32-bit compiler runs out of memory on what nvcc generates.
    runnable = ("arm64", "x64", "x86") if platform.machine() == "ARM64" else ("x64", "x86")
    for toolset in toolsets:
        programs = (toolset / f"bin/Host{host}/{_architecture()}/cl.exe" for host in runnable)
        path = next(filter(os.path.isfile, programs), None)
        if path and not (prompt and path.samefile(prompt)):
            yield str(path)


def _visual_studios() -> list[Path]:
    programs = os.environ.get("PROGRAMFILES(X86)") or os.environ.get("PROGRAMFILES", "")
    vswhere = os.path.join(programs, "Microsoft Visual Studio", "Installer", "vswhere.exe")
    options = ["-prerelease", "-products", "*", "-property", "installationPath", "-utf8"]
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        said = subprocess.check_output([vswhere, *options], encoding="utf-8")
        return [Path(line) for line in said.splitlines() if line]
    return []


def _probe(command: Sequence[str], path: str) -> Msvc:
    if not os.path.isfile(path):
        raise ToolError("it does not exist")
    variables = _variables(path)
    source = str(Path(__file__).with_name("probe.cpp"))
    said = ask(path, "-nologo", "-EP", source, variables={**variables, "CL": "", "_CL_": ""})
    if not (match := re.search(r"cuwheel_msvc (\d\d)(\d\d)(\d+) (\w+)", said)):
        raise ToolError("it names no version")
    if match[4] != _MACHINES[_architecture()]:
        raise ToolError(f"it builds for {match[4]}, and this Python is for {_architecture()}")
    version = f"MSVC {match[1]}.{match[2]}.{match[3]}"
    return Msvc(tuple(command), path, version, match[4], "windows", variables=variables)


@cache
def _variables(cl: str) -> Mapping[str, str]:
    """What vcvarsall.bat changes for this compiler. Raises ToolError."""
    folder, prompt = os.path.dirname(cl), _of_prompt()
    toolset = _IN_TOOLSET.fullmatch(folder)
    changed = {}
    if toolset and not (prompt and os.path.samefile(prompt, cl)):
        vc, version, host, target = toolset.groups()
        changed = _vcvarsall(vc, host if host == target else f"{host}_{target}", version)
    # nvcc takes the first cl.exe on PATH.
    path = changed.get("PATH") or os.environ.get("PATH", "")
    return {**changed, "PATH": f"{folder}{os.pathsep}{path}"}


def _vcvarsall(vc: str, processors: str, version: str) -> dict[str, str]:
    script = os.path.join(vc, "Auxiliary", "Build", "vcvarsall.bat")
    before = {name: v for name, v in os.environ.items() if not _OF_A_PROMPT.fullmatch(name)}
    done = subprocess.run(
        f'cmd /d /u /s /c ""{script}" {processors} -vcvars_ver={version} >nul && set"',
        env={**before, "VSCMD_SKIP_SENDTELEMETRY": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-16-le",
        errors="replace",
        check=False,
    )
    pairs = (line.partition("=") for line in done.stdout.splitlines())
    after = {name.upper(): value for name, _, value in pairs if name and value}
    if done.returncode or "INCLUDE" not in after:
        raise ToolError(f"{script} fails. Run it to see why, or repair Visual Studio")
    return {name: value for name, value in after.items() if os.environ.get(name) != value}
