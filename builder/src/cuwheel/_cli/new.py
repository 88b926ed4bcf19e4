"""`cuwheel new`: a small working project, filled in from the files in `template`."""

import json
import keyword
import os
import re
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cuwheel._cli.text import printable
from cuwheel._messages import UserError, say, warn

_TEMPLATE = Path(__file__).resolve().with_name("template")
_PACKAGE = _TEMPLATE.parents[1]

# The templates lie flat, under names that git, ruff, pytest and setuptools take no orders from.
_LAYOUT = {
    "project.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "release.yml": ".github/workflows/release.yml",
    "test.yml": ".github/workflows/test.yml",
    "saxpy.h": "csrc/saxpy.h",
    "bindings.cpp": "csrc/bindings.cpp",
    "saxpy.cu": "cuda/saxpy.cu",
    "__init__.py": "python/{}/__init__.py",
    "_core.pyi": "python/{}/_core.pyi",
    "py.typed": "python/{}/py.typed",
    "tests.py": "tests/test_saxpy.py",
}
# What the project builds or tests with.
_TAKEN = r"build|cuwheel|ninja|numpy|packaging|pefile|pip|pybind11|pytest|setuptools|tests?"
_DEVICES = r"aux|con|nul|prn|(com|lpt)[1-9]"


def create(folder: Path) -> str:
    """Write the project, and return its name."""
    package = _package_name(os.path.basename(os.path.abspath(folder)) or folder.name)
    url = _origin()
    requires = [f"cuwheel @ {url}"] if url else _own_requirements()
    words = {
        "@PROJECT@": package.replace("_", "-"),
        "@PACKAGE@": package,
        # The Python files import their package by this name, so that mypy can check them.
        "cuwheel._cli.template": package,
        '"@REQUIRES@"': ",\n  ".join(json.dumps(r, ensure_ascii=False) for r in requires),
    }
    files = {}
    if not url:
        # The bare name would install whatever someone else has published under it.
        backend = 'build-backend = "cuwheel.backend"'
        words[backend] = f'{backend}\nbackend-path = ["."]   # cuwheel/ is a copy of the builder'
        files = _own_files()
    placeholder = re.compile("|".join(map(re.escape, words)))
    for source, name in _LAYOUT.items():
        text = (_TEMPLATE / source).read_text(encoding="utf-8")
        files[name.format(package)] = placeholder.sub(lambda match: words[match[0]], text).encode()
    _write(folder, files)

    fix = 'name it in build-system.requires as "cuwheel @ git+URL#subdirectory=builder"'
    if not url:
        say(
            "note: cuwheel is not on PyPI, and this one has no source that pip could fetch again, "
            "so the project builds with its own copy, in cuwheel/. To do without that, "
            f"{fix}, and remove the copy, backend-path and MANIFEST.in."
        )
    elif re.match(r"(\w+\+)?file:", url):
        warn(
            f"the project takes cuwheel from {printable(url)}, which CI and other machines cannot "
            f"see. Before a release, {fix}."
        )
    return words["@PROJECT@"]


def _package_name(folder_name: str) -> str:
    name = re.sub(r"[\W_]+", "_", folder_name).strip("_").lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        fault = "must start with a letter, and have ASCII letters only"
    elif keyword.iskeyword(name) or name in sys.stdlib_module_names or re.fullmatch(_TAKEN, name):
        fault = "is taken by Python or by something that the project uses"
    elif sys.platform == "win32" and re.fullmatch(_DEVICES, name):
        fault = "is the name of a device on Windows"
    else:
        return name
    raise UserError(
        f"The package is named after its folder, and {folder_name!r} {fault}. "
        "Give a folder such as my-kernels; you can rename it afterwards."
    )


def _origin() -> str | None:
    """The URL from which pip can install this cuwheel again, if there is one."""
    project = _PACKAGE.parents[1] / "pyproject.toml"
    if project.is_file() and b'\nname = "cuwheel"' in project.read_bytes():
        return project.parent.as_uri()  # A checkout, whether installed as editable or not at all.
    try:
        origin = json.loads(metadata.distribution("cuwheel").read_text("direct_url.json") or "")
        url: str = origin["url"]
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return None
    if url.startswith("file:") and not os.path.exists(_path(url)):
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return url


def _path(url: str) -> str:
    path = unquote(urlsplit(url).path)
    return path.lstrip("/") if sys.platform == "win32" else path


def _own_requirements() -> list[str]:
    try:
        return metadata.requires("cuwheel") or []
    except metadata.PackageNotFoundError:
        raise UserError(
            f"The cuwheel in {_PACKAGE} is neither installed nor part of a checkout, so a project "
            "could not require it. Install the builder folder of a checkout with pip, and use that."
        ) from None


def _own_files() -> dict[str, bytes]:
    licence = metadata.distribution("cuwheel").read_text("licenses/LICENSE") or ""
    return {
        "MANIFEST.in": b"graft cuwheel\nglobal-exclude *.pyc\n",
        "cuwheel/LICENSE": licence.encode(),
        **{
            f"cuwheel/{path.relative_to(_PACKAGE)}": path.read_bytes()
            for path in _PACKAGE.rglob("*")
            if path.is_file() and path.suffix != ".pyc"
        },
    }


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """Nothing is written unless every file has room."""
    for name in files:
        for path in (folder / name, *(folder / name).parents):
            if os.path.lexists(path) and (path == folder / name or not path.is_dir()):
                raise UserError(f"{path} exists, and is left as it is. Give a new or empty folder.")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with open(folder / name, "xb") as file:
            file.write(data)
