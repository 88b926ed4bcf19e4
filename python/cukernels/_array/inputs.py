"""The device that a call's inputs are on."""

from typing import Any

from cukernels._array.array import Array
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
