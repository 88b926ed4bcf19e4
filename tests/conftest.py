import functools
import os
import subprocess
import sys

import pytest

from sampling import each_value_once

NO_GPU = "there is no GPU"
HOLDS_HERE = {
    "linux": sys.platform == "linux",
    "posix": os.name != "nt",
    "windows": os.name == "nt",
}

# Independent of the loader, whose choice the tests check.
COUNT_GPUS = """
import ctypes, os
cuda, count = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"), ctypes.c_int()
assert cuda.cuInit(0) == 0 and cuda.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value
"""


@functools.cache
def has_gpu():
    return subprocess.run([sys.executable, "-c", COUNT_GPUS], capture_output=True).returncode == 0


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail where there is no GPU")
    parser.addoption("--emulated-gpu", action="store_true", help="for emulated_gpu/run.py to pass")
    parser.addoption("--full", action="store_true", help="run the heavy checks too")


def pytest_configure(config):
    if config.getoption("--require-gpu") and not has_gpu():
        raise pytest.UsageError(f"--require-gpu was given, but {NO_GPU}")


def is_selected(item):
    marks = {mark.name for mark in item.iter_markers()}
    if not all(HOLDS_HERE.get(mark, True) for mark in marks):
        return False
    if "full" in marks and not item.config.getoption("--full"):
        return False
    if item.config.getoption("--emulated-gpu"):
        return "emulated" in marks or ("gpu" in marks and "hardware" not in marks)
    return "emulated" not in marks


def pytest_collection_modifyitems(config, items):
    selected = list(filter(is_selected, items))
    if config.getoption("--emulated-gpu") and not config.getoption("--full"):
        selected = each_value_once(selected)
    config.hook.pytest_deselected(items=list(set(items) - set(selected)))
    items[:] = selected


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (
        item.config.getoption("--emulated-gpu") or has_gpu()
    ):
        pytest.skip(NO_GPU)


def forbid_other_skips(report):
    if os.environ.get("CI") and report.skipped and NO_GPU not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip but for the lack of a GPU: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return forbid_other_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_other_skips((yield))
