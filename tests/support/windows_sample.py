"""A Windows module that is only ever read. build_sample.sh, beside it, says what it holds."""

from harness import REPOSITORY

SAMPLE = REPOSITORY / "tests/builder/binary/saved/sample.pyd"
SPARE = "a_name_with_room_for_those_of_the_tests.dll"


def renamed(old, new):
    """Its bytes, with a name changed to one that is no longer."""
    data = SAMPLE.read_bytes()
    assert len(new) <= len(old) and data.count(old.encode()) == 1
    return data.replace(old.encode(), new.encode().ljust(len(old), b"\0"))
