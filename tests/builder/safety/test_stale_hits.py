"""Whatever a compiler reads, and whenever that changes, a hit equals a clean compile."""

import os
import random
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from cuwheel._cache import Cache
from cuwheel._config.arguments import split, unpack
from cuwheel._config.probes import probed_names
from cuwheel._plan.relocation import Relocation
from cuwheel._process import tool_environment
from cuwheel._run.task_cache import TaskCache
from cuwheel._tasks import Step, Task
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.gnu.inputs import depfile

FOLDER = "work/task"
HOST = Gnu(("gcc",), "gcc", "", "x86_64", "linux")
OUTPUT = f"{FOLDER}/k.s"
USES_HEADER = "#include <v.h>\nint value = V;\n"
TESTS_FOR = "#if {}\nint value = 2;\n#else\nint value = 1;\n#endif\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    enter(tmp_path / "project", monkeypatch)


def enter(folder, monkeypatch):
    (folder / FOLDER).mkdir(parents=True)
    monkeypatch.chdir(folder)
    write({"k.c": USES_HEADER, "vendor/v.h": "#define V 1"})


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)


def compiling(*flags, compiler="gcc"):
    command = (compiler, *flags, "-S", "k.c", *depfile(OUTPUT), "-o", OUTPUT)
    steps = (Step("compile", (command,)),)
    return Task(
        FOLDER, "k.c", steps, (OUTPUT,), ("k.c",), header_searches=((compiler, *flags, "-xc"),)
    )


def naming(*words, **fields):
    """A task whose tool lists nothing that it reads."""
    return Task(
        FOLDER, "x", (Step("x", (("sh", "-c", f": >{OUTPUT}", *words),)),), (OUTPUT,), **fields
    )


def build(task, meanwhile=lambda: None):
    """Whether it was a hit. `meanwhile` runs between the compiler and the storing."""
    time.sleep(0.02)  # Longer than a tick of the file system's clock.
    for path in Path(FOLDER).iterdir():
        path.unlink()
    cache = TaskCache(Cache("../cache"), Relocation({".": os.getcwd()}), "work", HOST)
    if cache.restore(task) is not None:
        return True
    subprocess.run(task.steps[0].commands[0], env=tool_environment(), check=True)
    meanwhile()
    cache.save(task, "")
    return False


def value():
    return int(Path(OUTPUT).read_text().partition(".long")[2].split()[0])


def assert_followed(task, edit, cached=True):
    assert not build(task) and value() == 1
    assert build(task) == cached
    write(edit)
    assert not build(task) and value() == 2


@pytest.mark.parametrize(
    ("flags", "cached"),
    [
        ("", True),
        ("-MD -MP -MT a:b -MF mine.d", True),
        ("-MMD", False),
        ("--write-user-dependencies", False),
        ("-Wp,-MMD,mine.d", False),
        ("-Wp,-MD,mine.d", False),
        ("-Xpreprocessor -MF -Xpreprocessor mine.d", False),
        ("@outer", False),
        ("-specs=mmd.specs", False),
    ],
)
def test_options_for_dependencies_hide_no_header(flags, cached):
    write({"outer": "@inner", "inner": "-MMD", "mmd.specs": "*self_spec:\n+ -MMD\n"})
    task = compiling("-isystem", "vendor", *flags.split())
    assert_followed(task, {"vendor/v.h": "#define V 2"}, cached)
    assert not Path("null.d").exists()


def test_a_wrapper_that_adds_mmd_hides_no_header():
    write({"cc": '#!/bin/sh\nexec gcc -MMD "$@"'})
    task = compiling("-isystem", "vendor", compiler="./cc")
    assert_followed(task, {"vendor/v.h": "#define V 2"}, cached=False)


def test_dependencies_output_is_neither_obeyed_nor_written(monkeypatch):
    monkeypatch.setenv("DEPENDENCIES_OUTPUT", "mine.d")
    assert_followed(compiling("-isystem", "vendor"), {"vendor/v.h": "#define V 2"})
    assert not Path("mine.d").exists()


