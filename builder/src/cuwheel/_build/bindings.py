"""What each way of writing bindings needs: headers, nanobind's own source, Cython's translation."""

import importlib.util
import os
import re
import subprocess
import sys
import sysconfig
from dataclasses import replace

from cuwheel._config.includes import Scanner
from cuwheel._config.target import SOURCE_LISTS, Target, language
from cuwheel._messages import UserError

_HEADER_PACKAGES = {"pybind11": ["include"], "numpy": ["_core/include", "core/include"]}


def include_dirs() -> tuple[str, ...]:
    """For every extension."""
    folders = [
        os.path.join(root, place)
        for package, places in _HEADER_PACKAGES.items()
        if (root := _folder(package))
        for place in places
    ]
    folders += [sysconfig.get_path("include"), sysconfig.get_path("platinclude")]
    return tuple(dict.fromkeys(filter(os.path.isdir, folders)))


def _folder(package: str) -> str | None:
    # Found without importing, which for NumPy takes longer than a cached build.
    spec = importlib.util.find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else None


def complete(target: Target, scanner: Scanner, work: str) -> Target:
    """The target with C, C++ and CUDA sources only, and all that they need."""
    for key in SOURCE_LISTS:
        for source in getattr(target, key):
            if language(source) == "cython":
                made = _cythonize(target, source, work)
                sources = tuple(made if s == source else s for s in getattr(target, key))
                override = tuple(
                    replace(each, sources=(*each.sources, made)) if source in each.sources else each
                    for each in target.override
                )
                target = replace(target, override=override)
                folders = (*target.include_dirs, os.path.dirname(source) or os.curdir)
                target = replace(target, include_dirs=folders, **{key: sources})  # type: ignore[arg-type]

    root = _folder("nanobind")
    if root and "nanobind/" in scanner.packages(target.all_sources, target.include_dirs):
        listed = any(os.path.basename(s).startswith("nb_") for s in target.all_sources)
        target = replace(
            target,
            sources=target.sources if listed else (*target.sources, f"{root}/src/nb_combined.cpp"),
            include_dirs=(*target.include_dirs, f"{root}/include", f"{root}/ext/robin_map/include"),
            extra_compile_args=("-fno-strict-aliasing", *target.extra_compile_args),
        )
    return target


def _cythonize(target: Target, source: str, work: str) -> str:
    if not _folder("Cython"):
        raise UserError(f"{source} needs Cython. Add cython to build-system.requires.")
    in_c = target.language == "c"
    stem = re.sub(r"[/\\:]", "_", os.path.splitext(os.path.normpath(source))[0])
    output = f"{work}/cython/{target.name}/{stem}.{'c' if in_c else 'cpp'}"
    os.makedirs(os.path.dirname(output), exist_ok=True)
    command = [sys.executable, "-m", "cython", "-3", "--module-name", target.name, "-o", output]
    if not in_c:
        command.append("--cplus")
    command += [f"-I{folder}" for folder in target.include_dirs]
    done = subprocess.run([*command, source], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UserError(f"building {source} failed:\n{done.stderr.strip()}")
    print(done.stderr, end="", file=sys.stderr)
    return output
