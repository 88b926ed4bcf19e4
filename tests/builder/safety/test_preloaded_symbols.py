"""A module that uses a preloaded package's library imports, or its build says what to link."""

import pytest

LOAD = "import ctypes; print('hello'); ctypes.CDLL(__path__[0] + '/lib/libanswer.so', ctypes.{})"


@pytest.fixture
def user(module):
    module.write("host/lib/answer.c", "int answer = 42;")
    output = ("-Wl,-soname,libanswer.so", "-o", "host/lib/libanswer.so")
    module.run("gcc", "-shared", "-fPIC", "host/lib/answer.c", *output)
    module.append("k.c", "extern int answer; __attribute__((constructor)) void f() { answer++; }")
    module.option('preload = ["host"]')
    return module


def imports(project):
    code = f"import sys; sys.path.append({str(project.root)!r}); import pkg.k; print('imported')"
    return project.build().python(code).endswith("imported")


def test_a_local_library_must_be_linked(user):
    user.write("host/__init__.py", LOAD.format("RTLD_LOCAL"))
    message = user.fail()
    assert "\n  answer\n" in message and 'Add "answer" to libraries' in message
    user.option('libraries = ["answer"]\nlibrary-dirs = ["host/lib"]')
    assert imports(user)


def test_a_global_library_need_not_be(user):
    user.write("host/__init__.py", LOAD.format("RTLD_GLOBAL"))
    assert imports(user)


def test_a_package_that_does_not_import_here_gives_a_warning(user):
    user.write("host/__init__.py", "raise ImportError('no GPU')")
    log = user.build().log
    assert "uses libanswer.so without linking it" in log and "no GPU" in log
    user.append("k.c", "void absent(); __attribute__((constructor)) void g() { absent(); }")
    assert "import:\n  absent\nDefine each" in user.fail()
