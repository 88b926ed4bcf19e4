"""What an editable install notes, so that an import can repeat its build."""

import marshal
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cuwheel._build.builder import Builder
from cuwheel._build.kept_requirements import is_temporary, keep
from cuwheel._config.settings import FIELDS
from cuwheel._config.target import Target
from cuwheel._paths import comparable
from cuwheel._run.task_key import NVCC_READS
from cuwheel._runtime import rebuild
from cuwheel._wheel import watched
from cuwheel._wheel.record import RECORD, read_record

_ALIASES = [alias for spec in FIELDS.values() for alias in spec.metadata["aliases"]]
VARIABLES = re.compile(
    r"CUWHEEL_(?!BACKEND|VERBOSE|JOBS).*|NVCC_.*|(C|CPP|CXX|LD)FLAGS|CC|PATH|CONDA_PREFIX"
    r"|CPATH|C(PLUS)?_INCLUDE_PATH|LIBRARY_PATH|LD_RUN_PATH|CUDA_VISIBLE_DEVICES|"
    r"CL|_CL_|LINK|_LINK_|INCLUDE|LIB|LIBPATH|DISTUTILS_USE_SDK|VSCMD_.*|(VS|VC|VCTOOLS)INSTALLDIR|"
    + "|".join([NVCC_READS.pattern, *_ALIASES])
)
"""A rebuild has the install's values of these, whatever the importing process has."""

_LOAD = "\n_loaded = _load()\n"
_PACKAGE = Path(rebuild.__file__).parents[1]


def describe_install(config: Mapping[str, object], build_base: str) -> dict[str, Any]:
    """`config` is from `-C`."""
    # With backend-path, cuwheel is not on sys.path.
    path = [*filter(None, map(str, sys.path)), str(_PACKAGE.parent)]
    variables = {name: value for name, value in os.environ.items() if VARIABLES.fullmatch(name)}
    if kept := keep(build_base, path):
        path = list(map(kept.moved, path))
        variables = {name: kept.moved(value) for name, value in variables.items()}
    return {
        "config": dict(config),
        "variables": variables,
        "python": sys.version,
        "path": path,
        "kept": kept.copy if kept else None,
    }


def add_to_loader(folder: Path) -> list[Path]:
    """Make a module's loader check its sources first. Returns the new files."""
    loader, part = folder / "__init__.py", folder / "_cuwheel_rebuild.py"
    hooked = f'\n_part("rebuild").refresh(_BUILD){_LOAD}'
    loader.write_text(loader.read_text(encoding="utf-8").replace(_LOAD, hooked), encoding="utf-8")
    part.write_bytes(Path(rebuild.__file__).read_bytes())
    return [part]


def write_states(
    places: Sequence[Path],
    install: Mapping[str, Any],
    direct: tuple[str, bytes] | None,
    builder: Builder,
    targets: Sequence[Target],
    began: int,
) -> None:
    """Into the modules' folders among the sources. It vouches for their files, so it goes last."""
    kept = install["kept"]
    read = [path for path in builder.read if not is_temporary(path)]
    if kept:
        read = [path for path in read if not comparable(path).startswith(comparable(kept))]
    toolkit = builder.toolchain.toolkit
    earlier = next(filter(None, map(rebuild.read_state, map(str, places))), {})
    state = watched.snapshot(
        targets, read, [toolkit.root] if toolkit else [], began, earlier.get("rewritten", {})
    )
    nvcc = toolkit.nvcc.path if toolkit and not is_temporary(toolkit.nvcc.path) else None
    state |= {"install": install, "direct": direct, "nvcc": nvcc}
    for place in places:
        # On Windows the current folder may be reached through a link, or a substituted drive.
        state["root"] = os.path.relpath(os.path.realpath(os.curdir), os.path.realpath(place))
        state["record"] = read_record((place / RECORD).read_bytes())
        partial = place / f".{rebuild.STATE}.partial"
        partial.write_bytes(rebuild.STATE_HEADER + marshal.dumps(state))
        partial.replace(place / rebuild.STATE)
