"""What a source's device code defines and uses, from its LLVM IR.

A step of the build runs this in a bare Python, so it imports only the standard library.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cuwheel._binary.device_symbols import Symbols, save_symbols

_NAME = r'"?([\w$.]+)"?'
_FUNCTION = re.compile(rf"^(define|declare) ([^@\n]*)@{_NAME}\(", re.M)
_VARIABLE = re.compile(rf"^@{_NAME} = (.*?)\b(global|constant) ", re.M)
_LOCAL = re.compile(r"\b(internal|private|appending|available_externally)\b|addrspace\(3\)")
_WEAK = re.compile(r"\b(weak|linkonce)(_odr)?\b")
_KEPT_ALIVE = re.compile(r"^@(llvm\.|__clang_gpu_used).*", re.M)
_ADDRESS = re.compile(rf"\bptr (?:[a-z_]+ )*@{_NAME}(?![\w$.(])")
_INDIRECT_CALL = re.compile(r"\bcall [^@\n]* %[\w.]+\(")
_ASSEMBLY = re.compile(r'\basm [a-z ]*"([^"]*)"')
_STATIC_FOR_HOST = re.compile(r"^@([\w$]+?)(__static__\w+) = ", re.M)


def mend(ir: str) -> str:
    """clang renames a static variable once host code uses it, but not in earlier kernels."""
    for name, suffix in _STATIC_FOR_HOST.findall(ir):
        ir, stale = re.subn(rf"(?m)^@{re.escape(name)} = external .*\n", "", ir)
        if stale:
            ir = re.sub(rf"@{re.escape(name)}(?![\w$.])", f"@{name}{suffix}", ir)
    # It has had its effect, and would keep sources that differ in it from being linked.
    return re.sub(r'(!"nvvm-reflect-ftz", i32) 1', r"\1 0", ir)


def read(ir: str) -> Symbols:
    """`ir` may hold the text of several architectures."""
    kinds: dict[str, set[str]] = defaultdict(set)

    def note(name: str, attributes: str, is_declaration: bool) -> None:
        if not _LOCAL.search(attributes) and not name.startswith("llvm."):
            weak = _WEAK.search(attributes)
            kinds["declared" if is_declaration else "weak" if weak else "defined"].add(name)

    for verb, attributes, name in _FUNCTION.findall(ir):
        note(name, attributes, verb == "declare")
        kinds["kernel" if "ptx_kernel" in attributes else "function"].add(name)
    for name, attributes, kind in _VARIABLE.findall(ir):
        note(name, attributes, attributes.startswith("external "))
        kinds["variable"].add(name)
        if kind == "global" or "externally_initialized" in attributes:
            kinds["writable"].add(name)
    needed = kinds["declared"] - kinds["defined"] - kinds["weak"]
    assembly = re.sub(r"\\\w\w", " ", " ".join(_ASSEMBLY.findall(ir)))
    addresses = _ADDRESS.findall(_KEPT_ALIVE.sub("", ir))
    return Symbols(
        defined=frozenset(kinds["defined"]),
        variables=frozenset(kinds["defined"] & kinds["variable"]),
        weak=frozenset(kinds["weak"]),
        weak_variables=frozenset(kinds["weak"] & kinds["writable"]),
        weak_kernels=frozenset(kinds["weak"] & kinds["kernel"]),
        needed=frozenset(needed),
        needed_variables=frozenset(needed & kinds["variable"]),
        in_assembly=frozenset(re.findall(r"[A-Za-z_][\w$]*", assembly)),
        takes_addresses=not kinds["function"].isdisjoint(addresses),
        has_function_pointers=bool(_INDIRECT_CALL.search(ir)),
    )


def main(output: str, paths: Sequence[str]) -> None:
    texts = []
    for path in map(Path, paths):
        texts.append(mend(path.read_text(encoding="latin-1")))
        path.write_text(texts[-1], encoding="latin-1")
    save_symbols(read("\n".join(texts)), Path(output))
