"""nvcc as the device compiler."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from cuwheel._config.archs import Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._tasks import Task
from cuwheel._toolchain.device.interface import Device
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.flags import for_nvcc
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe, recipe_for
from cuwheel._toolchain.device.nvcc.steps import split_compile, split_link, whole
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.device.objects import Compiled
from cuwheel._toolchain.host.interface import Host
from cuwheel._toolchain.job import Job


@dataclass(frozen=True)
class NvccDevice(Device[NvccRecipe]):
    toolkit: Toolkit
    host: Host
    lto: bool

    def recipe(self, target: Target, archs: Archs, flags: Flags, settings: Settings) -> NvccRecipe:
        nvcc = self.toolkit.nvcc.path
        return recipe_for(target, archs, nvcc, self.host.path, self.lto, flags, settings)

    def alone(self, recipe: NvccRecipe) -> NvccRecipe:
        return replace(recipe, rdc=False, lto=False, whole=True)

    def together(
        self, recipes: Sequence[NvccRecipe], target: Target, prebuilt: bool
    ) -> list[NvccRecipe]:
        lto = all(recipe.lto and recipe.arithmetic == recipes[0].arithmetic for recipe in recipes)
        mixed = any(recipe.lto != lto or recipe.whole for recipe in recipes)
        # Prebuilt code has no IR, so PTX that went through LTO would lack it. nvcc's way leaves
        # that link to the driver.
        specific = any(recipe.archs.specific for recipe in recipes)
        needs_ptx = specific or any(recipe.archs.virtual for recipe in recipes)
        is_whole = mixed or (prebuilt and lto and needs_ptx and not target.is_kernel_file)
        lto = lto and not (is_whole and specific)
        return [replace(recipe, lto=lto, whole=is_whole) for recipe in recipes]

    def compile(self, job: Job, source: str, recipe: NvccRecipe) -> Compiled[NvccRecipe]:
        if recipe.whole:
            return whole.compile_source(job, self.toolkit, source, recipe)
        return split_compile.compile_source(job, source, recipe)

    def link(self, job: Job, link: DeviceLink[NvccRecipe]) -> Task:
        if self.host.system == "windows" and job.target.is_kernel_file and link.archs.virtual:
            from cuwheel._toolchain.device.nvcc.steps import kernel_with_ptx

            return kernel_with_ptx.link_task(job, self.toolkit, link)
        link_task = whole.link_task if link.recipe.whole else split_link.link_task
        return link_task(job, self.toolkit, link)

    def runtime_libraries(self) -> tuple[str, ...]:
        return self.toolkit.cudadevrt, self.toolkit.cudart

    def for_editor(self, job: Job, stand_ins: str) -> list[str]:
        nvcc = for_nvcc(job.flags, job.target.nvcc_args, job.target.rdc)
        return [
            *("clang++", "-x", "cuda", f"--cuda-path={self.toolkit.root}", "--cuda-host-only"),
            *("--no-cuda-version-check", "-Wno-unknown-cuda-version", "-nocudalib"),
            *(flag for flag in nvcc if re.match(r"-std=|-[DUI].", flag)),
            *job.preprocessor_flags,
            *("-idirafter", stand_ins),
        ]

    def notices(self, recipes: Collection[NvccRecipe], settings: Settings) -> list[str]:
        notices = [
            f"building with nvcc-mode=whole: nvcc would run {unknown}, which cuwheel does not know"
            for unknown in dict.fromkeys(recipe.unknown for recipe in recipes if recipe.unknown)
        ]
        if settings.nvcc_mode == "split" and self.host.system == "windows":
            notices.append("building with nvcc-mode=whole, which is the only one on Windows")
        if settings.launcher and any(recipe.whole for recipe in recipes):
            notices.append(
                "nvcc is called without the launcher, which would hide what it reads from the cache"
            )
        return notices
