"""`cuwheel new`, and the project that it writes."""

import json
import re
import shlex
import shutil
import sys
import tarfile
import textwrap
import zipfile
from pathlib import Path

import pytest

import mingw
import wine
from cuwheel import _cli
from cuwheel._cli import new as new_command
from cuwheel._config.pyproject import tomllib
from harness import REPOSITORY, UNOPTIMISED, images, run

BUILDER = REPOSITORY / "builder"
TEMPLATES = {
    path.name for path in (BUILDER / "src/cuwheel/_cli/template").iterdir() if path.is_file()
}
BACKEND = "import my_kernels; print(my_kernels.backend())"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def settings(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))


@pytest.fixture
def new(tmp_path, copy_project):
    """Writes a project with the cuwheel that `python` finds, and gives it with what was said."""

    def write(python=sys.executable, **env):
        said = run(python, "-m", "cuwheel", "new", "My Kernels", cwd=tmp_path, **env).stdout
        return copy_project(tmp_path / "My Kernels"), said

    return write


@pytest.fixture
def installed(cuwheel_links, tmp_path):
    """A folder in which cuwheel's wheel is installed, with this record of its origin."""

    def install(origin):
        site = tmp_path / "site"
        shutil.unpack_archive(next(cuwheel_links.glob("*.whl")), site, "zip")
        if origin:
            (next(site.glob("*.dist-info")) / "direct_url.json").write_text(json.dumps(origin))
        return site

    return install


@pytest.mark.full
@pytest.mark.xdist_group("new")
@pytest.mark.parametrize("how", ["file", "find-links"])
def test_pip_installs_the_project_and_its_tests_pass(how, new, cuwheel_links, tmp_path):
    wheel = next(cuwheel_links.glob("*.whl"))
    wanted = [wheel] if how == "file" else ["--no-index", "-f", cuwheel_links, "cuwheel"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target"]
    run(*pip, tmp_path / "tool", *wanted)
    project, said = new(PYTHONPATH=tmp_path / "tool")
    assert (wheel.as_uri() in said, "own copy" in said) == (how == "file", how != "file")

    # Through the sdist, which must hold all that the build needs.
    project.run(
        sys.executable, "-m", "build", "--sdist", "--no-isolation", "--skip-dependency-check"
    )
    site = tmp_path / "site"
    project.env |= UNOPTIMISED
    project.run(*pip, site, "--no-cache-dir", *project.root.glob("dist/*"), PYTHONPATH=None)
    env = {"PYTHONPATH": site, "CUDA_VISIBLE_DEVICES": ""}
    assert "7 passed" in project.run(sys.executable, "-m", "pytest", **env).stdout
    assert project.run(sys.executable, "-c", BACKEND, **env).stdout == "cpu\n"
    assert images(next(site.rglob("cuda.*.so"))) == ["sm_90.cubin"]
    assert {"py.typed", "_core.pyi"} < {path.name for path in (site / "my_kernels").iterdir()}
    assert not (site / "cuwheel").exists()


@pytest.mark.full
def test_its_tests_find_a_missing_guard_in_the_workflows_build(new):
    project, _ = new()
    workflow = (project.root / ".github/workflows/test.yml").read_text()
    config = dict(re.findall(r"-C([\w-]+)=(\w+)", workflow))

    def tests():
        site = project.build(config, **UNOPTIMISED).site
        return project.run(sys.executable, "-m", "pytest", check=False, PYTHONPATH=site)

    assert tests().returncode == 0
    project.replace("cuda/saxpy.cu", "if (i < n)", "if (i <= n)")
    done = tests()
    assert done.returncode and re.search(r"saxpy.cu:\d+: access out of bounds", done.stdout)


@pytest.mark.full
def test_its_tests_pass_on_windows_without_a_gpu_as_in_its_workflow(new):
    project, _ = new()
    site = project.build(**mingw.variables(), **UNOPTIMISED).site
    said = wine.python("-m", "pytest", "-rs", cwd=project.root, PYTHONPATH=site).stdout
    assert "1 passed, 6 skipped" in said and "there is no GPU" in said


@pytest.mark.gpu
def test_its_tests_pass_on_the_gpu(new):
    project, _ = new()
    wheel = project.build(CUWHEEL_ARCHS="native")
    assert wheel.python(BACKEND) == "cuda"
    tests = f"import pytest; raise SystemExit(pytest.main([{str(project.root)!r}]))"
    assert "7 passed" in wheel.python(tests, CUWHEEL_BACKEND="cuda")


def test_a_checkout_is_required_by_its_folder(new):
    project, said = new(PYTHONPATH=BUILDER / "src")
    url = BUILDER.resolve().as_uri()
    assert settings(project.root)["build-system"]["requires"][0] == f"cuwheel @ {url}"
    assert f"warning: the project takes cuwheel from {url}, which CI" in said


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}, "subdirectory": "builder"}
ODD = 'https://example.com/"\\1@PACKAGE@é/cuwheel-0.1.0.tar.gz'