@pytest.mark.parametrize(
    ("flags", "name", "text"),
    [
        ("@outer", "in ner", "-DV={}"),
        ("-specs=my.specs", "my.specs", "*cpp:\n+ -DV={}\n"),
        ("-Btools/", "tools/v.h", "#define V {}"),
    ],
)
def test_files_that_supply_options_are_followed(flags, name, text):
    write({"outer": "'@in ner'", name: text.format(1), "k.c": "int value = V;"})
    if name == "tools/v.h":
        cc1 = subprocess.check_output(["gcc", "-print-prog-name=cc1"], text=True).strip()
        name, text = "tools/cc1", f'#!/bin/sh\nexec {cc1} -DV={{}} "$@"'
        write({name: text.format(1)})
    assert_followed(compiling(flags), {name: text.format(2)})


@pytest.mark.parametrize(
    "words",
    [
        "--options-file outer",
        "-optf=other,outer",
        "-Xcompiler=@outer",
        "-Xcompiler -O2,@outer",
        "-Wa,@outer",
        f"-Xcompiler=@{FOLDER}/arg0",
        "-Xnvlink -Llibs -lk",
        "libs/libk.a",
        "-fsanitize-ignorelist=libs/libk.a",
    ],
)
def test_a_file_that_is_named_at_any_depth_is_part_of_the_key(words):
    write({"outer": "--options-file inner", "inner": "libs/libk.a", "libs/libk.a": "one"})
    task = naming(*words.split(), files={"arg0": "@outer"})
    assert [build(task), build(task)] == [False, True]
    write({"libs/libk.a": "two"})
    assert not build(task)


@pytest.mark.parametrize(
    "words",
    [
        "-Xcompiler=-MMD",
        "--compiler-options -O2,-MMD",
        f"-Xcompiler=@{FOLDER}/arg0",
        "--generate-nonsystem-dependencies-with-compile",
        "-fplugin=mine",
        "-Xcompiler=-fprofile-use",
        "thin.a",
    ],
)
def test_what_cannot_be_tracked_is_not_stored(words):
    write({"thin.a": "!<thin>\n"})
    task = naming(*words.split(), files={"arg0": "-Wp,-MMD,x"})
    assert [build(task), build(task)] == [False, False]


@pytest.mark.parametrize("name", ["PTXAS_FLAGS", "CUDAFE_FLAGS", "INCLUDES"])
def test_nvccs_variables_are_part_of_the_key(monkeypatch, name):
    assert [build(naming()), build(naming())] == [False, True]
    monkeypatch.setenv(name, "-w")
    assert not build(naming())
    assert not build(replace(naming(), environment={name: "-v"}))


def test_nvccs_profile_is_part_of_the_key():
    write({"bin/nvcc": "", "bin/nvcc.profile": ""})
    task = naming(inputs=("bin/nvcc",))
    assert [build(task), build(task)] == [False, True]
    write({"bin/nvcc.profile": "PTXAS_FLAGS += -O0"})
    assert not build(task)


def test_a_header_behind_a_link_in_the_work_folder_is_watched():
    Path("work/links").symlink_to("../vendor")
    task = compiling(f"-I{os.getcwd()}/work/links")
    build(task, lambda: write({"vendor/v.h": "#define V 2"}))
    assert [build(task), build(task), value()] == [False, True, 2]


def test_another_tasks_output_is_read_anew():
    task = naming(inputs=("work/other/a.o",))
    for text, hit in [("one", False), ("two", False), ("one", True)]:
        write({"work/other/a.o": text})
        assert build(task) == hit


def test_a_generated_header_is_followed():
    write({"work/cython/v.h": "#define V 1"})
    assert_followed(compiling("-Iwork/cython"), {"work/cython/v.h": "#define V 2"})


@pytest.mark.parametrize(("option", "hit"), [("-I", True), ("-DDATA=", False)])
def test_a_path_in_our_own_response_file_may_move_unless_in_a_macro(
    tmp_path, monkeypatch, option, hit
):
    results = []
    for name in ("first", "else where"):
        enter(tmp_path / name, monkeypatch)
        files = {"arg0": f"{option}{os.getcwd()}/data".replace(" ", "\\ ")}
        results.append(build(naming(f"-Xcompiler=@{FOLDER}/arg0", files=files)))
    assert results == [False, hit]


SWAPS = {
    "link": ("ln -s one a", "ln -sfn two a"),
    "link behind a link": ("ln -s one b; ln -s b a", "ln -sfn two b"),
    "folder": ("mv one a", "mv a one; mv two a"),
    "folder, then a new file": ("mv one a", "mv a one; mv two a; touch a/new"),
    "inner folder": ("mv one a", "mv a/b old; mv two/b a/b"),
    "folder behind a link": ("ln -s one a", "mv one old; mv two one"),
}


