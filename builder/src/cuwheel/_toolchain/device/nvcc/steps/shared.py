"""What both of nvcc's modes require."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cuwheel._tasks import Command, Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.flags import for_cuda_host_code
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.job import Job

EMPTY_FATBIN = {"empty.fatbin": "P\udcedU\udcba\1\0\x10".ljust(16, "\0")}
"""A file of each task that calls `drop_device_code`."""

# nvlink ignores these options of the front end, which would undo -use_fast_math and -fmad=false.
_LOST_IN_LTO = {"-ftz=1": "-ftz=1", "-fmad=0": "-fma=0"}


@dataclass(frozen=True)
class Invocation:
    """The start of an ordinary call that gives the host compiler our flags, and what it requires.

    The names are those of `Task`.
    """

    words: Command
    files: Mapping[str, str]
    source: str = ""
    """The name by which nvcc gets the source."""
    environment: Mapping[str, str] = field(default_factory=dict)
    symlinks: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    tools: tuple[Task, ...] = ()


def host_command(job: Job) -> Command:
    """The host compiler with our flags, for the steps in which nvcc would call it."""
    users = for_cuda_host_code(job.flags.cxx)
    return (*job.host.command, *job.code_flags, *job.preprocessor_flags, *users)


def link_command(job: Job) -> Command:
    """The same, for the code that registers a device link."""
    return (*job.host.command, *job.code_flags, *for_cuda_host_code(job.flags.cxx), "-w")


def keeps_device_code(recipe: NvccRecipe) -> bool:
    """Whether a relocatable object's own device code is of use once it has been linked."""
    return bool(recipe.archs.virtual) and not recipe.links_ptx


def drop_device_code(host: Gnu, folder: str, *paths: str) -> Command:
    """An empty fat binary replaces it. `paths` are an object, and perhaps a copy to write."""
    change = ("--update-section", f"__nv_relfatbin={folder}/empty.fatbin")
    rename = ("--rename-section", "__nv_relfatbin=.rodata.unlinked")
    return (host.objcopy, *change, *rename, *paths)


def nvlink_flags(link: DeviceLink[NvccRecipe], toolkit: Toolkit) -> list[str]:
    flags = []
    # A .cpp file or another library may name what no .cu file does, so all of it stays.
    if toolkit.prunes and not any("host-info" in flag for flag in link.recipe.flags):
        flags.append("-ignore-host-info")
    if link.recipe.lto:
        given = " ".join(link.recipe.flags)
        lost = [_LOST_IN_LTO[name] for name in link.recipe.arithmetic if name in _LOST_IN_LTO]
        flags += [f"-Xnvvm={option}" for option in sorted(lost) if option not in given]
    return flags
