"""Time cuwheel against PyTorch's own builder, on the same extension in one run.

Run it with a Python that has both installed. PyTorch's builder gets ninja, and for `load_inline`
its precompiled header, which lies among its installed headers until this script removes it. Each
build starts with empty caches. To use fewer cores, run it under taskset.
"""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

REFERENCE = Path(__file__).with_name("reference-torch")
ARCHS = ("9.0", "7.5 8.0 8.6 8.9 9.0")
ROWS = ("cold", "inline")
INLINE = """
import sys, time, torch
began = time.monotonic()
from {module} import load_inline

def build(n):
    load_inline(
        f"scale{{n}}",
        cpp_sources=f"torch::Tensor scale{{n}}(torch::Tensor x);",
        cuda_sources=f'''
            __global__ void kernel(float* x) {{{{ x[threadIdx.x] *= {{n}}; }}}}
            torch::Tensor scale{{n}}(torch::Tensor x) {{{{
              kernel<<<1, x.numel()>>>(x.data_ptr<float>());
              return x;
            }}}}''',
        functions=[f"scale{{n}}"],
        use_pch={pch},
    )

for n in sys.argv[1:]:
    build(n)
    print("took", time.monotonic() - began)
    began = time.monotonic()
"""
REMOVE_PCH = "import torch.utils.cpp_extension as e; e.remove_extension_h_precompiler_headers()"


@dataclass(frozen=True)
class Run:
    seconds: float
    cicc_bytes: int
    """The most that one device compile held."""
    output: str


def cicc_peaks(session: int) -> Iterator[int]:
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "comm").read_text() == "cicc\n" and is_below(process, session):
                peak = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())
                yield 1024 * int(peak[1]) if peak else 0


def is_below(process: Path, ancestor: int) -> bool:
    while process.name not in ("0", str(ancestor)):
        process = process.with_name((process / "stat").read_text().rpartition(")")[2].split()[1])
    return process.name != "0"


def run(arguments: Sequence[str], folder: Path, env: Mapping[str, str]) -> Run:
    log, began, peak = folder / "log", time.monotonic(), 0
    with log.open("w") as file:
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=file, stderr=file)
        while process.returncode is None:
            peak = max([peak, *cicc_peaks(process.pid)])
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    if process.returncode:
        sys.exit(log.read_text())
    return Run(time.monotonic() - began, peak, log.read_text())


def cuda_home() -> str:
    """PyTorch's own guess is wrong where nvcc is a wrapper."""
    if home := os.environ.get("CUDA_HOME"):
        return home
    steps = subprocess.run(["nvcc", "--dryrun", "a.cu"], capture_output=True, text=True).stderr
    return str(Path(re.findall(r"_HERE_=(.*)", steps)[0]).parent)


@contextlib.contextmanager
def workplace(ours: bool, archs: str, threads: str | None) -> Iterator[tuple[Path, dict[str, str]]]:
    with tempfile.TemporaryDirectory() as root:
        env = os.environ | {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "CUDA_HOME": cuda_home(),
            "TORCH_CUDA_ARCH_LIST": archs,
            "TORCH_EXTENSIONS_DIR": f"{root}/extensions",
            "CUWHEEL_CACHE_DIR": f"{root}/cache",
            "CUWHEEL_TORCH": str(int(ours)),
            # PyTorch would use any ccache that it finds, with what that holds.
            "TORCH_NO_COMPILER_WRAPPER": "1",
            "PYTHONDONTWRITEBYTECODE": "",
        }
        if threads and not ours:
            env["NVCC_APPEND_FLAGS"] = f"--threads {threads}"
        yield Path(shutil.copytree(REFERENCE, f"{root}/project")), env


def cold(ours: bool, archs: str, threads: str | None) -> Run:
    with workplace(ours, archs, threads) as (folder, env):
        done = run(["setup.py", "build_ext", "--inplace"], folder, env)
        if ours != ("cuwheel: " in done.output):
            sys.exit(f"The wrong builder ran:\n{done.output}")
        run(["check.py"], folder, env)
        return done


def inline(ours: bool, archs: str, threads: str | None) -> list[float]:
    """The seconds for a kernel after another, and for a new process to load it, less PyTorch."""
    code = INLINE.format(
        module="cuwheel.torch" if ours else "torch.utils.cpp_extension", pch=not ours
    )
    with workplace(ours, archs, threads) as (folder, env):
        try:
            runs = [run(["-c", code, *kernels], folder, env) for kernels in (["2", "3"], ["3"])]
            return [float(re.findall(r"took (.*)", each.output)[-1]) for each in runs]
        finally:
            if not ours:
                run(["-c", REMOVE_PCH], folder, env)


def row(work: str, theirs: float, ours: float, unit: str) -> None:
    print(
        f"| {work} | {theirs:.1f} {unit} | {ours:.1f} {unit} | {theirs / ours:.2f}x |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument(
        "--archs",
        nargs="+",
        default=ARCHS,
        metavar="LIST",
        help="values of TORCH_CUDA_ARCH_LIST: a cold build for each, and load_inline for the first",
    )
    parser.add_argument("--threads", metavar="N", help="nvcc's option, for PyTorch's builder")
    options = parser.parse_args()
    peer = "PyTorch" + (f", `--threads {options.threads}`" if options.threads else "")
    print(f"| {len(os.sched_getaffinity(0))} cores | {peer} | cuwheel | ratio |\n|---|---|---|---|")
    for archs in options.archs if "cold" in options.rows else ():
        theirs, ours = (cold(side, archs, options.threads) for side in (False, True))
        row(f"cold, {archs}", theirs.seconds, ours.seconds, "s")
        row("peak memory of a device compile", theirs.cicc_bytes / 1e9, ours.cicc_bytes / 1e9, "GB")
    if "inline" in options.rows:
        peers, own = (inline(side, options.archs[0], options.threads) for side in (False, True))
        row(f"`load_inline` of a second kernel, {options.archs[0]}", peers[0], own[0], "s")
        row("the same, unchanged, in a new process", 1000 * peers[1], 1000 * own[1], "ms")


if __name__ == "__main__":
    main()
