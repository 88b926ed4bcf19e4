"""From an extension to all the tasks that build it."""

from dataclasses import dataclass

from cuwheel._config.target import Target, language
from cuwheel._plan import device, device_link, emulated, host, link
from cuwheel._plan.context import TargetContext
from cuwheel._plan.tasks import Task


@dataclass(frozen=True)
class Plan:
    tasks: tuple[Task, ...]
    """Each after the ones that it needs."""
    binaries: dict[str, str]
    """By backend."""


def backends(target: Target, have_toolkit: bool) -> list[str]:
    """Which binaries an extension gets. A library has no loader, and so only one."""
    if not have_toolkit:
        return [] if target.cpu == "none" else ["cpu"]
    if target.cpu == "none" or target.kind == "library":
        return ["cuda"]
    return ["cpu", "cuda"]


def plan(context: TargetContext) -> Plan:
    target = context.target
    wanted = backends(target, context.build.toolchain.toolkit is not None)
    users: dict[str, list[str]] = {}
    for backend in wanted:
        for source in target.sources_for(backend):
            users.setdefault(source, []).append(backend)

    tasks = []
    objects: dict[str, list[str]] = {backend: [] for backend in wanted}
    device_objects = []
    for source, names in users.items():
        if language(source) == "cuda":
            if "cpu" in names:
                tasks.append(emulated.compile_task(context, source))
                objects["cpu"] += tasks[-1].outputs
            if "cuda" in names:
                tasks.append(device.compile_task(context, source))
                device_objects.append(tasks[-1].outputs[0])
                objects["cuda"].append(tasks[-1].outputs[-1])
            continue
        for group in [[name] for name in names] if target.cpu_compile_args else [names]:
            tasks.append(host.compile_task(context, source, group))
            for name, output in zip(group, tasks[-1].outputs, strict=True):
                objects[name].append(output)
    if context.recipe and context.recipe.linking:
        tasks.append(device_link.link_task(context, [*device_objects, *context.archives]))
        objects["cuda"] += tasks[-1].outputs

    if target.is_kernel_file:
        return Plan(tuple(tasks), {"cuda": tasks[-1].outputs[0]})
    links = {name: link.link_task(context, name, objects[name]) for name in wanted}
    return Plan((*tasks, *links.values()), {name: t.outputs[0] for name, t in links.items()})
