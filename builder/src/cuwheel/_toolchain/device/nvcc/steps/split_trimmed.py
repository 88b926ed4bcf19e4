"""Trying nvcc's steps on trimmed text first."""

from collections.abc import Mapping
from dataclasses import replace

from cuwheel._tasks import Command, Shortcut, Step, Task
from cuwheel._toolchain.job import Job
from cuwheel._toolchain.trimming import trim_commands, trimmed_name, with_fall_back

# cudafe++ gives each kernel template this body, and cicc's stub specialises it for the instances
# that the device has. Any other instance now stops the assembler.
_CHECK_KERNELS = (
    r"s/{ *::cudaLaunchKernel([0, ]*); *}"
    r'/{ __asm__(".error \\"the device code lacks a kernel\\""); }/'
)


def with_trimming(job: Job, task: Task, passes: Mapping[str, str]) -> Task:
    """`passes` says of each step that preprocesses whether that is for "device" or "host"."""
    if job.settings.trim_headers == "verify":
        steps = (replace(s, commands=tuple(map(_with_ptx, s.commands))) for s in task.steps)
        task = replace(task, steps=tuple(steps))
    source, preprocessing = task.label, [step for step in task.steps if step.name in passes]
    texts = {step.commands[0][-1]: trimmed_name(step.commands[0][-1]) for step in preprocessing}
    # The last architecture's stub is the one that the host code includes.
    last = [step for step in preprocessing if passes[step.name] == "device"][-1]
    attempts = []
    for step in sorted(task.steps, key=lambda step: passes.get(step.name) != "device"):
        name, after = f"trimmed.{step.name}", tuple(f"trimmed.{each}" for each in step.after)
        if step.name in passes:
            device = step if passes[step.name] == "device" else last
            variables = f"{device.commands[0][-1]}.variables"
            trim = trim_commands(job, step.commands[0], source, passes[step.name], variables)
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
        memory = min(step.memory, job.trimmed_memory.get(source, step.memory))
        attempts.append(Step(name, commands, after, step.cost, shortcut, memory))
    return with_fall_back(job, task, attempts, passes)


def _with_ptx(command: Command) -> Command:
    """cicc can write PTX beside the same LTO IR."""
    if "-lto" not in command or "--gen_device_file_name" not in command:
        return command
    ir = command[command.index("-o") + 1]
    words = (f"{ir}.ptx" if word == ir else word for word in command)
    return tuple(new for word in words for new in (("-olto", ir) if word == "-lto" else (word,)))
