"""The prebuilt files of a link for Windows: finding them, and refusing those that cannot work."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask

if TYPE_CHECKING:
    from cuwheel._toolchain.host.mingw.compiler import Mingw

MSVC_REASON = (
    "MSVC and mingw-w64 differ in how they name, lay out and throw C++ objects, so only C can "
    "pass between them."
)
_FOR_WINDOWS = ("lib{}.dll.a", "{}.lib", "lib{}.lib", "lib{}.dll", "{}.dll", "lib{}.a")
_LINUX_FILE = re.compile(r".*\.so(\.\d+)*")
# MSVC gives such names to the string literals and the static variables of C too.
_MSVC_CXX = re.compile(r"(__imp_)?\?(?!\?_C@|_OptionsStorage@)|__CxxFrameHandler|_CxxThrow")
_NO_FUNCTION = re.compile(r"[?@\x7f]|__|_Avx|_Sse")


class Symbols(NamedTuple):
    defined: frozenset[str]
    needed: frozenset[str]


def symbols(host: "Mingw", *paths: str) -> Symbols:
    """Of objects or archives, together. Raises ToolError."""
    listed = ask(host.tool("llvm-nm"), "--extern-only", "--format=posix", *paths)
    rows = re.findall(r"^(\S+) ([A-Za-z]) ", listed, re.M)
    defined = frozenset(name for name, kind in rows if kind != "U")
    return Symbols(defined, frozenset(name for name, _ in rows) - defined)


def find_library(name: str, folders: Sequence[str]) -> str | None:
    """None leaves it to the linker, which has those of Windows itself."""
    for files in ([name[1:]],) if name.startswith(":") else (_FOR_WINDOWS, ("lib{}.so",)):
        for path in (os.path.join(f, file.format(name)) for f in folders for file in files):
            if os.path.isfile(path):
                return path
    return None


def check(host: "Mingw", path: str, extension: str) -> None:
    """Raises UserError."""
    try:
        formats = set(re.findall(r"file format (\w+)", ask(host.tool("llvm-objdump"), "-f", path)))
    except ToolError:
        formats = set()  # The linker says more.
    if _LINUX_FILE.fullmatch(path) or "elf64" in formats:
        raise UserError(
            f"{extension} links {path}, which was built for Linux, and target=win_amd64 is set. "
            "Give it that library's build for Windows, or add its sources to the extension."
        )
    if formats and _is_msvc_cxx(host, path):
        raise UserError(
            f"{extension} links {path}, a C++ library that MSVC built. {MSVC_REASON} Add its "
            "sources to the extension, use a DLL with a C interface, or build on Windows."
        )


def _is_msvc_cxx(host: "Mingw", path: str) -> bool:
    if path.lower().endswith(".dll"):
        exports = ask(host.tool("llvm-readobj"), "--coff-exports", path)
        defined, needed = Symbols(frozenset(re.findall(r"Name: (\S+)", exports)), frozenset())
    else:
        defined, needed = symbols(host, path)
    offers_c = any(not _NO_FUNCTION.match(name) for name in defined)
    return any(map(_MSVC_CXX.match, needed if offers_c else defined | needed))
