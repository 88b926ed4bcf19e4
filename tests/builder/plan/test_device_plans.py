"""Architectures, device linking and build types, as far as the plan decides them."""

import re

import pytest

from harness import TOOLKITS
from plans import plan


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_the_default_is_every_usual_architecture_that_the_toolkit_has(tiny, toolkit):
    planned = plan(tiny, CUWHEEL_ARCHS=None, CUWHEEL_TOOLKIT=toolkit)
    major = int(re.search(r"using CUDA (\d+)", planned.log)[1])
    archs = [750, 800, 860, 890, 900] if major >= 13 else [600, 700, 750, 800, 860, 890, 900]
    assert planned.cuda_archs("src/scale.cu") == archs
    assert ("cannot build sm_60, sm_70" in planned.log) == (major >= 13)


def test_native_needs_a_visible_gpu(tiny, machine):
    assert "List the architectures" in tiny.fail(CUWHEEL_ARCHS="native", **machine(""))
    planned = plan(tiny, CUWHEEL_ARCHS="native", **machine("86 90"))
    assert planned.cuda_archs("src/scale.cu") == [860, 900]


def test_a_toolkit_newer_than_the_driver_is_a_warning(tiny, machine):
    assert "newer than this machine's driver" in plan(tiny, **machine(90, version=10020)).log
    assert "warning: CUDA" not in plan(tiny, **machine(90)).log


def test_without_rdc_there_is_no_device_link(tiny):
    tiny.option("rdc = true")
    assert plan(tiny).has_device_link()
    tiny.replace("pyproject.toml", "rdc = true", "rdc = false")
    assert not plan(tiny).has_device_link()


@pytest.mark.parametrize("flag", ["-cuda", "--optix-ir", "--no-such-flag"])
def test_a_flag_that_changes_what_nvcc_makes_is_refused(tiny, flag):
    tiny.option(f'nvcc-args = ["{flag}"]')
    assert "nvcc-args" in tiny.fail()
