"""The doctor's view of PyTorch, which it never imports."""

from collections.abc import Sequence
from typing import Any

from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._frameworks.torch import extension
from cuwheel._frameworks.torch.toolkit import matching_toolkit
from cuwheel._frameworks.torch.unimported import folder_of, read_release
from cuwheel._messages import UserError


def describe(settings: Settings) -> dict[str, Any] | None:
    """None without PyTorch. Nothing here is a finding, as the project may not use it."""
    if not (folder := folder_of("torch")):
        return None
    found = {"path": str(folder), "version": None, "cuda": None, "toolkit": None, "fits": False}
    try:
        torch = read_release(folder)
        found |= {"version": torch.version, "cuda": torch.cuda}
        if not torch.cuda:
            return found | {"reason": "its extensions are built for the CPU alone"}
        match = matching_toolkit(torch, settings)
    except (UserError, OSError) as error:
        return found | {"reason": str(error)}
    reason = f"CUDA {match.version} at {match.candidate.nvcc} fits it"
    if match.version != torch.cuda:
        reason += ", though its minor release differs"
    return found | {"toolkit": match.version, "fits": True, "reason": reason}


def settings_for(targets: Sequence[Target], settings: Settings) -> Settings:
    """As the build of `targets` would adjust them. Raises UserError."""
    if any(target.framework == "torch" for target in targets) and (folder := folder_of("torch")):
        return extension.settings_for(read_release(folder), settings)
    return settings
