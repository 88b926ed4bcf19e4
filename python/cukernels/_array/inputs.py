"""The device that a call's inputs are on, and bringing them to the host."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels._arguments import as_numpy
from cukernels._array.array import Array, as_array
from cukernels._array.interop import gpu_of, is_host_data
from cukernels._devices.placement import DeviceLike, name_of


def device_for(device: DeviceLike, *inputs: Any) -> DeviceLike:
    """The device that was named, else that of the inputs, else None."""
    found = {
        x.device if isinstance(x, Array) else name_of(gpu_of(x))
        for x in inputs
        if not is_host_data(x)
    }
    if device is not None or not found:
        return device
    if len(found) > 1:
        raise ValueError(f"the arrays are on {' and on '.join(sorted(found))}. Pass one as device.")
    return found.pop()


def to_host(value: Any, name: str) -> NDArray[Any]:
    """Return host data, or any library's array on any device, as a NumPy array."""
    if is_host_data(value):
        return as_numpy(value, name)
    if isinstance(value, Array) or gpu_of(value) is not None:
        return as_array(value).numpy()
    try:
        return np.from_dlpack(value)  # It knows more types than an Array does.
    except (RuntimeError, BufferError):
        return as_array(value).numpy()  # Its errors name the fix.


def as_scalar(value: Any, name: str) -> Any:
    """Return the element of a 0-d array, such as `a.max()`. Anything else stays as it is."""
    is_array = isinstance(value, np.ndarray) or not is_host_data(value)
    return to_host(value, name)[()] if is_array and getattr(value, "shape", None) == () else value
