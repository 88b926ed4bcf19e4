"""Rebuilding modules among the sources without setuptools, whose start is a third of a rebuild.

That is right while the table alone describes them, and has not changed.
"""

import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuwheel._build import editable
from cuwheel._build.builder import Builder
from cuwheel._build.settings import load_settings
from cuwheel._cache import own_digest
from cuwheel._config.target import Target
from cuwheel._runtime.rebuild import state_of
from cuwheel._wheel import loader_folder, watched


@dataclass(frozen=True)
class Module:
    target: Target
    place: Path
    """Its folder among the sources."""
    suffix: str


def remembered(project: str, work: str, modules: list[Module]) -> tuple[str, bytes]:
    """For the state's "direct"."""
    # setuptools' own kind of string would import it.
    return own_digest(), pickle.dumps((str(project), work, modules))


def rebuild_directly(state: dict[str, Any]) -> bool:
    """False if it requires setuptools."""
    began = watched.now()
    is_same = all(state_of(name) == state["files"][name] for name in watched.CONFIGURATION)
    if not (is_same and state["direct"] and state["direct"][0] == own_digest()):
        return False
    project, work, modules = pickle.loads(state["direct"][1])
    targets = [module.target for module in modules]
    # A framework's headers and flags are added by the layers above.
    if any(target.framework for target in targets):
        return False
    builder = Builder(load_settings(state["install"]["config"]), work, targets)
    places = []
    for module, product in zip(modules, builder.build(targets, has_changed=True), strict=True):
        if not product.binaries:
            loader_folder.clear(module.place)
            continue
        with tempfile.TemporaryDirectory() as name:
            files = loader_folder.write(Path(name), module.target, product, project, module.suffix)
            files += loader_folder.add_stub(Path(name), module.place.with_suffix(".pyi"))
            loader_folder.put(module.place, files + editable.add_to_loader(Path(name)))
        places.append(module.place)
    editable.write_states(places, state["install"], state["direct"], builder, targets, began)
    return True
