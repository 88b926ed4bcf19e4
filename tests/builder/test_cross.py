"""Building for aarch64 on x86-64, and running the result in an aarch64 Python under qemu."""

import sysconfig

import pytest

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


def test_the_cpu_module_runs_on_the_compilers_processor(cross, tmp_path):
    wheel = cross.build(CUWHEEL_CUDA="off")
    assert wheel.path.name.endswith("-linux_aarch64.whl")
    python = f"python={sysconfig.get_python_version()}"
    channel = ["--override-channels", "-c", "conda-forge", "--platform", "linux-aarch64"]
    run("micromamba", "create", "-y", "--no-pyc", "-p", tmp_path / "arm", *channel, python)
    qemu = [TOOLS / "usr/bin/qemu-aarch64-static", "-L", TOOLS / "usr/aarch64-linux-gnu"]
    said = run(*qemu, tmp_path / "arm/bin/python", "-c", RUN, cwd=wheel.site).stdout
    assert said == "aarch64 cpu 42\n"


def test_a_toolkit_without_that_processor_says_what_it_lacks(cross):
    message = cross.fail()
    assert "aarch64" in message and "targets/sbsa-linux" in message
    assert "CUWHEEL_CUDA=off" in message
