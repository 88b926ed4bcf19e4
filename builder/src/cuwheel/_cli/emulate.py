"""`cuwheel emulate`: one CUDA source as a library for the CPU, with a table of its kernels."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cuwheel import _emulation
from cuwheel._config.settings import merge_settings
from cuwheel._config.sources import relative
from cuwheel._emulation import checking
from cuwheel._emulation.driver import Driver, Failure
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask, tool_environment
from cuwheel._toolchain import cccl, checker
from cuwheel._toolchain.host.choose import hosts
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.gnu.link import self_contained

_WAY_OUT = "Put what cannot be emulated under #ifndef CUWHEEL_EMULATED."


def build(source: str, output: Path, options: Sequence[str]) -> bool:
    """False if the source does not compile. The compiler's log goes to stderr."""
    if sys.platform == "win32":
        raise UserError("CUDA cannot be emulated on native Windows. Use WSL2.")
    if not os.path.isfile(source):
        raise UserError(f"{source} is not a file. Give a CUDA source.")
    if not output.parent.is_dir() or output.is_dir():
        raise UserError(f"{output} cannot be written. Give a file in a folder that exists.")
    if output.exists() and output.samefile(source):
        raise UserError(f"{output} is the source. Give the library another name.")
    # A link stays, and what it leads to is replaced.
    output = Path(os.path.realpath(output))
    if output.exists() and not _is_replaceable(output):
        raise UserError(
            f"{output} exists, and is no library of cuwheel emulate. Remove it, or rename one."
        )
    settings = replace(merge_settings({}, os.environ, {}), target=None)
    host = next(hosts(settings))
    assert isinstance(host, Gnu)
    flags = [*host.platform_flags(), "-std=c++17", "-O3", "-fvisibility=hidden"]
    flags += [*_emulation.CODE_FLAGS, *_emulation.HOST_FLAGS, *options]
    if thrust := cccl.include_dir(None):
        flags += ["-idirafter", thrust]
    table = os.path.join(_emulation.INCLUDE, "cuwheel", "library.h")
    link = self_contained(host)
    # Beside the output, which is then replaced whole: a process may have the old one loaded.
    with tempfile.TemporaryDirectory(dir=output.absolute().parent) as folder:
        rewritten, library = (Path(folder, name) for name in (_emulation.REWRITTEN, "cpu.so"))
        if settings.build_type == "check":
            flags += checking.MACROS
            link += _checker(host, options, Path(folder))
        preprocess = [*host.command, *flags, *_emulation.PREPROCESS, "-include", table]
        # The options come after the source, for the libraries among them, so suffixes must decide.
        inputs = [*host.for_preprocessed(), "-x", "none", str(rewritten)]
        driver = Driver(
            [*preprocess, relative(source)],
            [*host.command, *inputs, *flags, *link, "-pipe", "-o", str(library)],
            Path(folder),
            list_kernels=True,
            environment=tool_environment(),
        )
        try:
            sys.stderr.write(driver.run())
        except Failure as failure:
            print(str(failure).rstrip(), _WAY_OUT, sep="\n", file=sys.stderr)
            return False
        library.replace(output)
    return True


def _checker(host: Gnu, options: Sequence[str], folder: Path) -> list[str]:
    """What a `check` build adds to the command that compiles and links."""
    runtime = str(folder / "checker.o")
    try:
        ask(*checker.compile_runtime(host, list(options)), "-o", runtime)
    except ToolError as error:
        raise UserError(f"{host} cannot compile the checker: {error}") from None
    # GCC would link the libraries that the checker stands in for, so it finds empty ones first.
    for name in ("libtsan.a", "libubsan.a"):
        (folder / name).write_text("!<arch>\n")
    return [*checking.instrumentation(host.is_clang), runtime, f"-L{folder}", *checking.LINK_FLAGS]


def _is_replaceable(path: Path) -> bool:
    """An empty file, as mktemp leaves, or an earlier library."""
    if not path.is_file():
        return False
    data = path.read_bytes()
    return not data or b"cuwheel_kernel_at\0" in data
