"""The symbols in MSVC's objects, and the commands that edit them."""

import re
import sys
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from cuwheel._binary import coff
from cuwheel._config.target import Target
from cuwheel._tasks import Command

_EDITOR = (sys.executable, "-I", "-S", coff.__file__)
# Not C++, nor what the compilers generate.
_C_NAME = re.compile(r"(?!hostRef|fatbinData)[A-Za-z]\w*")


def drop_device_code(original: str, copy: str) -> Command:
    return (*_EDITOR, "drop-device-code", original, copy)


def localise(variables: Collection[str], original: str, copy: str) -> Command:
    return (*_EDITOR, "localise", original, copy, *sorted(placeholders(original, variables)))


def placeholders(path: str, variables: Collection[str]) -> dict[str, str]:
    """Each symbol of an object that stands for one of these device variables, with its variable.

    Device code has the names that Linux would, and the host's are Microsoft's, which hold a type.
    """
    wanted = {_decorated(name): name for name in variables}
    data = [each.name for each in _definitions(path) if not each.is_function]
    stems = {name: name.partition("@@3")[0] if name[0] == "?" else f"?{name}" for name in data}
    return {name: wanted[stem] for name, stem in stems.items() if stem in wanted}


def _decorated(name: str) -> str:
    """`?x@ns` for `_ZN2ns1xE`."""
    if not name.startswith("_ZN"):
        return f"?{name}"
    parts, rest = [], name[3:]
    while match := re.match(r"\d+", rest):
        end = match.end() + int(match[0])
        parts.append(rest[match.end() : end])
        rest = rest[end:]
    return "?" + "@".join(reversed(parts))


def binary_name(target: Target) -> str:
    """A DLL records the name that it was linked under."""
    return target.file_name if target.kind == "library" else f"{target.short_name}.pyd"


def exports(target: Target, objects: Iterable[str], machine: str) -> list[str]:
    """Values for /EXPORT, which knows no patterns, and must be told what is not a function."""
    defined = {
        # 32-bit C names have an underscore, which /EXPORT adds itself.
        each.name.removeprefix("_") if machine == "i386" else each.name: each
        for path in objects
        for each in _definitions(path)
    }
    own = [name for name, each in defined.items() if not each.is_inline]
    patterns = list(target.export_symbols)
    if target.kind == "module":
        inits = [name for name in own if name.startswith(("PyInit", "PyModExport"))]
        patterns += inits
        # It may be in a static library. A framework's operators require none.
        if not inits and not target.framework:
            patterns.append(_init_function(target.short_name))
    elif not patterns:
        patterns = list(filter(_C_NAME.fullmatch, own))
    names = []
    for pattern in patterns:
        is_wild = "*" in pattern or "?" in pattern
        names += [name for name in own if fnmatchcase(name, pattern)] if is_wild else [pattern]
    is_data = {name for name, each in defined.items() if not each.is_function}
    return [f"{name},DATA" if name in is_data else name for name in sorted(set(names))]


def _init_function(module: str) -> str:
    if module.isascii():
        return f"PyInit_{module}"
    return "PyInitU_" + module.encode("punycode").decode().replace("-", "_")


def _definitions(path: str) -> list[coff.Definition]:
    try:
        return list(coff.Object(Path(path).read_bytes()).definitions())
    except ValueError:
        return []  # With /GL, only the linker can read it.
