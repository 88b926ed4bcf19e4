"""The same small project with real toolkits in each layout, which the tests install."""

import os
import shlex
import sys

import pytest

from cuwheel._toolchain.device.nvcc import find
from harness import REPOSITORY, TOOLKIT_VARIABLES, Wheel, cuobjdump, images, run

pytestmark = pytest.mark.full

EXTRA = REPOSITORY / ".toolkits" / "extra"
NEWEST_GCC = {"12.0": 12, "12.9": 13, "13.0": 15}
DEBIAN = "nvidia-cuda-toolkit nvidia-cuda-dev libnvvm4"
DEBIAN += " g++-11 gcc-11 cpp-11 libgcc-11-dev libstdc++-11-dev"

# Needs the C++ library, in which a newer compiler has symbols that this system's lacks.
THROWS = """
#include <iostream>
#include <stdexcept>
#include <string>
static int caught = [] {
  try { return std::stoi("x"); } catch (std::exception&) { std::cout << "caught" << std::endl; }
  return 0;
}();
"""
IMPORT_BOTH = """
import importlib.util, tiny._core as cpu
spec = importlib.util.spec_from_file_location("_core", {!r})
print(cpu.scale(21), importlib.util.module_from_spec(spec).backend())
"""


def conda(version):
    folder = EXTRA.parent if version == "12.9" else EXTRA
    run(REPOSITORY / "ci/install-toolkit.sh", version, NEWEST_GCC[version], folder)
    return folder / version


@pytest.fixture
def project(tiny):
    tiny.append("src/module.cpp", THROWS)
    tiny.env |= {"CUWHEEL_ARCHS": "80+PTX", "CUWHEEL_LTO": "on", "CUWHEEL_CUDA": "require"}
    tiny.env |= dict.fromkeys([*TOOLKIT_VARIABLES, "CXX", "CUDAHOSTCXX", "CONDA_PREFIX"])
    return tiny


def pip_wheel(project, launcher, *options, **env):
    out = project.root.with_name("wheel")
    pip = [sys.executable, "-m", "pip", "wheel", "-v", "--no-deps", "-w", out, *options, "."]
    return Wheel.unpack(out, project.run(*launcher, *pip, **env).stdout)


def after_mounting(mounts):
    """The start of a command that sees other files than the rest of the machine."""
    script = "".join(f"mount {shlex.join(map(str, mount))}\n" for mount in mounts)
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}exec "$@"', "sh"]


def check(wheel, version):
    binary = wheel.binary("cuda")
    assert f"using CUDA {version}" in wheel.log and "cuwheel: warning" not in wheel.log
    assert images(binary) == ["sm_80.cubin", "sm_80.ptx"]
    assert "CALL" not in cuobjdump("-sass", binary)
    assert "PATH)" not in run("readelf", "-d", binary, wheel.binary("cpu")).stdout
    said = wheel.python(IMPORT_BOTH.format(str(binary)), CUWHEEL_BACKEND="cpu")
    assert said.split() == ["caught", "caught", "42", "cuda"]


def test_this_machines_own_toolkit(project):
    check(project.build(), "")


@pytest.mark.parametrize("version", NEWEST_GCC)
def test_a_conda_environment_that_is_not_active(project, version):
    check(project.build(CUDA_HOME=conda(version)), version)


@pytest.mark.parametrize("version", NEWEST_GCC)
def test_condas_own_compiler(project, version):
    (compiler,) = conda(version).glob("bin/*-conda-linux-gnu-g++")
    wheel = project.build(CUWHEEL_TOOLKIT=conda(version), CUWHEEL_HOST_COMPILER=compiler)
    assert f"host compiler: {compiler}" in wheel.log
    check(wheel, version)


@pytest.mark.parametrize(
    ("active", "named"), [("12.0", None), ("12.9", None), ("13.0", None), ("12.9", "13.0")]
)
def test_an_active_conda_environment(project, active, named):
    activated = ["micromamba", "run", "-p", conda(active)]
    home = named and conda(named)
    wheel = pip_wheel(project, activated, "--no-build-isolation", CUDA_HOME=home)
    assert f"host compiler: {conda(active).resolve()}/bin/" in wheel.log
    check(wheel, named or active)


def test_a_compiler_that_is_too_new_gives_way(project, tmp_path):
    (too_new,) = conda("13.0").glob("bin/*-conda-linux-gnu-g++")
    message = project.fail(CUDA_HOME=conda("12.0"), CXX=too_new)
    assert "Install g++-12" in message
    (tmp_path / "g++").symlink_to(too_new)
    wheel = project.build(CUDA_HOME=conda("12.0"), PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert "gcc versions later than 12 are not supported" in wheel.log
    check(wheel, "12.0")


def test_pip_fetches_a_toolkit_where_there_is_none(project, cuwheel_links):
    others = [os.path.realpath(found.nvcc) for found in find.search(os.environ)]
    hidden = after_mounting(["--bind", os.devnull, nvcc] for nvcc in others)
    survey = (
        "import os, cuwheel._toolchain.device.nvcc.find as s; print(list(s.search(os.environ)))"
    )
    assert project.run(*hidden, sys.executable, "-c", survey).stdout == "[]\n"
    wheel = pip_wheel(project, hidden, "-Ctoolkit=pip", "--find-links", cuwheel_links)
    assert "nvidia/cu13/bin/nvcc (from -Ctoolkit=pip)" in wheel.log
    check(wheel, "13.0")


@pytest.mark.parametrize("home", [None, "/usr/lib/cuda"])
def test_debians_packages_beside_another_toolkit(project, home):
    root = EXTRA / "debian"
    run(REPOSITORY / "ci/unpack-debian.sh", root, *DEBIAN.split())
    installed = after_mounting(
        ["-t", "overlay", "-o", f"lowerdir={root}{folder}:{folder}", "overlay", folder]
        for folder in ("/usr", "/etc")
    )
    env = {"PATH": f"{conda('13.0')}/bin:{os.environ['PATH']}", "CUDA_HOME": home}
    options = ["--no-build-isolation", "-Ctoolkit-version=11"]
    wheel = pip_wheel(project, installed, *options, **env)
    assert "passed over CUDA 13.0" in wheel.log and "host compiler: /usr/bin/g++-11" in wheel.log
    check(wheel, "11.8")
