"""The CPU's loops over arrays, in each instruction set that they are compiled for."""

import numpy as np
import pytest

import cukernels as ck
from array_reference import assert_same
from cukernels import _core


@pytest.mark.parametrize("device", _core.instruction_sets(), indirect=True)
@pytest.mark.parametrize("shape", [(70_001, 2), (3, 301, 7), (50, 9)])
def test_short_rows_and_casts_match_numpy(shape, floats, device):
    x = (np.random.default_rng(0).standard_normal(shape) * 9).astype(floats)
    with ck.Device(device):
        a, row, column = ck.asarray(x), x[0], x[..., :1]
        assert_same(a * row + column, x * row + column)
        assert_same(a.T.copy().T.copy(), x)
        for dtype in ("f2", "f4", "f8", "i4", "i8"):
            assert_same(a.astype(dtype), x.astype(dtype))


def test_the_instruction_sets_are_those_that_numpy_finds():
    core = np._core if np.__version__ >= "2" else np.core
    has = core._multiarray_umath.__cpu_features__
    expected = {"avx512": has["AVX512F"], "avx2": has["AVX2"] and has["FMA3"] and has["F16C"]}
    assert {name: name in _core.instruction_sets() for name in expected} == expected
