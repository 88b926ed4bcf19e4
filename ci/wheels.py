"""Build both distributions for release into wheelhouse/, for this Python and without a container.

The settings and the repair and test commands are cibuildwheel's, from pyproject.toml. The g++ and
sysroot from ci/install-toolkit.sh stand in for the manylinux image.
"""

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[1]
# A container would not see these, and a flag such as -march=native must not reach a release.
LOCAL = re.compile(r"CUWHEEL_(?!CACHE_|JOBS).*|NVCC_.*|(C|CPP|CXX|LD)FLAGS|PYTHONPATH")


def run(command: str, programs: Path, cwd: Path, **paths: Path) -> None:
    """A shell command with cibuildwheel's kind of placeholders, and `programs` first on PATH."""
    command = command.format(**{name: shlex.quote(str(path)) for name, path in paths.items()})
    env = {name: value for name, value in os.environ.items() if not LOCAL.fullmatch(name)}
    env["PATH"] = f"{programs}{os.pathsep}{env['PATH']}"
    print(f"+ {command}", flush=True)
    if subprocess.run(command, shell=True, cwd=cwd, env=env).returncode:
        sys.exit(f"Nothing was put in wheelhouse, because this failed: {command}")


def release(toolkit: Path, work: Path) -> None:
    table = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["cibuildwheel"]
    table |= table["linux"]
    for override in table["overrides"]:
        if fnmatch(f"cp3-manylinux_{platform.machine()}", override["select"]):
            table |= override
    compiler = toolkit / "bin" / f"{platform.machine()}-conda-linux-gnu-g++"
    settings = table["config-settings"] | {"toolkit": toolkit, "host-compiler": compiler}
    options = shlex.join(f"-C{name}={value}" for name, value in settings.items())
    tools, done = Path(sys.executable).parent, work / "done"

    # build makes each wheel from its sdist, which proves the sdist complete.
    run("python -m build -Cquiet=true -o done {project}", tools, work, project=ROOT / "builder")
    run(f"python -m build -Cquiet=true {options} -o built {{project}}", tools, work, project=ROOT)
    (sdist,), (wheel,) = work.glob("built/*.tar.gz"), work.glob("built/*.whl")
    shutil.move(sdist, done)
    run(table["repair-wheel-command"], tools, ROOT, project=ROOT, wheel=wheel, dest_dir=done)
    run("twine check --strict done/*", tools, work)

    clean = work / "clean" / "bin"
    run("python -m venv clean", tools, work)
    run(f"pip install -q done/*manylinux*.whl {shlex.join(table['test-requires'])}", clean, work)
    run(table["test-command"], clean, work, project=ROOT)
    run("pip install -q done/*-none-any.whl && cuwheel inspect cukernels >/dev/null", clean, work)

    shutil.copytree(done, ROOT / "wheelhouse", dirs_exist_ok=True)
    print(*(f"wheelhouse/{path.name}" for path in sorted(done.iterdir())), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toolkit", type=Path, help="a folder made by ci/install-toolkit.sh")
    with tempfile.TemporaryDirectory() as folder:
        release(parser.parse_args().toolkit.resolve(), Path(folder))
