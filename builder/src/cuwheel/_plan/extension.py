"""From an extension to the tasks that build it, in three stages.

Each stage is planned from what the one before has made: which sources are linked together follows
from their device symbols, and the host link from the objects.
"""

from collections.abc import Collection, Mapping

from cuwheel._binary.device_symbols import Symbols
from cuwheel._config.archs import Archs
from cuwheel._config.target import Target, language
from cuwheel._messages import UserError
from cuwheel._plan import host, link
from cuwheel._plan.context import TargetContext
from cuwheel._plan.groups import Group, groups
from cuwheel._plan.host_flags import job
from cuwheel._tasks import Task
from cuwheel._toolchain.device import emulated
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.objects import Compiled, Recipe


def backends(target: Target, have_toolkit: bool) -> list[str]:
    """Which binaries an extension can get. A library has no loader, and so only one."""
    if not have_toolkit:
        return [] if target.cpu == "none" else ["cpu"]
    if target.cpu == "none" or target.kind == "library":
        return ["cuda"]
    return ["cpu", "cuda"]


class Planner:
    """Call `compile`, `link_device_code` and `link`, in that order."""

    def __init__(self, context: TargetContext) -> None:
        self.context = context
        wanted = backends(context.target, context.build.toolchain.toolkit is not None)
        self.objects: dict[str, dict[str, str]] = {backend: {} for backend in wanted}
        """By backend and source."""
        self.compiled: dict[str, Compiled[Recipe]] = {}
        self.emulated_variables: dict[str, str] = {}
        """By source, a file with the symbols of its device variables."""
        self.device_links: list[str] = []
        self._linked_archs: list[Archs] = []

    @property
    def archs(self) -> Archs:
        """Of all its device code."""
        unlinked = [each.recipe.archs for each in self.compiled.values() if not each.recipe.rdc]
        return Archs.union([*self._linked_archs, *unlinked])

    def compile(self) -> list[Task]:
        context, target = self.context, self.context.target
        users: dict[str, list[str]] = {}
        for backend in self.objects:
            for source in target.sources_for(backend):
                users.setdefault(source, []).append(backend)
        tasks = []
        for source, names in users.items():
            own = context.for_source(source)
            if language(source) != "cuda":
                for group in [[name] for name in names] if target.cpu_compile_args else [names]:
                    tasks.append(host.compile_task(own, source, group))
                    for name, output in zip(group, tasks[-1].outputs, strict=True):
                        self.objects[name][source] = output
                continue
            if "cpu" in names:
                tasks.append(emulated.compile_task(job(own, "cpu"), source))
                self.objects["cpu"][source], self.emulated_variables[source] = tasks[-1].outputs
            if "cuda" in names:
                tasks.append(self._compile_cuda(source, context.recipes[source]))
        if target.cpu == "emulate" and "c" in map(language, self.objects.get("cpu", ())):
            tasks.append(emulated.c_interface_task(job(context, "cpu")))
            self.objects["cpu"][tasks[-1].label] = tasks[-1].outputs[0]
        if context.checks and "cpu" in self.objects:
            tasks.append(emulated.checker_task(job(context, "cpu")))
            # The linker keeps the first copy of an inline function, and kernels need a checked one.
            checked = {source: self.objects["cpu"][source] for source in self.emulated_variables}
            self.objects["cpu"] = {"": tasks[-1].outputs[0], **checked, **self.objects["cpu"]}
        return tasks

    def link_device_code(self, symbols: Mapping[str, Symbols]) -> list[Task]:
        """`symbols` are those of each source in `compiled` that is relocatable."""
        context = self.context
        found = groups(
            symbols,
            {source: context.recipes[source].archs for source in symbols},
            together=context.target.rdc is True,
            archives=context.link_recipe is not None,
        )
        return [task for group in found for task in self._link_group(group, symbols)]

    def link(self, backend: str, private: Mapping[str, Collection[str]]) -> Task:
        """`private` names, for some objects, the symbols that the others must not see."""
        objects = [*self.objects[backend].values()]
        if backend == "cuda":
            objects += self.device_links
        return link.link_task(self.context, backend, objects, private)

    def _compile_cuda(self, source: str, recipe: Recipe) -> Task:
        own = self.context.for_source(source)
        compiled = own.device.compile(job(own, "cuda"), source, recipe)
        self.compiled[source] = compiled
        if compiled.result:
            self.objects["cuda"][source] = compiled.result
        return compiled.task

    def _link_group(self, group: Group, symbols: Mapping[str, Symbols]) -> list[Task]:
        context, device = self.context, self.context.device
        recipes = {source: context.recipes[source] for source in group.sources}
        if group.plain:
            ((source, recipe),) = recipes.items()
            return [self._compile_cuda(source, device.alone(recipe))]

        lead = max(recipes.values(), key=lambda r: len(r.archs.all), default=context.link_recipe)
        assert lead
        lead, *agreed = device.together([lead, *recipes.values()], context.target, group.prebuilt)
        again = dict(zip(recipes, agreed, strict=True))
        again = {source: recipe for source, recipe in again.items() if recipe != recipes[source]}
        tasks = [self._compile_cuda(source, recipe) for source, recipe in again.items()]
        device_link = DeviceLink(
            lead,
            tuple(self.compiled[source] for source in group.sources),
            context.archives if group.prebuilt else (),
            {source: symbols[source] for source in group.sources if source not in again},
        )
        _check_ptx(device_link)
        tasks.append(device.link(job(context, "cuda"), device_link))
        self.device_links += tasks[-1].outputs
        self._linked_archs.append(device_link.archs)
        return tasks


def _check_ptx(device_link: DeviceLink[Recipe]) -> None:
    lacking = [member.source for member in device_link.members if not member.recipe.archs.virtual]
    if lacking and device_link.archs.virtual and not device_link.recipe.links_ptx:
        raise UserError(
            f"{lacking[0]} has no PTX, but shares device symbols with sources whose PTX the driver "
            "would have to link with it. Move what they share into a header, or build with LTO "
            "and nvcc-mode=split."
        )
