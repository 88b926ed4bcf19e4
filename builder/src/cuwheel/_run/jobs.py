"""How many compilers this machine, or this container, can run at once."""

import math
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

if sys.platform == "win32":
    from cuwheel import _win32

# A file that includes Thrust takes about half of this. Steps that require more say so.
_BYTES_PER_JOB = 1 << 30


def available_jobs(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits: list[float] = [cores or 1, available_memory(root) / _BYTES_PER_JOB]
    for group in _groups(root):
        quota = _numbers(group, "cpu.max") or _numbers(
            group, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
    return max(1, int(min(limits)))


def available_memory(root: Path = Path("/")) -> float:
    """In bytes, and infinite where the system does not say."""
    if sys.platform == "win32":
        return _win32.available_memory()
    limits = [_fields(root / "proc/meminfo").get("MemAvailable:", math.inf) * 1024]
    for group in _groups(root):
        for limit in _numbers(group, "memory.max", "memory.limit_in_bytes"):
            # The group's page cache gives way, so only anonymous memory counts as used.
            used = _fields(group / "memory.stat")
            limits.append(limit - used.get("anon", used.get("total_rss", 0)))
    return min(limits)


def pool_depths(needs: Collection[int], jobs: int, memory: float) -> dict[str, int]:
    """How many steps of each size may run at once, given the bytes that steps say they require.

    This holds even where the user has allowed more jobs, since those would only be killed.
    """
    large = max((need for need in needs if pool_of(need) == "large"), default=0)
    small = max((need for need in needs if pool_of(need) == "small"), default=1)
    if large * jobs <= memory:
        return {"large": jobs, "small": jobs}
    depth = max(1, int(memory // (large + small)))
    return {"large": depth, "small": max(depth, int((memory - depth * large) // small))}


def pool_of(need: int) -> str | None:
    if not need:
        return None
    return "large" if need > _BYTES_PER_JOB else "small"


def _groups(root: Path) -> Iterator[Path]:
    """This process's control groups of either version, and their ancestors."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents):
            yield root / "sys/fs/cgroup" / controllers / folder


def _numbers(group: Path, *names: str) -> list[int]:
    return [int(word) for name in names for word in _read(group / name).split() if word.isdigit()]


def _fields(path: Path) -> dict[str, int]:
    rows = (line.split() for line in _read(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
