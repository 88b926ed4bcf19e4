"""The tests that a release runs on each wheel must pass on macOS and Windows too."""

import ast
import re

import pytest

from harness import REPOSITORY

TESTS = REPOSITORY / "tests"
COMMAND = re.search(r"^test-command = .*", (REPOSITORY / "pyproject.toml").read_text(), re.M)[0]
IGNORED = {REPOSITORY / path for path in re.findall(r"--ignore \{project\}/(\S+)", COMMAND)}
DESELECTED = tuple(f"test_{word}.py" for word in re.findall(r"not (\w+)", COMMAND))
COLLECTED = [p for p in sorted(TESTS.glob("kernels/**/*.py")) if IGNORED.isdisjoint(p.parents)]

# The test environment holds the wheel, and not the builder.
ABSENT = {"cuwheel", "fcntl", "grp", "pty", "pwd", "resource", "termios"}
NOT_PORTABLE = re.compile(
    r"/proc/|/dev/|in_child\(|os\.(fork|getuid|killpg|mkfifo|sched_\w+|setsid|uname)"
    r"|signal\.(alarm|setitimer|SIG(?!INT|TERM)\w+)|import resource|read_text\(\)"
    r"|mark\.skip|pytest\.(importor)?skip"
)
FOR_SOME_SYSTEMS = re.compile(r"mark\.(linux|posix)|^\w+_ON_LINUX =")


def imported(path):
    """The modules that collecting it imports, through the tests' own modules too."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            for name in names:
                yield name.partition(".")[0]
                if (own := TESTS / "support" / f"{name}.py").exists():
                    yield from imported(own)


@pytest.mark.parametrize("path", [TESTS / "conftest.py", *COLLECTED], ids=lambda path: path.name)
def test_collecting_imports_nothing_that_may_be_absent(path):
    assert not ABSENT.intersection(imported(path))


@pytest.mark.parametrize(
    "path", [p for p in COLLECTED if p.name not in DESELECTED], ids=lambda path: path.name
)
def test_what_needs_linux_is_selected_there_alone(path):
    """A skip will not do: CI allows none but for the lack of a GPU."""
    for text in map(ast.unparse, ast.parse(path.read_text()).body):
        if not FOR_SOME_SYSTEMS.search(text):
            assert not NOT_PORTABLE.search(text)
        elif text.startswith("pytestmark"):
            return
