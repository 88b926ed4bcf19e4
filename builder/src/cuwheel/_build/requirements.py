"""What an isolated build must fetch beyond what the project lists."""

import os
from collections.abc import Collection

from cuwheel._config.includes import Scanner
from cuwheel._config.settings import Settings
from cuwheel._config.sources import resolve
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._toolchain import cccl
from cuwheel._toolchain.device.nvcc import find, libraries
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA


def requirements(settings: Settings, targets: Collection[Target]) -> list[str]:
    # pip fetches the wheels that are for Windows, and pefile reads what was built.
    for_windows = ["pip", "pefile>=2023.2.7"] if settings.is_cross else []
    return [*for_windows, *_for_cuda(settings, targets)]


def _for_cuda(settings: Settings, targets: Collection[Target]) -> list[str]:
    if not CAN_BUILD_CUDA:
        return []
    if (settings.toolkit or "").lower() == "pip" and settings.cuda != "off":
        extras = libraries.toolkit_extras({name for t in targets for name in t.cuda_libraries})
        return [find.pip_requirement(settings, extras)]
    if any(map(_emulates_thrust, targets)):
        toolkit = settings.cuda != "off" and (settings.toolkit or any(find.search(os.environ)))
        if not toolkit and not cccl.include_dir(None):
            return [cccl.REQUIREMENT]
    return []


def _emulates_thrust(target: Target) -> bool:
    try:
        return target.cpu == "emulate" and cccl.is_needed(resolve(target), Scanner())
    except UserError:
        return False  # The build may write that source first, or else will complain.
