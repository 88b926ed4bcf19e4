"""Launching the kernels of projects/emulated in either of its modules."""

import importlib.util
import os
from functools import partial

import numpy as np

from emulated_cases import CASES

# For a process of its own, in which `module` is the wheel's.
PRELUDE = f"""
import os, sys, time
sys.path.append({os.path.dirname(__file__)!r})
from emulated_module import CASES, check
import demo._core as module
"""


class LaunchError(Exception):
    pass


def load(path):
    spec = importlib.util.spec_from_file_location("_core", path)
    return importlib.util.module_from_spec(spec)


def launch(module, name, grid, block, *arguments, shared=0):
    arrays = [np.int32(a) if isinstance(a, int) else a for a in arguments]
    buffers = [bytearray(array.tobytes()) for array in arrays]
    grid, block = ((*np.atleast_1d(size).tolist(), 1, 1)[:3] for size in (grid, block))
    error, text = module.launch(name, grid, block, shared, buffers)
    if error != "cudaSuccess":
        raise LaunchError(f"{error}: {text}")
    return [
        np.frombuffer(b, a.dtype).reshape(a.shape) for a, b in zip(arrays, buffers, strict=True)
    ]


def assert_agree(got, expected):
    assert np.shape(got) == np.shape(expected)
    if np.asarray(got).dtype.kind == "f":
        np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-5)
    else:
        np.testing.assert_array_equal(got, expected)


def check(module, name):
    got, expected = CASES[name](partial(launch, module), np.random.default_rng(0))
    assert_agree(got, expected)
    return got
