"""Builds for profilers and debuggers."""

import re
import sys

import pytest

from harness import cuobjdump, run

RUN = "from tiny._core import *; print(backend(), scale(21))"


@pytest.mark.full
@pytest.mark.parametrize("build_type", ["profile", "debug", "check"])
def test_other_builds_than_release_name_their_source_lines(tiny, build_type):
    tiny.join_kernels()
    binary = tiny.build({"build-type": build_type}).binary("cuda")
    assert ".debug_info" in run("readelf", "-SW", binary).stdout
    listing = cuobjdump("-elf", binary)
    assert ".debug_line" in listing and str(tiny.root) in listing and "scale.cu" in listing


@pytest.mark.gpu
@pytest.mark.full
@pytest.mark.parametrize("build_type", ["profile", "debug"])
def test_nvidias_tools_show_the_source(tiny, build_type):
    use = [sys.executable, "-c", RUN]
    env = {"PYTHONPATH": tiny.build({"build-type": build_type}).site, "check": False}
    ncu = "ncu --clock-control none --section SourceCounters --import-source yes --page source"
    report = run(*ncu.split(), "--print-source", "cuda,sass", "--csv", *use, **env).stdout
    assert "scale.cu" in report and "times_factor(x)" in report
    tiny.replace("src/scale.cu", "{ result =", "{ (&result)[x << 24] =")
    env["PYTHONPATH"] = tiny.build({"build-type": build_type}).site
    assert re.search(
        r"Invalid __global__ write.*scale.cu:6", run("compute-sanitizer", *use, **env).stdout, re.S
    )
