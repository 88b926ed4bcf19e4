"""Python's headers and import libraries for Windows, derived from those of the running Python."""

import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from cuwheel._messages import UserError
from cuwheel._process import ask
from cuwheel._toolchain.host.mingw.compiler import Mingw

_CONFIG = Path(__file__).with_name("pyconfig.h")
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.S)
_DECLARATION = re.compile(r"\bPyAPI_(FUNC|DATA)\s*\([^;]*?\)([^;]*);")
# The first is an attribute.
_NAME = re.compile(r"\b(?!_Py_NO_RETURN\b)_?P[yY]\w+")


def release() -> str:
    """As in the names of Python's files: 311, or 313t without the GIL."""
    threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    return f"3{sys.version_info.minor}{threads}"


def write(host: Mingw, folder: Path) -> None:
    """Fills `folder`/include and `folder`/libs."""
    own, headers = Path(sysconfig.get_path("include")), folder / "include"
    if not (own / "Python.h").exists():
        raise UserError(f"{own} has no Python.h. Install python3-dev or python3-devel.")
    shutil.copytree(own, headers, copy_function=shutil.copyfile, ignore=_not_public)
    shutil.copyfile(_CONFIG, headers / _CONFIG.name)
    macros = [f'CUWHEEL_PYTHON_DLL "python{release()}"']
    if release().endswith("t"):
        macros.append("Py_GIL_DISABLED 1")
    (headers / "cuwheel_python.h").write_text("".join(f"#define {macro}\n" for macro in macros))
    texts = (path.read_text(encoding="latin-1") for path in headers.rglob("*.h"))
    exports = sorted({line for text in texts for line in exports_in(text)})
    for name in ("python3", f"python{release()}"):
        import_library(host, f"{name}.dll", exports, folder / "libs" / f"{name}.lib")


def _not_public(folder: str, names: list[str]) -> list[str]:
    """Other packages put their headers there too, and those are Linux's."""
    kept = ("cpython", "internal")
    return [name for name in names if not name.endswith(".h") and name not in kept]


def exports_in(header: str) -> list[str]:
    """As lines of a .def file. What a header declares for other systems is never asked for."""
    lines: list[str] = []
    for kind, rest in _DECLARATION.findall(_COMMENT.sub("", header)):
        names = _NAME.findall(rest)
        lines += names[:1] if kind == "FUNC" else [f"{name} DATA" for name in names]
    return lines


def import_library(host: Mingw, dll: str, exports: Iterable[str], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    definition = path.with_suffix(".def")
    definition.write_text("\n".join([f"LIBRARY {dll}", "EXPORTS", *exports, ""]))
    ask(host.tool("llvm-dlltool"), "-m", "i386:x86-64", "-d", str(definition), "-l", str(path))
