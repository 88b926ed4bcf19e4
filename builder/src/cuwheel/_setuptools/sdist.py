"""What an sdist must hold, and what it must not."""

import glob
import os
from pathlib import Path
from typing import Any

from cuwheel._config.includes import Scanner
from cuwheel._config.sources import relative
from cuwheel._config.target import HEADERS, Target
from cuwheel._wheel import loader_folder


def source_files(target: Target) -> list[str]:
    """The sources of both builds and their headers, as far as they lie in the project."""
    patterns = (*target.all_sources, *target.depends)
    listed = [*patterns, *(p for pattern in patterns for p in glob.glob(pattern, recursive=True))]
    folders = [folder for folder in map(relative, target.include_dirs) if _is_inside(folder)]
    found = Scanner().reach(map(relative, listed), folders)
    # A macro can name a header, so those near the sources and the include folders go in unasked.
    for folder in {os.path.dirname(path) for path in found if _is_inside(path)}.union(folders):
        depth = "**/*" if folder in folders and folder != os.curdir else "*"
        found.update(str(p) for p in Path(folder).glob(depth) if p.suffix.lower() in HEADERS)
    return sorted(filter(_is_inside, found))


def _is_inside(path: str) -> bool:
    return not os.path.isabs(path) and not os.path.normpath(path).startswith(os.pardir)


class WithoutGeneratedFiles:
    """For sdist: a build in place leaves files among the sources."""

    def make_release_tree(self: Any, base_dir: str, files: list[str]) -> None:
        folders = {Path(name).parent for name in files}
        generated = {path for folder in folders for path in loader_folder.generated(folder)}
        command = self.get_finalized_command("build_ext")
        generated.update(command._place(target, None) for target in command._targets())
        kept = [name for name in files if Path(name) not in generated]
        super().make_release_tree(base_dir, kept)  # type: ignore[misc]
