"""An extension's sources as they lie on the disk: globs expanded, and each file checked."""

import glob
import os
from dataclasses import replace
from typing import Any

from cuwheel._config.target import (
    HEADERS,
    LANGUAGES,
    SOURCE_LISTS,
    Override,
    Target,
    language,
    stem,
)
from cuwheel._messages import UserError
from cuwheel._paths import from_here, with_slashes


def resolve(target: Target) -> Target:
    """Expand the globs, and make paths inside the project (the current folder) relative."""
    changes: dict[str, Any] = {key: _expand(target, key) for key in (*SOURCE_LISTS, "depends")}
    for key in ("include_dirs", "library_dirs", "extra_objects"):
        changes[key] = tuple(map(relative, getattr(target, key)))
    target = replace(target, **changes)
    target = replace(target, override=tuple(_match(each, target) for each in target.override))
    if not target.sources_for("cuda"):
        raise UserError(f"{target.name} has no sources. List them in sources or cuda-sources.")
    for source in target.cpu_sources:
        if language(source) == "cuda":
            raise UserError(f"{target.name} has {source} in cpu-sources. Move it to cuda-sources.")
    if target.cpu == "emulate":
        _check_stand_ins(target)
    if target.is_kernel_file:
        for source in target.sources:
            if language(source) != "cuda":
                raise UserError(
                    f"The kernel {target.name} has {source}, but accepts .cu files only."
                )
        target = replace(target, rdc=len(target.sources) > 1)
    return target


def _match(override: Override, target: Target) -> Override:
    own = {os.path.abspath(source): source for source in target.all_sources}
    found = []
    for pattern in override.sources:
        paths = [pattern, *sorted(glob.glob(pattern, recursive=True))]
        if not (matches := [own[p] for p in map(os.path.abspath, paths) if p in own]):
            raise UserError(
                f"{pattern!r} in an override of {target.name} matches none of its sources. An "
                "override adds no file: list it in sources or cuda-sources too."
            )
        found += matches
    return replace(override, sources=tuple(dict.fromkeys(found)))


def _check_stand_ins(target: Target) -> None:
    for name in dict.fromkeys(map(stem, target.cpu_sources)):
        stand_ins = [source for source in target.cpu_sources if stem(source) == name]
        originals = [source for source in target.cuda_only if stem(source) == name]
        if originals and len(stand_ins) + len(originals) > 2:
            raise UserError(
                f"In {target.name}, it is ambiguous whether {' or '.join(stand_ins)} stands in for "
                f"{' or '.join(originals)}. Rename files so that only one pair has the stem {name}."
            )


def _expand(target: Target, key: str) -> tuple[str, ...]:
    where = f"{key.replace('_', '-')} of {target.name}"
    found = []
    for pattern in getattr(target, key):
        literal = os.path.isfile(pattern)
        matches = [pattern] if literal else sorted(glob.glob(pattern, recursive=True))
        files = [path for path in matches if os.path.isfile(path)]
        if not files:
            raise UserError(
                f"{pattern!r} in {where} matches no file. Paths are relative to {os.getcwd()}."
            )
        for path in files:
            if language(path) or key == "depends":
                found.append(relative(path))
            elif not path.lower().endswith(HEADERS):
                raise UserError(f"{path} in {where} is none of {', '.join(LANGUAGES)}.")
    return tuple(dict.fromkeys(found))


def relative(path: str) -> str:
    """The same for every checkout where that is possible, and never mistaken for an option."""
    path = with_slashes(path)
    if "site-packages" not in path and not from_here(path).startswith(os.pardir):
        path = from_here(path)
    return f"./{path}" if path.startswith(("-", "@", "=")) else path
