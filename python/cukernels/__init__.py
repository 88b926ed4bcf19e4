"""Arrays, vector search and your own kernels on an NVIDIA GPU, or else on the CPU."""

from cukernels import _pickle_names
from cukernels._array.array import Array, asarray, copyto, from_dlpack
from cukernels._array.creation import empty, full, ones, zeros
from cukernels._array.functions import exp, log, maximum, minimum, relu, sqrt, tanh, where
from cukernels._array.fuse import fuse
from cukernels._devices.device import Device, devices, memory_info, peer_access_matrix
from cukernels._devices.placement import backend
from cukernels._devices.stream import (
    Event,
    Stream,
    get_current_stream,
    get_elapsed_time,
    nvtx_range,
)
from cukernels._errors import Error, KernelError, NoDeviceError, OutOfMemoryError
from cukernels._graph.graph import Graph, bfs, path, shortest_paths
from cukernels._graph.semantic_search import semantic_search
from cukernels._kernels.compile import compile
from cukernels._kernels.module import Kernel, Module, load_module
from cukernels._loading import load_index
from cukernels._reasoning.infer import infer
from cukernels._reasoning.rules import OWL, RDFS, Rule
from cukernels._search.cosine import cosine_similarity
from cukernels._search.flat import FlatIndex
from cukernels._search.pq import PQIndex

__all__ = [
    "OWL",
    "RDFS",
    "Array",
    "Device",
    "Error",
    "Event",
    "FlatIndex",
    "Graph",
    "Kernel",
    "KernelError",
    "Module",
    "NoDeviceError",
    "OutOfMemoryError",
    "PQIndex",
    "Rule",
    "Stream",
    "asarray",
    "backend",
    "bfs",
    "compile",
    "copyto",
    "cosine_similarity",
    "devices",
    "empty",
    "exp",
    "from_dlpack",
    "full",
    "fuse",
    "get_current_stream",
    "get_elapsed_time",
    "infer",
    "load_index",
    "load_module",
    "log",
    "maximum",
    "memory_info",
    "minimum",
    "nvtx_range",
    "ones",
    "path",
    "peer_access_matrix",
    "relu",
    "semantic_search",
    "shortest_paths",
    "sqrt",
    "tanh",
    "where",
    "zeros",
]

_pickle_names.register(globals()[name] for name in __all__)
