"""Reading the settings of a build."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cuwheel._config.pyproject import read_table
from cuwheel._config.settings import InvalidArchs, Settings, merge_settings
from cuwheel._messages import UserError
from cuwheel._process import ToolError


def load_settings(config: Mapping[str, object]) -> Settings:
    """For the project in the current folder."""
    table = read_table(Path())
    try:
        return merge_settings(config, os.environ, table)
    except InvalidArchs as error:
        message = str(error)
    # Hooks that build nothing read the settings too, and need not pay for these.
    from cuwheel._toolchain.device.nvcc import find
    from cuwheel._toolchain.device.nvcc.toolkit import probe_nvcc

    with contextlib.suppress(UserError, ToolError, StopIteration):
        others = merge_settings(
            _without_archs(config) | {"archs": "all"},
            _without_archs(os.environ),
            _without_archs(table),
        )
        nvcc = probe_nvcc((find.named(others) or next(find.search(os.environ))).nvcc)
        message += f"\nCUDA {nvcc.version} builds {' '.join(map(str, sorted(nvcc.archs)))}."
    raise UserError(message)


def _without_archs(source: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in source.items() if "arch" not in key.lower()}
