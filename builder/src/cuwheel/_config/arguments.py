"""What a command line says once it is unpacked, and which files it names."""

import codecs
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

INCLUDE_FOLDERS = ("-I", "-isystem", "-iquote", "-idirafter", "--include-path", "--system-include")
INCLUDE_FILES = ("-include", "-imacros", "--pre-include", "--include")

_PASSES_ON = re.compile(r"(?:-X[a-z]+|--[a-z]+-options)(?:=(.*))?", re.S)
_OPTIONS_FILE = re.compile(r"(?:--options-file|-optf)(?:=(.*))?", re.S)
_MAY_HOLD_MORE = ("@", "-X", "--", "-optf", "-Wp,", "-Wa,", "-Wl,")
_WORD = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\S)+""", re.S)
_QUOTING = re.compile(r"""\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'""", re.S)
_WINDOWS_WORD = re.compile(r"""(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|\S)+""")
_JOINED = re.compile(r"-(?:include|imacros|T)(.+)")


@dataclass
class Arguments:
    words: list[str] = field(default_factory=list)
    """As the last tool gets them: without response files, `-Xcompiler`, `-Wl,` and the like."""
    spelled: list[str] = field(default_factory=list)
    """As they were written, on the command line and in the response files."""
    response_files: list[str] = field(default_factory=list)

    def values(self, *options: str) -> list[str]:
        """Joined to the option, after `=` or in the next word; a list is also taken apart."""
        found = []
        for previous, word in pairwise(["", *self.words]):
            if previous in options:
                found.append(word)
            elif word.startswith(options) and word not in options:
                option = max((o for o in options if word.startswith(o)), key=len)
                found.append(word.removeprefix(option).removeprefix("="))
        return list(dict.fromkeys(item for value in found for item in (value, *value.split(","))))

    def libraries(self, names: Iterable[str] = (), folders: Iterable[str] = ()) -> list[str]:
        """The paths that its `-l` options and `names` may stand for, in `-L` and `folders`."""
        folders = [*folders, *self.values("-L", "--library-path")]
        files = []
        for name in [*names, *self.values("-l", "--library")] if folders else ():
            files += [name[1:]] if name.startswith(":") else [f"lib{name}.a", f"lib{name}.so"]
        return [os.path.join(folder, file) for folder in folders for file in files]


def unpack(words: Sequence[str], unwritten: Mapping[str, str] | None = None) -> Arguments:
    """For GCC and nvcc alike. `unwritten` has the text of files that are not on the disk yet."""
    result = Arguments(spelled=list(words))
    reading: list[str] = []

    def add_file(path: str) -> None:
        result.response_files.append(path)
        if unwritten and path in unwritten:
            text = unwritten[path]
            inner = split_for_windows(text[1:]) if text.startswith("\ufeff") else split(text)
        elif os.path.isfile(path) and path not in reading:
            inner = _words_of(Path(path).read_bytes())
        else:
            return
        result.spelled += inner
        reading.append(path)
        add(inner)
        reading.pop()

    def add(given: Sequence[str]) -> None:
        rest = iter(given)
        for word in rest:
            if not word.startswith(_MAY_HOLD_MORE):
                result.words.append(word)
            elif word.startswith("@"):
                add_file(word[1:])
            elif word.startswith("-W"):
                add(word.split(",")[1:])
            elif match := _OPTIONS_FILE.fullmatch(word):
                for path in (match[1] or next(rest, "")).split(","):
                    add_file(path)
            elif match := _PASSES_ON.fullmatch(word):
                value = match[1] or next(rest, "")
                # GCC passes the value on whole. nvcc splits it, and then so does a shell.
                is_whole = os.path.isfile(value.removeprefix("@"))
                items = re.split(r"(?<!\\),", value)
                add([value] if is_whole else [piece for item in items for piece in split(item)])
            else:
                result.words.append(word)

    add(words)
    return result


def split(text: str) -> list[str]:
    """The words of a response file. Unlike in a shell, a backslash escapes in any quotes."""

    def unquote(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"\\(.)", r"\1", match[2] or match[3] or "", flags=re.S)

    return [_QUOTING.sub(unquote, word) for word in _WORD.findall(text)]


def _words_of(response_file: bytes) -> list[str]:
    if response_file.startswith(codecs.BOM_UTF16_LE):
        return split_for_windows(response_file.decode("utf-16", "replace"))
    text = response_file.decode("utf-8-sig", "surrogateescape")
    return split_for_windows(text) if sys.platform == "win32" else split(text)


def split_command(text: str) -> list[str]:
    """As this system's users quote. Raises ValueError."""
    return split_for_windows(text) if sys.platform == "win32" else shlex.split(text)


def split_for_windows(text: str) -> list[str]:
    """Only double quotes group, and backslashes escape only where such a quote follows them."""

    def unquote(match: re.Match[str]) -> str:
        pairs, is_escaped = divmod(len(match[1]), 2)
        return "\\" * pairs + ('"' if is_escaped else "")

    return [re.sub(r'(\\*)"', unquote, word) for word in _WINDOWS_WORD.findall(text)]


def paths_in(word: str) -> Iterator[str]:
    """Each part of a word that could be a file's name, whatever the option."""
    yield word
    if "=" in word or "," in word or "@" in word:
        yield from dict.fromkeys([word.partition("=")[2], *re.split("[=,@]", word)])
    if joined := _JOINED.fullmatch(word):
        yield joined[1]
