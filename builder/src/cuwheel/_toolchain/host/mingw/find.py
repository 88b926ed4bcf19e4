"""Finding the conda-forge environment that holds clang and mingw-w64."""

import glob
import os
import shlex
import shutil
from collections.abc import Iterator

from cuwheel._config.settings import Settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError, ask
from cuwheel._toolchain.host.gnu.find import newest_first
from cuwheel._toolchain.host.mingw.compiler import Mingw

# Earlier releases cannot read CUDA 13's headers, and the device link rests on this one's output.
_CLANG = "clang++-22"
PACKAGES = (
    *("clang-22", "lld=22", "llvm-tools=22"),
    *("m2w64-sysroot_win-64", "libstdcxx-devel_win-64=14", "libgcc-devel_win-64=14"),
)
_TRIPLE = "x86_64-w64-mingw32"


def default_prefix() -> str:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "cuwheel", "win_amd64")


def find(settings: Settings) -> Mingw:
    """Raises UserError. CXX and its kin name a compiler for Linux, and do not count."""
    origin = settings.origins.get("host-compiler", "")
    named = settings.host_compiler if settings.is_own("host-compiler") else None
    for prefix in [_prefix_of(named[0])] if named else _prefixes():
        if prefix and (host := _probe(prefix)):
            return host
    create = ["micromamba", "create", "-y", "-p", default_prefix(), "-c", "conda-forge", *PACKAGES]
    cause = "target=win_amd64 requires clang 22 and mingw-w64, which were not found."
    if named:
        cause = (
            f"{origin} names {named[0]}, but target=win_amd64 requires the {_CLANG} of an "
            "environment that also has mingw-w64. Unset it to use the default environment."
        )
    raise UserError(
        f"{cause} This installs them (conda and mamba take the same arguments):\n"
        f"  {shlex.join(create)}"
    )


def _prefixes() -> Iterator[str | None]:
    yield from (default_prefix(), os.environ.get("CONDA_PREFIX"), _prefix_of(_CLANG))


def _prefix_of(program: str) -> str | None:
    path = shutil.which(program)
    return os.path.dirname(os.path.dirname(os.path.realpath(path))) if path else None


def _probe(prefix: str) -> Mingw | None:
    prefix = os.path.realpath(prefix)
    clang, sysroot = f"{prefix}/bin/{_CLANG}", f"{prefix}/{_TRIPLE}/sysroot/usr"
    found = glob.glob(f"{glob.escape(prefix)}/lib/gcc/{_TRIPLE}/*/libstdc++.a")
    tools = [clang, *(f"{prefix}/bin/{name}" for name in ("ld.lld", "llvm-link"))]
    if not found or not all(map(os.path.exists, [*tools, f"{sysroot}/include/windows.h"])):
        return None
    gcc = os.path.dirname(newest_first(found)[0])
    command = [clang, "--no-default-config", f"--target={_TRIPLE}", f"--sysroot={sysroot}"]
    try:
        version = ask(*command, "--version").partition("\n")[0].partition(" (")[0]
    except ToolError as error:
        raise UserError(f"{clang} does not run: {error}. Install {prefix} again.") from None
    return Mingw(tuple(command), clang, f"{version}, with mingw-w64", "x86_64", "windows", gcc=gcc)
