"""Types of elements and kinds of memory, in the order of the native module's enumerations."""

from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

Memory = Literal["device", "pinned", "unified"]

DTYPES: tuple[np.dtype[Any], ...] = tuple(
    map(np.dtype, ["f2", "f4", "f8", "i4", "i8", "?", "i1", "u1", "i2", "u2", "u4"])
)
MEMORIES: tuple[Memory, ...] = ("device", "pinned", "unified")
DEVICE_MEMORY = MEMORIES.index("device")

_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


def dtype_code(dtype: DTypeLike) -> int:
    code = _CODES.get(np.dtype(dtype))
    if code is None:
        raise TypeError(
            "an array holds bool, int8 to int64, uint8 to uint32 or float16 to float64, "
            f"not {np.dtype(dtype)}. "
            'Pass one of them as dtype, as in ck.asarray(x, dtype="float32").'
        )
    return code


def memory_code(memory: Memory) -> int:
    if not isinstance(memory, str) or memory not in MEMORIES:
        error = ValueError if isinstance(memory, str) else TypeError
        raise error(f'memory must be "device", "pinned" or "unified", not {memory!r}.')
    return MEMORIES.index(memory)
