"""Time array operations against the faster of PyTorch and CuPy on a GPU, or NumPy on the CPU.

Each time is one call and the wait for its result, on float32 arrays that are on the device already.
The fused expression is compiled for PyTorch, by `torch.compile`.
"""

import argparse
import importlib
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import cukernels as ck
from timing import median_seconds

QUEUED = 1000
UPLOAD = "upload of 256 MB"


@dataclass
class Library:
    name: str
    load: Callable[[Any], Any]
    wait: Callable[[], object]
    fused: Callable[..., Any]
    transposed: Callable[[Any], Any]
    first_result: str


def libraries(device: ck.Device) -> list[Library]:
    """Ours, and then its peers."""
    fused = ck.fuse(lambda a, b, c: ck.relu(a * b + c))
    start = f"import cukernels as ck; (ck.ones(8, device='{device}') + 1).numpy()"
    wait = int if device == "cpu" else ck.get_current_stream(device=device).synchronize
    load = partial(ck.asarray, device=device)
    found = [Library("cukernels", load, wait, fused, lambda a: a.T.copy(), start)]
    for name in ["numpy"] if device == "cpu" else ["cupy"]:
        xp = importlib.import_module(name)
        found.append(
            Library(
                f"{name} {xp.__version__}",
                xp.asarray,
                int if device == "cpu" else xp.cuda.get_current_stream().synchronize,
                lambda a, b, c, xp=xp: xp.maximum(a * b + c, 0),
                lambda a: a.T.copy(),
                f"import {name} as xp; (xp.ones(8) + 1).tolist()",
            )
        )
    if device != "cpu":
        torch = importlib.import_module("torch")
        found.append(
            Library(
                f"torch {torch.__version__}",
                lambda x: torch.from_numpy(x).cuda(),
                torch.cuda.current_stream().synchronize,
                torch.compile(lambda a, b, c: torch.relu(a * b + c)),
                lambda a: a.T.contiguous(),
                "import torch; (torch.ones(8, device='cuda') + 1).tolist()",
            )
        )
    return found


CASES: list[tuple[str, tuple[int, ...], int, Callable[..., Any]]] = [
    ("add, 64M", (1 << 26,), 2, lambda _, a, b: a + b),
    ("relu(a*b+c), 64M", (1 << 26,), 3, lambda library, *inputs: library.fused(*inputs)),
    ("sum, 16M", (1 << 24,), 1, lambda _, a: a.sum()),
    ("sum(axis=0), 4096 x 4096", (4096, 4096), 1, lambda _, a: a.sum(axis=0)),
    ("add, 1M", (1 << 20,), 2, lambda _, a, b: a + b),
    ("a.T.copy(), 8192 x 8192", (8192, 8192), 1, lambda library, a: library.transposed(a)),
    ("matmul, 2048 x 2048", (2048, 2048), 2, lambda _, a, b: a @ b),
    ("add, 8 elements", (8,), 2, lambda _, a, b: a + b),
]


def call(work: Callable[..., Any], library: Library, inputs: list[Any]) -> Any:
    result = work(library, *inputs)
    library.wait()
    return result


def upload(library: Library, host: Any) -> Any:
    return library.load(host)


def queue(library: Library, small: Any) -> None:
    """The cost of a call itself, which a wait for a GPU hides."""
    for _ in range(QUEUED):
        small + small
    library.wait()


def report(case: str, rivals: list[Library], calls: list[Callable[[], object]]) -> None:
    ours, *theirs = median_seconds(calls)
    pairs = sorted(zip(theirs, [rival.name for rival in rivals[1:]], strict=True))
    others = "; ".join(f"{name} {t * 1e3:.4f}, {t / ours:.2f}x" for t, name in pairs)
    print(f"{case:26}{ours * 1e3:13.4f}  {others}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default=ck.backend())
    parser.add_argument("--only", help="time only the array operations with this in their name")
    args = parser.parse_args()
    device = ck.Device(args.device)
    rivals, rng = libraries(device), np.random.default_rng(0)
    print(f"{device.name:26} cukernels ms  each peer's ms, and the speed-up")
    for case, shape, count, work in CASES:
        if args.only and args.only not in case:
            continue
        hosts = [rng.random(shape, dtype=np.float32) for _ in range(count)]
        calls = [partial(call, work, rival, list(map(rival.load, hosts))) for rival in rivals]
        ours, theirs = (ck.asarray(each(), device="cpu").numpy() for each in calls[:2])
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)
        report(case, rivals, list(calls))
    if device != "cpu" and (args.only or "") in UPLOAD:
        host = rng.random(64_000_000, dtype=np.float32)
        report(UPLOAD, rivals, [partial(call, upload, rival, [host]) for rival in rivals])
    if args.only:
        return
    queues = [partial(queue, rival, rival.load(np.ones(8, np.float32))) for rival in rivals]
    report(f"{QUEUED} of those, one wait", rivals, list(queues))
    starts = [[sys.executable, "-c", rival.first_result] for rival in rivals]
    report("new process to a result", rivals, [partial(subprocess.check_call, s) for s in starts])


if __name__ == "__main__":
    main()
