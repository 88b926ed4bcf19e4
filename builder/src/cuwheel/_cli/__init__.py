"""The `cuwheel` command. Each subcommand is a function, with its arguments in `_parser`."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cuwheel._cache import open_cache
from cuwheel._cli import emulate, new
from cuwheel._cli.doctor.render import render as doctor_render
from cuwheel._cli.doctor.report import report as doctor_report
from cuwheel._cli.inspect.render import render as inspect_render
from cuwheel._cli.inspect.report import report as inspect_report
from cuwheel._cli.text import printable, size
from cuwheel._config.archs import parse_archs
from cuwheel._config.pyproject import read_table
from cuwheel._config.settings import merge_settings
from cuwheel._messages import UserError, say

FINE, FINDING, WRONG_CALL = 0, 1, 2


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # What argparse does with options after "--" depends on the version of Python.
    split = words.index("--") if words[:1] == ["emulate"] and "--" in words else len(words)
    args = _parser().parse_args(words[:split], argparse.Namespace(options=words[split + 1 :]))
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        say(f"error: {printable(str(error))}")
        return WRONG_CALL
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("cuwheel", description="Build CUDA into Python wheels.")
    commands = parser.add_subparsers(required=True, dest="command")

    def command(name: str, run: Callable[..., int], summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run)
        return added

    doctor = command("doctor", _run_doctor, "explain what a build here would use, and try one")
    inspect = command("inspect", _run_inspect, "show a package's device code, and where it runs")
    inspect.add_argument(
        "file", metavar="FILE", help="a wheel, library, fat binary, folder or installed package"
    )
    inspect.add_argument(
        "--require",
        metavar="ARCHS",
        action="append",
        help="fail unless every binary with device code holds these, as in 60,90+PTX",
    )
    for each in (doctor, inspect):
        each.add_argument("--json", action="store_true", help="print the report as JSON")
    new = command("new", _run_new, "write a small working project")
    new.add_argument("folder", metavar="DIR", type=Path, help="its folder, which gives it its name")
    emulate = command("emulate", _run_emulate, "compile a CUDA source into a library for the CPU")
    emulate.add_argument("source", metavar="SOURCE", help="a .cu file")
    emulate.add_argument(
        "-o", dest="output", metavar="LIBRARY", type=Path, required=True, help="the file to write"
    )
    emulate.epilog = "Options for the compiler follow --, as in: -- -DTILE=16 -Iinclude"
    cache = command("cache", _run_cache, "show or empty the build cache")
    cache.add_argument("action", choices=["info", "clear"])
    return parser


def _run_doctor(args: argparse.Namespace) -> int:
    return _show(doctor_report(), doctor_render, args.json)


def _run_inspect(args: argparse.Namespace) -> int:
    try:
        required = parse_archs(" ".join(args.require)) if args.require else None
    except ValueError as error:
        raise UserError(f"--require is not valid. {error}") from None
    if required and required.keywords:
        raise UserError(
            f"--require does not accept {min(required.keywords)}, whose meaning depends on the "
            "machine. List the architectures, as in 80,90+PTX."
        )
    return _show(inspect_report(args.file, required), inspect_render, args.json)


def _run_new(args: argparse.Namespace) -> int:
    name = new.create(args.folder)
    # Windows' own PowerShell has no &&.
    then = ", and then: " if sys.platform == "win32" else " && "
    _print(
        f"Wrote {name} to {args.folder}. In that folder, run: pip install -e . pytest{then}pytest"
    )
    return FINE


def _run_emulate(args: argparse.Namespace) -> int:
    return FINE if emulate.build(args.source, args.output, args.options) else FINDING


def _run_cache(args: argparse.Namespace) -> int:
    settings = merge_settings({}, os.environ, read_table(Path()))
    cache = open_cache(settings.cache_dir, os.environ)
    if cache.folder is None:
        _print(f"The cache is off, as {settings.origins['cache-dir']} asks.")
        return FINE
    files = cache.files()
    held = f"{len(files)} entries, {size(sum(stat.st_size for _, stat in files))}"
    if args.action == "info":
        _print(f"{cache.folder}: {held} of at most {size(settings.cache_size)}")
    elif left := cache.trim(0):
        say(f"error: {size(left)} in {cache.folder} cannot be removed. Check its permissions.")
        return FINDING
    else:
        _print(f"{cache.folder}: removed {held}")
    return FINE


def _show(
    report: Mapping[str, Any], render: Callable[[Mapping[str, Any]], Iterable[str]], as_json: bool
) -> int:
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        _print("\n".join([*render(report), *(f"\nproblem: {f}" for f in report["findings"])]))
    return FINDING if report["findings"] else FINE


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding))
