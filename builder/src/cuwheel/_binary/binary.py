"""What a shared library needs, offers and holds, whichever system it is for."""

from dataclasses import dataclass

from cuwheel._binary.fatbin import Image


@dataclass(frozen=True)
class Binary:
    machine: str
    needed: tuple[str, ...] = ()
    run_paths: tuple[str, ...] = ()
    exported: frozenset[str] = frozenset()
    unbound: frozenset[str] = frozenset()
    """Symbols that it needs. On Linux, less those that the linker tied to a library's version."""
    images: tuple[Image, ...] = ()
    soname: str = ""
    """The name that its linker gave it."""
    is_windows: bool = False
    delayed: tuple[str, ...] = ()
    """Those of `needed` that Windows loads at the first call into them."""
