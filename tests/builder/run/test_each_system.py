"""The runner, the lock and the cache's clock behave alike on Linux and under wine."""

import re
import sys
from pathlib import Path

import pytest

import wine
from harness import run

SCENARIOS = Path(__file__).with_name("scenarios.py")
NAMES = re.findall(r"^def ([a-z]+(?:_[a-z]+){3,})\(\)", SCENARIOS.read_text("utf-8"), re.M)


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("windows")])
def test_on_linux(name, tmp_path):
    done = run(sys.executable, SCENARIOS, name, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Its name goes into the ninja file."""
    return wine.Venv.create(tmp_path_factory.mktemp("venv") / "Zoë's $venv")


@pytest.mark.full
@pytest.mark.parametrize("name", NAMES)
def test_on_windows(name, venv, tmp_path):
    done = venv.python(SCENARIOS, name, cwd=tmp_path, check=False, PYTHONPATH=wine.BUILDER)
    assert done.returncode == 0, done.stdout
