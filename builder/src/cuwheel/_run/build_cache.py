"""Restoring an unchanged build's binaries at once, without planning or looking up each task.

The plan follows from its contexts alone. If those are the same, and so is every answer that the
tasks' keys and entries got from the disk and the compilers, then each task would be a hit.
"""

import contextlib
import json
import os
from collections.abc import Collection, Mapping, Set
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from cuwheel._cache import Cache, own_digest, sha256
from cuwheel._process import ToolError
from cuwheel._run.presence import Presence
from cuwheel._run.task_cache import TaskCache


class BuildCache:
    """One entry for each `name` in each folder, which the next build replaces."""

    def __init__(self, store: Cache, tasks: TaskCache, name: str, plan_inputs: object) -> None:
        self._store, self._tasks = store, tasks
        self._key = sha256(f"build {os.getcwd()} {name}")
        self._identity = sha256(_spelled([own_digest(), tasks.keys.variables, plan_inputs], {}))

    def restore(self) -> Any:
        """Put the outputs in place, and return what was saved with them. None is a miss."""
        for path, archive in self._store.entries(self._key):
            with contextlib.suppress(Exception):  # A file that is gone, or damage of any kind.
                entry = json.loads(archive.read("entry"))
                if entry["identity"] != self._identity or not self._holds(entry):
                    continue
                outputs = {out: archive.read(str(n)) for n, out in enumerate(entry["outputs"])}
                for output, data in outputs.items():
                    os.makedirs(os.path.dirname(output), exist_ok=True)
                    Path(output).touch(0o777 if output.endswith(".so") else 0o666)
                    Path(output).write_bytes(data)
                self._store.used(path)
                self._tasks.headers.update(entry["files"])
                return entry["result"]
        return None

    def save(self, folders: Collection[str], outputs: Collection[str], result: object) -> None:
        """`folders` are those of all the build's tasks."""
        tasks, searches = self._tasks, self._tasks.searches
        if not searches.tasks.issuperset(folders):
            return
        with contextlib.suppress(OSError, ToolError):
            present = Presence().among(searches.folders, searches.names)
            files = {*tasks.headers, *tasks.keys.digested}
            entry = {
                "identity": self._identity,
                "files": {path: tasks.keys.describe(path) for path in files},
                "answers": tasks.keys.answers(),
                "folders": list(searches.folders),
                "names": list(searches.names),
                "present": sorted(present),
                "absent": list(searches.absent),
                "outputs": list(outputs),
                "result": result,
            }
            # Otherwise, some task may have seen other files than those that are there now.
            if searches.present <= present and not tasks.any_changed(files | present):
                members = {str(n): Path(out).read_bytes() for n, out in enumerate(outputs)}
                members["entry"] = json.dumps(entry).encode()
                self._store.put(self._key, "build", members, compress=False)

    def _holds(self, entry: Mapping[str, Any]) -> bool:
        keys = self._tasks.keys
        return (
            all(keys.is_unchanged(path, *state) for path, state in entry["files"].items())
            and not any(map(os.path.exists, entry["absent"]))
            and sorted(Presence().among(entry["folders"], entry["names"])) == entry["present"]
            and keys.answers_again(entry["answers"])
        )


def _spelled(value: Any, seen: dict[int, str]) -> str:
    """Plain data as text that is the same in every process, which the repr of a set is not."""
    if is_dataclass(value):
        # Hundreds of sources share one recipe.
        if id(value) not in seen:
            parts = [getattr(value, field.name) for field in fields(value)]
            seen[id(value)] = sha256(_spelled(parts, seen))
        return seen[id(value)]
    if isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, Set):
        return "{" + ",".join(sorted(_spelled(item, seen) for item in value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_spelled(item, seen) for item in value) + "]"
    return repr(value)
