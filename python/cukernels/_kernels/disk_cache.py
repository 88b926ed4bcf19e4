"""Compiled kernels on disk. Damage is a miss, and an unwritable cache costs only time."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from cukernels._messages import log

_MAX_BYTES = 256 << 20
_SUFFIX = ".ckcode"
_DIGEST_BYTES = hashlib.sha256().digest_size


def _folder() -> Path | None:
    chosen = os.environ.get("CUKERNELS_CACHE_DIR", "").strip()
    if chosen.lower() == "off":
        return None
    usual = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
    home = os.environ.get(usual) or "~/.cache"
    folder = os.path.expanduser(chosen or f"{home}/cukernels")
    return None if folder.startswith("~") else Path(folder)


def _store(path: Path, code: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(path)
    entries = [(entry.stat(), entry) for entry in path.parent.glob(f"*{_SUFFIX}")]
    total = 0
    for facts, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime):
        total += facts.st_size
        if total > _MAX_BYTES:
            entry.unlink()


def cached(key: object, build: Callable[[], bytes]) -> bytes:
    """Return what `build` gave for an equal repr(key) before, or call it."""
    folder = _folder()
    if folder is None:
        return build()
    path = folder / (hashlib.sha256(repr(key).encode()).hexdigest() + _SUFFIX)
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[_DIGEST_BYTES:]).digest() == stored[:_DIGEST_BYTES]:
            log.debug("found the compiled source in %s", path)
            with contextlib.suppress(OSError):
                path.touch()
            return stored[_DIGEST_BYTES:]
    code = build()
    try:
        _store(path, code)
    except OSError as error:
        log.debug("cannot cache the compiled source: %s", error)
    return code
