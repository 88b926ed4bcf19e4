"""What a `check` build requires of the system and the host compiler."""

import re

from cuwheel._emulation import checking
from cuwheel._messages import UserError
from cuwheel._toolchain.host.gnu.compiler import Gnu

# Before this version of either compiler, the hooks cannot tell a volatile access.
_OLDEST = 11


def compile_runtime(host: Gnu, users: list[str]) -> tuple[str, ...]:
    """The command, without its output. Raises UserError if there can be no such build."""
    if host.system != "linux":
        raise UserError("build-type=check requires Linux. Use it there, or debug here.")
    name = "Clang" if host.is_clang else "GCC"
    major = re.search(r"(?:version|\)) (\d+)\.", host.version)
    if major and int(major[1]) < _OLDEST:
        raise UserError(
            f"build-type=check requires {name} {_OLDEST} or later, and the host compiler is "
            f"{host}. Name a newer one in CXX."
        )
    flags = (*host.platform_flags(), *checking.runtime_flags(users))
    return (*host.command, *flags, "-c", checking.RUNTIME)
