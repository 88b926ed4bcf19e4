"""A Windows with a stand-in Visual Studio. ci/install-msvc-stand-in.sh installs it at first use."""

import contextlib
import functools
import getpass
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
import wine
from harness import PROJECTS

HOME = wine.ROOT / "msvc"
VC_2022 = HOME / "Visual Studio 2022/VC"
CL_2022 = VC_2022 / "Tools/MSVC/14.44.35207/bin/Hostx64/x64/cl.exe"
CL_2026 = HOME / "Visual Studio 2026/VC/Tools/MSVC/14.50.35717/bin/Hostx64/x64/cl.exe"
BUILD = "from cuwheel import backend; backend.build_wheel('dist')"


@functools.cache
def install():
    script = wine.REPOSITORY / "ci/install-msvc-stand-in.sh"
    subprocess.run([script], env=os.environ | {"PYTHON": sys.executable}, check=True)


@dataclass(frozen=True)
class Machine:
    """Python, the toolkit and Visual Studio are on drive Z:. No developer prompt is open."""

    prefix: Path
    drive_d: Path

    def run(self, *command, **options):
        return wine.run(*command, prefix=self.prefix, **options)

    def python(self, *arguments, **options):
        """It has cuwheel, and ninja."""
        defaults = {"PYTHONPATH": wine.BUILDER, "PATH": wine.PYTHON.with_name("Scripts")}
        return self.run(wine.PYTHON, *arguments, **defaults | options)

    def in_prompt(self, line, **options):
        """As typed into the x64 Native Tools Command Prompt."""
        script = self.drive_d / "prompt.bat"
        vcvars = wine.path(VC_2022 / "Auxiliary/Build/vcvars64.bat")
        script.write_text(f'@echo off\r\ncall "{vcvars}"\r\n{line}\r\n', encoding="ascii")
        return self.run("cmd", "/c", script, **options)

    def project(self, source, folder="project"):
        """A copy of one of the tests' projects on drive D:, which builds for sm_90."""
        root = Path(tempfile.mkdtemp(dir=self.drive_d), folder)
        return Project(self, PROJECTS / source, root)


@dataclass(frozen=True)
class Built:
    machine: Machine
    site: Path
    """The wheel, unpacked."""
    log: str

    def python(self, code, **options):
        """The last line that it prints."""
        done = self.machine.run(wine.PYTHON, "-c", code, cwd=self.site, **options)
        return done.stdout.splitlines()[-1]

    def file(self, pattern):
        (path,) = self.site.rglob(pattern)
        return path


class Project(harness.Project):
    def __init__(self, machine, source, root):
        super().__init__(source, root, "D:\\cache")
        self.machine = machine
        self.env |= {"CUDA_PATH": wine.TOOLKIT}

    def python(self, *arguments, **options):
        return self.machine.python(*arguments, cwd=self.root, **self.env | options)

    def build(self, **options):
        return self.wheel_from("-c", BUILD, **options)

    def wheel_from(self, *arguments, **options):
        """Python, with these arguments, leaves it in dist."""
        shutil.rmtree(self.root / "dist", ignore_errors=True)
        log = self.python(*arguments, **options).stdout
        site = Path(tempfile.mkdtemp(dir=self.root.parent))
        shutil.unpack_archive(next(self.root.glob("dist/*.whl")), site, "zip")
        return Built(self.machine, site, log)

    def fail(self, **options):
        done = self.python("-c", BUILD, check=False, **options)
        assert done.returncode and "Traceback" not in done.stdout, done.stdout
        return done.stdout.partition("cuwheel: error: ")[2]


@contextlib.contextmanager
def machine(folder):
    install()
    with wine.private_prefix(folder / "prefix") as prefix:
        installer = prefix / "drive_c/Program Files (x86)/Microsoft Visual Studio/Installer"
        installer.mkdir(parents=True)
        shutil.copy(HOME / "vswhere.exe", installer)
        (prefix / "drive_c/users" / getpass.getuser() / "Temp").mkdir(parents=True, exist_ok=True)
        (folder / "d").mkdir()
        (prefix / "dosdevices/d:").symlink_to(folder / "d")
        yield Machine(prefix, folder / "d")
