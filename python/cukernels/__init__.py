"""Exact vector search on an NVIDIA GPU, or on the CPU where there is none."""

from cukernels._device import backend
from cukernels._errors import Error, KernelError, NoDeviceError, OutOfMemoryError
from cukernels._search import FlatIndex, cosine_similarity

__all__ = [
    "Error",
    "FlatIndex",
    "KernelError",
    "NoDeviceError",
    "OutOfMemoryError",
    "backend",
    "cosine_similarity",
]
