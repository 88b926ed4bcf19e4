import os
from pathlib import Path

import numpy as np
import pytest

import cukernels as ck
from cukernels import _core

CUDA = pytest.param("cuda", marks=pytest.mark.gpu)
GPU_PATHS = ("plain", "wmma", "mma")


@pytest.fixture(
    params=[
        *_core.instruction_sets(),
        *(pytest.param(path, marks=pytest.mark.gpu) for path in GPU_PATHS),
        pytest.param("wgmma", marks=[pytest.mark.gpu, pytest.mark.hardware]),
    ]
)
def device(request):
    """Each set of search kernels: every instruction set that the CPU can run, and the GPU's."""
    if request.param in (*GPU_PATHS, "wgmma"):
        _core.use_search_path(request.param)
        yield "cuda"
        _core.use_search_path("auto")
        return
    chosen = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield "cpu"
    _core.use_instruction_set(chosen)


@pytest.fixture(params=["cpu", CUDA])
def backend(request):
    """Each backend once, for behaviour that does not depend on the instruction set."""
    return request.param


@pytest.fixture(params=["cosine", "dot", "l2"])
def metric(request):
    return request.param


@pytest.fixture
def on(backend):
    """Makes each backend the current device, and gives that Device. Its pool's limit is undone."""
    with ck.Device(backend) as device:
        yield device
        device.pool.limit = None


@pytest.fixture(params=["float16", "float32", "float64"])
def floats(request):
    return np.dtype(request.param)


@pytest.fixture(params=["float16", "float32", "float64", "int32", "int64"])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def published_data():
    """Others' data sets with published answers, which are not in the repository."""
    folder = os.environ.get("CUKERNELS_TEST_DATA", "")
    assert os.path.isdir(folder), "point CUKERNELS_TEST_DATA at the data sets, as the docs describe"
    return Path(folder)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """Compiled kernels stay out of the developer's cache."""
    monkeypatch.setenv("CUKERNELS_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "kernels"))
