"""Which folders of the C++ and CUDA sources may know of which."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def found_in(folder, pattern):
    files = [path for path in (ROOT / folder).rglob("*") if path.is_file()]
    assert files
    return {match for path in files for match in re.findall(pattern, path.read_text("utf-8"))}


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("csrc/core", ("core/",)),
        ("csrc/cpu", ("core/", "cpu/")),
        ("cuda", ("core/", "cuda/")),
        ("csrc/nocuda", ("core/", "cuda/entry_points.h")),
        ("csrc/bindings", ("core/", "bindings/", "cpu/runtime/", "cuda/entry_points.h")),
    ],
)
def test_a_folder_includes_only_its_own_headers_and_those_below_it(folder, allowed):
    included = found_in(folder, r'#\s*include\s*"(.*)"')
    assert included
    assert {name for name in included if not name.startswith(allowed)} == set()


def test_core_reaches_each_device_through_the_backend_interface():
    assert found_in("csrc/core", r"\b(?:cpu|cuda)::\w+|namespace (?:ck::)?cuda") == {"cpu::backend"}


def test_csrc_includes_none_of_cudas_headers():
    """The CPU module and the emulated GPU are linked from the same objects."""
    assert found_in("csrc", r"#\s*include\s*<(?:cuda|cublas|nvtx|mma).*") == set()
