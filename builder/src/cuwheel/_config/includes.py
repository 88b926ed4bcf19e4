"""Reading `#include` lines without a compiler."""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from cuwheel._config.target import language

# Any directive, so that `#define HEADER "x.h"` and wrappers of __has_include count too.
_DIRECTIVE = re.compile(rb"#[ \t]*(?:include|import|embed|if|elif|define)(?:\\\r?\n|[^\n])*")
# In angle brackets, in quotes, or bare as the argument of a macro that will quote it.
_NAME = re.compile(rb'<([\w./+-]+)>|"([^"\n\\\0]{1,255})"|\( *([\w/+-]+\.[a-z]+) *\)')
_COMMENT = re.compile(rb'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.S)
_HEAVY = {"thrust/": 6.0, "cub/": 4.0, "pybind11/": 6.0, "ATen/": 12.0}
_HEAVY |= dict.fromkeys(["torch/", "cutlass/", "cute/"], 20.0)
# With torch/extension.h, cicc peaks at 3.1 GB.
_MEMORY = {"ATen/": 2_200_000_000, **dict.fromkeys(["torch/", "cutlass/", "cute/"], 3_300_000_000)}
# Trimming these pays. It takes only a fifth off pybind11's time, which is about what it costs.
_TRIMMED_MEMORY = {"ATen/": 1_000_000_000, "torch/": 1_000_000_000, "thrust/": 0, "cub/": 0}
# Trimming halves the passes over nvcc's own headers. This many sources repay compiling the trimmer.
_MANY_CUDA_SOURCES = 4


def read_source(path: str) -> bytes:
    """As UTF-8 if it is in UTF-16, which Visual Studio saves and its compiler reads."""
    text = Path(path).read_bytes()
    is_wide = text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return text.decode("utf-16", "replace").encode() if is_wide else text


def names_in(text: bytes) -> set[str]:
    """Every name that the text might look for, in whichever branch."""
    directives = b"\n".join(_DIRECTIVE.findall(text))
    return {os.fsdecode(b"".join(groups)) for groups in _NAME.findall(directives)}


def without_comments(text: bytes) -> bytes:
    return _COMMENT.sub(rb"\1 ", text)


def directives_in(text: bytes) -> str:
    """Those that test, include or define, each on one line and without comments."""
    text = re.sub(rb"\\\r?\n", b"", text)
    # Removing comments is slow, so the whole text gets it only where a test could be in one.
    if b"__has_include" in text:
        return os.fsdecode(b"\n".join(_DIRECTIVE.findall(without_comments(text))))
    lines = _DIRECTIVE.findall(text)
    return os.fsdecode(b"\n".join(without_comments(x) if b"/" in x else x for x in lines))


class Scanner:
    """Follows includes through a project, reading each file once."""

    def __init__(self) -> None:
        self._text = cache(read_source)
        self._names = cache(lambda path: names_in(self._text(path)))
        self._included = cache(self._find_included)

    def reach(self, sources: Iterable[str], folders: Sequence[str]) -> set[str]:
        """`sources`, and the files in or relative to `folders` that they lead to."""
        found = {os.path.normpath(source) for source in sources if os.path.isfile(source)}
        pending = list(found)
        while pending:
            new = self._included(pending.pop(), tuple(folders)) - found
            found |= new
            pending += new
        return found

    def packages(self, sources: Iterable[str], folders: Sequence[str]) -> set[str]:
        """Such as "thrust/", for each folder that the project's own files include from."""
        files = self._own(sources, folders)
        return {name.partition("/")[0] + "/" for path in files for name in self._names(path)}

    def mentions(self, source: str, folders: Sequence[str], word: bytes) -> bool:
        """Whether a source does, or one of the project's own headers that it includes."""
        return any(word in self._text(path) for path in self._own([source], folders))

    def cost(self, source: str, folders: Sequence[str]) -> float:
        """A guess at the seconds that one pass of a compiler takes."""
        heavy = max((_HEAVY.get(top, 0.0) for top in self.packages([source], folders)), default=0)
        return 0.5 + heavy + os.path.getsize(source) / 50_000

    def memory(self, source: str, folders: Sequence[str]) -> int:
        """A guess at a compiler's bytes, or 0 if it is nothing unusual."""
        return max((_MEMORY.get(top, 0) for top in self.packages([source], folders)), default=0)

    def trimmed_memory(self, sources: Iterable[str], folders: Sequence[str]) -> dict[str, int]:
        """The same with trimmed headers, for those of `sources` for which trimming them pays."""
        sizes = _MEMORY | _TRIMMED_MEMORY
        tops = {source: self.packages([source], folders) for source in sources}
        chosen = [source for source in tops if tops[source].intersection(_TRIMMED_MEMORY)]
        cuda = [source for source in tops if language(source) == "cuda"]
        if chosen or len(cuda) >= _MANY_CUDA_SOURCES:
            chosen += cuda
        return {s: max((sizes.get(top, 0) for top in tops[s]), default=0) for s in chosen}

    def _own(self, sources: Iterable[str], folders: Sequence[str]) -> set[str]:
        return self.reach(sources, [folder for folder in folders if not os.path.isabs(folder)])

    def _find_included(self, path: str, folders: Sequence[str]) -> set[str]:
        bases = [os.path.dirname(path), *folders]
        paths = (os.path.join(base, name) for name in self._names(path) for base in bases)
        return set(filter(os.path.isfile, map(os.path.normpath, paths)))
