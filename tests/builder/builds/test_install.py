"""Both distributions, installed by a real pip away from the checkout."""

import os
import shlex
import sys
from importlib.metadata import version

import pytest

from harness import REPOSITORY, SCRUBBED, run

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

pytestmark = pytest.mark.xdist_group("install")

PIP = (sys.executable, "-m", "pip")
SEARCH = """
import cukernels as ck, numpy as np
print(ck.FlatIndex(np.eye(4, dtype="f"), device="cpu").search(np.eye(4, dtype="f")[2], 1)[1][0])
print(bool(ck._core.__cuwheel__["archs"]))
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


def requirement(form, clone, folder, out, *options, python=sys.executable, **env):
    if form == "git":
        return f"git+{clone.as_uri()}#subdirectory={folder}" if folder else f"git+{clone.as_uri()}"
    run(python, "-m", "build", f"--{form}", "-o", out, *options, clone / folder, **env)
    (path,) = out.iterdir()
    return path


def new_environment(folder, *wanted, **env):
    """Its Python."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(*PIP, "--python", folder, "install", "--no-compile", *wanted, PYTHONPATH=None, **env)
    return folder / "bin/python"


def as_make_install():
    """Its settings, flags and cache, so that what it compiled is not compiled again."""
    env = {name: value for name, value in os.environ.items() if SCRUBBED.fullmatch(name)}
    strict = dict(word.split("=", 1) for word in shlex.split(os.environ.get("STRICT_FLAGS", "")))
    return env | strict | {"PYTHONPATH": None}


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    """A Python with only what cukernels declares that it requires, and `build`.

    It stands in for pip's isolation, in which NumPy is absent and so every command differs.
    """
    table = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    wanted = [*table["build-system"]["requires"], *table["project"]["dependencies"], "build"]
    wanted += [f"{name}=={version(name)}" for name in ("numpy", "pybind11")]
    return new_environment(tmp_path_factory.mktemp("declared"), *wanted)


@pytest.mark.full
@pytest.mark.parametrize("form", ["sdist", "git"])
def test_cukernels_becomes_a_wheel_that_installs(form, clone, declared, tmp_path):
    env = as_make_install()
    source = requirement(form, clone, "", tmp_path / "out", "-n", python=declared, **env)
    pip = [*PIP, "--python", declared]
    run(*pip, "wheel", "--no-build-isolation", "--no-deps", "-w", tmp_path, source, **env)
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    said = run(declared, "-c", SEARCH, cwd=tmp_path, PYTHONPATH=tmp_path / "site").stdout
    assert said.split() == ["2", str(env.get("CUWHEEL_CUDA") != "off")]


@pytest.mark.full
@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_cukernels_installs_in_isolation(form, clone, tmp_path, shared_cache):
    env = {"CUWHEEL_ARCHS": "90", "CUWHEEL_CACHE_DIR": shared_cache}
    wanted = requirement(form, clone, "", tmp_path / "out", PYTHONPATH=None, **env)
    python = new_environment(tmp_path / "v", wanted, **env)
    assert run(python, "-c", SEARCH, cwd=tmp_path).stdout.split() == ["2", "True"]
    assert "cuwheel" not in run(*PIP, "--python", python, "list").stdout


@pytest.mark.full
@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_cuwheel_installs(form, clone, tmp_path, tiny):
    wanted = requirement(form, clone, "builder", tmp_path / "out", "--no-isolation")
    python = new_environment(tmp_path / "v", wanted)
    code = "from cuwheel import backend; print(backend.build_wheel('dist'))"
    assert tiny.run(python, "-c", code, PYTHONPATH=None).stdout.endswith(".whl\n")
    assert list(tiny.root.glob("build/lib*/tiny/_core/cuda.*.so"))
