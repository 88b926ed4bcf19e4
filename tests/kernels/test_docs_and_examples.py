"""The code in cukernels' pages, and its examples."""

import logging
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import cukernels as ck
from peers import peer
from processes import python

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("cukernels", [r".*Device\('cpu'\).*free=.*\ncpu 8000"]),
        ("arrays", [r"\[ 4\. 26\.\]", r"[\d.]+ ms 2\.0"]),
        pytest.param("kernels", [r"2000\.0"], id="user_kernels", marks=pytest.mark.posix),
        ("search", ["3 3", r"\[70 50 91\] \[91\]"]),
        ("graphs", [r"2\.5 \[0 1 3\]\n\[3 1\]\n\[\('ann', 'grandparent', 'cy'\)\]"]),
    ],
)
def test_each_block_of_a_page_runs(page, printed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path,) = (ROOT / "docs/cukernels").rglob(f"{page}.md")
    blocks = re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    for code, pattern in zip(blocks, printed, strict=True):
        assert re.fullmatch(pattern, python("-c", code).strip())


@pytest.mark.parametrize(("name", "arguments"), [("softmax", ()), ("kmeans", (3, 2))])
def test_an_array_example_agrees_with_numpy_and_stays_on_the_device(
    name, arguments, on, capsys, caplog
):
    example = runpy.run_path(ROOT / f"examples/{name}.py", run_name="__main__")
    assert re.fullmatch(rf"On {on}.*\nNumPy agrees.\n", capsys.readouterr().out)
    with caplog.at_level(logging.DEBUG, "cukernels"):
        example[name](ck.asarray(np.eye(8)), *arguments)
    assert not re.search("to (the host|cpu)", caplog.text)


@pytest.mark.full
@pytest.mark.xdist_group("peers")
def test_text_is_found_by_its_meaning():
    site = Path(
        peer("sentence_transformers", "sentence-transformers", "torch==2.13.0").__file__
    ).parents[1]
    found = python(ROOT / "examples/text_search.py", PYTHONPATH=str(site)).splitlines()
    assert "shutil.disk_usage" in found[2]
