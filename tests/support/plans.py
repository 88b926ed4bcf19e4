"""What a build would do, without compiling anything.

This is the tests' only way into the planner. Ask a `Plan` about behaviour, and add a query here
rather than reading steps in a test.
"""

import pickle
import tempfile
from dataclasses import dataclass
from itertools import pairwise

# Goes through the stages with a runner that runs nothing, and sources that share no symbols.
RECORD_ALL = """
from cuwheel._binary.device_symbols import Symbols
from cuwheel._build import builder, stages

class Recorder:
    def __init__(self, *_):
        self.tasks = []
    def __enter__(self):
        return self
    def __exit__(self, kind, *_):
        if kind is None:
            stop(self.tasks)
    def submit(self, tasks):
        self.tasks += tasks
    def unless_unchanged(self, name, plan_inputs, build):
        return build()[1]
    def wait(self, outputs=None):
        pass

builder.Runner = Recorder
stages.load_symbols = lambda path: Symbols()
stages._is_host_only = lambda planner: False
stages._private = lambda *_: {}
"""
STOP_AT_NINJA = """
from cuwheel._run.ninja import Ninjas
Ninjas.start = lambda self, tasks: stop(tasks)
"""
STOP = """
import os, pathlib, pickle
def stop(tasks):
    pathlib.Path({path!r}).write_bytes(pickle.dumps(list(tasks)))
    os._exit(0)
"""


def plan(project, config=None, no_toolkit=False, **env):
    """The tasks of a `Project` with these settings and variables."""
    return _stopped(RECORD_ALL, project, config, no_toolkit, env)


def misses(project, config=None, **env):
    """The sources that a build would compile, because the cache does not hold their results."""
    left = _stopped(STOP_AT_NINJA, project, config, False, env)
    return sorted(task.inputs[0] for task in left.tasks if task.header_searches)


def _stopped(hook, project, config, no_toolkit, env):
    with tempfile.NamedTemporaryFile() as saved:
        prelude = env.pop("prelude", "") + STOP.format(path=saved.name) + hook
        _, done = project.call_backend(config, no_toolkit, prelude, **env)
        assert done.returncode == 0, done.stdout
        # Where the cache holds everything, ninja never starts.
        return Plan(pickle.load(saved) if saved.peek() else [], done.stdout)


@dataclass
class Plan:
    tasks: list
    log: str

    def commands(self, source=None):
        """All of them, or those of the tasks that compile `source`."""
        tasks = [task for task in self.tasks if source is None or source in task.inputs]
        found = [command for task in tasks for step in task.steps for command in step.commands]
        assert found, source
        return found

    def readers(self, source):
        """The commands that preprocess `source`, alone or as part of compiling it."""
        found = [c for c in self.commands(source) if source in c and {"-E", "-c"} & set(c)]
        assert found, source
        return found

    def macros(self, source):
        """For each time that `source` is read, the macros that the command line defines."""
        found = []
        for command in self.readers(source):
            macros = {}
            for option, text in _values(command, "-D", "-U"):
                name, equals, value = text.partition("=")
                if option == "-D":
                    macros[name] = value if equals else "1"
                else:
                    macros.pop(name, None)
            found.append(macros)
        return found

    def cuda_archs(self, source):
        """The values of __CUDA_ARCH__ with which `source` is read."""
        return sorted(
            {int(m["__CUDA_ARCH__"]) for m in self.macros(source) if "__CUDA_ARCH__" in m}
        )

    def include_dirs(self, source):
        """For each time that `source` is read, the folders in the order of the search."""
        return [
            [folder for option in ("-I", "-isystem") for _, folder in _values(command, option)]
            for command in self.readers(source)
        ]

    def link(self, backend, name="tiny._core"):
        """The command that makes a binary."""
        (task,) = (task for task in self.tasks if task.label == f"{name} ({backend})")
        return task.steps[-1].commands[-1]

    def linked_sources(self, backend, name="tiny._core"):
        """The sources whose objects go into a binary."""
        command = set(self.link(backend, name))
        return sorted(
            task.inputs[0]
            for task in self.tasks
            if task.header_searches and command.intersection(task.outputs)
        )

    def has_device_link(self):
        return any(task.label.startswith("device link") for task in self.tasks)


def _values(command, *options):
    """Each use of one of `options`, with a value that is attached or in the next word."""
    for word, following in pairwise([*command, ""]):
        for option in options:
            if word.startswith(option):
                yield option, word.removeprefix(option) or following
