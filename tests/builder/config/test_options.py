"""The extension options that no project in test_projects.py depends on."""

import pytest

from cuwheel._config.target import declare
from cuwheel._messages import UserError
from harness import exports
from plans import misses


def test_export_symbols_adds_to_the_entry(tiny):
    tiny.append(
        "src/module.cpp", 'extern "C" int shown() { return 1; }\nextern "C" void other() {}'
    )
    tiny.option('export-symbols = ["shown"]')
    assert exports(tiny.build({"cuda": "off"}).binary("cpu")) == ["PyInit__core", "shown"]


def test_preload_supplies_symbols_and_is_imported_first(tiny):
    tiny.write("provider/__init__.py", "import ctypes\nctypes.CDLL(__path__[0] + '/libp.so', 256)")
    tiny.write("p.c", "int provided(void) { return 9; }")
    tiny.run("gcc", "-shared", "-fPIC", "p.c", "-o", "provider/libp.so")
    tiny.replace(
        "src/cpu.cpp",
        "int scale(int x) { return",
        'extern "C" int provided();\nint scale(int x) { return provided() *',
    )
    assert "provided" in tiny.fail({"cuda": "off"})
    tiny.option('preload = ["provider"]')
    code = f"import sys; sys.path.append('{tiny.root}'); from tiny._core import *; print(scale(1))"
    assert tiny.build({"cuda": "off"}).python(code) == "18"


def test_an_extra_object_is_linked_and_depends_rebuilds(tiny):
    tiny.run("g++", "-c", "-fPIC", "-DFACTOR=6", "src/cpu.cpp", "-o", "made.o")
    tiny.replace("pyproject.toml", '["src/cpu.cpp"]', "[]")
    tiny.write("notes.txt", "one")
    tiny.option('extra-objects = ["made.o"]\ndepends = ["notes.txt"]')
    assert tiny.build({"cuda": "off"}).python("from tiny._core import *; print(scale(1))") == "6"
    tiny.write("notes.txt", "two")
    assert misses(tiny, {"cuda": "off"}) == ["src/module.cpp"]


def test_a_build_ext_that_bypasses_ours_is_an_error(tiny):
    tiny.write(
        "setup.py",
        """
from setuptools import setup
from setuptools.command.build_ext import build_ext
class Idle(build_ext):
    def build_extensions(self): pass
setup(cmdclass={"build_ext": Idle})
""",
    )
    assert "tiny._core was declared, but" in tiny.fail()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "a-b"}, "needs a name such as"),
        ({"sources": "a.cu"}, "list of strings, in square brackets"),
        ({"rdc": "false"}, "true or false, without quotes"),
        ({"override": [{"sources": "a.cu"}]}, "Correct its sources. Give a list"),
        ({"kind": "libary"}, "Did you mean 'library'"),
        ({"kind": "ptx"}, "Choose from: module, library."),
        ({"extra_compile_args": {"nvcc": []}}, "Put nvcc's flags in nvcc-args"),
        ({"export_symbols": ["a; }"]}, "not a valid entry"),
    ],
)
def test_a_wrong_option_names_the_cure(options, message):
    with pytest.raises(UserError, match=message):
        declare({"name": "a.b"} | options)
