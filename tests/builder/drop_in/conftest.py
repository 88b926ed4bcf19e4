import os
import shutil
from pathlib import Path

import pytest

from cuwheel._toolchain.device.nvcc.toolkit import root_of
from frameworks import python_with
from harness import environment


@pytest.fixture(scope="session")
def python():
    return python_with("torch")


@pytest.fixture(scope="session")
def for_pytorch(python, tmp_path_factory):
    """The variables without which PyTorch's own builder may find no ninja, toolkit or runtime."""
    path = f"{os.path.dirname(python)}:{environment()['PATH']}"
    root = Path(root_of(shutil.which("nvcc", path=path)))
    links = tmp_path_factory.mktemp("links")
    (links / "libcudart.so").symlink_to(next(root.glob("lib*/libcudart.so.*")))
    return {"PATH": path, "CUDA_HOME": root, "LIBRARY_PATH": f"{links}:{root}/lib"}


@pytest.fixture
def project(copy_project, tmp_path):
    """It builds with PyTorch's own builder, for sm_90."""
    project = copy_project("drop_in")
    project.env |= {
        "CUWHEEL_ARCHS": None,
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "TORCH_EXTENSIONS_DIR": tmp_path / "extensions",
        "PYTHONWARNINGS": "ignore",
    }
    return project
