"""Steps that first try a source with its headers trimmed.

The plain steps follow them unchanged, and run only if one of those has failed, or to be compared.
So the user only sees the errors of the full text, and each compile waits for the memory it needs.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cuwheel._plan.context import TargetContext
from cuwheel._plan.tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain.host import gnu
from cuwheel._trim import program
from cuwheel._trim.verify import FAILED, SET_ASIDE

# Options with which unused declarations reach the output, or with which an object has no code yet.
_KEEPS_UNUSED = re.compile(
    r"-fkeep-|-femit-all-decls|-fno-eliminate-unused-debug|--keep-device-functions|-flto|-fmodule"
    r"|--coverage|-fprofile|-ftest-coverage|-gsplit-dwarf|-Wsystem-headers|-include-pch"
)
# cudafe++ gives each kernel template this body, and cicc's stub specialises it for the instances
# that the device has. Any other instance now stops the assembler.
_CHECK_KERNELS = (
    r"s/{ *::cudaLaunchKernel([0, ]*); *}"
    r'/{ __asm__(".error \\"the device code lacks a kernel\\""); }/'
)
_SET_ASIDE = f"""cd "$0"; mkdir {SET_ASIDE}
for f in trim*.log unit.* *.o; do
  case $f in *.ii | *.d | *.module_id) ;; *) mv "$f" {SET_ASIDE} 2>/dev/null || : ;; esac
done"""


def applies(context: TargetContext, source: str, commands: Sequence[Command]) -> bool:
    mode = context.build.settings.trim_headers
    if mode == "off" or (mode == "auto" and source not in context.trimmed_memory):
        return False
    return gnu.CAN_BUILD_CUDA and not any(_KEEPS_UNUSED.match(w) for c in commands for w in c)


def for_cuda(context: TargetContext, task: Task, passes: Mapping[str, str]) -> Task:
    """`passes` says of each step that preprocesses whether that is for "device" or "host"."""
    if context.build.settings.trim_headers == "verify":
        steps = (replace(s, commands=tuple(map(_with_ptx, s.commands))) for s in task.steps)
        task = replace(task, steps=tuple(steps))
    source, preprocessing = task.label, [step for step in task.steps if step.name in passes]
    texts = {step.commands[0][-1]: _trimmed(step.commands[0][-1]) for step in preprocessing}
    # The last architecture's stub is the one that the host code includes.
    last = [step for step in preprocessing if passes[step.name] == "device"][-1]
    attempts = []
    for step in sorted(task.steps, key=lambda step: passes.get(step.name) != "device"):
        name, after = f"trimmed.{step.name}", tuple(f"trimmed.{each}" for each in step.after)
        if step.name in passes:
            device = step if passes[step.name] == "device" else last
            variables = f"{device.commands[0][-1]}.variables"
            trim = _trim(context, step.commands[0], source, passes[step.name], variables)
            after = (step.name,) if step is device else (step.name, f"trimmed.{last.name}")
            attempts.append(Step(name, trim, after, 1.0, memory=step.memory))
            continue
        commands = tuple(tuple(texts.get(word, word) for word in c) for c in step.commands)
        if step.name == "host":
            split = next(word for word in commands[0] if word.endswith(".cudafe1.cpp"))
            commands = (("sed", "-i", _CHECK_KERNELS, split), *commands)
        shortcut = step.shortcut
        if shortcut:
            shortcut = Shortcut(texts[shortcut.ours], texts[shortcut.theirs], shortcut.links)
        memory = min(step.memory, context.trimmed_memory.get(source, step.memory))
        attempts.append(Step(name, commands, after, step.cost, shortcut, memory))
    return _with_fall_back(context, task, attempts, passes)


def for_cxx(context: TargetContext, task: Task, commands: Mapping[str, Command]) -> Task:
    """`commands` are the compiler with its flags, for each of the task's objects."""
    source, cost = task.label, context.cost(task.label)
    memory = context.trimmed_memory.get(source, context.memory.get(source, 0))
    first, attempts = next(iter(commands)), []
    for name, flags in commands.items():
        stem, before = f"{task.folder}/{name}", f"{task.folder}/{first}"
        text = _trimmed(f"{stem}.ii")
        preprocess = (*flags, "-E", source, *gnu.depfile(stem), "-o", f"{stem}.ii")
        trim = (preprocess, *_trim(context, preprocess, source, "host", os.devnull))
        finish = (*flags, *context.host.for_preprocessed(), "-c", text, "-o", f"{stem}.o")
        shortcut = Shortcut(text, _trimmed(f"{before}.ii"), {f"{stem}.o": f"{before}.o"})
        after = tuple(dict.fromkeys([f"trim.{name}", f"trim.{first}"]))
        same = shortcut if name != first else None
        attempts.append(Step(f"trim.{name}", trim, (), cost / 8, memory=memory // 3))
        attempts.append(Step(f"trimmed.{name}", (finish,), after, cost, same, memory))
    return _with_fall_back(context, task, attempts, ())


def _with_fall_back(
    context: TargetContext, task: Task, attempts: Sequence[Step], shared: Collection[str]
) -> Task:
    """`shared` names the plain steps that the attempts require too."""
    failed, trimmer = f"{task.folder}/{FAILED}", _trimmer(context)
    verifies = context.build.settings.trim_headers == "verify"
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
    steps[-1] = replace(steps[-1], cost=context.cost(task.label))
    return replace(
        task,
        steps=tuple(steps),
        inputs=(*task.inputs, *trimmer.outputs),
        tools=(trimmer,),
        verifies_trimming=verifies,
    )


def _with_ptx(command: Command) -> Command:
    """cicc can write PTX beside the same LTO IR."""
    if "-lto" not in command or "--gen_device_file_name" not in command:
        return command
    ir = command[command.index("-o") + 1]
    words = (f"{ir}.ptx" if word == ir else word for word in command)
    return tuple(new for word in words for new in (("-olto", ir) if word == "-lto" else (word,)))


def _trimmed(text: str) -> str:
    return f"{text.removesuffix('.ii')}.trimmed.ii"


def _trim(
    context: TargetContext, preprocess: Command, source: str, side: str, variables: str
) -> tuple[Command, ...]:
    (trimmer,), text = _trimmer(context).outputs, preprocess[-1]
    folders = program.library_folders(preprocess, source)
    # The cache keeps no modes.
    return ("chmod", "+x", trimmer), (trimmer, side, text, _trimmed(text), variables, *folders)


def _trimmer(context: TargetContext) -> Task:
    """One for the whole build. If it cannot be built, it is a script that fails, and not cached."""
    host, folder = context.host, context.build.folder("trimmer")
    failed, output = f"{folder}/{FAILED}", f"{folder}/trim"
    compiler = (*host.command, "-std=c++17", "-O1", "-fno-exceptions", "-w")
    files = (f"{folder}/{program.MAIN}", *gnu.depfile(output), "-o", output)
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
