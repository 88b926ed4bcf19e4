"""Linking a module or a library with link.exe."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cuwheel._tasks import Step, Task
from cuwheel._toolchain.host import import_library
from cuwheel._toolchain.host.interface import Link
from cuwheel._toolchain.host.msvc import objects
from cuwheel._toolchain.host.msvc.options import response_file

if TYPE_CHECKING:
    from cuwheel._toolchain.host.msvc.compiler import Msvc

# LNK4197 is for an export that the source asks for too.
_ALWAYS = ("/DLL", "/INCREMENTAL:NO", "/IGNORE:4197")
# As setuptools does, for libraries that depend on a side-by-side assembly.
_MANIFEST = ("/MANIFEST:EMBED,ID=2", "/MANIFESTUAC:NO")
_BUILD_TYPES = {"release": ("/OPT:REF",), "debug": ("/DEBUG",)}
_OPTIMISED_WITH_SYMBOLS = ("/DEBUG", "/OPT:REF")
# NVIDIA's static libraries ask for these, and Python's modules must share one C runtime.
_STATIC_RUNTIME = ("/NODEFAULTLIB:libcmt", "/NODEFAULTLIB:libcpmt")
_IN_THE_C_RUNTIME = ("m", "pthread", "dl", "rt", "stdc++")


def link_task(host: "Msvc", link: Link) -> Task:
    """It is not cached, as link.exe does not list what it reads in a way that can be parsed."""
    target, folder = link.target, link.folder
    output = f"{folder}/{objects.binary_name(target)}"
    copies = {path: f"{folder}/private{number}.obj" for number, path in enumerate(link.private)}
    commands = [objects.localise(link.private[path], path, copy) for path, copy in copies.items()]

    own, folders, names = _sorted_out(link.args)
    folders = [*target.library_dirs, *folders]
    words = [*_ALWAYS, *_MANIFEST, *_BUILD_TYPES.get(link.build_type, _OPTIMISED_WITH_SYMBOLS)]
    words += [f"/OUT:{output}", f"/IMPLIB:{folder}/exports.lib"]
    words += [f"/EXPORT:{name}" for name in objects.exports(target, link.objects, host.machine)]
    words += [f"/LIBPATH:{path}" for path in (*folders, *_python_folders())]
    words += [*(copies.get(path, path) for path in link.objects), *target.extra_objects]
    words += _libraries(host, [*link.libraries, *names], folders, os.path.dirname(folder))
    words += [*filter(None, link.cuda_libraries), *link.cuda_runtime]
    if link.cuda_runtime:
        words += _STATIC_RUNTIME
    words += own
    # Not by PATH, where Git's link.exe may come first. Without /NOLOGO it echoes the file.
    commands.append((host.program("link.exe"), "/NOLOGO", f"@{folder}/link.rsp"))
    return Task(
        folder,
        link.label,
        (Step("link", tuple(commands), cost=0.3),),
        outputs=(output,),
        inputs=tuple(link.objects),
        files={"link.rsp": response_file(*([word] for word in words))},
        # The server that writes .pdb files ends with this build, so no other build may share it.
        environment={"_MSPDBSRV_ENDPOINT_": f"cuwheel-{os.getpid()}"},
        cacheable=False,
    )


def _sorted_out(args: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Flags for link.exe, and the folders and libraries among them, also in GCC's spelling."""
    flags, folders, names = [], [], []
    words = iter(args)
    for word in words:
        if match := re.fullmatch(r"(?i:[-/]libpath:)(.+)|-L(?!TCG|ARGEADDRESS)(.*)", word):
            folders.append(match[1] or match[2] or next(words, ""))
        elif re.fullmatch(r"-l(?!tcg|argeaddressaware)[\w.+-]+", word):
            names.append(word[2:])
        elif word != "-pthread":
            flags.append(word)
    return flags, folders, names


def _python_folders() -> list[str]:
    """Python.h names the import library itself, which follows abi3 and free threading."""
    prefixes = dict.fromkeys([sys.exec_prefix, sys.base_exec_prefix])
    folders = (os.path.join(prefix, "libs") for prefix in prefixes)
    return list(filter(os.path.isdir, folders))


def _libraries(
    host: "Msvc", names: Sequence[str], folders: Sequence[str], work: str
) -> Iterator[str]:
    def find(file: str) -> str | None:
        return next(filter(os.path.isfile, (f"{folder}/{file}" for folder in folders)), None)

    for name in names:
        file = f"{name.removesuffix('.lib')}.lib"
        if find(file) or host.find_file(file):
            yield file
        # Such as a library of this project, which is installed without an import library.
        elif dll := find(f"lib{name}.dll") or find(f"{name}.dll"):
            yield import_library.linkable(dll, host, work)
        elif name not in _IN_THE_C_RUNTIME:
            yield file
