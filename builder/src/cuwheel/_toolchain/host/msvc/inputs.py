"""What cl.exe reads. Its /showIncludes is translated, so that is not used."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from cuwheel._config.arguments import split_for_windows, unpack
from cuwheel._paths import from_here, with_slashes
from cuwheel._process import ToolError
from cuwheel._tasks import Command
from cuwheel._toolchain.host.interface import Report

LIST_SUFFIX = ".headers.json"

_PARTS = ("c1.dll", "c1xx.dll", "c2.dll")
_WITH_VALUE = re.compile(r"[-/](D|I|FI|external:I)(.*)", re.S)
# These read or write files that no list names: precompiled headers, modules, listings and so on.
_UNCACHEABLE = re.compile(
    r"[-/](Y[cu]|Z[iI]$|F[AaRrU]|analyze|doc|clr|ifc|reference|headerUnit|external:env"
    r"|sourceDependencies)"
)
_MARKER = re.compile(rb'^[ \t]*#line \d+ "([^<\r\n].*)"', re.M)


def report(command: Command, cl: str, version: str, environ: Mapping[str, str]) -> Report:
    before, after = (split_for_windows(environ.get(name, "")) for name in ("CL", "_CL_"))
    given = unpack([*before, *command[command.index(cl) + 1 :], *after])
    if unknown := next(filter(_UNCACHEABLE.match, given.words), None):
        raise ToolError(f"the cache cannot follow {unknown}")
    values = list(_values(given.words))
    folders = [value for option, value in values if option.endswith("I") and option != "FI"]
    folders += filter(None, environ.get("INCLUDE", "").split(";"))
    spelled = {"D": "-D", "FI": "-include"}
    arguments = [
        w for option, value in values if option in spelled for w in (spelled[option], value)
    ]
    parts = [os.path.join(os.path.dirname(cl), name) for name in _PARTS]
    return Report(
        "\n".join([version, *given.words, *folders]),
        tuple(_tidy(folder) for folder in folders),
        tuple(filter(os.path.isfile, [cl, *parts, *given.response_files])),
        tuple(arguments),
    )


def _values(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        if match := _WITH_VALUE.fullmatch(word):
            yield match[1], match[2] or next(rest, "")


def headers_read(folder: str) -> set[str]:
    """From /sourceDependencies, and from the line markers of each pass that nvcc has kept."""
    found = set()
    for path in Path(folder).glob(f"*{LIST_SUFFIX}"):
        data = json.loads(path.read_bytes())["Data"]
        found.update([data["Source"], *data["Includes"]])
    for path in Path(folder).glob("*.ii"):
        names = set(_MARKER.findall(path.read_bytes()))
        found.update(name.decode("utf-8", "replace") for name in names)
    return set(map(_tidy, found))


def _tidy(path: str) -> str:
    """The project's files are named from here, as the plan names its sources."""
    path = os.path.abspath(path)
    inside = os.path.normcase(path).startswith(os.path.normcase(os.path.join(os.getcwd(), "")))
    return from_here(_true_case(path)) if inside else with_slashes(path)


@cache
def _true_case(path: str) -> str:
    """cl.exe writes its list in lower case."""
    real = os.path.realpath(path)
    return real if os.path.normcase(real) == os.path.normcase(path) else path
