"""Time builds of the reference project with cuwheel and its peers, and print the tables.

All build for the same architectures. The peers compile them in parallel (--threads 0) and keep
their build folder; cuwheel adds device LTO and the CPU module. Isolated builds get their
requirements from a local folder, so that the network is not timed. The others need no network:
they use the packages of this interpreter, and the cmake, ninja and ccache on PATH.
"""

import argparse
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from build_tools import NAMES, WITH_CCACHE, Tool, isolating_python, own_python, tool

ARCHS = (75, 80, 86, 89, 90)
MODES = {"isolated": "Isolated builds", "installed": "Without isolation"}
ROWS = {
    "cold": "cold",
    "unchanged": "unchanged",
    "clone": "fresh clone",
    "edit": "one small `.cu` edited",
    "pythons": "wheels for all Pythons",
    "import": "edit to import, editable, one architecture",
    "same-import": "unchanged import, editable",
    "size": "the wheel, in kB",
}
# Longer builds are timed once.
SHORT = 20
REPEATS = 5

_edits = itertools.count(2)


@dataclass(frozen=True)
class Cell:
    value: float
    is_cold: bool = False
    """The tool could keep nothing from the earlier build."""

    def __str__(self) -> str:
        digits = 2 if self.value < 1 else 1 if self.value < 500 else 0
        return f"{self.value:.{digits}f}{' (cold)' if self.is_cold else ''}"


Table = dict[str, dict[str, Cell]]


def seconds(command: Sequence[str], folder: Path, tool: Tool) -> float:
    """Raises CalledProcessError."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = os.environ | tool.env | {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    return time.perf_counter() - start


def typical(measure: Callable[[], Cell]) -> Cell:
    first = measure()
    if first.value > SHORT or first.is_cold:
        return first
    return Cell(statistics.median([first.value, *(measure().value for _ in range(REPEATS - 1))]))


def edit(folder: Path) -> None:
    """To a text that no cache has seen."""
    source = folder / "cuda/gelu.cu"
    text, count = re.subn(
        r"\*= .*normal_cdf", f"*= {next(_edits)} * normal_cdf", source.read_text()
    )
    assert count == 1
    source.write_text(text)


def wheels(
    tool: Tool, pythons: Sequence[str], options: Sequence[str], rows: Sequence[str], scratch: Path
) -> dict[str, Cell]:
    def build(folder: Path, python: str = pythons[0]) -> Cell:
        command = [python, "-m", "pip", "wheel", "--no-deps", "-w", "dist", "."]
        command += [*options, *tool.options]
        try:
            return Cell(seconds(command, folder, tool))
        except subprocess.CalledProcessError:
            if tool.peer != "meson-python":
                raise
        # meson fails in a folder whose build environment is gone. That try is free.
        shutil.rmtree(folder / "build", ignore_errors=True)
        return Cell(seconds(command, folder, tool), is_cold=not tool.has_cache)

    def build_edited() -> Cell:
        edit(folder)
        return build(folder)

    folder = tool.checkout(scratch / "project")
    cold = build(folder)
    cells = {"cold": cold, "size": Cell(next(folder.glob("dist/*.whl")).stat().st_size / 1000)}
    if "unchanged" in rows:
        cells["unchanged"] = typical(lambda: build(folder))
    clone = tool.checkout(scratch / "clone")
    if "clone" in rows:
        cells["clone"] = build(clone) if tool.has_cache else Cell(cold.value, is_cold=True)
    if "pythons" in rows and pythons[1:]:
        cells["pythons"] = Cell(cold.value + sum(build(clone, p).value for p in pythons[1:]))
    if "edit" in rows:
        cells["edit"] = typical(build_edited)
    return cells


def imports(tool: Tool, python: str, scratch: Path) -> dict[str, Cell]:
    def load() -> Cell:
        return Cell(seconds([python, "-c", "import refproj"], scratch, tool))

    def load_edited() -> Cell:
        edit(folder)
        return load()

    folder = tool.checkout(scratch / "editable")
    install = ["install", "--no-deps", "--no-build-isolation", str(tool.rebuilds), "-e", "."]
    seconds([python, "-m", "pip", *install], folder, tool)
    return {"import": typical(load_edited), "same-import": typical(load)}


def measure(mode: str, args: argparse.Namespace, root: Path) -> Table:
    pythons, options = [], ["--no-build-isolation"]
    if mode == "isolated":
        links = root / "wheels"
        pythons = [
            isolating_python(p, links, root / f"venv{i}") for i, p in enumerate(args.pythons)
        ]
        options = ["--no-index", "--find-links", str(links)]
    table: Table = {}
    for name in args.tools:
        if name == "PyTorch" and (mode == "isolated" or not args.torch_python):
            continue
        scratch = root / f"{mode}-{name}"
        each = tool(name, ARCHS, scratch / "cache")
        cells: dict[str, Cell] = {}
        if mode == "installed":
            pythons = [
                args.torch_python if name == "PyTorch" else own_python(each, scratch / "env")
            ]
        if set(args.rows) - {"import"}:
            cells |= wheels(each, pythons, options, args.rows, scratch)
        if "import" in args.rows and mode == "installed" and each.rebuilds:
            cells |= imports(tool(name, ARCHS[-1:], scratch / "cache"), pythons[0], scratch)
        table[name] = cells
        print(mode, name, {row: str(cell) for row, cell in cells.items()}, file=sys.stderr)
    return table


def report(table: Table) -> None:
    """The ratios are the others' figures over cuwheel's."""
    peers = [name for name in table if name != "cuwheel"]
    rivals = {"against the best peer": peers}
    if "scikit-build-core" in peers:
        rivals = {"against scikit-build-core": ["scikit-build-core"]} | (
            rivals if peers[1:] else {}
        )
    print("| seconds |", " | ".join([*table, *rivals]), "|")
    print("|---" * (len(table) + len(rivals) + 1) + "|")
    for row in (row for row in ROWS if row in table["cuwheel"]):
        cells = [str(cells.get(row, "")) for cells in table.values()]
        for names in rivals.values():
            theirs = [table[name][row].value for name in names if row in table[name]]
            cells.append(f"{min(theirs) / table['cuwheel'][row].value:.2f}x" if theirs else "")
        print(f"| {ROWS[row]} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    tools, rows = (
        [*NAMES, *WITH_CCACHE],
        [row for row in ROWS if row not in ("size", "same-import")],
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools, help="beside cuwheel")
    parser.add_argument("--rows", nargs="+", choices=rows, default=rows)
    parser.add_argument("--pythons", nargs="+", default=[sys.executable], help="isolated only")
    parser.add_argument("--torch-python", help="an interpreter with a CUDA build of PyTorch")
    args = parser.parse_args()
    args.tools = list(dict.fromkeys(["cuwheel", *args.tools]))
    if set(args.tools) & set(WITH_CCACHE) and not shutil.which("ccache"):
        parser.error("ccache was not found. Install it, or leave its rows out with --tools.")
    for mode in args.modes:
        with tempfile.TemporaryDirectory() as name:
            try:
                table = measure(mode, args, Path(name))
            except subprocess.CalledProcessError as error:
                said = (error.stdout or b"") + (error.stderr or b"")
                raise SystemExit(f"{error}\n{said.decode(errors='replace')}") from None
        print(f"\n### {MODES[mode]}\n")
        report(table)


if __name__ == "__main__":
    main()
