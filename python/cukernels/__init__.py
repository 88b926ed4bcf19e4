"""Arrays, vector search and your own kernels on an NVIDIA GPU, or else on the CPU."""

from cukernels._array import Array, asarray, copyto, from_dlpack
from cukernels._compile import compile
from cukernels._creation import empty, full, ones, zeros
from cukernels._device import Device, devices, memory_info, peer_access_matrix
from cukernels._errors import Error, KernelError, NoDeviceError, OutOfMemoryError
from cukernels._flat_index import FlatIndex
from cukernels._fuse import fuse, relu
from cukernels._graph import Graph, bfs, path, shortest_paths
from cukernels._infer import infer
from cukernels._loading import load_index
from cukernels._module import Kernel, Module, load_module
from cukernels._placement import backend
from cukernels._pq_index import PQIndex
from cukernels._rules import OWL, RDFS, Rule
from cukernels._search import cosine_similarity
from cukernels._semantic_search import semantic_search
from cukernels._stream import Event, Stream, get_current_stream, get_elapsed_time, nvtx_range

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
    "from_dlpack",
    "full",
    "fuse",
    "get_current_stream",
    "get_elapsed_time",
    "infer",
    "load_index",
    "load_module",
    "memory_info",
    "nvtx_range",
    "ones",
    "path",
    "peer_access_matrix",
    "relu",
    "semantic_search",
    "shortest_paths",
    "zeros",
]
