"""clang behind the interface of a device compiler."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from cuwheel._config.archs import Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._tasks import Task
from cuwheel._toolchain.device.clang.compile import compile_source
from cuwheel._toolchain.device.clang.flags import translate
from cuwheel._toolchain.device.clang.link import link_task
from cuwheel._toolchain.device.clang.recipe import ClangRecipe
from cuwheel._toolchain.device.clang.tools import Tools
from cuwheel._toolchain.device.interface import Device
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.flags import for_nvcc
from cuwheel._toolchain.device.objects import Compiled
from cuwheel._toolchain.job import Job

_BUILD_TYPES = {"profile": ["-lineinfo"], "check": ["-lineinfo"], "debug": ["-G"]}


@dataclass(frozen=True)
class ClangDevice(Device[ClangRecipe]):
    tools: Tools
    lto: bool

    def recipe(self, target: Target, archs: Archs, flags: Flags, settings: Settings) -> ClangRecipe:
        given = for_nvcc(flags, target.nvcc_args, target.rdc)
        given += _BUILD_TYPES.get(settings.build_type, [])
        options, rdc = translate(given, target.name), target.rdc is not False
        if options.debug and settings.lto == "on":
            raise UserError(f"lto=on cannot go with the -G that {target.name} gets. Use lto=auto.")
        lto = self.lto and rdc and not options.debug
        return ClangRecipe(tuple(given), archs, rdc, lto, options)

    def alone(self, recipe: ClangRecipe) -> ClangRecipe:
        return replace(recipe, rdc=False, lto=False)

    def together(
        self, recipes: Sequence[ClangRecipe], target: Target, prebuilt: bool
    ) -> list[ClangRecipe]:
        if prebuilt:
            raise UserError(
                f"{target.name} calls the CUDA runtime from device code, or links prebuilt device "
                "code. target=win_amd64 can do neither, because it links with LLVM. Build it on "
                "Windows."
            )
        return list(recipes)

    def compile(self, job: Job, source: str, recipe: ClangRecipe) -> Compiled[ClangRecipe]:
        return compile_source(self.tools, job, source, recipe)

    def link(self, job: Job, link: DeviceLink[ClangRecipe]) -> Task:
        return link_task(self.tools, job, link)

    def runtime_libraries(self) -> tuple[str, ...]:
        return (self.tools.toolkit.cudart,)

    def for_editor(self, job: Job, stand_ins: str) -> list[str]:
        recipe = self.recipe(job.target, Archs(), job.flags, job.settings)
        return [*self.tools.front_end(job, recipe), "--cuda-host-only"]

    def notices(self, recipes: Collection[ClangRecipe], settings: Settings) -> list[str]:
        return ["clang compiles CUDA without the launcher"] if settings.launcher else []
