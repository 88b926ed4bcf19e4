"""Checking that a binary defines what it must, and that something defines what it uses."""

import contextlib
import importlib.util
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from cuwheel._binary import elf
from cuwheel._binary.reading import FormatError
from cuwheel._config.target import Target
from cuwheel._messages import UserError, warn
from cuwheel._plan.context import TargetContext
from cuwheel._plan.link import library_folders
from cuwheel._process import ToolError, ask

_INTERPRETERS_OWN = re.compile(r"_?Py|__(a|t|ub|l|m)san_|__sanitizer_")
_LISTED = 10


def check_symbols(name: str, binary: elf.Binary, backend: str, context: TargetContext) -> None:
    target, toolkit = context.target, context.build.toolchain.toolkit
    inits = {f"{prefix}_{target.short_name}" for prefix in ("PyInit", "PyModExport")}
    if target.kind == "module" and target.short_name.isascii() and not inits & binary.exported:
        found = ", ".join(sorted(s for s in binary.exported if s.startswith("PyInit"))) or "none"
        raise UserError(
            f"{name} does not define PyInit_{target.short_name} (it has: {found}). Give the module "
            f"that name, as in PYBIND11_MODULE({target.short_name}, m), in a source of this build."
        )
    if absent := [
        s for s in target.export_symbols if s.isidentifier() and s not in binary.exported
    ]:
        warn(f'{name} does not define {", ".join(absent)} of export-symbols. Is it extern "C"?')
    missing = {symbol for symbol in binary.unbound if not _INTERPRETERS_OWN.match(symbol)}
    if "libcuda.so.1" in binary.needed and toolkit:
        headers = [Path(folder, "cuda.h") for folder in toolkit.include_dirs]
        declared = "".join(path.read_text(errors="replace") for path in headers if path.exists())
        missing = {
            s for s in missing if not (re.match("cu[A-Z]", s) and s.partition("_")[0] in declared)
        }
    for library in _libraries(binary, context) if missing else ():
        missing -= library.exported
        if not missing:
            break
    if missing:
        raise UserError(
            f"{name} uses what nothing defines, and would not import:{listed(missing)}"
            + f"\nDefine each in sources or {backend}-sources, or add its library to libraries"
            + (" or cuda-libraries." if backend == "cuda" else ".")
        )


def listed(symbols: Collection[str]) -> str:
    """The first few as C++ spells them, each on a new line."""
    names = sorted(symbols)[:_LISTED]
    with contextlib.suppress(ToolError):
        names = ask("c++filt", *names).splitlines()
    if len(symbols) > _LISTED:
        names.append(f"and {len(symbols) - _LISTED} more")
    return "".join(f"\n  {name}" for name in names)


def _libraries(binary: elf.Binary, context: TargetContext) -> Iterator[elf.Binary]:
    """Those that are loaded with the binary, directly or not."""
    folders = library_folders(context)
    preloaded = {path.name: str(path) for path in _preloaded_files(context.target)}
    pending, seen = [*binary.needed, *preloaded], set()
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


def _preloaded_files(target: Target) -> Iterator[Path]:
    for module in target.preload:
        if spec := importlib.util.find_spec(module.partition(".")[0]):
            for folder in spec.submodule_search_locations or ():
                yield from Path(folder).rglob("*.so*")
