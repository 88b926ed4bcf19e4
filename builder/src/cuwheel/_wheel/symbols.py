"""Checking that a binary defines what it must, and that something defines what it uses."""

import contextlib
import importlib.util
import json
import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from cuwheel._binary import elf
from cuwheel._binary.binary import Binary
from cuwheel._binary.reading import FormatError
from cuwheel._config.target import Target
from cuwheel._messages import UserError, warn
from cuwheel._plan.context import TargetContext
from cuwheel._plan.link import library_folders
from cuwheel._process import ToolError, ask, temporary_folder

_INTERPRETERS_OWN = re.compile(r"_?Py|__(a|t|ub|l|m)san_|__sanitizer_")
_LISTED = 10
_LOOK_UP = Path(__file__).with_name("look_up.py")


def check_exports(name: str, binary: Binary, target: Target) -> None:
    inits = {f"{prefix}_{target.short_name}" for prefix in ("PyInit", "PyModExport")}
    # A framework's operators register themselves, so the loader can do without one.
    needs_init = target.kind == "module" and (has_init(binary) or not target.framework)
    if needs_init and target.short_name.isascii() and not inits & binary.exported:
        found = ", ".join(sorted(s for s in binary.exported if s.startswith("PyInit"))) or "none"
        raise UserError(
            f"{name} does not define PyInit_{target.short_name} (it has: {found}). Give the module "
            f"that name, as in PYBIND11_MODULE({target.short_name}, m), in a source of this build."
        )
    if absent := [
        s for s in target.export_symbols if s.isidentifier() and s not in binary.exported
    ]:
        warn(f'{name} does not define {", ".join(absent)} of export-symbols. Is it extern "C"?')


def check_defined(name: str, binary: Binary, backend: str, context: TargetContext) -> None:
    """Of a Linux binary. A linker for Windows leaves nothing undefined."""
    target, toolkit = context.target, context.build.toolchain.toolkit
    missing = {symbol for symbol in binary.unbound if not _INTERPRETERS_OWN.match(symbol)}
    if "libcuda.so.1" in binary.needed and toolkit:
        headers = [Path(folder, "cuda.h") for folder in toolkit.include_dirs]
        declared = "".join(path.read_text(errors="replace") for path in headers if path.exists())
        missing = {
            s for s in missing if not (re.match("cu[A-Z]", s) and s.partition("_")[0] in declared)
        }
    missing = undefined(missing, binary, context)
    fix = f"Define each in sources or {backend}-sources, or add its library to libraries"
    fix += " or cuda-libraries." if backend == "cuda" else "."
    if missing and target.preload:
        holders = _holders(missing, target)
        try:
            missing = _not_global(missing, target.preload)
        except ToolError as error:
            # It may require a GPU, or be a part of this project.
            missing = missing.difference(*holders.values())
            if holders:
                warn(
                    f"{name} uses {', '.join(path.name for path in holders)} without linking it, "
                    "and imports only if a preload module loads that with RTLD_GLOBAL. This "
                    f"could not be checked: {error}"
                )
        unlinked = [path for path, symbols in holders.items() if symbols & missing]
        if unlinked:
            fixes = "\n".join(map(_how_to_link, unlinked))
            fix = f"{fix}\n{fixes}" if missing.difference(*holders.values()) else fixes
    if missing:
        raise UserError(
            f"{name} uses what nothing defines, and would not import:{listed(missing)}\n{fix}"
        )


def has_init(binary: Binary) -> bool:
    """Whether it is a Python module, of whatever name."""
    return any(symbol.startswith(("PyInit", "PyModExport")) for symbol in binary.exported)


def undefined(symbols: set[str], binary: Binary, context: TargetContext) -> set[str]:
    """Those that none of the binary's libraries defines."""
    for library in _libraries(binary, context) if symbols else ():
        symbols = symbols - library.exported
        if not symbols:
            break
    return symbols


def listed(symbols: Collection[str]) -> str:
    """The first few as C++ spells them, each on a new line."""
    names = sorted(symbols)[:_LISTED]
    with contextlib.suppress(ToolError):
        names = ask("c++filt", *names).splitlines()
    if len(symbols) > _LISTED:
        names.append(f"and {len(symbols) - _LISTED} more")
    return "".join(f"\n  {name}" for name in names)


def _libraries(binary: Binary, context: TargetContext) -> Iterator[Binary]:
    """Those that are loaded with the binary, directly or not."""
    folders = library_folders(context)
    preloaded = {path.name: str(path) for path in _preloaded_files(context.target)}
    pending, seen = list(binary.needed), set()
    while pending:
        name = pending.pop(0)
        if name in seen:
            continue
        seen.add(name)
        # The file that the linker read may lack the version in the name that it recorded.
        names = (name, re.sub(r"(?<=\.so)\..*", "", name))
        paths = [os.path.join(folder, n) for n in names for folder in folders]
        path = next(filter(os.path.isfile, paths), None) or preloaded.get(name)
        if path := path or context.host.find_file(name):
            # What looks like a library may be a linker script.
            with open(path, "rb") as file, contextlib.suppress(FormatError):
                library = elf.read(file)
                pending += library.needed
                yield library


def _holders(symbols: set[str], target: Target) -> dict[Path, frozenset[str]]:
    """The libraries of the preloaded packages that define some of `symbols`."""
    found = {}
    for path in sorted(set(_preloaded_files(target))):
        if not symbols:
            break
        with contextlib.suppress(OSError, FormatError), open(path, "rb") as file:
            if defined := elf.read(file).exported & symbols:
                found[path] = defined
                symbols = symbols - defined
    return found


def _not_global(symbols: set[str], modules: Sequence[str]) -> set[str]:
    """Those that a module cannot bind to, even after `modules` are imported. Raises ToolError."""
    question = json.dumps([list(map(str, sys.path)), modules, sorted(symbols)])
    with tempfile.NamedTemporaryFile("w+", dir=temporary_folder()) as file:
        file.write(question)
        file.flush()
        ask(sys.executable, "-B", str(_LOOK_UP), file.name)
        answer = Path(file.name).read_text()
    if answer == question:
        raise ToolError("importing it ends the process")
    return set(json.loads(answer))


def _how_to_link(library: Path) -> str:
    plain = re.fullmatch(r"lib(.+)\.so", library.name)
    return (
        f"{library.name} has what is missing, but preload does not make its symbols global. Add "
        f'"{plain[1] if plain else f":{library.name}"}" to libraries, and {library.parent} to '
        "library-dirs."
    )


def _preloaded_files(target: Target) -> Iterator[Path]:
    for module in target.preload:
        if spec := importlib.util.find_spec(module.partition(".")[0]):
            for folder in spec.submodule_search_locations or ():
                yield from Path(folder).rglob("*.so*")
