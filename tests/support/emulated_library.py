"""Calling the kernels of a library from `cuwheel emulate`."""

import ctypes

import numpy as np

Sizes = ctypes.c_uint * 3
Launch = ctypes.CFUNCTYPE(ctypes.c_char_p, Sizes, Sizes, ctypes.c_size_t, ctypes.c_void_p)


class Kernel(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("parameter_count", ctypes.c_size_t),
        ("parameter_sizes", ctypes.POINTER(ctypes.c_size_t)),
        ("launch", Launch),
    )

    def __call__(self, blocks, threads, *arguments, shared=0):
        values = [
            np.array(a.ctypes.data, np.uintp) if np.ndim(a) else np.array(a) for a in arguments
        ]
        pointers = (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values))
        error = self.launch(Sizes(blocks, 1, 1), Sizes(threads, 1, 1), shared, pointers)
        return error and error.decode()


def kernels_of(path):
    at = ctypes.CDLL(str(path)).cuwheel_kernel_at
    at.restype, at.argtypes = ctypes.POINTER(Kernel), [ctypes.c_size_t]
    found = {}
    while kernel := at(len(found)):
        found[kernel.contents.name.decode()] = kernel.contents
    return found
