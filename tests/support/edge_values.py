"""The lines that the programs of `programs/mathematics` print, and how two sets of them compare.

Any NaN equals any other, whatever its sign and payload. All else is compared by its bits, unless
the program allows an error. Even then, NaNs and the signs of zeros must agree, and infinity counts
as the number after the largest. An infinite margin allows anything.
"""

import lzma
from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    group: str
    text: str
    type: str
    bits: np.ndarray
    ulps: np.ndarray
    margin: np.ndarray


def parse(text):
    cases = []
    for line in text.splitlines():
        group, expression, kind, digits, *allowed = line.split("\t")
        bits = np.frombuffer(bytes.fromhex(digits), f">u{kind[1]}").astype(f"u{kind[1]}")
        ulps, margin = (np.array(field.split(), float) for field in allowed or ("0", "0"))
        cases.append(Case(group, "".join(expression.split()), kind, bits, ulps, margin))
    return cases


def load(path):
    return parse(lzma.decompress(path.read_bytes()).decode())


def save(path, text):
    """The errors that are allowed stay in the program."""
    lines = ["\t".join(line.split("\t")[:4]) for line in text.splitlines()]
    path.write_bytes(lzma.compress("\n".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))


def values(case):
    if case.type == "b2":
        return (case.bits.astype("u4") << 16).view("f4")
    return case.bits.view(case.type)


def agrees(got, answer):
    if got.type[0] in "iu":
        return got.bits == answer.bits
    with np.errstate(all="ignore"):
        a, b = values(got).astype(float), values(answer).astype(float)
        steps = np.maximum(got.bits, answer.bits) - np.minimum(got.bits, answer.bits)
        is_near = (steps <= got.ulps) & (np.signbit(a) == np.signbit(b))
        is_near |= (abs(a - b) <= got.margin) & (a != b)
    both_nan = np.isnan(a) & np.isnan(b)
    is_near &= ~np.isnan(a) & ~np.isnan(b)
    return (got.bits == answer.bits) | both_nan | is_near | np.isinf(got.margin)


def differences(cases, answers):
    assert [case[:2] for case in cases] == [case[:2] for case in answers], "record them again"
    found, inputs = [], {}
    for got, answer in zip(cases, answers, strict=True):
        if got.text in ("a", "b", "c"):
            inputs.setdefault(got.group, {}).setdefault(got.text, values(answer))
        name = f"{got.group}: {got.text}"
        if got.type != answer.type:
            found.append(f"{name} is {got.type}, and {answer.type} on a GPU")
        elif len(wrong := np.flatnonzero(~agrees(got, answer))):
            examples = [
                f"{' '.join(f'{key}={value[i]!s}' for key, value in inputs[got.group].items())}"
                f" gives {values(got)[i]!s}, not {values(answer)[i]!s}"
                for i in wrong[:5]
            ]
            found.append(f"{name} ({got.type}) differs in {len(wrong)}: {'; '.join(examples)}")
    return found
