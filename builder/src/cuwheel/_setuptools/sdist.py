"""What an sdist must hold, and what it must not."""

import glob
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cuwheel._config.arguments import INCLUDE_FILES, INCLUDE_FOLDERS, Arguments, paths_in, unpack
from cuwheel._config.includes import Scanner, names_in
from cuwheel._config.sources import relative
from cuwheel._config.target import HEADERS, Override, Target
from cuwheel._messages import warn
from cuwheel._setuptools import single_files
from cuwheel._wheel import loader_folder

# What lies there is installed, and the user of an sdist is expected to have it too.
_SYSTEM = ("/usr/", "/opt/", "/lib/", "/lib64/", "/Library/", "/Applications/")
_INSTALLATIONS = ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")


def source_files(target: Target) -> list[str]:
    """All that either build reads, as far as it lies in the project."""
    return sorted(path for path in _inputs(target) if _is_inside(path) and os.path.isfile(path))


def _inputs(target: Target) -> set[str]:
    """Files, and the include folders."""
    parts: tuple[Target | Override, ...] = (target, *target.override)
    words = [word for part in parts for word in (*part.extra_compile_args, *part.nvcc_args)]
    compiling = unpack([*words, *target.cpu_compile_args])
    linking = unpack([*target.extra_link_args, *target.cpu_link_args])
    searched = _existing([*target.include_dirs, *compiling.values(*INCLUDE_FOLDERS)])
    folders = [folder for folder in searched if _is_inside(folder)]
    patterns = (*target.all_sources, *target.depends)
    listed = [*patterns, *(p for pattern in patterns for p in glob.glob(pattern, recursive=True))]
    defined = [*(macro for part in parts for macro in part.define_macros), *compiling.values("-D")]
    macros = "".join(f"#define {macro}\n" for macro in defined)
    for name in (*compiling.values(*INCLUDE_FILES), *names_in(os.fsencode(macros))):
        if not os.path.isabs(name) or _is_inside(relative(name)):
            listed += [os.path.join(folder, name) for folder in (os.curdir, *folders)]
    found = Scanner().reach(_existing(listed), folders)
    # A macro can name a header, so those near the sources and the include folders go in unasked.
    for folder in {os.path.dirname(path) for path in found if _is_inside(path)}.union(folders):
        depth = "**/*" if folder in folders and folder != os.curdir else "*"
        found.update(str(p) for p in Path(folder).glob(depth) if p.suffix.lower() in HEADERS)
    named = [*target.extra_objects, *_files(compiling), *_files(linking)]
    named += compiling.libraries()
    named += linking.libraries((*target.libraries, *target.cuda_libraries), target.library_dirs)
    return found.union(searched, filter(os.path.isfile, _existing(named)))


def _files(arguments: Arguments) -> list[str]:
    # A macro's value is text, even if a file has that name.
    macros = set(arguments.values("-D"))
    words = [word for word in arguments.words if word.removeprefix("-D") not in macros]
    tools = [path for prefix in arguments.values("-B") for path in glob.glob(f"{prefix}/*")]
    return [*arguments.response_files, *tools, *(p for word in words for p in paths_in(word))]


def _existing(paths: Iterable[str]) -> list[str]:
    return [os.path.normpath(relative(path)) for path in paths if os.path.exists(path)]


def _is_inside(path: str) -> bool:
    return not os.path.isabs(path) and Path(os.path.normpath(path)).parts[:1] != (os.pardir,)


def _warn_of_outside(target: Target) -> None:
    roots = [sys.prefix, sys.base_prefix, *filter(None, map(os.environ.get, _INSTALLATIONS))]
    installed = (*_SYSTEM, *(os.path.join(root, "") for root in roots))
    outside = [
        path
        for path in sorted(_inputs(target))
        if not _is_inside(path)
        and not f"{path}/".startswith(installed)
        and not {"site-packages", "dist-packages"}.intersection(Path(path).parts)
    ]
    if outside:
        warn(
            f"the sdist lacks what {target.name} reads from outside the project: "
            f"{', '.join(outside)}. Move or link it into the project."
        )


class WithoutGeneratedFiles:
    """For sdist: a build in place leaves files among the sources."""

    def make_release_tree(self: Any, base_dir: str, files: list[str]) -> None:
        folders = {Path(name).parent for name in files}
        generated = {path for folder in folders for path in loader_folder.generated(folder)}
        command = self.get_finalized_command("build_ext")
        for target in command._targets():
            _warn_of_outside(target)
            place = command._place(target, None)
            generated.update([place, single_files.receipt(place)])
        kept = [name for name in files if Path(name) not in generated]
        super().make_release_tree(base_dir, kept)  # type: ignore[misc]
