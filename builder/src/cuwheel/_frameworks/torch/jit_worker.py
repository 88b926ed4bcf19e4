"""The process that builds for `load`, in the extension's own folder. It never imports PyTorch."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuwheel._build.verbatim import VerbatimBuilder
from cuwheel._config.arguments import unpack
from cuwheel._config.environment import option_values
from cuwheel._config.verbatim import Commands
from cuwheel._frameworks.torch import stamp
from cuwheel._frameworks.torch.home import settings_for
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._frameworks.torch.jit import TOOLKIT
from cuwheel._frameworks.torch.toolkit import drop_in_settings, matching_toolkit
from cuwheel._messages import UserError, collected_warnings
from cuwheel._process import end_with_parent, tool_environment
from cuwheel._wheel.audit import audit_verbatim


def main() -> None:
    text = sys.stdin.read()
    if sys.platform == "linux":
        end_with_parent(signal.SIGKILL)
    notices: list[str] = []
    error = None
    with collected_warnings() as warnings:
        try:
            _build(text, notices)
        except (UserError, OSError) as fault:
            error = str(fault)
    print(json.dumps({"error": error, "notices": notices, "warnings": warnings}))


def _build(text: str, notices: list[str]) -> None:
    request = json.loads(text)
    torch, settings = Torch(**request["torch"]), drop_in_settings({}, os.environ, {})
    settings = replace(settings, target=None)  # It is loaded here.
    uses_cuda = request["commands"]["nvcc_flags"] is not None
    if uses_cuda:
        root = matching_toolkit(torch, settings).root
        request = json.loads(text.replace(TOOLKIT, json.dumps(root)[1:-1]))
    commands = Commands(**{name: _frozen(value) for name, value in request["commands"].items()})
    Path("cuwheel.lock").touch()
    began = os.stat("cuwheel.lock").st_ctime_ns

    settings, notice = settings_for(torch, settings, uses_cuda)
    builder = VerbatimBuilder(settings, "cuwheel", notice)
    (compiled,) = builder.compile([commands])
    if notice and builder.used_default_archs:
        notices.append(notice)
    context, flags = compiled.context, request["link"]
    flags += [f"-L{f}" for f in builder.library_dirs(context, option_values(flags, "-l"))]
    output = Path(request["output"])
    _link(commands.cxx, compiled.objects, flags, output)
    audit_verbatim(str(output), context, symbols=False)

    tools = [context.host.path]
    if toolkit := context.build.toolchain.toolkit:
        tools.append(toolkit.nvcc.path)
    arguments = unpack(flags)
    linked = [path for path in (*arguments.words, *arguments.libraries()) if os.path.isfile(path)]
    inputs = [*compiled.headers, *commands.sources, *tools, *linked]
    stamp.write(output, request["key"], map(os.path.realpath, inputs), began)


def _link(cxx: Sequence[str], objects: Sequence[str], flags: Sequence[str], output: Path) -> None:
    """The file is replaced whole: other processes may have the old one loaded."""
    partial = Path("cuwheel.partial")
    command = [*cxx, *objects, *flags, "-o", str(partial)]
    done = subprocess.run(
        command, env=tool_environment(), capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise UserError(f"linking {output} failed:\n{done.stderr.strip()}")
    print(done.stderr, end="", file=sys.stderr)
    partial.replace(output)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


if __name__ == "__main__":
    main()
