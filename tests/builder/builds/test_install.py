"""Both distributions, installed by a real pip away from the checkout."""

import sys

import pytest

from harness import REPOSITORY, run

SEARCH = """
import cukernels as ck, numpy as np
print(ck.FlatIndex(np.eye(4, dtype="f"), device="cpu").search(np.eye(4, dtype="f")[2], 1)[1][0])
print(ck._core.__cuwheel__["archs"])
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree's files, committed or not."""
    root = tmp_path_factory.mktemp("clone")
    run("git", "init", "-q", root)
    git = ["git", "--git-dir", root / ".git", "-c", "user.name=test", "-c", "user.email="]
    run(*git, "--work-tree", REPOSITORY, "add", "-A", cwd=REPOSITORY)
    run(*git, "commit", "-q", "-m", "test", cwd=root)
    run(*git, "checkout", "-q", ".", cwd=root)
    return root


def requirement(form, clone, folder, out, **env):
    if form == "git":
        return f"git+{clone.as_uri()}" + f"#subdirectory={folder}" * bool(folder)
    run(sys.executable, "-m", "build", f"--{form}", "-o", out, clone / folder, **env)
    (path,) = out.iterdir()
    return path


def install(wanted, venv, **env):
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv, "install", wanted, **env)
    return venv / "bin" / "python"


@pytest.mark.xdist_group("install")
@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_cukernels_installs(form, clone, tmp_path, shared_cache):
    env = {"CUWHEEL_ARCHS": "90", "CUWHEEL_CACHE_DIR": shared_cache, "PYTHONPATH": None}
    python = install(requirement(form, clone, "", tmp_path / "out", **env), tmp_path / "v", **env)
    assert run(python, "-c", SEARCH, cwd=tmp_path).stdout.split() == ["2", "['90']"]
    assert "cuwheel" not in run(sys.executable, "-m", "pip", "--python", python, "list").stdout


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_cuwheel_installs(form, clone, tmp_path, tiny):
    wanted = requirement(form, clone, "builder", tmp_path / "out")
    python = install(wanted, tmp_path / "v", PYTHONPATH=None)
    code = "from cuwheel import backend; print(backend.build_wheel('dist'))"
    assert tiny.run(python, "-c", code, PYTHONPATH=None).stdout.endswith(".whl\n")
    assert list(tiny.root.glob("build/lib*/tiny/_core/cuda.*.so"))
