"""Steps that first try a source with its headers trimmed.

The plain steps follow them unchanged, and run only if one of those has failed, or to be compared.
So the user only sees the errors of the full text, and each compile waits for the memory it needs.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cuwheel._tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain.host.gnu.compiler import Gnu
from cuwheel._toolchain.host.gnu.inputs import depfile
from cuwheel._toolchain.job import Job
from cuwheel._trim import program
from cuwheel._trim.verify import FAILED, SET_ASIDE

# Options with which unused declarations reach the output, or with which an object has no code yet.
_KEEPS_UNUSED = re.compile(
    r"-fkeep-|-femit-all-decls|-fno-eliminate-unused-debug|--keep-device-functions|-flto|-fmodule"
    r"|--coverage|-fprofile|-ftest-coverage|-gsplit-dwarf|-Wsystem-headers|-include-pch"
)
_SET_ASIDE = f"""cd "$0"; mkdir {SET_ASIDE}
for f in trim*.log unit.* *.o; do
  case $f in *.ii | *.d | *.module_id) ;; *) mv "$f" {SET_ASIDE} 2>/dev/null || : ;; esac
done"""


def applies(job: Job, source: str, commands: Sequence[Command]) -> bool:
    mode = job.settings.trim_headers
    if mode == "off" or (mode == "auto" and source not in job.trimmed_memory):
        return False
    keeps_unused = any(_KEEPS_UNUSED.match(word) for command in commands for word in command)
    return job.host.system == "linux" and not keeps_unused


def for_cxx(job: Job, task: Task, commands: Mapping[str, Command]) -> Task:
    """`commands` are the compiler with its flags, for each of the task's objects."""
    assert isinstance(job.host, Gnu)
    source, cost = task.label, job.cost(task.label)
    memory = job.trimmed_memory.get(source, job.memory.get(source, 0))
    first, attempts = next(iter(commands)), []
    for name, flags in commands.items():
        stem, before = f"{task.folder}/{name}", f"{task.folder}/{first}"
        text = trimmed_name(f"{stem}.ii")
        preprocess = (*flags, *job.host.preprocess(source, f"{stem}.ii"))
        trim = (preprocess, *trim_commands(job, preprocess, source, "host", os.devnull))
        finish = (*flags, *job.host.for_preprocessed(), "-c", text, "-o", f"{stem}.o")
        shortcut = Shortcut(text, trimmed_name(f"{before}.ii"), {f"{stem}.o": f"{before}.o"})
        after = tuple(dict.fromkeys([f"trim.{name}", f"trim.{first}"]))
        same = shortcut if name != first else None
        attempts.append(Step(f"trim.{name}", trim, (), cost / 8, memory=memory // 3))
        attempts.append(Step(f"trimmed.{name}", (finish,), after, cost, same, memory))
    return with_fall_back(job, task, attempts, ())


def with_fall_back(job: Job, task: Task, attempts: Sequence[Step], shared: Collection[str]) -> Task:
    """`shared` names the plain steps that the attempts require too."""
    failed, trimmer = f"{task.folder}/{FAILED}", _trimmer(job)
    verifies = job.settings.trim_headers == "verify"
    only_if = None if verifies else failed
    names = tuple(step.name for step in attempts)
    set_aside = Step("untrim", (("sh", "-c", _SET_ASIDE, task.folder),), names, 0, only_if=only_if)
    steps = [step for step in task.steps if step.name in shared]
    steps += [replace(step, on_failure=failed) for step in attempts]
    steps.append(set_aside)
    for step in task.steps:
        if step.name not in shared:
            cost, after = step.cost if verifies else 0, (*step.after, set_aside.name)
            steps.append(replace(step, after=after, cost=cost, only_if=only_if))
    # With no cost, every task would end last, and the cores idle while their results are stored.
    steps[-1] = replace(steps[-1], cost=job.cost(task.label))
    return replace(
        task,
        steps=tuple(steps),
        inputs=(*task.inputs, *trimmer.outputs),
        tools=(trimmer,),
        verifies_trimming=verifies,
    )


def trimmed_name(text: str) -> str:
    return f"{text.removesuffix('.ii')}.trimmed.ii"


def trim_commands(
    job: Job, preprocess: Command, source: str, side: str, variables: str
) -> tuple[Command, ...]:
    (trimmer,), text = _trimmer(job).outputs, preprocess[-1]
    folders = program.library_folders(preprocess, source)
    # The cache keeps no modes.
    return ("chmod", "+x", trimmer), (trimmer, side, text, trimmed_name(text), variables, *folders)


def _trimmer(job: Job) -> Task:
    """One for the whole build. If it cannot be built, it is a script that fails, and not cached."""
    host, folder = job.host, job.folder("trimmer")
    assert isinstance(host, Gnu)
    failed, output = f"{folder}/{FAILED}", f"{folder}/trim"
    compiler = (*host.command, "-std=c++17", "-O1", "-fno-exceptions", "-w")
    files = (f"{folder}/{program.MAIN}", *depfile(output), "-o", output)
    build = (*compiler, *host.runtime_flags(), "-s", *files)
    give_up = 'cd "$0"; rm -f *.d *.log; echo "echo not trimmed: no trimmer; exit 1" >trim'
    return Task(
        folder,
        "cuwheel's header trimmer",
        (
            # Everything that is trimmed waits for it.
            Step("build", (build,), cost=1000, on_failure=failed),
            Step("stand-in", (("sh", "-c", give_up, folder),), ("build",), only_if=failed),
        ),
        outputs=(output,),
        files=program.sources(),
        header_searches=((*compiler, "-x", "c++"),),
    )
