import ctypes

import jax

from demo import _ffi

_library = ctypes.CDLL(_ffi.__file__)
jax.ffi.register_ffi_target("twice", jax.ffi.pycapsule(_library.twice_cpu), platform="cpu")
if _ffi.__cuwheel__["backend"] == "cuda":
    jax.ffi.register_ffi_target("twice", jax.ffi.pycapsule(_library.twice_cuda), platform="CUDA")


def twice(x):
    return jax.ffi.ffi_call("twice", jax.ShapeDtypeStruct(x.shape, x.dtype))(x)
