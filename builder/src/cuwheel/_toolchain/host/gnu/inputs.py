"""What GCC and Clang tell of the files that they read."""

import os
import re
import shutil
from itertools import pairwise
from pathlib import Path

from cuwheel._config.arguments import split, unpack
from cuwheel._process import ask
from cuwheel._tasks import Command
from cuwheel._toolchain.host.interface import Report


def depfile(stem: str) -> tuple[str, ...]:
    """Options that list the headers that were read in `stem`.d."""
    return ("-MD", "-MT", "headers", "-MF", f"{stem}.d")


def headers_read(folder: str) -> set[str]:
    found = set()
    for path in Path(folder).glob("*.d"):
        # Further rules are the empty ones of -MP.
        rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition("\n")[0]
        for word in re.findall(r"(?:\\.|[^ \t\\])+", re.split(r":(?:\s|$)", rule, maxsplit=1)[-1]):
            found.add(re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$"))
    return found


def report(command: Command, work: str) -> Report:
    # A list of dependencies that the user's flags ask for would land among their sources.
    said = ask(*_without_prelude(command), *depfile(f"{work}/probe"), "-E", "-v", "-dM", os.devnull)
    head, _, listed = said.partition("search starts here:\n")
    listed = listed.partition("End of search list")[0]
    folders = [line[1:].rstrip("/") or "/" for line in listed.splitlines() if line[:1] == " "]
    calls = re.findall(r'^ "?(.+?)"? (-(?:E|cc1) .*)', head, re.M)
    programs = [ask(*command, "-print-prog-name=as").strip(), *(name for name, _ in calls)]
    files = list(filter(None, map(shutil.which, programs)))
    files += re.findall(r"^(?:Reading specs from|Configuration file:) (.+)", head, re.M)
    # Only the macros are sorted: GCC prints them in the order of their addresses.
    lines = sorted(said.splitlines(), key=lambda line: line if line.startswith("#define") else "")
    words = [word for _, options in calls for word in split(options)]
    words += unpack(command).words
    return Report("\n".join(lines), tuple(folders), tuple(files), tuple(words))


def _without_prelude(command: Command) -> Command:
    """Reading it would take most of the answer's time. It is among each task's own headers."""
    for at, pair in enumerate(pairwise(command)):
        if pair == ("-include", "cuda_runtime.h"):
            return command[:at] + command[at + 2 :]
    return command