@pytest.mark.parametrize(
    "origin, url, is_local",
    [
        ({"url": "https://example.com/r", **GIT}, "git+{}@abc123#subdirectory=builder", False),
        ({"url": REPOSITORY.as_uri(), **GIT}, "git+{}@abc123#subdirectory=builder", True),
        ({"url": BUILDER.as_uri(), "dir_info": {}}, "{}", True),
        ({"url": ODD, "archive_info": {}}, "{}", False),
    ],
    ids=["git", "local git", "folder", "odd characters"],
)
def test_it_requires_what_was_installed(origin, url, is_local, new, installed):
    project, said = new(PYTHONPATH=installed(origin))
    requires = settings(project.root)["build-system"]["requires"]
    assert requires[0] == "cuwheel @ " + url.format(origin["url"])
    assert ("CI and other machines cannot see" in said) == is_local


def test_a_source_that_is_gone_is_replaced_by_a_copy(new, installed, tmp_path):
    project, said = new(PYTHONPATH=installed({"url": (tmp_path / "gone.whl").as_uri()}))
    system = settings(project.root)["build-system"]
    assert system["backend-path"] == ["."] and "own copy" in said
    assert not any("cuwheel" in requirement for requirement in system["requires"])
    assert (project.root / "cuwheel/LICENSE").read_text() == (BUILDER / "LICENSE").read_text()


@pytest.mark.parametrize(
    "folder, package",
    [("a/Fast.Ops-2", "fast_ops_2"), ("_x_/", "x"), ('q"$(a)\\1 {b}\n', "q_a_1_b"), (".", "here")],
)
def test_the_folder_gives_the_name(folder, package, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    assert _cli.main(["new", folder]) == 0
    table = settings(Path(folder))
    assert table["project"]["name"] == package.replace("_", "-")
    assert table["tool"]["cuwheel"]["extension"][0]["name"] == f"{package}._core"
    files = contents(Path(folder))
    assert Path(folder, "python", package, "__init__.py") in files
    for placeholder in (b"@P", b"@R", b"_cli.template"):
        assert not any(placeholder in data for data in files.values())


@pytest.mark.parametrize("name", ["3d", "---", "café", "class", "json", "NumPy", "test"])
def test_a_name_that_cannot_work_is_refused(name, tmp_path, capsys):
    assert _cli.main(["new", str(tmp_path / name)]) == 2
    assert "Give a folder such as my-kernels" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["demo", "demo/tests", "demo/tests/test_saxpy.py"])
@pytest.mark.parametrize("is_link", [False, True])
def test_nothing_is_written_if_a_file_is_in_the_way(name, is_link, tmp_path, capsys):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to("nowhere") if is_link else path.write_text("mine")
    before = contents(tmp_path)
    assert _cli.main(["new", str(tmp_path / "demo")]) == 2
    assert f"{path} exists" in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_the_workflow_refuses_a_wheel_without_the_architectures(new, tiny_wheel):
    project, _ = new()
    workflow = (project.root / ".github/workflows/release.yml").read_text()
    for system, driver in [("LINUX", "libcuda.so.1"), ("WINDOWS", "nvcuda.dll")]:
        assert f"_SETTINGS_{system}: cuda=require " in workflow
        assert re.search(f"_COMMAND_{system}: .* --exclude {driver} ", workflow)
    step = textwrap.dedent(workflow.partition("run: |\n")[2].partition("      - uses")[0])
    (project.root / "wheelhouse").mkdir()
    shutil.copy(tiny_wheel.path, project.root / "wheelhouse")
    # cuwheel is installed here already.
    python = f'python() {{ [ "$2" = pip ] || {shlex.quote(sys.executable)} "$@"; }}\n'
    desktop, arm, windows = re.findall(r"^ +archs: (\S+)", workflow, re.M)
    assert "87" in arm.split(",") and windows == desktop
    done = project.run("bash", "-ec", python + step, check=False, ARCHS=desktop)
    assert done.returncode == 1 and "sm_100, sm_120" in done.stdout, done.stdout
    listed = (project.root / "build-requires.txt").read_text().splitlines()
    assert listed == settings(project.root)["build-system"]["requires"]


def test_both_distributions_hold_every_template(cuwheel_links, tmp_path):
    assert set(new_command._LAYOUT) == TEMPLATES
    wanted = {f"cuwheel/_cli/template/{name}" for name in TEMPLATES}
    with zipfile.ZipFile(next(cuwheel_links.glob("*.whl"))) as wheel:
        assert wanted < set(wheel.namelist())
    # An egg-info folder would supply its own list of files.
    copy = shutil.copytree(BUILDER, tmp_path / "b", ignore=shutil.ignore_patterns("*.egg-info"))
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "-o", tmp_path, copy)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert wanted < {name.partition("/src/")[2] for name in sdist.getnames()}
