"""Time `pip wheel` on the reference project with cuwheel and its peers, each at its best.

All build for the same architectures. The peers compile them in parallel (--threads 0) and keep
their build folder; cuwheel adds device LTO and the CPU module. Build requirements come from a
local folder of wheels, so that the network is not timed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

REFERENCE = Path(__file__).with_name("reference-project")
BUILDER = Path(__file__).parents[1] / "builder"
ARCHS = (75, 80, 86, 89, 90)
REQUIREMENTS = ("pybind11", "scikit-build-core", "meson-python", "patchelf", "cmake", "ninja")
CASES = ("cold", "unchanged", "fresh clone", "one .cu edited", "all Pythons")

Times = dict[str, dict[str, float]]


@dataclass
class Tool:
    name: str
    python: str
    options: list[str]
    env: dict[str, str] = field(default_factory=dict)
    peer: str | None = None

    def checkout(self, folder: Path) -> Path:
        shutil.copytree(REFERENCE, folder, ignore=shutil.ignore_patterns("peers"))
        if self.peer:
            (folder / "pyproject.toml").unlink()
            shutil.copytree(REFERENCE / "peers" / self.peer, folder, dirs_exist_ok=True)
        return folder

    def build(self, folder: Path, python: str | None = None) -> float:
        command = [python or self.python, "-m", "pip", "wheel", "--no-deps", "-w", "dist", "."]
        for retry in (False, True):
            start = time.perf_counter()
            done = subprocess.run(
                command + self.options, cwd=folder, env=os.environ | self.env, capture_output=True
            )
            if done.returncode == 0:
                return time.perf_counter() - start
            if not retry:
                # meson cannot reuse a folder whose build environment is gone. That try is free.
                shutil.rmtree(folder / "build", ignore_errors=True)
        raise SystemExit(f"{self.name} failed:\n{(done.stdout + done.stderr).decode()}")


def tools(python: str, torch_python: str | None, options: list[str], scratch: Path) -> list[Tool]:
    codes = [f"-gencode=arch=compute_{n},code=sm_{n}" for n in ARCHS]
    codes.append(f"-gencode=arch=compute_{ARCHS[-1]},code=compute_{ARCHS[-1]}")
    flags = " ".join([*codes, "--threads=0"])
    meson = [f"-Csetup-args=-D{name}={flags}" for name in ("cuda_args", "cuda_link_args")]
    cmake = {"CUDAARCHS": "-real;".join(map(str, ARCHS)), "CUDAFLAGS": "--threads=0"}
    archs = " ".join(f"{n / 10}" for n in ARCHS) + "+PTX"
    ours = {"CUWHEEL_ARCHS": archs, "CUWHEEL_LTO": "on", "CUWHEEL_CACHE_DIR": f"{scratch}/cache"}
    found = [
        Tool("cuwheel", python, options, ours),
        Tool("scikit-build-core", python, options, cmake, "scikit-build-core"),
        Tool("meson-python", python, [*options, *meson, "-Cbuild-dir=build"], {}, "meson-python"),
    ]
    if torch_python:
        env = {"TORCH_CUDA_ARCH_LIST": archs, "NVCC_APPEND_FLAGS": "--threads=0"}
        found.append(Tool("PyTorch", torch_python, ["--no-build-isolation"], env, "torch"))
    return found


def measure(tool: Tool, scratch: Path, other_pythons: list[str], cold: bool) -> dict[str, float]:
    folder = tool.checkout(scratch / tool.name)
    times = {"cold": tool.build(folder)}
    times["kB"] = next(folder.glob("dist/*.whl")).stat().st_size / 1000
    if cold:
        return times
    times["unchanged"] = tool.build(folder)
    # A peer keeps nothing outside its checkout, so a fresh clone is the cold build.
    clone = tool.checkout(scratch / f"{tool.name}-clone")
    times["fresh clone"] = times["cold"] if tool.peer else tool.build(clone)
    if other_pythons and tool.peer != "torch":
        times["all Pythons"] = times["cold"] + sum(tool.build(clone, p) for p in other_pythons)
    source = folder / "cuda/gelu.cu"
    source.write_text(source.read_text().replace("*= normal_cdf", "*= 1.5f * normal_cdf"))
    times["one .cu edited"] = tool.build(folder)
    return times


def prepare(python: str, wheels: Path, venv: Path) -> str:
    """An environment with the newest pip, and wheels of all that a build in it requires."""
    subprocess.run([python, "-m", "venv", venv], check=True)
    pip = [f"{venv}/bin/python", "-m", "pip", "-q"]
    subprocess.run([*pip, "install", "--upgrade", "pip"], check=True)
    subprocess.run([*pip, "wheel", "-w", str(wheels), str(BUILDER), *REQUIREMENTS], check=True)
    return pip[0]


def report(times: Times, isolated: bool) -> None:
    # PyTorch builds without isolation only, which is a different job once its folder is warm.
    print("| seconds |", " | ".join(times), "| against the fastest peer |")
    print("|---" * (len(times) + 2) + "|")
    for case in (case for case in (*CASES, "kB") if case in times["cuwheel"]):
        rivals = [
            row[case]
            for name, row in times.items()
            if name != "cuwheel" and case in row
            if not (name == "PyTorch" and isolated and case in ("unchanged", "one .cu edited"))
        ]
        cells = [f"{row[case]:.1f}" if case in row else "" for row in times.values()]
        ratio = f"{min(rivals) / times['cuwheel'][case]:.2f}x" if rivals else ""
        print(f"| {case} |", " | ".join(cells), f"| {ratio} |")


def chart(times: Times, path: Path) -> None:
    from matplotlib.figure import Figure

    cases = [case for case in CASES if case in times["cuwheel"]]
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, row) in enumerate(times.items()):
        places = [at + index * 0.2 for at, case in enumerate(cases) if case in row]
        bars = axes.barh(places, [row[case] for case in cases if case in row], 0.2, label=name)
        axes.bar_label(bars, fmt="%.0f", padding=2, fontsize=8)
    axes.set_yticks([at + 0.1 * (len(times) - 1) for at in range(len(cases))], cases)
    axes.set_xlabel("seconds for pip wheel; shorter is better")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pythons", nargs="+", default=[sys.executable], help="a wheel for each")
    parser.add_argument("--torch-python", help="an interpreter with a CUDA build of PyTorch")
    parser.add_argument("--no-isolation", action="store_true", help="use what is installed")
    parser.add_argument("--only", nargs="+", help="names of the tools to time beside cuwheel")
    parser.add_argument("--cold", action="store_true", help="time the first build alone")
    parser.add_argument("--chart", type=Path, help="write a picture here, with matplotlib")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, pythons, options = Path(name), args.pythons, ["--no-build-isolation"]
        if not args.no_isolation:
            wheels = scratch / "wheels"
            pythons = [prepare(p, wheels, scratch / f"venv{i}") for i, p in enumerate(pythons)]
            options = ["--no-index", "--find-links", str(wheels)]
        times = {}
        for tool in tools(pythons[0], args.torch_python, options, scratch):
            if not (tool.peer and args.only) or tool.name in args.only:
                times[tool.name] = measure(tool, scratch, pythons[1:], args.cold)
                print(tool.name, times[tool.name], file=sys.stderr, flush=True)
    report(times, not args.no_isolation)
    if args.chart:
        chart(times, args.chart)


if __name__ == "__main__":
    main()
