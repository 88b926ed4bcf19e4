"""What a source's device code defines and uses, from the listings that nvcc's front end leaves.

LTO IR cannot be read, but beside it cicc writes the same code as flat C with mangled names (*.gpu),
one declaration to a line, and the host code that registers it (*.stub.c).
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

_DECLARATION = re.compile(r"^((?=.*(?:___device__\(|\b__global__ |\b__var_used__ )).*)", re.M)
_ATTRIBUTE = re.compile(r"\b__\w+__\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_FUNCTION_NAME = re.compile(r"([\w$]+)\(")
_VARIABLE_NAME = re.compile(r"([\w$]+)\s*(?:[\[);]|$)")
# Not __attribute__((weak)), which nvcc ignores in device code.
_WEAK = re.compile(r"nv_weak_odr|nv_linkonce_odr|__inline__")
_DISCARDABLE = re.compile(r"\bstatic\b|nv_linkonce_odr")
_WORD = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*)(\(?)")
_FUNCTION_TYPE = re.compile(r"\(\*[\w$* ]*(?:\[\d*\])*\)\(|^typedef [^{\n]*\w\(", re.M)
_ASSEMBLY = re.compile(r'\b__asm(?:__)?(?: volatile)?\(((?:\s*"(?:\\.|[^"\\])*")+)')
_REGISTERED = re.compile(
    r"__cudaRegisterEntry\(.*?, ([\w$]+), \(?-?\d+\w*\)?\);"
    r"|__cudaRegister(?:Managed)?Variable\(\w+, __shadow_var\(([\w$]+),"
)


@dataclass(frozen=True)
class Symbols:
    """Over all of a source's architectures. Only `registered` holds names local to the file."""

    known: bool = True
    """False if the toolkit left no listing."""
    defined: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    """Those of `defined` that are no functions."""
    weak: frozenset[str] = frozenset()
    """Definitions that other files may repeat: inline ones, and instances of templates."""
    weak_variables: frozenset[str] = frozenset()
    """Those of `weak` that can be written."""
    weak_kernels: frozenset[str] = frozenset()
    needed: frozenset[str] = frozenset()
    needed_variables: frozenset[str] = frozenset()
    in_assembly: frozenset[str] = frozenset()
    """Every word of its inline PTX."""
    takes_addresses: bool = False
    """Of device functions, as a table of virtual functions does."""
    has_function_pointers: bool = False
    registered: frozenset[str] = frozenset()
    """Kernels and variables that the host code registers, and that every architecture has."""


def summarise(folder: Path) -> Symbols:
    """Of the listings in a source's folder."""
    listings = {path.read_text(encoding="latin-1") for path in folder.glob("*.gpu")}
    if not listings:
        return Symbols(known=False)
    parts = list(map(read_listing, listings))
    merged: dict[str, Any] = {}
    for name, value in vars(parts[0]).items():
        values = [getattr(part, name) for part in parts]
        merged[name] = any(values) if isinstance(value, bool) else value.union(*values)
    stubs = [registered(path.read_text(encoding="latin-1")) for path in folder.glob("*.stub.c")]
    if stubs:
        merged["registered"] = frozenset.intersection(*stubs)
    return Symbols(**merged)


def registered(stub: str) -> frozenset[str]:
    return frozenset(kernel or variable for kernel, variable in _REGISTERED.findall(stub))


def read_listing(text: str) -> Symbols:
    text = re.sub(r"(?m)^#.*\n", "", text)
    kinds: dict[str, set[str]] = defaultdict(set)
    mentions: dict[str, set[tuple[str, str]]] = defaultdict(set)
    parts = _DECLARATION.split(text)
    for line, body in zip(parts[1::2], parts[2::2], strict=True):
        head, _, initialiser = line.partition(" = ")
        if "__device_builtin__" not in head and "__shared__" not in head:
            name, found = _classify(head)
            mentions[name].update(_words(f"{initialiser}\n{body}"))
            for kind in found:
                kinds[kind].add(name)
    # The listing also has the inline functions that only host code calls.
    words = _reached(kinds["kept"], mentions)
    needed = (kinds["declared"] & {word for word, _ in words}) - kinds["defined"] - kinds["weak"]
    assembly = " ".join(_ASSEMBLY.findall(text)).replace("\\n", " ").replace("\\t", " ")
    return Symbols(
        defined=frozenset(kinds["defined"]),
        variables=frozenset(kinds["defined"] & kinds["variable"]),
        weak=frozenset(kinds["weak"]),
        weak_variables=frozenset(kinds["weak"] & kinds["variable"] - kinds["constant"]),
        weak_kernels=frozenset(kinds["weak"] & kinds["kernel"]),
        needed=frozenset(needed),
        needed_variables=frozenset(needed & kinds["variable"]),
        in_assembly=frozenset(word for word, _ in _WORD.findall(assembly)),
        takes_addresses=any(word in kinds["function"] and not call for word, call in words),
        has_function_pointers=bool(_FUNCTION_TYPE.search(text)),
    )


def _reached(roots: set[str], mentions: Mapping[str, set[tuple[str, str]]]) -> set[tuple[str, str]]:
    """Each word that those definitions lead to, with the "(" that follows it, if any."""
    words: set[tuple[str, str]] = set()
    seen, pending = set(roots), list(roots)
    while pending:
        own = mentions[pending.pop()]
        words |= own
        further = {word for word, _ in own if word in mentions} - seen
        seen |= further
        pending += further
    return words


# A source's architectures have most declarations in common.
@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(_WORD.findall(text))


@lru_cache(maxsize=4096)
def _classify(head: str) -> tuple[str, Iterable[str]]:
    """The name that a line declares, and what it is."""
    bare = _ATTRIBUTE.sub("", head)
    if "__global__" in head:
        kinds = ["kernel"]
    elif "___device__(" in head:
        kinds = ["function"]
    else:
        kinds = ["variable"]
    is_variable = kinds == ["variable"]
    match = (_VARIABLE_NAME if is_variable else _FUNCTION_NAME).search(bare)
    if not match:
        return "", ()
    if is_variable and re.search(r"\bconst\b[^*]*$", bare[: match.start()]):
        kinds.append("constant")
    if not re.search(r"\bstatic\b", head):
        only_declares = re.search(r"\bextern\b", head) if is_variable else head.rstrip()[-1] == ";"
        if only_declares:
            kinds.append("declared")
        else:
            kinds.append("weak" if _WEAK.search(head) else "defined")
    # Another file, or the host, may use these.
    if "function" not in kinds or not (_DISCARDABLE.search(head) or "declared" in kinds):
        kinds.append("kept")
    return match[1], kinds


def save_symbols(symbols: Symbols, path: Path) -> None:
    path.write_text(json.dumps(vars(symbols), default=sorted), encoding="ascii")


def load_symbols(path: Path) -> Symbols:
    values = json.loads(path.read_bytes())
    values.update((name, frozenset(v)) for name, v in values.items() if isinstance(v, list))
    return Symbols(**values)
