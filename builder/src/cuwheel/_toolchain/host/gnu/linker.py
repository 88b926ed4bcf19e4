"""What must be known of a host link before its result can be reused."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from cuwheel._config.arguments import paths_in, split, unpack
from cuwheel._process import ToolError, ask

TRACE = "-Wl,--verbose"
"""Makes GNU ld print each file that it tries to open."""

_VARIABLES = ("LD_RUN_PATH", "LDEMULATION", "GNUTARGET")
_ATTEMPT = re.compile(r"^attempt to open (.+?) (succeeded|failed)$", re.M | re.S)
# Any other option may choose another linker, write a file, or make the result differ each time.
_PLAIN = re.compile(
    r"[^-].*|-[lLDUIOgw].*|-W[\w=+-]*|-std=.*|-i(system|dirafter|quote).*|-pthread|-pipe|-s"
    r"|-static-lib\w+\+*|-m(arch|tune|cpu)=.*|-m(avx|sse|fma|f16c|bmi)[\w.]*"
    r"|-f(no-)?(PIC|pic|openmp|fast-math|visibility|stack-|exceptions|rtti|strict-|omit-|plt).*"
    r"|-f(no-)?(tree-vectorize|function-sections|data-sections|(debug|file)-prefix-map=.*)"
    r"|--?(rpath(-link)?|version-script|exclude-libs|sort-common)(=.*)?|-z|-B(static|dynamic)"
    r"|--(no-)?(as-needed|gc-sections|whole-archive|undefined|allow-shlib-undefined)"
    r"|--(start|end)-group|--(dis|en)able-new-dtags",
    re.S,
)


@dataclass(frozen=True)
class Linker:
    """GNU ld, as one compiler calls it."""

    identity: str
    """Its version, and the options, folders and variables that it gets unasked."""
    files: tuple[str, ...]
    """The programs and files that those name."""


def probe(command: Sequence[str]) -> Linker | None:
    """None for any other linker, as only this one tells where it looked in vain."""
    try:
        said = ask(*command, "-v", "-shared", "-Wl,--version", "-o", os.devnull)
    except ToolError:
        return None
    calls = [line for line in said.splitlines() if re.search(r" --version\b", line)]
    if not calls or not re.search(r"^GNU ld ", said, re.M):
        return None
    arguments = unpack([word for line in calls for word in split(line)])
    if any(re.match(r"--?(Map|M$|print-|out-implib|build-id=uuid)", w) for w in arguments.words):
        return None
    named = [path for word in arguments.words for path in paths_in(word)]
    named += arguments.response_files
    named += re.findall(r"^(?:Reading specs from|Configuration file:) (.+)", said, re.M)
    # The two streams interleave, and GCC names a temporary file.
    lines = sorted(re.sub(r"-fresolution=\S+", "", said).splitlines())
    lines += [f"{name}={os.environ.get(name)}" for name in _VARIABLES]
    return Linker("\n".join(lines), tuple(filter(os.path.isfile, dict.fromkeys(named))))


def is_plain(flags: Sequence[str]) -> bool:
    """Whether a link with these flags only reads what it traces or names, and writes one file."""
    return all(map(_PLAIN.fullmatch, unpack(flags).words))


def read_trace(text: str) -> tuple[set[str], set[str]]:
    """The files that a link read, and those that it looked for in vain."""
    attempts = _ATTEMPT.findall(text)
    read = {path for path, outcome in attempts if outcome == "succeeded"}
    return read, {path for path, outcome in attempts if outcome == "failed"}
