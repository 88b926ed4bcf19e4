import pytest

from cukernels import _core

CUDA = pytest.param("cuda", marks=pytest.mark.gpu)


@pytest.fixture(params=[*_core.instruction_sets(), CUDA])
def device(request):
    """Each set of kernels: the CPU's, once for each instruction set it can run, and the GPU's."""
    if request.param == "cuda":
        yield "cuda"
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
