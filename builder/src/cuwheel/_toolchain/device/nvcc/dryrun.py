"""The programs that nvcc would run, as `nvcc --dryrun` prints them.

The build runs these itself. That makes each architecture a job of its own, keeps users' paths and
macros away from nvcc's handling of `$` and commas, and gives access to the link steps, which nvcc
cannot combine into LTO with PTX. Reading them from the toolkit at hand follows its version.
"""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cuwheel._config.arguments import split_command
from cuwheel._process import ToolError
from cuwheel._toolchain.device.nvcc import answers

# Stand-ins, which the plan replaces.
FOLDER = "CUWHEEL_FOLDER"
SOURCE = "CUWHEEL_SOURCE/unit.cu"
OBJECT = f"{FOLDER}/unit.o"


@dataclass(frozen=True)
class Call:
    tool: str
    """One of NVIDIA's programs, or "preprocess" or "compile" for the host compiler."""
    program: str
    args: tuple[str, ...]

    def value(self, option: str) -> str:
        return self.args[self.args.index(option) + 1]

    def without(self, *prefixes: str) -> "Call":
        return replace(self, args=tuple(a for a in self.args if not a.startswith(prefixes)))


@dataclass(frozen=True)
class DryRun:
    variables: Mapping[str, str]
    calls: tuple[Call, ...]

    def first(self, tool: str) -> Call:
        return next(call for call in self.calls if call.tool == tool)


def compiling(nvcc: str, host: str, flags: Sequence[str]) -> DryRun:
    """Raises ToolError."""
    return _dry_run(nvcc, host, [*flags, "-c", SOURCE, "-o", OBJECT])


def linking(nvcc: str, host: str, flags: Sequence[str]) -> DryRun:
    """Raises ToolError."""
    return _dry_run(nvcc, host, [*flags, "-dlink", OBJECT, "-o", f"{FOLDER}/link.o"])


def _dry_run(nvcc: str, host: str, args: Sequence[str]) -> DryRun:
    if sys.platform == "win32":
        # Not --keep-dir, which even a dry run writes to.
        output = _less_cmd(
            answers.about_steps(nvcc, host, "--dryrun", "--use-local-env", *args), nvcc
        )
    else:
        options = ("--dryrun", "-ccbin", host, "--keep", "--keep-dir", FOLDER)
        output = answers.about_steps(nvcc, host, *options, *args)
    variables: dict[str, str] = {}
    calls = []
    for line in output.splitlines():
        if not line.startswith("#$ ") or line.startswith(("#$ rm ", "#$ erase ", "#$ --")):
            continue
        name, equals, value = line[3:].partition("=")
        if equals and name.isidentifier():
            variables[name] = value.strip()
        else:
            calls.append(_call(line[3:], host, variables))
    if not calls or "_HERE_" not in variables:
        raise ToolError(f"{nvcc} --dryrun printed no steps")
    return DryRun(variables, tuple(calls))


def _less_cmd(output: str, nvcc: str) -> str:
    """nvcc.exe's steps without cmd's quotes, variables and redirections."""
    # It writes in another code page than its tools.
    if here := re.search(r"^#\$ _HERE_=(.+)", output, re.M):
        output = output.replace(here[1], os.path.dirname(nvcc))
    output = re.sub(r'(?m)^#\$ "("%CICC_PATH%.*)"$', r"#$ \1", output)
    output = re.sub(r'(?m)^#\$ "?%CICC_PATH%\\cicc"?', "#$ cicc", output)
    return re.sub(r'(?m)^(#\$ .*?) > "[^"]*"', r"\1", output)


def _call(line: str, host: str, variables: Mapping[str, str]) -> Call:
    try:
        program, *args = split_command(line)
    except ValueError:
        raise ToolError(f"an argument has unbalanced quotes in: {line}") from None
    tool = os.path.basename(program)
    if os.path.normcase(tool) == os.path.normcase(os.path.basename(host)):
        return Call("preprocess" if "-E" in args else "compile", host, tuple(args))
    program = program.replace("$CICC_PATH", variables.get("CICC_PATH", ""))
    # Not the user's PATH, which may lead to another toolkit. Debian keeps some tools in /usr/bin.
    added = variables.get("PATH", "").replace(os.environ.get("PATH", ""), "")
    here = variables.get("_HERE_", "")
    shared = "/usr/bin" if here.startswith("/usr/lib/") else None
    folders = [variables.get("CICC_PATH"), here, *added.split(os.pathsep), shared]
    path = shutil.which(program, path=os.pathsep.join(filter(None, folders)))
    if not path:
        raise ToolError(f"its {tool} is missing")
    return Call(tool, os.path.realpath(path), tuple(args))
