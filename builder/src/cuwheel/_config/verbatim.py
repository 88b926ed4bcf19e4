"""An extension whose commands another builder has worked out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Commands:
    name: str
    sources: tuple[str, ...]
    cxx: tuple[str, ...]
    """The compiler of all but CUDA sources."""
    cxx_flags: tuple[str, ...]
    nvcc_flags: tuple[str, ...] | None = None
    """None if it does not use the toolkit. Without architectures, it gets the settings'."""
    link_flags: tuple[str, ...] | None = None
    """For nvcc's device link, if there is one."""
    foreign_folders: tuple[str, ...] = ()
    """Include folders under these are not the project's own."""
