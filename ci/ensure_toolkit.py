"""Install NVIDIA's toolkit from PyPI into this environment, if the machine has none."""

import os
import subprocess
import sys

from cuwheel._config.settings import merge_settings
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.host.interface import CAN_BUILD_CUDA

settings = merge_settings({}, os.environ, {})
named = settings.toolkit not in (None, "pip")
found = settings.toolkit is None and any(find.search(os.environ))
if CAN_BUILD_CUDA and not named and not found:
    requirement = find.pip_requirement(settings)
    print(f"No CUDA toolkit here: installing {requirement}", flush=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", requirement], check=True)
