"""Users' flags for cl.exe. One pyproject.toml serves every system, so they may be GCC's."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence

_SAME = {
    "-O0": "-Od",
    "-Og": "-Od",
    "-O3": "-O2",
    "-Ofast": "-O2",
    "-g": "-Z7",
    # Parallel compilers would share one database, which the cache does not hold.
    "-Zi": "-Z7",
    "/Zi": "-Z7",
}
_WITH_PATH = re.compile(r"-(isystem|iquote|idirafter|include)(.*)", re.S)
# cl.exe stops at -Wextra, and its own -Wall reports thousands of lines of its own headers.
_NEEDLESS = re.compile(r"-W[a-z].+|-pedantic.*|-pthread|-pipe|-f(PIC|pic|visibility.*)|-g\d")
_STANDARD = re.compile(r"[-/]std[=:](?:c|gnu)(\+\+)?(\w+)")
_CXX_STANDARDS = {"14": "14", "17": "17", "20": "20", "11": "14", "1z": "17", "2a": "20"}
_C_STANDARDS = {"11": "11", "17": "17", "18": "17"}


def translated(flags: Sequence[str]) -> Iterator[str]:
    """Any other flag of GCC's is passed on, and cl.exe says that it ignores it."""
    words = iter(flags)
    for word in words:
        if match := _WITH_PATH.fullmatch(word):
            path = match[2] or next(words, "")
            if match[1] != "include":
                yield f"-I{path}"
            else:
                # GCC looks in the current folder first, and cl.exe only in the source's.
                yield f"-FI{os.path.abspath(path) if os.path.isfile(path) else path}"
        elif word.startswith("-std=") and (match := _STANDARD.fullmatch(word)):
            if match[1]:
                old = match[2] in ("98", "03")
                yield f"-std:c++{'14' if old else _CXX_STANDARDS.get(match[2], 'latest')}"
            elif match[2] in _C_STANDARDS:
                yield f"-std:c{_C_STANDARDS[match[2]]}"
        elif not _NEEDLESS.fullmatch(word):
            yield _SAME.get(word, word)


def forced_includes(flags: Sequence[str]) -> tuple[list[str], list[str]]:
    """The headers that /FI names, and the other flags."""
    headers, others = [], []
    words = iter(flags)
    for word in words:
        if word.startswith(("-FI", "/FI")):
            headers.append(word[3:] or next(words, ""))
        else:
            others.append(word)
    return headers, others


def with_standard(flags: Sequence[str], cxx: bool) -> list[str]:
    """With only the last standard of that language, as cl.exe complains of any other."""
    others, standard = [], ["-std:c++17"] if cxx else []
    for flag in translated(flags):
        if not (match := _STANDARD.fullmatch(flag)):
            others.append(flag)
        elif bool(match[1]) == cxx:
            standard = [flag]
    return [*standard, *others]


def response_file(*lines: Sequence[str]) -> str:
    """The text from which `@FILE` gives these words. The mark has it written as UTF-16.

    cl.exe requires an option and its value to share a line, and link.exe limits a line's length.
    """
    return "\ufeff" + "".join(f"{subprocess.list2cmdline(line)}\r\n" for line in lines)
