"""Other people's wheels, kept between runs."""

import os
import sys
from pathlib import Path

from harness import run


def download(requirement, platform=None, python="3.12"):
    """`requirement` is as in name==1.0. Without `platform`, the wheel is for this machine."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(cache, "cuwheel-tests/wheels", platform or "")
    pattern = requirement.replace("-", "_").replace("==", "-") + "-*.whl"
    if not any(folder.glob(pattern)):
        options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}", "-d", folder]
        options += ["--platform", platform] if platform else []
        run(sys.executable, "-m", "pip", "download", *options, requirement)
    return next(folder.glob(pattern))
