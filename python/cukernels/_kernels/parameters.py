"""What a kernel's declaration says of its parameters."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

ANY_INT32 = "a 32-bit integer"  # PTX calls an int a .u32 too.
_FLOATS = {"__half": "f2", "float": "f4", "double": "f8"}
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_QUALIFIERS = {"const", "volatile", "restrict", "__restrict", "__restrict__"}
_VECTOR = re.compile(r"(u?)(char|short|int|long|longlong|__half|float|double)[1-4]")
_PTX_ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)")
# Other types of PTX say too little: a pointer is a .u64, and a .b32 may be a float.
_PTX_TYPES = {".f32": "float", ".f64": "double", ".u32": ANY_INT32, ".s32": ANY_INT32}


class Parameter(NamedTuple):
    label: str  # Such as "argument 1 of saxpy".
    size: int | None  # Drivers before 12.4 cannot tell.
    declared: str = ""
    is_pointer: bool = False
    dtype: np.dtype[Any] | None = None  # Its own, or its target's. None if any may be right.
    is_vector: bool = False  # Such as float4*, through which kernels also move other types.

    @property
    def may_be_written(self) -> bool:
        """A const counts unless it is a template's argument's, or an inner pointer's target's."""
        outside_templates = re.sub(r"<.*>", " ", self.declared)
        return self.is_pointer and not re.search(r"\bconst\b[^*]*\*[^*]*$", outside_templates)


def split_declaration(declaration: str) -> tuple[str, list[str] | None]:
    """From "void f<int>(int*, float)" to "void f<int>" and its types; None for a bare name."""
    if not declaration.endswith(")"):
        return declaration, None
    types: list[str] = []
    depth, angles, end = 0, 0, len(declaration) - 1
    for at in reversed(range(len(declaration))):
        letter = declaration[at]
        depth += (letter == ")") - (letter == "(")
        angles += (letter == ">") - (letter == "<")
        if depth == 0 or (depth, angles, letter) == (1, 0, ","):
            types.insert(0, declaration[at + 1 : end].strip())
            end = at
        if depth == 0:
            return declaration[:at], [text for text in types if text]
    return declaration, None


def types_in_ptx(image: bytes) -> dict[str, list[str]]:
    """For each entry of PTX, the types of its parameters, with "" for those that it hides."""
    if b"\0" in image:
        return {}
    entries = _PTX_ENTRY.findall(re.sub(r"//.*", "", image.decode(errors="replace")))
    return {
        symbol: [_PTX_TYPES.get(kind, "") for kind in re.findall(r"\.param\s*(\.\w+)", parameters)]
        for symbol, parameters in entries
    }


def _number_type(words: list[str]) -> np.dtype[Any] | None:
    """Compilers differ in the order of the words, as in "long unsigned int"."""
    name = " ".join(words)
    if name in ("bool", *_FLOATS):
        return np.dtype(_FLOATS.get(name, name))
    if not words or not _INTEGER_WORDS.issuperset(words):
        return None
    code = "b" if "char" in words else "h" if "short" in words else "ilq"[words.count("long")]
    return np.dtype(code.upper() if "unsigned" in words else code)


def _parameter(label: str, size: int | None, declared: str) -> Parameter:
    if declared == ANY_INT32:
        return Parameter(label, 4, declared, dtype=np.dtype(np.int32))
    words = [word for word in re.findall(r"\w+|\S", declared) if word not in _QUALIFIERS]
    if words[-1:] != ["*"]:
        dtype = _number_type(words)
        return Parameter(
            label, size if dtype is None else size or dtype.itemsize, declared, dtype=dtype
        )
    target = words[:-1]
    if vector := _VECTOR.fullmatch(" ".join(target)):
        target = ["long", "long"] if vector[2] == "longlong" else [vector[2]]
    # C++ lets any memory be read as bytes.
    dtype = None if "char" in target else _number_type(target)
    return Parameter(label, size or np.dtype(np.intp).itemsize, declared, True, dtype, bool(vector))


def describe(
    kernel: str, sizes: Sequence[int] | None, types: Sequence[str] | None
) -> list[Parameter] | None:
    """Return the parameters, or None if not even their number is known."""
    if sizes is not None and (types is None or len(types) != len(sizes)):
        types = [""] * len(sizes)
    if types is None:
        return None
    return [
        _parameter(f"argument {at} of {kernel}", None if sizes is None else sizes[at], declared)
        for at, declared in enumerate(types)
    ]
