"""What is known of a task's inputs before it runs.

The key covers the commands, every file that they name (the compilers among them), the variables
that NVIDIA's tools read, and what the host compiler says of itself, which reflects its own.
"""

import glob
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from cuwheel._cache import Cache, sha256, signature
from cuwheel._config.arguments import Arguments, paths_in, split, unpack
from cuwheel._paths import comparable
from cuwheel._plan.relocation import Relocation
from cuwheel._process import ToolError, tool_environment
from cuwheel._tasks import Command, Task
from cuwheel._toolchain.host.interface import Host

# Raised whenever earlier versions may have stored a wrong entry.
_RULES = "3"
_UNCACHEABLE = re.compile(
    # Options that read or write files of their own,
    r"--coverage|-ftest-coverage|-f(auto-)?profile|-fbranch-probabilities|-gsplit-dwarf"
    r"|-fmodules|-f(prebuilt-)?module-|-include-pch|-ivfsoverlay|-remap$"
    # that run code which may do so,
    r"|-f(pass-)?plugin|-load$|-wrapper$"
    # that leave headers out of the list of dependencies,
    r"|-MMD?$|--(write-)?user-dep|--generate-nonsystem-dep"
    # and macros that read the clock or a file.
    r"|.*(\b__(DATE|TIME)|\.incbin\b)"
)
# nvcc adds its own values to these.
NVCC_READS = re.compile(
    r"(CUDAFE|CICC|PTXAS|OCG|NVLINK|FATBINARY)_\w+|(NVCC|NVVM|NV_NVVM|LIBNVVM)\w*"
    r"|(SYSTEM_)?INCLUDES|LIBRARIES"
)
_MACRO = re.compile(r"""(^|[,=\s"'])(-D|--define-macro)""")
_THIN_ARCHIVE = b"!<thin>\n"
# The linker reads little of a library such as cuBLAS, and is quicker than its digest.
_LARGEST_LINK = 64 << 20


@dataclass(frozen=True)
class Compiler:
    """The host compiler, with one set of options."""

    identity: str
    folders: tuple[str, ...]
    """Its search path."""
    files: tuple[str, ...]
    """Its programs and specs."""
    arguments: Arguments
    """What the compiler proper gets, after wrappers and specs."""


@dataclass(frozen=True)
class Key:
    digest: str
    files: tuple[str, ...]
    compilers: tuple[Compiler, ...]


