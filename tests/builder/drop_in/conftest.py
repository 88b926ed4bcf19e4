import pytest

from pytorch import python_with_torch


@pytest.fixture(scope="session")
def python():
    return python_with_torch()


@pytest.fixture
def project(copy_project, tmp_path):
    """It builds with PyTorch's own builder, for sm_90."""
    project = copy_project("drop_in", "my project")
    project.env |= {
        "CUWHEEL_ARCHS": None,
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "TORCH_EXTENSIONS_DIR": tmp_path / "extensions",
        "PYTHONWARNINGS": "ignore",
    }
    return project
