"""Getting a say in whichever `setup()` call the project makes.

setuptools loads this for every project that it builds, so it imports little until one is ours.
"""

import functools
import sys
from pathlib import Path
from typing import Any

from setuptools import Distribution

from cuwheel._config.pyproject import read_table
from cuwheel._frameworks.torch.installed import is_switched_on
from cuwheel._messages import reported


def attach(_distribution: object = None) -> None:
    """Called by our entry point, our backend and the public names, so that any one is enough."""
    _patch()


@functools.cache
def _patch() -> None:
    # The end of this method is the first moment at which the project's cmdclass is final.
    original = Distribution.parse_config_files

    @functools.wraps(original)
    def parse_config_files(self: Distribution, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if "torch.utils.cpp_extension" in sys.modules and is_switched_on():
            from cuwheel._setuptools.torch_build_ext import adopt_torch

            adopt_torch(self)
        with reported():
            table = read_table(Path())
            if table or "cuwheel._setuptools.extension" in sys.modules:
                from cuwheel._setuptools.distribution import adopt

                adopt(self, table)

    Distribution.parse_config_files = parse_config_files  # type: ignore[method-assign]
