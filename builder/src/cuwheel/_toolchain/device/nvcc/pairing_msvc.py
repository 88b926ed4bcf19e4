"""Choosing the MSVC toolset that goes with a toolkit."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cuwheel._cache import Cache
from cuwheel._config.settings import Settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask, temporary_folder
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc, Toolkit, Unfit, locate
from cuwheel._toolchain.host.msvc import find
from cuwheel._toolchain.host.msvc.compiler import Msvc

_NEEDS_STANDARD_PREPROCESSOR = (13, 2)
# NVIDIA's header and Microsoft's give these in English, whatever the language of cl.exe.
_NVCC_REFUSES = re.compile(r"unsupported Microsoft Visual Studio version![^!]*!")
_LIBRARY_REFUSES = re.compile(r"STL1002: [^\"]*expected CUDA (\d+\.\d+) or newer")


@dataclass(frozen=True)
class _Fault:
    host: Msvc
    said: str

    def __str__(self) -> str:
        complaint = _NVCC_REFUSES.search(self.said) or _LIBRARY_REFUSES.search(self.said)
        return f"{self.host}: {complaint[0] if complaint else self.said}"


def choose_host(
    nvcc: Nvcc, settings: Settings, cache: Cache, notices: list[str], allow: bool
) -> tuple[Msvc, Toolkit]:
    """The first that works with `nvcc`. `allow` turns off its check of versions. Raises Unfit."""
    origin = settings.origins.get("host-compiler")
    if find.names_another(settings):
        raise Unfit(f"requires MSVC, and {origin} names another compiler.", "Unset that.")
    _check_paths(nvcc)
    faults: list[_Fault] = []
    for host in find.hosts(settings):
        try:
            toolkit = locate(nvcc, host)
            _try_front_end(nvcc, host, cache, allow)
        except ToolError as error:
            faults.append(_Fault(host, str(error)))
            continue
        notices += [f"passed over the host compiler {fault}" for fault in faults]
        standard = nvcc.release >= _NEEDS_STANDARD_PREPROCESSOR
        # A device link may run without nvcc.profile, which would do this.
        path = os.pathsep.join([os.path.dirname(nvcc.path), host.variables["PATH"]])
        variables = {**host.variables, "PATH": path}
        return replace(host, standard_preprocessor=standard, variables=variables), toolkit
    which = f"the host compiler that {origin} names" if origin else "any MSVC here"
    raise Unfit(f"does not work with {which}: {'; '.join(map(str, faults))}", _fix(faults, origin))


def _fix(faults: Sequence[_Fault], origin: str | None) -> str:
    said = "\n".join(fault.said for fault in faults)
    use = f", and point {origin} at its cl.exe or unset that" if origin else ""
    if wanted := _LIBRARY_REFUSES.search(said):
        return (
            f"Use CUDA {wanted[1]} or later, or add an older MSVC in Visual Studio Installer{use}."
        )
    if refusal := _NVCC_REFUSES.search(said):
        year = max(re.findall(r"\b20\d\d\b", refusal[0]), default="2022")
        return (
            f"In Visual Studio Installer, add the MSVC build tools of Visual Studio {year}{use}. "
            "Or use a newer CUDA. To try this one at your own risk, set "
            "NVCC_APPEND_FLAGS=-allow-unsupported-compiler."
        )
    return "Complete the toolkit, and check that Visual Studio Installer has added a Windows SDK."


def _check_paths(nvcc: Nvcc) -> None:
    if os.getcwd().startswith("\\\\"):
        raise UserError(
            f"nvcc runs its steps through cmd, which cannot work in {os.getcwd()}. Map that share "
            "to a drive letter and build there, or copy the project to a local disk."
        )
    for path in (os.getcwd(), nvcc.path, temporary_folder()):
        if path.encode("mbcs", "replace").decode("mbcs") != path:
            raise UserError(
                f"nvcc cannot name {path}, which has letters outside the system's code page. Move "
                "or rename that folder, or turn on UTF-8 in Windows' system locale."
            )


def _try_front_end(nvcc: Nvcc, host: Msvc, cache: Cache, allow: bool) -> None:
    """Compile an empty CUDA file, which is where a compiler that is too new fails."""
    tools = (host, host.environ.get("INCLUDE"), nvcc.version, cache.digest(nvcc.path))
    question = f"front end {tools} {allow}"
    if cache.recall(question):
        return
    flags = ["--use-local-env", "-std=c++17", "-ptx"]
    if allow:
        flags.append("-allow-unsupported-compiler")
    with tempfile.TemporaryDirectory(dir=temporary_folder()) as folder:
        source = Path(folder, "unit.cu")
        source.touch()
        ask(nvcc.path, *flags, str(source), "-o", f"{source}.ptx", variables=host.variables)
    cache.remember(question, "works")
