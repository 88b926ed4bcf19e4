from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

class _Choice(TypedDict):
    backend: str
    reason: str
    archs: list[str]
    toolkit: str | None

__cuwheel__: _Choice

def saxpy(a: float, x: ArrayLike, y: ArrayLike) -> NDArray[np.float32]: ...
