"""The product of matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cukernels import _core
from cukernels._devices.libraries import offer_cublas

if TYPE_CHECKING:
    from cukernels._array.array import Array


def matmul(a: Array, b: Array) -> Array:
    if _core.gpu_of(a) is not None:
        offer_cublas()
        return _core.matmul(a, b)
    result = _core.empty_product(a, b)
    out = result.numpy()
    with np.errstate(all="ignore"):  # As on a GPU.
        if out.dtype == np.float16:  # No BLAS takes it.
            out[...] = np.matmul(a.numpy().astype(np.float32), b.numpy().astype(np.float32))
        else:
            np.matmul(a.numpy(), b.numpy(), out=out)
    return result
