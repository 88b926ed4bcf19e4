import pytest


@pytest.fixture(
    params=[
        pytest.param("cpu", marks=pytest.mark.posix),
        pytest.param("cuda", marks=pytest.mark.gpu),
    ]
)
def backend(request):
    """The emulation, which runs kernels on the CPU, does not run on Windows."""
    return request.param
