"""Preprocessed C++ as tokens, with edits that leave every token on its line."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(
    r"""^\#[^\n]*
    | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+'
    | \.?\d(?:[eEpP][+-]|'\w|[\w.])*
    | [\w$]+
    | <<[ \t]*< | <<=? | <=>? | :: | -> | \.\.\. | \+\+ | -- | [-+*/%&|^!=]= | >>= | >=
    | \S""",
    re.M | re.S | re.X,
)
_MARKER = re.compile(r'# (\d+) "((?:\\.|[^"\\\n])*)"([ \d]*)')
_NEXT_MARKER = re.compile("\n" + _MARKER.pattern)
_NVCC_PRAGMA = re.compile(r"#\s*pragma\s+(unroll|nounroll|nv_|hd_warning|diag_)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Refusal(Exception):
    """Code that cannot be emulated. The text starts with its file and line."""


class Marker(NamedTuple):
    """The text after `offset` starts at this line of this file."""

    offset: int
    line: int
    file: str
    is_entry: bool


class Tokens:
    """System headers that hold no CUDA, which are nearly all of the text, are passed over.

    Neither `>>` nor `>>>` is one token, since only the context tells whether it closes a template.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._edits: list[tuple[int, int, bool, str]] = []
        """From where to where, whether it belongs to what follows, and the new text."""
        self._spans: list[tuple[int, int]] = []
        self.words: list[str] = []
        self.markers: list[Marker] = []
        self.system_files: set[str] = set()
        self._read()
        self._offsets = [marker.offset for marker in self.markers]
        self.partner = self._pair_brackets()
        """For each bracket, the other one."""

    def _read(self) -> None:
        text = self._text
        found = list(_NEXT_MARKER.finditer(text))
        self.system_files = {m[2] for m in found if {"1", "3"} <= set(m[3].split())}
        ends = [*(m.start() for m in found[1:]), len(text)]
        plain = self.system_files - {
            m[2]
            for m, end in zip(found, ends, strict=False)
            if text.find("__cuwheel_", m.end(), end) >= 0 or text.find("<<<", m.end(), end) >= 0
        }
        at = 0
        while token := _TOKEN.search(text, at):
            at = token.end()
            if token[0][0] != "#":
                # Visual Studio formats a launch as `<< <`, which nvcc accepts.
                self.words.append("".join(token[0].split()) if token[0][0] == "<" else token[0])
                self._spans.append(token.span())
            elif marker := _MARKER.match(token[0]):
                self.markers.append(Marker(at, int(marker[1]), marker[2], "1" in marker[3]))
                if marker[2] in plain:
                    following = _NEXT_MARKER.search(text, at)
                    at = following.start() if following else len(text)
            elif _NVCC_PRAGMA.match(token[0]):
                self._edits.append((*token.span(), False, ""))

    def _pair_brackets(self) -> dict[int, int]:
        partner: dict[int, int] = {}
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(at)
            elif word in (")", "]", "}"):
                if not opened or _CLOSERS[self[opened[-1]]] != word:
                    raise self.refusal(at, f"this '{word}' closes no matching bracket")
                partner[at], partner[opened[-1]] = opened[-1], at
                opened.pop()
        if opened:
            raise self.refusal(opened[-1], f"this '{self[opened[-1]]}' is never closed")
        return partner

    def __getitem__(self, at: int) -> str:
        """Empty beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def is_name(self, at: int) -> bool:
        return self[at].replace("$", "_").isidentifier()

    def after(self, at: int) -> int:
        """The next token, beyond the whole group if this one opens it."""
        return max(at, self.partner.get(at, at)) + 1

    def before(self, at: int) -> int:
        return min(at, self.partner.get(at, at)) - 1

    def find(self, at: int, *words: str) -> int:
        """The first of `words` outside brackets, or else the end of the enclosing group."""
        while self[at] not in (*words, ")", "]", "}", ""):
            at = self.after(at)
        return at

    def opening_angle(self, at: int) -> int:
        """The `<` of the template arguments that close here."""
        depth, start = 0, at
        while self[at] not in ("(", "[", "{", ";", ""):
            # A comparison such as `4 < N` opens nothing.
            depth += (self[at] == ">") - (self[at] == "<" and self.is_name(at - 1))
            if not depth:
                return at
            at = self.before(at)
        raise self.refusal(start, "this '>' closes no template arguments")

    def closing_angle(self, at: int) -> int:
        """The `>` of the template arguments or parameters that open here."""
        depth = 0
        while self[at] not in (")", "]", "}", ";", ""):
            depth += (self[at] == "<" and self.is_name(at - 1)) - (self[at] == ">")
            if not depth:
                break
            at = self.after(at)
        return at

    def spelled(self, start: int, end: int) -> str:
        """The tokens on one line."""
        text = ""
        for at in range(start, end):
            if at > start and self._spans[at - 1][1] != self._spans[at][0]:
                text += " "
            text += self[at]
        return text

    def place(self, at: int) -> tuple[str, int]:
        """The file, as a line marker quotes it, and the line."""
        offset = self._spans[min(at, len(self._spans) - 1)][0]
        index = bisect_right(self._offsets, offset)
        marker = self.markers[index - 1] if index else Marker(0, 2, "<input>", False)
        return marker.file, marker.line + self._text.count("\n", marker.offset, offset) - 1

    def lines(self, span: range) -> tuple[str, range]:
        (file, first), (_, last) = self.place(span[0]), self.place(span[-1])
        return file, range(first, last + 1)

    def excerpt(self, span: range, renamed: Mapping[str, str] | None = None) -> str:
        """Text that keeps its file and lines in any other."""
        parts, done = [self._marker(span.start)], self._spans[span.start][0]
        for at in span:
            if renamed and self[at] in renamed and self[at - 1] not in (".", "->"):
                parts += [self._text[done : self._spans[at][0]], renamed[self[at]]]
                done = self._spans[at][1]
        return "".join([*parts, self._text[done : self._spans[span[-1]][1]]])

    def spliced(self, replacements: Iterable[tuple[range, str]]) -> str:
        """The whole text with others, of any number of lines, in place of some tokens."""
        parts, done = [], 0
        for span, text in sorted(replacements, key=lambda each: (each[0].start, each[0].stop)):
            is_at_end = span.start == len(self.words)
            start = len(self._text) if is_at_end else self._spans[span.start][0]
            parts += [self._text[done:start], text, self._marker(span[-1] if span else span.start)]
            done = self._spans[span[-1]][1] if span else start
        return "".join([*parts, self._text[done:]])

    def _marker(self, at: int, is_system: bool = False) -> str:
        file, line = self.place(at)
        return f'\n# {line} "{file}"{" 3" if is_system or file in self.system_files else ""}\n'

    def refusal(self, at: int, why: str) -> Refusal:
        return refusal(*self.place(at), why)

    def replace(self, at: int, text: str) -> None:
        self._edits.append((*self._spans[at], False, text))

    def remove(self, start: int, end: int) -> None:
        for at in range(start, end):
            self.replace(at, " " * len(self[at]))

    def prepend(self, at: int, text: str) -> None:
        self._edits.append((self._spans[at][0], self._spans[at][0], True, text))

    def append(self, at: int, text: str) -> None:
        self._edits.append((self._spans[at][1], self._spans[at][1], False, text))

    def append_quietly(self, at: int, text: str) -> None:
        """As a system header's text, about which the compiler gives no warnings."""
        self.append(at, f"{self._marker(at, is_system=True)}{text}{self._marker(at)}")

    def edited(self) -> str:
        parts, done = [], 0
        for start, end, _, text in sorted(self._edits, key=lambda edit: edit[:3]):
            parts += [self._text[done:start], text]
            done = end
        return "".join([*parts, self._text[done:]])


def unquoted(file: str) -> str:
    """A line marker's file as a path."""
    raw = re.sub(
        rb"\\([0-7]{3}|.)",
        lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1],
        file.encode(errors="surrogateescape"),
    )
    return raw.decode(errors="surrogateescape")


def read(file: str) -> str:
    """The text of a line marker's file."""
    try:
        return Path(unquoted(file)).read_bytes().decode("utf-8-sig", errors="replace")
    except OSError:
        return ""  # Such as "<built-in>".


def refusal(file: str, line: int, why: str) -> Refusal:
    return Refusal(f"{unquoted(file)}:{line}: error: {why}")
