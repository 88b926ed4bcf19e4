"""The build as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Command = tuple[str, ...]


@dataclass(frozen=True)
class Shortcut:
    """A step is needless if its input `ours` equals `theirs`: it links to that step's outputs."""

    ours: str
    theirs: str
    links: Mapping[str, str]
    """Our output to theirs."""


@dataclass(frozen=True)
class Step:
    """Commands that run in order on one core."""

    name: str
    commands: tuple[Command, ...]
    after: tuple[str, ...] = ()
    """Names of earlier steps of the same task."""
    cost: float = 1.0
    """Roughly seconds. Only the order of starting depends on it."""
    shortcut: Shortcut | None = None
    memory: int = 0
    """Roughly its bytes, if that is more than a job is assumed to require."""
    symbols: str | None = None
    """A file in which to list the task's device symbols, once the commands have run."""
    on_failure: str | None = None
    """A file to make in place of failing. The step does not run if that exists already."""
    only_if: str | None = None
    """A file without which it does not run."""
    trace: str | None = None
    """A file for the commands' standard output, in which a linker lists what it opens."""


@dataclass(frozen=True)
class Task:
    """Steps that are cached as a whole: one source file, one device link, or one binary."""

    folder: str
    """Its own. The name follows from the commands, so tasks with one folder are the same task."""
    label: str
    steps: tuple[Step, ...]
    outputs: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    """Files that it reads, apart from headers. Another task's output makes it wait for that."""
    early: Mapping[str, str] = field(default_factory=dict)
    """Outputs that others may read as soon as the named step has run."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Text to write, by name, into the folder first."""
    symlinks: Mapping[str, str] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)
    header_searches: tuple[Command, ...] = ()
    """For each way in which it includes headers, a command that prints the search path."""
    registered: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each architecture that it links, the names that the machine code must hold."""
    cacheable: bool = True
    relocatable: bool = True
    """Its outputs do not record where the project and the packages lie."""
    advice: str = ""
    """What to tell the user if it fails."""
    tools: tuple["Task", ...] = ()
    """Tasks that build programs which it runs. They are submitted with it."""
    verifies_trimming: bool = False
    """It leaves the results of both the trimmed and the full text, which are to be compared."""

    @property
    def trace(self) -> str | None:
        return self.steps[-1].trace

    def stem(self, step: Step) -> str:
        """Of the files that hold the step, its log and its status."""
        return f"{self.folder}/{step.name}"
