"""An sdist holds whatever an option names inside the project."""

from pathlib import Path

import pytest

from cuwheel._config.target import Override, Target
from cuwheel._messages import collected_warnings
from cuwheel._setuptools import sdist

FILES = {
    "src/k.c": "",
    "inc/deep/v.h": "",
    "pre/first.def": '#include "../more/second.def"',
    "more/second.def": "",
    "outer.rsp": "@inner.rsp",
    "inner.rsp": "-I 'inc'",
    "nvcc.rsp": "-isystem=inc",
    "link/k.map": "",
    "link/libk.a": "",
}
HEADER, FORCED = ["inc/deep/v.h"], ["more/second.def", "pre/first.def"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "project")


@pytest.mark.parametrize(
    ("option", "words", "expected"),
    [
        ("nvcc_args", "-Inone,inc", HEADER),
        ("nvcc_args", "--include-path=inc", HEADER),
        ("nvcc_args", "-Xcompiler -iquote,inc", HEADER),
        ("nvcc_args", "--options-file nvcc.rsp", [*HEADER, "nvcc.rsp"]),
        ("nvcc_args", "--pre-include pre/first.def", FORCED),
        ("nvcc_args", "-Llink -lk", ["link/libk.a"]),
        ("extra_compile_args", "-isystem {root}/inc", HEADER),
        ("extra_compile_args", "-Ipre -includefirst.def", FORCED),
        ("extra_compile_args", "@outer.rsp", [*HEADER, "inner.rsp", "outer.rsp"]),
        ("extra_compile_args", "-DNAME=link/k.map", []),
        ("cpu_compile_args", "-idirafterinc", HEADER),
        ("define_macros", 'TABLE="pre/first.def"', FORCED),
        ("extra_link_args", "-Wl,-z,defs,--version-script=link/k.map", ["link/k.map"]),
        ("extra_link_args", "-Xlinker -Tlink/k.map", ["link/k.map"]),
        ("cpu_link_args", "-L link -l:libk.a", ["link/libk.a"]),
        ("extra_objects", "link/libk.a", ["link/libk.a"]),
    ],
)
def test_what_an_option_names_is_a_source(project, option, words, expected):
    given = tuple(word.format(root=Path.cwd()) for word in words.split())
    target = Target("k", ("src/k.c",), **{option: given})
    assert sdist.source_files(target) == [*expected, "src/k.c"]


@pytest.mark.parametrize("option", ["nvcc_args", "extra_compile_args"])
def test_so_is_what_an_override_names(project, option):
    override = Override(("src/k.c",), **{option: ("-Iinc",)})
    assert sdist.source_files(Target("k", ("src/k.c",), override=(override,))) == [
        *HEADER,
        "src/k.c",
    ]


def test_only_what_is_outside_and_not_installed_is_warned_of(project):
    Path("../third").mkdir()
    Path("../k.o").touch()
    flags = ("-I../third", "-I/usr/include", "-Iinc")
    with collected_warnings() as warnings:
        sdist._warn_of_outside(Target("k", nvcc_args=flags, extra_objects=("../k.o",)))
    assert len(warnings) == 1 and "project: ../k.o, ../third. " in warnings[0]


def test_the_sdist_builds(library):
    files = {"flags": "-Ithird", "third/v.h": "#define V 1", "k.map": "{ global: value; };"}
    for name, text in files.items():
        library.write(name, text)
    library.write("src/k.c", "#include <v.h>\nint value(void) { return V; }")
    library.replace("pyproject.toml", "k.c", "src/k.c")
    library.option('extra-compile-args = ["@flags"]')
    library.option('extra-link-args = ["-Wl,--version-script=k.map"]')
    library.root = library.sdist()
    assert "pkg/libk.so" in library.build().names
