"""The doctor's report as text."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from cuwheel._cli.text import table


def render(found: Mapping[str, Any]) -> Iterator[str]:
    yield f"cuwheel {found['cuwheel']}, Python {found['python']}, {found['platform']}"
    yield "\nSettings"
    rows = [(name, s["origin"], s["value"] or "-") for name, s in found["settings"].items()]
    yield from table(rows + [(name, "", value) for name, value in found["variables"].items()])
    yield "\nToolkits"
    if not found["toolkits"]:
        yield "  none was found"
    for toolkit in found["toolkits"]:
        version = f"CUDA {toolkit['version']} at " if toolkit["version"] else ""
        yield f"  {version}{toolkit['nvcc']} (from {toolkit['origin']})"
        outcome = "taken" if toolkit["taken"] else "passed over"
        yield textwrap.indent(f"{outcome}: {toolkit['reason']}", "    ")
    yield f"\nHost compiler\n  {found['host_compiler'] or 'none that runs'}"
    yield "\nPyTorch"
    yield from (textwrap.indent(line, "  ") for line in _render_pytorch(found["pytorch"]))
    yield "\nDriver and GPUs"
    if found["driver"]["cuda"]:
        yield f"  the driver supports CUDA {found['driver']['cuda']}"
    gpus = [f"  {gpu['name']} (sm_{gpu['arch']})" for gpu in found["gpus"]]
    yield from gpus or [f"  {found['driver']['reason']}"]
    yield "\nA build here"
    yield from (f"  {line}" for line in _render_build(found))
    yield "\nTrial compile and link"
    if (trial := found["trial"]) and trial["ok"]:
        yield f"  built {_modules(trial['backends'], 'module')} in {trial['seconds']} s"
    else:
        yield "  failed" if trial else "  not tried, for lack of a toolchain"
    yield from (f"\nnote: {note}" for note in found["notes"])


def _render_pytorch(torch: Mapping[str, Any] | None) -> Iterator[str]:
    if not torch:
        yield "none was found"
        return
    cuda = f"for CUDA {torch['cuda']}" if torch["cuda"] else "without CUDA"
    yield f"{torch['version']} at {torch['path']}, {cuda}" if torch["version"] else torch["path"]
    yield torch["reason"]


def _render_build(found: Mapping[str, Any]) -> Iterator[str]:
    if not (build := found["build"]):
        yield "would stop, with a problem below"
        return
    if found["settings"]["target"]["value"] == "win_amd64" and "Windows" not in found["platform"]:
        yield "is for Windows, and so is the trial"
    if build["toolkit"]:
        lto = "with" if build["lto"] else "without"
        yield f"uses CUDA {build['toolkit']} for {' '.join(build['archs'])}, {lto} LTO"
    else:
        yield f"is for the CPU alone: {build['reason']}"
    yield from build["notices"]
    for each in found["extensions"]:
        yield f"{each['name']}: {_modules(each['backends'], each['kind']) or 'left out'}"


def _modules(backends: list[str], kind: str) -> str:
    return " and ".join(f"a {backend.upper()} {kind}" for backend in backends)
