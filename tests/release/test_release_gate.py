"""What the release configuration lets through, on real wheels."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from cuwheel._toolchain.device.nvcc import libraries as cuda_libraries
from harness import PROJECTS, REPOSITORY, Project, Wheel, exports, images, run, run_cache

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

pytestmark = pytest.mark.xdist_group("release")

PYPROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
LINUX = PYPROJECT["tool"]["cibuildwheel"]["linux"]
WINDOWS = PYPROJECT["tool"]["cibuildwheel"]["windows"]
REPAIR = REPOSITORY / "ci" / "repair-wheel.sh"
# The system's compiler builds for its own glibc, which may be newer than 2.28.
TOOLS = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "AUDITWHEEL_PLAT": "auto"}
SPELLED = {"nvjitlink": "nvJitLink", "cusparselt": "cusparseLt"}
NVIDIAS = [
    SPELLED.get(name, name) for name in ("cuda", *cuda_libraries._PARTS, *cuda_libraries._SEPARATE)
]


@pytest.fixture
def tiny(tmp_path, tmp_path_factory):
    return Project(PROJECTS / "tiny", tmp_path / "tiny", run_cache(tmp_path_factory))


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """A wheel that needs the driver, NVIDIA's libraries and two others, and where those are."""
    folder = tmp_path_factory.mktemp("linked")
    project = Project(PROJECTS / "tiny", folder / "tiny", run_cache(tmp_path_factory))
    project.write("src/calls.cpp", "")
    project.replace("pyproject.toml", '"src/*.cu"', '"src/*.cu", "src/calls.cpp"')
    paths = []
    for name in (*NVIDIAS, "curious", "theirs"):
        path, source = folder / f"lib{name}.so.1", folder / f"{name}.c"
        source.write_text(f"int in_{name}(void) {{ return 0; }}")
        run("gcc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", source, "-o", path)
        project.append("src/calls.cpp", f'extern "C" int in_{name}(); int {name}_ = in_{name}();')
        paths.append(f":{path.name}")
    project.option(f"libraries = {paths}\nlibrary-dirs = ['{folder}']")
    return project.build(), TOOLS | {"LD_LIBRARY_PATH": folder}


@pytest.mark.full
def test_repair_bundles_other_libraries_but_not_nvidias(linked, tmp_path):
    wheel, env = linked
    run(REPAIR, wheel.path, tmp_path / "out put", "90", "--exclude", "libtheirs*", **env)
    repaired = Wheel.unpack(tmp_path / "out put", "")
    assert "manylinux" in repaired.path.name
    assert re.findall(r"\.libs/lib(\w+)", " ".join(repaired.names)) == ["curious"]
    needed = run("readelf", "-d", repaired.binary("cuda")).stdout
    assert all(f"[lib{name}.so.1]" in needed for name in NVIDIAS)
    assert images(repaired.binary("cuda")) == ["sm_90.cubin"]
    assert (
        repaired.python("import tiny._core as m; print(m.scale(2))", CUWHEEL_BACKEND="cpu") == "4"
    )


@pytest.mark.full
def test_a_wheel_that_already_bundles_the_driver_is_stopped(linked, tmp_path):
    wheel, env = linked
    run("auditwheel", "repair", "-w", tmp_path / "careless", wheel.path, **env)
    (careless,) = (tmp_path / "careless").iterdir()
    done = run(REPAIR, careless, tmp_path / "out", "90", check=False, **env)
    assert done.returncode == 1 and "is the driver's libcuda" in done.stdout
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("table", [LINUX, WINDOWS], ids=["linux", "windows"])
def test_a_job_that_lost_its_toolkit_and_its_variables_fails(tiny, table):
    settings = table["config-settings"]
    message = tiny.fail(settings, no_toolkit=True, CUWHEEL_ARCHS=None)
    assert f"'{settings['toolkit']}', which does not exist" in message


@pytest.mark.parametrize(
    ("no_toolkit", "finding"), [(True, "There is no device code"), (False, "lacks sm_60, sm_70")]
)
def test_a_wheel_built_without_the_settings_is_stopped(tiny, tmp_path, no_toolkit, finding):
    wheel, out = tiny.build(no_toolkit=no_toolkit).path, tmp_path / "out"
    command = LINUX["repair-wheel-command"].format(project=".", wheel=wheel, dest_dir=out)
    done = run("sh", "-c", command, cwd=REPOSITORY, check=False, **TOOLS)
    assert done.returncode == 1 and finding in done.stdout
    assert not out.exists()


@pytest.mark.parametrize("table", [LINUX, *PYPROJECT["tool"]["cibuildwheel"]["overrides"]])
def test_the_gate_asks_for_all_that_is_built(table):
    assert table["repair-wheel-command"].split()[-1] == table["config-settings"]["archs"]


def test_the_gate_on_windows_does_too():
    gate, _ = WINDOWS["repair-wheel-command"]
    assert gate.endswith(f"inspect {{wheel}} --require {WINDOWS['config-settings']['archs']}")


@pytest.mark.full
def test_make_wheels(tmp_path):
    root = tmp_path / "a checkout"
    listed = run("git", "ls-files", "-zco", "--exclude-standard", cwd=REPOSITORY).stdout
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listed.split("\0")):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, root / name)
    (REPOSITORY / ".toolkits").mkdir(exist_ok=True)
    (root / ".toolkits").symlink_to(REPOSITORY / ".toolkits")
    stray = {"CUWHEEL_FORCE_CPU": "1", "CXXFLAGS": "--no-such-flag"}
    cache = tmp_path / "cache"
    run("make", "wheels", f"PYTHON={sys.executable}", cwd=root, CUWHEEL_CACHE_DIR=cache, **stray)

    made = sorted((root / "wheelhouse").iterdir())
    assert [(path.name.split("-")[0], path.suffix) for path in made] == [
        (name, suffix) for name in ("cukernels", "cuwheel") for suffix in (".whl", ".gz")
    ]
    assert made[0].name.endswith(f"-manylinux_2_28_{os.uname().machine}.whl")
    with zipfile.ZipFile(made[0]) as archive:
        archive.extractall(tmp_path / "site")
    (binary,) = (tmp_path / "site").rglob("cuda.*.so")
    cubins = [f"sm_{arch}.cubin" for arch in (60, 70, 75, 80, 86, 89, 90, 100, 120)]
    if os.uname().machine == "aarch64":
        cubins.append("sm_87.cubin")
    assert images(binary) == sorted([*cubins, "sm_90.ptx"])
    assert exports(binary) == ["PyInit__core"]
    assert not re.search(r"libcuda|PATH\)", run("readelf", "-d", binary).stdout)
