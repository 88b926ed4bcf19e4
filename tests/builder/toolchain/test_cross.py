"""Building for aarch64 on x86-64, and running the result in an aarch64 Python under qemu."""

import sys
import sysconfig

import pytest

from emulated_module import PRELUDE
from harness import REPOSITORY, run

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("cross")]

TOOLS = REPOSITORY / ".toolkits" / "extra" / "aarch64-tools"
PACKAGES = """
    g++-12-aarch64-linux-gnu gcc-12-aarch64-linux-gnu cpp-12-aarch64-linux-gnu
    binutils-aarch64-linux-gnu libc6-arm64-cross libc6-dev-arm64-cross linux-libc-dev-arm64-cross
    libgcc-12-dev-arm64-cross libgcc-s1-arm64-cross libstdc++-12-dev-arm64-cross
    libstdc++6-arm64-cross qemu-user-static
"""
RUN = "import platform; from tiny._core import *; print(platform.machine(), backend(), scale(21))"


@pytest.fixture
def cross(tiny):
    run(REPOSITORY / "ci/unpack-debian.sh", TOOLS, *PACKAGES.split())
    tiny.env["CXX"] = f"'{TOOLS}/usr/bin/aarch64-linux-gnu-g++-12' '--sysroot={TOOLS}'"
    tiny.env["LD_LIBRARY_PATH"] = TOOLS / "usr/lib/x86_64-linux-gnu"
    return tiny


def arm_python(folder):
    """Its command."""
    python = f"python={sysconfig.get_python_version()}"
    channel = ["--override-channels", "-c", "conda-forge", "--platform", "linux-aarch64"]
    run("micromamba", "create", "-y", "--no-pyc", "-p", folder / "arm", *channel, python)
    qemu = [TOOLS / "usr/bin/qemu-aarch64-static", "-L", TOOLS / "usr/aarch64-linux-gnu"]
    return [*qemu, folder / "arm/bin/python"]


def test_the_cpu_module_runs_on_the_compilers_processor(cross, tmp_path):
    wheel = cross.build(CUWHEEL_CUDA="off")
    assert wheel.path.name.endswith("-linux_aarch64.whl")
    said = run(*arm_python(tmp_path), "-c", RUN, cwd=wheel.site).stdout
    assert said == "aarch64 cpu 42\n"


def test_emulated_kernels_agree_with_numpy_on_that_processor(cross, copy_project, tmp_path):
    project = copy_project("emulated")
    project.env = cross.env
    wheel = project.build(CUWHEEL_CUDA="off")
    code = f"{PRELUDE}for name in CASES: check(module, name)\nprint(os.uname().machine)"
    pip = [sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--target", wheel.site]
    run(*pip, "--platform", "manylinux_2_28_aarch64", "numpy")
    said = run(*arm_python(tmp_path), "-c", code, cwd=wheel.site).stdout
    assert said == "aarch64\n"


def test_a_toolkit_without_that_processor_says_what_it_lacks(cross):
    message = cross.fail()
    assert "aarch64" in message and "targets/sbsa-linux" in message
    assert "CUWHEEL_CUDA=off" in message