@pytest.mark.parametrize("swap", SWAPS)
@pytest.mark.parametrize(("flag", "name"), [("-I.", "a/b/v.h"), ("-Ia/b", "v.h")])
def test_a_folder_swapped_during_the_build_poisons_nothing(swap, flag, name):
    write({"one/b/v.h": "#define V 1", "two/b/v.h": "#define V 2"})
    write({"k.c": USES_HEADER.replace("v.h", name)})
    before, during = SWAPS[swap]
    subprocess.run(before, shell=True, check=True)
    task = compiling(flag)
    build(task, lambda: subprocess.run(during, shell=True, check=True))
    assert not build(task) and value() == 2
    assert build(task)


def test_new_files_in_the_folders_on_the_way_prevent_no_storing():
    task = compiling(f"-I{os.getcwd()}/vendor")
    build(task, lambda: write({"../log": "", "log": "", "vendor/log": ""}))
    assert build(task)


@pytest.mark.parametrize("name", ["opt.h", "sub/opt.h"])
def test_a_header_that_is_tested_for_and_removed_during_the_build_poisons_nothing(name):
    write({"k.c": TESTS_FOR.format(f"__has_include(<{name}>)"), f"vendor/{name}": ""})
    task = compiling("-Ivendor")
    build(task, Path("vendor", name).unlink)
    assert not build(task) and value() == 1


@pytest.mark.parametrize(
    ("macros", "test", "cached"),
    [
        ("#define HAS(x) __has_include(x)", "HAS(<opt.h>)", True),
        ('#define NAME "opt.h"', "__has_include(NAME)", True),
        ("", "__has_include(FROM_OPTION)", True),
        ("#define N(a, b) <a##b.h>", "__has_include(N(o, pt))", False),
        ("#define HAS(x) __has_include(<x.h>)", "HAS(opt)", False),
        ("#define HAS(x) __has_include(x)\n#define STEM opt", "HAS(<STEM.h>)", False),
        ("#define N(a) <a.h>\n#define NAME N(opt)", "__has_include(NAME)", False),
    ],
)
def test_a_header_that_appears_is_noticed_however_it_is_named(macros, test, cached):
    write({"k.c": f"{macros}\n{TESTS_FOR.format(test)}"})
    task = compiling("-Ivendor", "-DFROM_OPTION=<opt.h>")
    assert_followed(task, {"vendor/opt.h": ""}, cached)


def test_the_usual_guards_of_has_include_are_understood():
    lines = ["#ifdef __has_include", "#define HAS(...) __has_include(__VA_ARGS__)"]
    lines += ["#define __has_include(x) 0", "#if defined(__has_include) && HAS(<a/b.h>)"]
    assert probed_names("\n".join(lines)) == {"a/b.h"}


def test_a_precompiled_header_that_appears_is_noticed():
    task = compiling("-Ivendor")
    build(task)
    write({"other.h": "#define V 2\n"})
    subprocess.run(["gcc", "other.h", "-o", "vendor/v.h.gch"], check=True)
    assert [build(task), build(task), value()] == [False, False, 2]


def test_response_files_are_split_as_gcc_splits_them():
    rng = random.Random(0)
    pieces = ["a", "b", ",", "\\ ", "\\\\", "\\'", "'c d'", '"e\\"f"', "'g\\'h'", '"\'"', "''"]
    words = ["-DX" + "".join(rng.choices(pieces, k=5)) for _ in range(50)]
    write({"options": " \r\n".join(words), "echo": '#!/bin/sh\nprintf "%s\\n" "$@"'})
    command = ["gcc", "-wrapper", "./echo", "@options", "-E", "k.c"]
    said = subprocess.check_output(command, text=True).splitlines()
    # The driver may hand them on in a response file of its own.
    if not any(word.startswith("X") for word in said):
        write({"echo": '#!/bin/sh\nfor a; do case $a in @*) cat "${a#@}";; esac; done'})
        said = split(subprocess.check_output(command, text=True))
    assert unpack(["@options"]).words == [f"-D{word}" for word in said if word.startswith("X")]


def test_a_response_file_that_names_itself_ends():
    write({"loop": "-a @loop"})
    assert unpack(["@loop"]).words == ["-a"]
