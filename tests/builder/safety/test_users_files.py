"""A build never deletes or overwrites what it did not make."""

import json
import os
import shutil
import sysconfig
from pathlib import Path

import pytest

from cuwheel import _cli
from cuwheel._build.work_folder import fresh
from cuwheel._plan import compile_commands
from fork_server import run_forked
from harness import TIMEOUT, environment

BINARY = "cpu" + sysconfig.get_config_var("EXT_SUFFIX")


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def write(*names, text="mine"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def contents(folder):
    return {str(p): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def build_ext(project, *options, status=0):
    code = f"import setuptools; setuptools.setup(script_args={['build_ext', *options]})"
    done = run_forked(code, project.root, environment(**project.env), TIMEOUT)
    assert done.returncode == status and "Traceback" not in done.stdout, done.stdout
    return done.stdout


@pytest.mark.parametrize("name", ["notes.txt", "build.ninja", "start", "data-0123456789/x"])
@pytest.mark.parametrize("base", ["..", "link", "build"])
def test_a_folder_of_the_user_is_passed_over(here, base, name):
    Path("../scratch").mkdir()
    Path("link").symlink_to("../scratch")
    write(f"{base}/cuwheel/{name}")
    before = contents(f"{base}/cuwheel")
    assert [fresh(f"{base}/cuwheel") for _ in range(2)] == [f"{base}/cuwheel-2"] * 2
    assert contents(f"{base}/cuwheel") == before


def test_the_project_itself_and_a_dangling_link_are_passed_over(here):
    write("setup.py")
    Path("../here-2").symlink_to("nowhere")
    assert fresh("../here") == "../here-3"
    assert os.listdir() == ["setup.py"] and Path("../here-2").is_symlink()


def test_only_what_builds_make_is_removed_from_the_work_folder(here):
    work = fresh("build/cuwheel")
    write(f"{work}/k_c-0123456789/cpu.o", f"{work}/.ninja_log", f"{work}/notes.txt", "kept/x")
    Path(work, "cython").symlink_to("../../kept")
    assert fresh("build/cuwheel") == work
    assert sorted(os.listdir(work)) == [".cuwheel", "notes.txt"] and Path("kept/x").exists()


def test_nothing_that_a_real_build_makes_piles_up(library, monkeypatch):
    library.build()
    monkeypatch.chdir(library.root)
    assert os.listdir(fresh("build/cuwheel")) == [".cuwheel"]


def test_a_work_folder_of_the_first_release_is_taken_over(here):
    names = ["clangd/texture_fetch_functions.h", "k_c-0123456789/cpu.o", "build.ninja", "start"]
    write(*(f"build/cuwheel/{name}" for name in names))
    assert fresh("build/cuwheel") == "build/cuwheel"
    assert list(contents("build")) == ["build/cuwheel/.cuwheel"]


@pytest.mark.parametrize("text", ["mine", '[{"file": "a.c", "command": "cc -c a.c"}]', "3", None])
def test_only_our_own_compile_commands_are_replaced(here, text):
    work, beside = fresh("build/cuwheel"), Path("build/compile_commands.json")
    for name in ("old.c", "new.c"):
        commands = [{"directory": ".", "file": name, "arguments": ["cc", "-c", name]}]
        compile_commands.write(work, commands)
        assert json.loads(beside.read_text()) == commands
    if text is None:
        beside.rename("theirs.json")
        beside.symlink_to("../theirs.json")
    else:
        beside.write_text(text)
    before = beside.read_text()
    compile_commands.write(work, [])
    assert beside.read_text() == before and Path(work, beside.name).read_text() == "[]"


@pytest.mark.parametrize("option", ["--inplace", "--build-lib=."])
def test_a_library_of_the_user_stays_and_our_own_is_replaced(library, option):
    path = library.root / "pkg/libk.so"
    path.write_text("mine")
    assert "would replace pkg/libk.so" in build_ext(library, option, status=1)
    assert path.read_text() == "mine"
    path.unlink()
    build_ext(library, option)
    first = path.read_bytes()
    shutil.rmtree(library.root / "build")
    library.replace("k.c", "1", "2")
    build_ext(library, option)
    assert path.read_bytes() != first
    path.write_text("mine again")
    build_ext(library, option, status=1)
    assert path.read_text() == "mine again"


def test_a_library_that_the_first_release_built_in_place_is_replaced(library):
    build_ext(library, "--inplace")
    (library.root / "pkg/.libk.so.cuwheel").unlink()
    first = (library.root / "pkg/libk.so").read_bytes()
    library.replace("k.c", "1", "2")
    build_ext(library, "--inplace")
    assert (library.root / "pkg/libk.so").read_bytes() != first
    library.write("MANIFEST.in", "graft pkg")
    assert os.listdir(library.sdist() / "pkg") == ["__init__.py"]
    assert library.build().names == ["pkg/__init__.py", "pkg/libk.so"]


def test_a_kernel_file_of_the_user_stays_when_the_kernel_is_left_out(library):
    library.option('[[tool.cuwheel.kernel]]\nname = "pkg.g"\nsources = ["g.cu"]\nformat = "ptx"')
    write(library.root / "g.cu", library.root / "pkg/g.ptx")
    build_ext(library, "--inplace")
    assert (library.root / "pkg/g.ptx").read_text() == "mine"


def test_the_users_files_in_a_modules_folder_stay(module):
    names = ["cuda.so", "cpu.backup.so", "_cuwheel_notes.py", "__init__.pyi", ".gitignore"]
    write(*(module.root / "pkg/k" / name for name in names))
    before = contents(module.root / "pkg")
    for _ in range(2):
        build_ext(module, "--inplace")
    assert before.items() < contents(module.root / "pkg").items()


@pytest.mark.parametrize("name", ["k", "k/cuwheel.json", f"k/{BINARY}", "link"])
def test_a_file_in_a_modules_way_stops_the_build_and_nothing_changes(module, name):
    if name == "link":
        (module.root / "pkg/k").mkdir()
        (module.root / "pkg/k" / BINARY).symlink_to("../elsewhere")
    else:
        write(module.root / "pkg" / name)
    before = contents(module.root / "pkg")
    assert "would replace pkg/k" in build_ext(module, "--inplace", status=1)
    assert contents(module.root / "pkg") == before


def test_a_shared_build_lib_keeps_other_packages_and_outlasts_a_failed_build(module):
    build_ext(module, "--build-lib=site")
    shutil.copytree(module.root / "site/pkg", module.root / "site/other")
    build_ext(module, "--build-lib=site")
    before = contents(module.root / "site")
    assert str(module.root / "site/other/k" / BINARY) in before
    module.append("k.c", "#error no")
    build_ext(module, "--build-lib=site", status=1)
    assert contents(module.root / "site") == before


@pytest.mark.parametrize("output", ["other.cu", "link.so", "pipe"])
def test_emulate_refuses_an_output_that_it_did_not_make(here, capfd, output):
    write("k.cu", "other.cu")
    Path("link.so").symlink_to("other.cu")
    os.mkfifo("pipe")
    assert _cli.main(["emulate", "k.cu", "-o", output]) == 2
    assert "is no library of cuwheel emulate" in capfd.readouterr().err
    assert Path("link.so").read_text() == "mine" and Path("pipe").is_fifo()


def test_emulate_replaces_its_own_library(here):
    write("k.cu", text="__global__ void k() {}")
    Path("k.so").touch()
    for _ in range(2):
        assert _cli.main(["emulate", "k.cu", "-o", "k.so", "--", "-O0"]) == 0