class Keys:
    """For one run: files outside the work folder are read once."""

    def __init__(self, store: Cache, relocation: Relocation, work: str, host: Host) -> None:
        self._store, self._work, self._host = store, work, host
        forms = (work, f"./{work}", os.path.abspath(work), os.path.realpath(work))
        self._inside = tuple(comparable(f"{form}/") for form in forms)
        self._hide = cache(relocation.hide)
        self.digested: dict[str, str] = {}
        self._files_in = cache(self._find_files)
        self._compiler = cache(self._ask_compiler)
        self._questions: dict[str, Callable[[str], Any]] = {
            "is file": os.path.isfile,
            "program": shutil.which,
            "inside": lambda folder: sorted(glob.glob(f"{glob.escape(folder)}/*")),
            "compiler": lambda words: self._compiler(tuple(words.split("\0"))).identity,
        }
        self._answers: dict[str, dict[str, Any]] = {question: {} for question in self._questions}
        self._is_uncacheable = cache(_UNCACHEABLE.match)
        self._has_macro = cache(_MACRO.search)
        self.variables = {
            name: value for name, value in tool_environment().items() if NVCC_READS.fullmatch(name)
        }

    def of(self, task: Task) -> Key | None:
        """None if the task is not to be cached."""
        if not (task.cacheable and self._store.folder):
            return None
        try:
            return self._key(task)
        except (ToolError, OSError):
            return None  # Running the task gives the better message.

    def digest(self, path: str) -> str:
        if path.startswith(f"{self._work}/"):
            return self._store.digest(path)
        if path not in self.digested:
            self.digested[path] = self._store.digest(path)
        return self.digested[path]

    def describe(self, path: str) -> tuple[str, str | None]:
        """For `is_unchanged`. The caller must then check that the file is older than this run."""
        return self.digest(path), None if self.is_built(path) else signature(path)

    def is_unchanged(self, path: str, digest: str, signed: str | None) -> bool:
        """The very same file, untouched, need not be read."""
        if signed and path not in self.digested and signature(path) == signed:
            self.digested[path] = digest
        return self.digest(path) == digest

    def answers(self) -> dict[str, dict[str, Any]]:
        """All that the keys so far rest on, beside their tasks and the files in `digested`."""
        # Such words are options that name an output, of which each task has its own.
        files = {p: a for p, a in self._answers["is file"].items() if a or self._inside[0] not in p}
        return {**self._answers, "is file": files}

    def answers_again(self, answers: Mapping[str, Mapping[str, Any]]) -> bool:
        """Whether the `answers` of another run hold in this one."""
        return all(
            self._answer(question, subject) == answer
            for question, given in answers.items()
            for subject, answer in given.items()
        )

    def _answer(self, question: str, subject: str) -> Any:
        known = self._answers[question]
        if subject not in known:
            known[subject] = self._questions[question](subject)
        return known[subject]

    def is_built(self, path: str) -> bool:
        path = comparable(path)
        return path.startswith(self._inside) and "/../" not in path[len(self._work) :]

    def can_watch(self, task: Task, files: Sequence[str]) -> bool:
        """Whether their digests tell all, and are worth the time."""
        prebuilt = (path for path in files if not self.is_built(path))
        if task.trace and sum(map(os.path.getsize, prebuilt)) > _LARGEST_LINK:
            return False
        return not any(map(_is_thin_archive, files))

    def _key(self, task: Task) -> Key | None:
        commands = [command for step in task.steps for command in step.commands]
        words = [word for command in commands for word in command]
        for name, value in sorted({**self.variables, **task.environment}.items()):
            words += [f"{name}=", value, *split(value)]
        written = {f"{task.folder}/{name}": text for name, text in task.files.items()}
        arguments = unpack(words, written)
        if any(map(self._is_uncacheable, arguments.words)):
            return None
        compilers = tuple(map(self._compiler, task.header_searches))
        if any(self._is_uncacheable(word) for c in compilers for word in c.arguments.words):
            return None
        files = list(dict.fromkeys(self._named(task, commands, arguments)))
        if not self.can_watch(task, files):
            return None

        parts = [_RULES, *task.outputs]
        if task.relocatable:
            parts += self._relocated(arguments.spelled)
            if arguments.words != arguments.spelled:
                parts += self._relocated(arguments.words)
        else:
            parts += [os.getcwd(), *arguments.spelled]
        parts += [text for path, text in written.items() if path not in arguments.response_files]
        parts += [self._answer("compiler", "\0".join(search)) for search in task.header_searches]
        parts += map(self.digest, files)
        files += [path for compiler in compilers for path in compiler.files]
        return Key(sha256("\0".join(parts)), tuple(files), compilers)

    def _relocated(self, words: Sequence[str]) -> Iterator[str]:
        for previous, word in pairwise(["", *words]):
            # A path in a macro ends up in the code.
            is_macro = self._has_macro(word) or previous in ("-D", "--define-macro")
            yield word if is_macro else self._hide(word)

    def _named(
        self, task: Task, commands: Iterable[Command], arguments: Arguments
    ) -> Iterator[str]:
        listed = [*task.inputs, *filter(None, (self._answer("program", c[0]) for c in commands))]
        yield from listed
        words = [*arguments.spelled, *arguments.words, *arguments.response_files]
        for folder, name in map(os.path.split, listed):
            if name.removesuffix(".exe") in ("nvcc", "cudafe++", "nvlink"):
                words += [f"{folder}/nvcc.profile", f"{folder}/crt/link.stub"]
        words += arguments.libraries()
        for path in (*task.symlinks.values(), *task.environment.values()):
            words += [path, *self._answer("inside", path)] if path else []
        for word in dict.fromkeys(words):
            yield from self._files_in(word)

    def _find_files(self, word: str) -> list[str]:
        return [
            path
            for path in paths_in(word)
            if not self.is_built(path) and self._answer("is file", path)
        ]

    def _ask_compiler(self, command: Command) -> Compiler:
        said = self._host.report(command, self._work)
        identity = sha256("\n".join([self._hide(said.text), *map(self.digest, said.files)]))
        return Compiler(identity, said.folders, said.files, Arguments(list(said.arguments)))


def _is_thin_archive(path: str) -> bool:
    """One that only names its members."""
    if not path.endswith(".a"):
        return False
    with open(path, "rb") as file:
        return file.read(len(_THIN_ARCHIVE)) == _THIN_ARCHIVE
