"""The host compilers to consider."""

import sys
from collections.abc import Callable, Iterator, Sequence

from cuwheel._config.settings import Settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._toolchain.host.gnu import find as gnu
from cuwheel._toolchain.host.interface import Host


def hosts(settings: Settings, near: str | None = None) -> Iterator[Host]:
    """The compiler that the user named, or else every one that runs."""
    if settings.is_cross:
        from cuwheel._toolchain.host.mingw import find as mingw

        yield mingw.find(settings)
        return
    probe: Callable[[Sequence[str]], Host] = gnu.probe
    if sys.platform == "win32":
        from cuwheel._toolchain.host.mingw import native
        from cuwheel._toolchain.host.msvc import find as msvc

        if not msvc.names_another(settings):
            yield from msvc.hosts(settings)
            return
        probe = native.probe
    if settings.host_compiler:
        try:
            yield probe(settings.host_compiler)
        except ToolError as error:
            origin = settings.origins["host-compiler"]
            raise UserError(
                f"{origin} names a C++ compiler that does not run: {error}. Correct or unset it."
            ) from None
        return
    found = False
    for path in gnu.installed(near):
        try:
            yield gnu.probe([path])
            found = True
        except ToolError:
            continue
    if not found:
        raise UserError("No C++ compiler was found. Install g++, or set CUWHEEL_HOST_COMPILER.")
