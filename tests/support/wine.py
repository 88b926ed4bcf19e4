"""Running Windows programs under wine. The first use installs all of it, by ci/install-wine.sh."""

import contextlib
import functools
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
ROOT = (REPOSITORY / ".toolkits/windows").resolve()
PREFIX = ROOT / "prefix"
PYTHON = ROOT / "python/python.exe"
WHEELS = ROOT / "wheels"
"""What PYTHON has installed. pip under wine sees this folder, and no index."""
TOOLKIT_SITE = ROOT / "cuda"
"""NVIDIA's wheels, installed where no Python looks."""
TOOLKIT = TOOLKIT_SITE / "nvidia/cu13"
BUILDER = REPOSITORY / "builder/src"
TIMEOUT = 1500

WINE = {
    "PATH": os.defpath,
    "LANG": "C.UTF-8",  # For file names. Windows' code page is 1252.
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # A crash would otherwise wait in the debugger. NumPy requires Microsoft's C runtime, which
    # comes with Python: wine 8's lacks complex numbers.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=;ucrtbase=n,b",
}


@functools.cache
def install():
    script = REPOSITORY / "ci/install-wine.sh"
    subprocess.run([script], env=os.environ | {"PYTHON": sys.executable}, check=True)


def start_services(env):
    """Ahead of a program, whose pipes they would inherit and hold open. They leave when idle."""
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if subprocess.run(["wineserver", "-p60"], env=env, **quiet).returncode == 0:
        subprocess.run(["wine", "cmd", "/c", "exit"], env=env, check=True, **quiet)


@contextlib.contextmanager
def private_prefix(folder):
    """A Windows of one's own, to which files can be added. Those that it has are links."""
    install()
    (folder / "drive_c/users").mkdir(parents=True)
    shutil.copytree(
        PREFIX / "drive_c/windows", folder / "drive_c/windows", copy_function=os.symlink
    )
    shutil.copytree(PREFIX / "dosdevices", folder / "dosdevices", symlinks=True)
    for name in ("system.reg", "user.reg", "userdef.reg", ".update-timestamp"):
        shutil.copy(PREFIX / name, folder)
    try:
        yield folder
    finally:
        subprocess.run(["wineserver", "-k"], env=WINE | {"WINEPREFIX": str(folder)})


def path(linux):
    """As Windows programs name it. wine's drive Z: is the whole file system."""
    return "Z:" + os.path.abspath(linux).replace("/", "\\")


def _text(value):
    if isinstance(value, list):
        return ";".join(map(_text, value))
    return path(value) if isinstance(value, Path) else str(value)


def run(*command, cwd=None, check=True, encoding="cp1252", prefix=None, **env):
    """Both streams are in `stdout`. The program inherits no variable of this process.

    A Path, as an argument or a variable, is translated. A list is joined with semicolons. None
    removes a variable. PATH goes in front of Windows' own. `prefix` is from `private_prefix`.
    """
    install()
    wine = WINE | {"WINEPREFIX": str(prefix or PREFIX)}
    start_services(wine)
    env = {
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": WHEELS,
        "PIP_DISABLE_PIP_VERSION_CHECK": 1,
        "WINEPATH": env.pop("PATH", None),
    } | env
    done = subprocess.run(
        ["wine", *map(_text, command)],
        cwd=cwd,
        env=wine | {name: _text(value) for name, value in env.items() if value is not None},
        input="",  # Python starts only if all three streams are pipes.
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding=encoding,
        errors="replace",
        timeout=TIMEOUT,
    )
    assert not check or done.returncode == 0, done.stdout
    return done


def python(*arguments, **options):
    """The shared Python, which tests leave unchanged. PYTHONPATH=BUILDER gives it cuwheel."""
    return run(PYTHON, *arguments, **options)


def cuobjdump(*arguments):
    return run(TOOLKIT / "bin/cuobjdump.exe", *arguments, check=False).stdout


@dataclass
class Venv:
    root: Path

    @classmethod
    def create(cls, root, shared_packages=True):
        """With `shared_packages`, it sees those of PYTHON."""
        sharing = ["--system-site-packages"] if shared_packages else []
        python("-m", "venv", "--without-pip", *sharing, root)
        return cls(root)

    @property
    def executable(self):
        return self.root / "Scripts/python.exe"

    @property
    def site(self):
        return self.root / "Lib/site-packages"

    def python(self, *arguments, **options):
        return run(self.executable, *arguments, **options)

    def pip(self, *arguments, **options):
        return python("-m", "pip", "--python", self.executable, *arguments, **options)
