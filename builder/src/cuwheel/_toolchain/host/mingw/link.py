"""Linking a DLL that needs nothing but Windows, Python and the user's own libraries."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cuwheel._config.environment import option_values
from cuwheel._config.target import Target
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.host.interface import Link
from cuwheel._toolchain.host.mingw import inputs

if TYPE_CHECKING:
    from cuwheel._toolchain.host.mingw.compiler import Mingw

_SUPPORT = str(Path(__file__).with_name("support.cpp"))
# Parts of Linux's C library, which projects list for every system.
_ONLY_ON_LINUX = ("dl", "rt", "util")
_RUN_PATH = re.compile(r"-Wl,-(-?rpath|R)[,=]")
# What MSVC's objects ask for. mingw-w64 links the same functions under other names.
_MSVC_DEFAULTS = ("LIBCMT", "MSVCRT", "OLDNAMES", "libcpmt", "msvcprt", "Advapi32", "Shell32")
_PREBUILT = re.compile(r"[^-].*\.(o|obj|a|lib|dll|so(\.\d+)*)", re.I)
_STUB = "__device_stub__"
_NOT_THE_USERS = re.compile(r"_Z|__|\.")


def link_task(host: "Mingw", link: Link) -> Task:
    target, folder = link.target, link.folder
    is_library = target.kind == "library"
    # Whatever links a DLL records the name that it had here.
    name = target.file_name_on("win32") if is_library else f"{link.backend}.pyd"
    support, output = f"{folder}/support.o", f"{folder}/{name}"
    commands = [(*host.command, *host.code_flags("release", False), "-c", _SUPPORT, "-o", support)]
    copies = {path: f"{folder}/private{number}.o" for number, path in enumerate(link.private)}
    commands += [_rename(host, link.private[path], path, copy) for path, copy in copies.items()]

    command = [*host.command, "-shared", "-static", "-pthread", f"--ld-path={host.tool('ld.lld')}"]
    command += ["-fuse-ld=lld", "-Wl,--gc-sections,--exclude-all-symbols,--no-insert-timestamp"]
    command += [f"-Wl,-Xlink=-nodefaultlib:{library}" for library in _MSVC_DEFAULTS]
    if link.build_type == "release" and "-g" not in link.flags.cxx:
        command.append("-s")
    command += [*(copies.get(path, path) for path in link.objects), f"{folder}/exports.def"]
    command += _users_words(host, link)
    command += [*filter(None, link.cuda_libraries), *link.cuda_runtime, support]
    command += [f"-L{path}" for path in (*host.library_dirs, host.gcc)]
    symbols = inputs.symbols(host, *link.objects)
    command += [f"-Wl,-Xlink=-alternatename:{a}={b}" for a, b in _kernel_names(symbols)]
    exports = _exports(target, symbols.defined.difference(*link.private.values()))
    return Task(
        folder,
        link.label,
        (Step("link", (*commands, (*command, "-o", output)), cost=0.3),),
        outputs=(output,),
        inputs=tuple(link.objects),
        files={"exports.def": "".join(["EXPORTS\n", *(f'"{name}"\n' for name in exports)])},
        cacheable=False,
        advice=(
            f"Define each missing name in sources or {link.backend}-sources, or link its library's "
            f"build for Windows. {inputs.MSVC_REASON}"
        ),
    )


def _users_words(host: "Mingw", link: Link) -> Iterator[str]:
    target = link.target
    folders = [*target.library_dirs, *option_values(link.args, "-L")]
    words = [*target.extra_objects, *link.args, *(f"-l{name}" for name in link.libraries)]
    yield from (f"-L{path}" for path in target.library_dirs)
    for word in words:
        # With -static, the linker would pass over DLLs.
        if word.startswith("-l") and (path := inputs.find_library(word[2:], folders)):
            word = path
        if _PREBUILT.fullmatch(word) and os.path.isfile(word):
            inputs.check(host, word, target.name)
        # Windows has no run path. The loader searches the package's folder.
        if not _RUN_PATH.match(word) and word.removeprefix("-l") not in _ONLY_ON_LINUX:
            yield word


def _exports(target: Target, defined: Collection[str]) -> list[str]:
    patterns = [*target.export_symbols]
    if target.kind == "module":
        patterns += ["PyInit*", "PyModExport*"]
    if not patterns:
        return sorted(name for name in defined if not _NOT_THE_USERS.match(name))
    return sorted({name for pattern in patterns for name in fnmatch.filter(defined, pattern)})


def _kernel_names(symbols: inputs.Symbols) -> Iterator[tuple[str, str]]:
    """A .cpp file knows a kernel by its own name, to which clang's host code adds a prefix."""
    for stub in sorted(name for name in symbols.defined if _STUB in name):
        before, _, after = stub.partition(_STUB)
        # A mangled name has its length in front, perhaps after digits of the namespace's name.
        lengths = [before[-digits:] for digits in (2, 3) if before[-digits:].isdigit()]
        heads = [before.removesuffix(n) + str(int(n) - len(_STUB)) for n in lengths] or [before]
        yield from ((head + after, stub) for head in heads if head + after in symbols.needed)


def _rename(host: "Mingw", symbols: Collection[str], path: str, copy: str) -> Command:
    """objcopy cannot make a symbol of Windows' objects local, but it can make one unique."""
    names = (f"--redefine-sym={name}={name}.{Path(copy).stem}" for name in sorted(symbols))
    return (host.tool("llvm-objcopy"), *names, path, copy)
