import random

import pytest

from cuwheel._config.archs import Arch, Archs, parse_archs


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ("80", "cuwheel", "80"),
        (" 8.6;SM_90a,\t75-real\r\n", "cuwheel", "75 86 90a"),
        ("90 + ptx", "cuwheel", "90+PTX"),
        ("86-virtual compute_90", "cuwheel", "86-virtual 90-virtual"),
        ("12.0 100f 10.3a", "cuwheel", "100f 103a 120"),
        ("75-real;86;90-virtual", "nvcc", "75 86+PTX 90-virtual"),
        ("sm_86", "nvcc", "86+PTX"),
        ("8.6 9.0+PTX", "torch", "86 90+PTX"),
        ("Turing;Ampere", "torch", "75+PTX 80 86+PTX"),
    ],
)
def test_each_tool_keeps_its_meaning(text, dialect, expected):
    assert str(parse_archs(text, dialect)) == expected


@pytest.mark.parametrize("text", ["", ";", "8", "sm80x", "8.6.1", "90+", "ampere", "-80", "080"])
def test_misspellings_are_refused(text):
    with pytest.raises(ValueError, match="Write"):
        parse_archs(text)


def test_keywords_follow_the_toolkit_and_the_machine():
    supported = [Arch(n) for n in (75, 80, 86, 90, 100, 103)] + [Arch(90, "a")]
    assert str(parse_archs("all-major").expand(supported, [])) == "75 80 90 100+PTX"
    assert str(parse_archs("native 80").expand(supported, [Arch(86)])) == "80 86"


def test_what_is_printed_reads_back():
    rng = random.Random(0)
    known = [Arch(n, suffix) for n in (60, 86, 90, 100, 121) for suffix in ("", "a", "f")]
    for _ in range(200):
        archs = Archs(frozenset(rng.sample(known, 3)), frozenset(rng.sample(known, 2)))
        assert parse_archs(str(archs)) == archs
