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
