import jax
import numpy as np
from demo import _ffi, twice

backend = _ffi.__cuwheel__["backend"]
x = np.arange(1000, dtype=np.float32)
for platform in {"cpu", backend}:
    device = jax.devices(platform)[0]
    y = jax.jit(twice)(jax.device_put(x, device))
    assert y.devices() == {device} and np.array_equal(y, 2 * x)
print(backend)
