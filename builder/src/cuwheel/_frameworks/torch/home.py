"""Making PyTorch's builder and ours agree on one toolkit."""

import contextlib
import os
import sys
from pathlib import Path
from types import ModuleType

from cuwheel._config.pyproject import read_table
from cuwheel._config.settings import Settings
from cuwheel._frameworks.torch.installed import Torch, installed
from cuwheel._frameworks.torch.toolkit import default_archs, drop_in_settings, matching_toolkit
from cuwheel._messages import UserError, say, warn


def adopt_cuda_home(builder: ModuleType, settings: Settings) -> None:
    """Set CUDA_HOME in torch.utils.cpp_extension, which takes its folders from there.

    Without a toolkit that matches, PyTorch's own guess stays, and the build reports the fault.
    """
    with contextlib.suppress(UserError):
        root = matching_toolkit(installed(), settings).root
        if not builder.CUDA_HOME or os.path.realpath(builder.CUDA_HOME) != root:
            vars(builder)["CUDA_HOME"] = root


def settings_for(torch: Torch, settings: Settings, uses_cuda: bool) -> tuple[Settings, str | None]:
    """With PyTorch's toolkit and architectures, and the notice for when those are used."""
    if not uses_cuda:
        return settings, None
    match = matching_toolkit(torch, settings)
    for notice in match.notices:
        say(notice)
    if match.warning:
        warn(match.warning)
    return default_archs(torch, match.pin(settings))


def adopt_cuda_home_now(builder: ModuleType) -> None:
    """Before a build has begun, for the project's script. A wrong setting is reported later."""
    if sys.platform != "linux":
        return  # PyTorch builds there, with its own choice.
    with contextlib.suppress(UserError):
        adopt_cuda_home(builder, drop_in_settings({}, os.environ, read_table(Path())))


def why_no_toolkit() -> str:
    try:
        matching_toolkit(installed(), drop_in_settings({}, os.environ, read_table(Path())))
    except UserError as error:
        return str(error)
    return "CUDA_HOME was set to None."
