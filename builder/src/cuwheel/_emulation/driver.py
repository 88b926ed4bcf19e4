"""Compiling one CUDA source with the host compiler: preprocessing, rewriting, and falling back.

The source is first read as nvcc reads it. A function whose branch for the GPU then fails is taken
as the host sees it. If that is not enough, the whole source is read without nvcc's macros.
"""

import re
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from cuwheel._emulation import INCLUDE, REWRITTEN, VARIABLES, conditionals, passes, variables
from cuwheel._emulation.fallbacks import Merged
from cuwheel._emulation.rewrite import OPTIONAL, rewrite
from cuwheel._emulation.syntax import HOST
from cuwheel._emulation.tokens import Refusal, Tokens, read, unquoted

_ENTRY = re.compile(r'^# \d+ "((?:\\.|[^"\\\n])*)"([ \d]*)$', re.M)
_ASKS_FOR_DEVICE = re.compile(r"__CUDA_ARCH__|\bNV_(IF_|DISPATCH_)")
_PLACE = re.compile(
    r"^(.+?):(\d+):(?:\d+:)? +(?:(?:fatal )?error: (.*)|required from|note: in )", re.M
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
# nvcc accepts `using box = box<T>` in a class, and a dependent base's function without `this->`.
_ONLY_FOR_GCC = re.compile(
    r"changes meaning|no arguments to .* that depend|no declarations were found by argument"
)
_MOST_TRIES = 4


class Failure(Exception):
    """With the log of a preprocessor, the rewriter or a compiler."""

    @property
    def places(self) -> list[re.Match[str]]:
        return list(_PLACE.finditer(_COLOUR.sub("", str(self))))

    @property
    def reason(self) -> str:
        errors = (found for found in self.places if found[3])
        return next((f"{e[3]} ({e[1]}:{e[2]})" for e in errors), "it does not compile")


@dataclass
class Driver:
    preprocess: Sequence[str]
    """With the source, and no output."""
    compile: Sequence[str]
    folder: Path
    list_kernels: bool = False
    environment: Mapping[str, str] | None = None
    _own_errors: set[str] = field(default_factory=set, init=False)
    """Those that no optional rewrite causes."""

    def run(self) -> str:
        """Returns the warnings. Raises Failure."""
        host = None
        try:
            host, log = self._preprocessed("host", "-DCUWHEEL_HOST_PASS")
            return log + self._as_nvcc(host)
        except Failure as failure:
            if host and not any(map(conditionals.NVCC_MACRO.search, _sources(host))):
                raise
            try:
                text, log = self._preprocessed("plain")
                log += self._compiled(text, check_branches=True)
            except Failure as second:
                is_refusal = isinstance(second.__cause__, Refusal) and "#if" in str(second)
                raise Failure(f"{failure}\n{second}" if is_refusal else failure) from None
            return f"{log}warning: emulated without nvcc's macros, because of: {failure.reason}\n"

    def _as_nvcc(self, host: str) -> str:
        if not any(map(_ASKS_FOR_DEVICE.search, _sources(host))):
            return self._compiled(host)
        device, _ = self._preprocessed("device", "-DCUWHEEL_HOST_PASS", "-DCUWHEEL_DEVICE_PASS")
        present = _system_headers(host, direct=False)
        if missing := [
            file for file in _system_headers(device, direct=True) if file not in present
        ]:
            paths = (Path(unquoted(file)).absolute() for file in missing)
            lines = ["#pragma GCC system_header", *(f'#include "{path}"' for path in paths)]
            more = self.folder / "device_headers.h"
            more.write_bytes("\n".join(lines).encode(errors="surrogateescape"))
            host, _ = self._preprocessed("host", "-DCUWHEEL_HOST_PASS", "-include", str(more))
        try:
            return self._falling_back(Merged(Tokens(host), Tokens(device)))
        except Refusal as refusal:
            raise Failure(refusal) from refusal

    def _falling_back(self, merged: Merged) -> str:
        failures: list[Failure] = []
        while len(failures) < _MOST_TRIES:
            try:
                log = self._compiled(merged.text())
                return log + "".join(f"{note}\n" for note in merged.notes)
            except Failure as failure:
                failures.append(failure)
            places = {(m[1], int(m[2])) for m in failures[-1].places}
            try:
                if not merged.give_up(places, failures[-1].reason):
                    break
            except Refusal:
                break
        raise failures[0]

    def _preprocessed(self, name: str, *options: str) -> tuple[str, str]:
        """The text, and the warnings."""
        output = self.folder / f"{name}.ii"
        depfile = ("-MD", "-MT", "headers", "-MF", str(output.with_suffix(".d")))
        log = self._run(*self.preprocess, *options, *depfile, "-o", str(output))
        return output.read_bytes().decode(errors="surrogateescape"), log

    def _compiled(self, text: str, check_branches: bool = False) -> str:
        """With as many of the optional rewrites as compile."""
        text = text.replace(HOST, "")
        failures: dict[str, Failure] = {}

        def attempt(without: Collection[str]) -> str | Failure:
            try:
                code = rewrite(text, self.list_kernels, OPTIONAL.keys() - without, check_branches)
            except Refusal as refusal:
                raise Failure(refusal) from refusal
            result = failures.get(code) or self._compile(code)
            if isinstance(result, Failure):
                failures[code] = result
            return result

        best = attempt(())
        if isinstance(best, str):
            return best
        if best.places and best.reason in self._own_errors:
            raise best
        if isinstance(own_error := attempt(OPTIONAL), Failure):
            self._own_errors.add(own_error.reason)
            raise own_error
        for count in range(1, len(OPTIONAL) + 1):
            for without in combinations(OPTIONAL, count):
                if isinstance(log := attempt(without), str):
                    losses = filter(None, map(OPTIONAL.get, without))
                    return log + "".join(
                        f"warning: {loss}, because of: {best.reason}\n" for loss in losses
                    )
        raise best

    def _compile(self, code: str) -> str | Failure:
        (self.folder / REWRITTEN).write_bytes(code.encode(errors="surrogateescape"))
        (self.folder / VARIABLES).write_text("\n".join(variables.symbols(code)), encoding="utf-8")
        try:
            return self._run(*self.compile)
        except Failure as failure:
            if not _ONLY_FOR_GCC.search(failure.reason) or "-fpermissive" in self.compile:
                return failure
        self.compile = [*self.compile, "-fpermissive"]
        return self._compile(code)

    def _run(self, *command: str) -> str:
        done = subprocess.run(
            command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        if done.returncode < 0:  # Such as for lack of memory, which no other branch would mend.
            sys.exit(f"{done.stdout}{command[0]} was killed by signal {-done.returncode}")
        if done.returncode:
            raise Failure(done.stdout)
        return done.stdout


def _sources(preprocessed: str) -> list[str]:
    """The text of each file whose tests of nvcc's macros count."""
    files = dict(reversed(_ENTRY.findall(preprocessed)))
    return [
        read(file)
        for file, flags in files.items()
        if not passes.is_for_host_compiler(file, "3" in flags) and not _is_the_systems(file, flags)
    ]


def _is_the_systems(file: str, flags: str) -> bool:
    return "3" in flags and re.search(r"/c\+\+/|/bits/|/pybind11/", file) is not None


def _system_headers(preprocessed: str, direct: bool) -> list[str]:
    """With `direct`, only those that the project's own files include."""
    found, is_in_system = [], False
    for file, flags in _ENTRY.findall(preprocessed):
        is_system = "3" in flags or unquoted(file).startswith(INCLUDE)
        if "1" in flags and is_system and not (direct and is_in_system):
            found.append(file)
        is_in_system = is_system
    return found


def main(arguments: Sequence[str]) -> None:
    """The folder, the length of the first command, and the two commands."""
    folder, length, *words = arguments
    try:
        sys.stderr.write(Driver(words[: int(length)], words[int(length) :], Path(folder)).run())
    except Failure as failure:
        sys.exit(str(failure))
