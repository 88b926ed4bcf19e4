"""These test the module that was loaded. Set CUWHEEL_BACKEND to cpu or cuda to choose it.

In a build with -Cbuild-type=check, a race or a bad access in a kernel fails them too.
"""

import shutil
import sys

import numpy as np
import pytest

from cuwheel._cli.template import backend, saxpy

launches = pytest.mark.skipif(
    sys.platform == "win32" and backend() == "cuda" and not shutil.which("nvidia-smi"),
    reason="there is no GPU, and MSVC cannot emulate one",
)


@launches
@pytest.mark.parametrize("shape", [(0,), (1,), (257,), (3, 5), (1_000_003,)])
def test_it_agrees_with_numpy(shape: tuple[int, ...]) -> None:
    x, y = np.random.default_rng(0).standard_normal((2, *shape), dtype=np.float32)
    np.testing.assert_allclose(saxpy(2.5, x, y), 2.5 * x + y, atol=1e-5)


@launches
def test_it_takes_lists_and_strided_arrays() -> None:
    assert saxpy(2, [1, 2, 3], np.arange(6)[::2]).tolist() == [2, 6, 10]


def test_shapes_must_match() -> None:
    with pytest.raises(ValueError, match="same shape"):
        saxpy(1, np.ones((2, 3)), np.ones((3, 2)))
