"""The steps of the Windows release job under wine, on a tiny project, with MSVC's stand-in."""

import shutil

import pytest

import msvc
import wine
from cuwheel._config.pyproject import tomllib
from harness import PROJECTS, REPOSITORY

pytestmark = pytest.mark.full

TABLE = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["cibuildwheel"][
    "windows"
]


def lay_out_as_conda(root):
    """NVIDIA's wheels, with each file where conda-forge's recipes for CUDA 12.9 put it."""
    shutil.copytree(wine.TOOLKIT, root)
    for library in list(root.glob("lib/x64/*")):
        library.rename(root / "lib" / library.name)
    (root / "lib/x64").rmdir()
    (root / "include/targets").mkdir()
    (root / "include/cccl").rename(root / "include/targets/x64")
    (root / "bin/x86_64/nvvm64_40_0.dll").rename(root / "nvvm/bin/nvvm64_40_0.dll")
    profile = root / "bin/nvcc.profile"
    text = profile.read_text().replace("include/cccl", "include/targets/$(_WIN_PLATFORM_)")
    profile.write_text(text.replace('"/LIBPATH:', '"/LIBPATH:$(TOP)/lib" "/LIBPATH:'))


def test_the_wheel_is_built_gated_and_repaired(tmp_path):
    settings = TABLE["config-settings"]
    with msvc.machine(tmp_path) as machine:
        project = shutil.copytree(PROJECTS / "tiny", machine.drive_d / "a/tiny")
        lay_out_as_conda(project / settings["toolkit"])
        options = [f"-C{name}={value}" for name, value in (settings | {"archs": "90+PTX"}).items()]
        said = machine.python("-m", "build", "-wnx", *options, cwd=project).stdout
        assert "90+PTX, LTO" in said, said
        (wheel,) = project.glob("dist/*-win_amd64.whl")

        def step(line):
            """cibuildwheel joins them with &&, which the cmd of wine 8 takes for &."""
            line = line.format(wheel=f"dist\\{wheel.name}", dest_dir="repaired")
            path = [wine.PYTHON.parent, wine.PYTHON.with_name("Scripts")]
            shell = f"import os, sys; sys.exit(os.system({line!r}))"
            return machine.python("-c", shell, cwd=project, PATH=path, check=False)

        gate, repair = TABLE["repair-wheel-command"]
        done = step(gate)
        assert done.returncode == 1 and "lacks sm_60, sm_70" in done.stdout, done.stdout
        for line in (gate.replace(settings["archs"], "90+PTX"), repair):
            done = step(line)
            assert done.returncode == 0, done.stdout
        shutil.unpack_archive(project / "repaired" / wheel.name, tmp_path / "site", "zip")
        code = "import tiny._core as core; print(core.scale(21))"
        assert machine.python("-c", code, cwd=tmp_path / "site").stdout == "42\n"
