"""`python -m cukernels`: say which backend is in use, and why."""

import io
import sys

from cukernels import _core


def _report() -> str:
    build = _core.__cuwheel__
    facts = {
        "backend": build["backend"],
        "reason": build["reason"],
        "CUDA toolkit": build["toolkit"] or "none",
        "GPU architectures": " ".join(build["archs"]) or "none",
        "NVTX ranges": "yes" if _core.has_ranges() else "no",
        "CPU instruction set": _core.instruction_set(),
        "CPU threads": _core.thread_count(),
    }
    return "\n".join(f"{name + ':':<21}{value}" for name, value in facts.items())


if __name__ == "__main__":
    # The reason may quote a path, which a pipe on Windows cannot always encode.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(_report())
