"""clang with mingw-w64, as a host compiler."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from cuwheel._tasks import Task
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.interface import Link
from cuwheel._toolchain.host.mingw import inputs
from cuwheel._toolchain.host.mingw.link import link_task

_INCLUDE = os.path.join(os.path.dirname(__file__), "include")


@dataclass(frozen=True)
class Mingw(Gnu):
    gcc: str = ""
    """The folder with libstdc++ and libgcc."""
    library_dirs: tuple[str, ...] = ()
    """With Python's import libraries."""

    def tool(self, name: str) -> str:
        """One of LLVM's programs."""
        return os.path.join(os.path.dirname(self.path), name)

    def platform_flags(self) -> tuple[str, ...]:
        # The device pass would otherwise lay bit fields out as Linux does. See support.cpp for the
        # macro.
        return ("-mms-bitfields", "-D__once_proxy=__cuwheel_once_proxy")

    def code_flags(self, build_type: str, hide_symbols: bool) -> list[str]:
        # A DLL exports only what its link lists.
        flags = super().code_flags(build_type, hide_symbols=False)
        # Unlike glibc, mingw-w64 hides M_PI and its kin under -std=c++17.
        flags += ["-D_USE_MATH_DEFINES=", "-isystem", _INCLUDE]
        headers = f"{self.gcc}/include/c++"
        for folder in (headers, f"{headers}/x86_64-w64-mingw32", f"{headers}/backward"):
            flags += ["-stdlib++-isystem", folder]
        return flags

    def as_c(self, environment: Sequence[str], own: Sequence[str]) -> list[str]:
        return ["-Wno-unused-command-line-argument", *super().as_c(environment, own)]

    def link(self, link: Link) -> Task:
        return link_task(self, link)

    def defined_among(self, path: str, names: frozenset[str]) -> frozenset[str]:
        return inputs.symbols(self, path).defined & names
