"""What compiling a CUDA source gives, in either of nvcc's modes."""

from dataclasses import dataclass
from pathlib import Path

from cuwheel._binary import device_symbols
from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags, preprocessor_flags
from cuwheel._plan.tasks import Command, Task
from cuwheel._toolchain.device.nvcc.flags import for_cuda_host_code
from cuwheel._toolchain.device.nvcc.recipe import Recipe

SYMBOLS_READER = str(Path(device_symbols.__file__))
"""An input of each task that lists symbols, so that a cached list is this reader's."""


@dataclass(frozen=True)
class Compiled:
    source: str
    recipe: Recipe
    task: Task
    result: str | None
    """The object for the host link, or else the kernel file, if no device link makes that."""
    relocatable: str | None = None
    """The object for the device link."""
    symbols: str | None = None
    """The file that lists the device symbols of `relocatable`."""


def host_command(context: TargetContext) -> Command:
    """The host compiler with our flags, for the steps in which nvcc would call it."""
    return (
        *context.host.command,
        *code_flags(context),
        *preprocessor_flags(context, "cuda"),
        *for_cuda_host_code(context.build.flags.cxx),
    )


def link_command(context: TargetContext) -> Command:
    """The same, for the code that registers a device link."""
    flags = for_cuda_host_code(context.build.flags.cxx)
    return (*context.host.command, *code_flags(context), *flags, "-w")


def keeps_device_code(recipe: Recipe) -> bool:
    """Whether a relocatable object's own device code is of use once it has been linked."""
    return bool(recipe.archs.virtual) and not recipe.links_ptx


def drop_device_code(objcopy: str, folder: str, *paths: str) -> list[Command]:
    """An empty fat binary replaces it. `paths` are an object, and perhaps a copy to write."""
    empty = f"{folder}/empty.fatbin"
    write = r"""printf '\120\355\125\272\1\0\20\0\0\0\0\0\0\0\0\0' >"$0" """
    change = ("--update-section", f"__nv_relfatbin={empty}")
    rename = ("--rename-section", "__nv_relfatbin=.rodata.unlinked")
    return [("sh", "-c", write, empty), (objcopy, *change, *rename, *paths)]
