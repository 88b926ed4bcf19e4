"""Written by cuwheel: rebuilds an editable install at import. No wheel holds this file."""

from __future__ import annotations

import marshal
import os
import sys

# Every import pays for this file, so it loads nothing more until something has changed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

STATE = "_cuwheel_rebuild.data"
STATE_HEADER = b"Written by cuwheel: 1\n"
BUSY = "_CUWHEEL_REBUILDING"

_OFF = ("off", "0", "false", "no")
_ERROR = "cuwheel: error: "
_WORKER = """
import marshal, sys
for stream in sys.stdout, sys.stderr:
    stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\\n")
sys.path[:], folder = marshal.load(sys.stdin.buffer)
try:
    from cuwheel._setuptools.rebuild import main
except ImportError as error:
    print(f"cuwheel: error: {error}. Install it, or run `pip install -e .` again.")
    sys.exit(1)
main(folder)
"""


def state_of(path: str) -> tuple[int, ...] | None:
    """It ends with the time of the last change. No program can set ctime to hide an edit."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    changed = status.st_ctime_ns
    if sys.platform == "win32":
        # There it is the time of creation.
        changed = max(changed, status.st_mtime_ns)
    return status.st_ino, status.st_size, status.st_mtime_ns, changed


def names_in(folder: str, suffixes: Collection[str]) -> list[str]:
    """Those that a build could come to read: not an editor's backups, for one."""
    try:
        with os.scandir(folder) as entries:
            return sorted(
                entry.name
                for entry in entries
                if not entry.name.startswith((".", "#", "__pycache__"))
                and not entry.name.endswith(".egg-info")
                and (os.path.splitext(entry.name)[1].lower() in suffixes or _is_folder(entry))
            )
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # Unlike the entry's own method, it does not raise for a link that loops.
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def read_state(folder: str) -> dict[str, Any] | None:
    """With `root` made absolute. None if it is absent or damaged."""
    try:
        with open(os.path.join(folder, STATE), "rb") as file:
            state: dict[str, Any] = marshal.loads(file.read().removeprefix(STATE_HEADER))
        return {**state, "root": os.path.normpath(os.path.join(folder, state["root"]))}
    except (OSError, EOFError, ValueError, TypeError, KeyError):
        return None


def first_change(state: dict[str, Any]) -> str | None:
    """A file or folder that is not as the build found it."""
    root = state["root"]
    for path, before in state["files"].items():
        if state_of(os.path.join(root, path)) != before:
            return str(path)
    for path, before in state["folders"].items():
        if names_in(os.path.join(root, path), state["suffixes"]) != before:
            return str(path)
    return None


def refresh(build: dict[str, Any]) -> None:
    """Bring the module up to date, and with it `build`, its record. Raises ImportError."""
    if os.environ.get("CUWHEEL_EDITABLE_REBUILD", "").strip().lower() in _OFF:
        return
    # A strict editable install holds links to the files among the sources.
    name, folder = build["module"], os.path.dirname(os.path.realpath(__file__))
    if not (state := read_state(folder)):
        raise ImportError(f"{name} has lost its list of sources. Run `pip install -e .` again.")
    # A setup.py may import its own package.
    if os.environ.get(BUSY) != state["root"] and (change := first_change(state)):
        _rebuild(name, folder, state, change)
        state = read_state(folder)
    if state:
        build.update(state["record"])
        return
    # The edit has turned editable-rebuild off, or left an optional extension out.
    import json

    try:
        with open(os.path.join(folder, "cuwheel.json"), "rb") as file:
            build.update(json.load(file))
    except FileNotFoundError:
        raise ImportError(f"{name} was left out of the build.") from None


def _rebuild(name: str, folder: str, state: dict[str, Any], change: str) -> None:
    import subprocess

    root, install = state["root"], state["install"]
    obstacle = ""
    if install["python"] != sys.version:
        obstacle = "another Python has built it"
    elif install["kept"] and not os.path.isdir(install["kept"]):
        obstacle = f"its build requirements in {install['kept']} are gone"
    elif state["nvcc"] and not os.path.exists(os.path.join(root, state["nvcc"])):
        # The build would succeed, and put the CPU module in place of the CUDA module.
        obstacle = f"its compiler {state['nvcc']} is gone"
    if obstacle:
        raise ImportError(
            f"{name} must be rebuilt, as {change} has changed, but {obstacle}. Run "
            f"`pip install -e .` in {root} again, or set CUWHEEL_EDITABLE_REBUILD=off to load it "
            "as it is."
        )
    _show(f"cuwheel: rebuilding {name}: {change} has changed\n")
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    done = subprocess.run(
        [sys.executable, "-c", _WORKER],
        input=marshal.dumps((install["path"], folder)),
        cwd=root,
        env={**os.environ, BUSY: root},
        stdout=subprocess.PIPE,
        stderr=None if on_terminal else subprocess.STDOUT,
        check=False,
    )
    said = done.stdout.decode(errors="replace")
    if done.returncode:
        message = said.partition(_ERROR)[2] or said or f"status {done.returncode}"
        raise ImportError(f"{name} could not be rebuilt: {message.strip()}", name=name)
    _show(said)


def _show(text: str) -> None:
    if sys.stderr is not None:
        print(text, end="", file=sys.stderr, flush=True)
