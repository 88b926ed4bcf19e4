"""The words, numbers and statements of PTX."""

import re
import struct
from collections.abc import Iterator

NAMESPACE = "::cuwheel::ptx::"

_WORD = re.compile(
    r"""%\[\w+\] | %\d+ | 0[xXfFdD]\w+ | \d+\.?\d*[eE][-+]?\d+ | \d[\w.]*
    | [%.]?[\w$]+ (?: \.[\w$]+ | ::[\w$]+ )* | << | \S""",
    re.X | re.A,
)
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[1-9][0-9]*)U?|(0[0-7]*)U?")
_DECIMAL = re.compile(r"\d+\.?\d*([eE][-+]?\d+)?", re.A)
_HEX_REAL = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_FORMATS = {"f32": ">f", "b32": ">f", "f64": ">d", "b64": ">d"}


class Unknown(Exception):
    """What cannot be translated, in words that follow "inline PTX with"."""


def statements(text: str) -> Iterator[list[str]]:
    """Each as its words. A brace of a scope, and a label with its colon, are statements too."""
    text = re.sub(r"//[^\n]*|/\*.*?\*/", " ", text, flags=re.S)
    words: list[str] = []
    for word in _WORD.findall(text.replace("%%", "%").replace("%=", "_")):
        if word != ";":
            words.append(word)
        if words and (word == ";" or words in (["{"], ["}"]) or words[1:] == [":"]):
            yield words
            words = []
    if words:
        raise Unknown(f"no semicolon after {words[0]!r}")


def split(words: list[str]) -> list[list[str]]:
    """At the commas outside braces."""
    parts: list[list[str]] = [[]]
    for word in words:
        if word == "," and parts[-1].count("{") == parts[-1].count("}"):
            parts.append([])
        else:
            parts[-1].append(word)
    return parts if words else []


def integer(word: str) -> int | None:
    found = _INTEGER.fullmatch(word)
    if not found:
        return None
    return (int(found[1], 0) if found[1] else int(found[2], 8)) % 2**64


def real_bits(words: list[str], kind: str) -> int | None:
    """The bits of a floating-point literal, as an operand of that type."""
    *signs, word = words
    if kind not in _FORMATS or signs not in ([], ["-"], ["+"]):
        return None
    if _HEX_REAL.fullmatch(word):
        raw = bytes.fromhex(word[2:])
        if len(raw) == struct.calcsize(_FORMATS[kind]) and not signs:
            return int(word[2:], 16)  # Through a float, a NaN could change.
        [value] = struct.unpack(">f" if len(raw) == 4 else ">d", raw)
    elif _DECIMAL.fullmatch(word) and (kind[0] == "f" or integer(word) is None):
        value = float(word)
    else:
        return None
    try:
        return int(struct.pack(_FORMATS[kind], -value if "-" in signs else value).hex(), 16)
    except OverflowError:
        return None
