"""Install NVIDIA's toolkit from PyPI into this environment, if the machine has none."""

import os
import subprocess
import sys

from cuwheel import _host, _search, _settings

settings = _settings.load({}, os.environ, {})
named = settings.toolkit not in (None, "pip")
found = settings.toolkit is None and any(_search.search(os.environ))
if _host.CAN_BUILD_CUDA and not named and not found:
    requirement = _search.pip_requirement(settings)
    print(f"No CUDA toolkit here: installing {requirement}", flush=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", requirement], check=True)
