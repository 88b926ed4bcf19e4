"""Asking nvcc how it would build a CUDA source."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from cuwheel._config.archs import Arch, Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._toolchain.device.nvcc import dryrun
from cuwheel._toolchain.device.nvcc.dryrun import Call, DryRun
from cuwheel._toolchain.device.nvcc.flags import for_nvcc, passed_on
from cuwheel._toolchain.device.nvcc.known import unknown_flag, unknown_step
from cuwheel._toolchain.device.objects import Recipe

_BUILD_TYPES = {"release": (), "profile": ("-lineinfo",), "debug": ("-G",), "check": ("-lineinfo",)}


@dataclass(frozen=True)
class NvccRecipe(Recipe):
    compiling: DryRun
    linking: DryRun | None
    """None without relocatable device code."""
    assembling: Call | None = None
    """nvcc's call of ptxas for a whole program, where LTO needs it: see `Archs.specific`."""
    whole: bool = False
    """nvcc runs its steps itself. The dry runs then only tell which programs it calls."""
    unknown: str | None = None
    """The step or flag because of which it does."""

    @cached_property
    def has_debug_info(self) -> bool:
        calls = (call for call in self.compiling.calls if call.tool == "cicc")
        return any(arg in ("-g", "-generate-line-info") for call in calls for arg in call.args)

    @cached_property
    def arithmetic(self) -> frozenset[str]:
        """The front end's options for rounding, which LTO has only once for a whole link."""
        args = (arg for call in self.compiling.calls if call.tool == "cicc" for arg in call.args)
        return frozenset(arg for arg in args if arg.startswith(("-ftz=", "-fmad=", "-prec_")))

    def in_whole_mode(self) -> "NvccRecipe":
        return replace(self, whole=True, lto=self.lto and not self.archs.specific)

    @property
    def links_ptx(self) -> bool:
        return self.lto and not self.whole


def recipe_for(
    target: Target,
    archs: Archs,
    nvcc: str,
    host: str,
    can_lto: bool,
    environment: Flags,
    settings: Settings,
) -> NvccRecipe:
    flags = for_nvcc(environment, target.nvcc_args, target.rdc)
    debug = bool({"-G", "--device-debug"}.intersection(flags))
    if debug and settings.lto == "on":
        raise UserError(f"lto=on cannot go with the -G that {target.name} gets. Use lto=auto.")
    if not debug:
        flags += _BUILD_TYPES[settings.build_type]
    rdc = target.rdc is not False
    lto = can_lto and rdc and not debug
    try:
        recipe = _ask(nvcc, host, tuple(flags), archs, rdc, lto)
    except ToolError as error:
        raise UserError(
            f"nvcc refuses the flags of {target.name}: {error}\n"
            "Correct nvcc-args, NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS or the -std in CXXFLAGS."
        ) from None
    recipe = _in_mode(recipe, settings)
    lacks_ptx = recipe.whole and archs.virtual and not (recipe.lto and sys.platform == "win32")
    if target.is_kernel_file and rdc and (not lto or lacks_ptx):
        split = "archs without a suffix" if sys.platform == "win32" else "nvcc-mode=split"
        needs = split if lto else "LTO, which is off"
        raise UserError(
            f"The kernel {target.name} has several sources, and linking those into one file "
            f"requires {needs}. Change that, or #include them all from one source."
        )
    return recipe


def verbatim_recipe(
    name: str, flags: Sequence[str], nvcc: str, host: str, settings: Settings
) -> NvccRecipe:
    """For another builder's complete flags. nvcc itself tells which architectures they mean."""
    flags = (*flags, *_BUILD_TYPES[settings.build_type])
    try:
        compiling = dryrun.compiling(nvcc, host, flags)
        if not any(call.tool == "compile" for call in compiling.calls):
            raise ToolError("with them, it would not make an object file")
    except ToolError as error:
        raise UserError(f"nvcc refuses the flags of {name}: {error}") from None
    words = " ".join(word for call in compiling.calls for word in call.args)

    def images(kind: str) -> frozenset[Arch]:
        found = re.findall(rf"--image3=kind={kind},sm=(\d+)([af]?)", words)
        return frozenset(Arch(int(number), suffix) for number, suffix in found)

    archs = Archs(images("elf"), images("ptx"))
    return _in_mode(NvccRecipe(flags, archs, False, False, compiling, None), settings)


def _in_mode(recipe: NvccRecipe, settings: Settings) -> NvccRecipe:
    if settings.nvcc_mode == "whole" or sys.platform == "win32":
        return recipe.in_whole_mode()
    for run in filter(None, [recipe.compiling, recipe.linking]):
        step = unknown_step(run)
        if settings.nvcc_mode == "auto":
            if unknown := step or unknown_flag(run, passed_on(recipe.flags)):
                return replace(recipe.in_whole_mode(), unknown=unknown)
        elif step:
            raise UserError(
                f"nvcc would run {step}, which cuwheel cannot run itself, as "
                f"{settings.origins['nvcc-mode']} asks. Set nvcc-mode to auto or whole."
            )
    return recipe


@cache
def _ask(
    nvcc: str, host: str, flags: tuple[str, ...], archs: Archs, rdc: bool, lto: bool
) -> NvccRecipe:
    relocatable = ["-rdc=true"] if rdc else []
    compiling = dryrun.compiling(nvcc, host, [*flags, *relocatable, *gencode(archs, lto)])
    if not any(call.tool == "compile" for call in compiling.calls):
        raise ToolError("with them, it would not make an object file")
    if not rdc:
        return NvccRecipe(flags, archs, rdc, lto, compiling, None)
    link = gencode(Archs(frozenset(archs.all[:1])), lto=False)
    if lto:
        link.insert(0, "-dlto")
    linking, assembling = dryrun.linking(nvcc, host, [*flags, *link]), None
    if lto and archs.specific:
        one = gencode(Archs(frozenset(archs.specific[:1])), lto=False)
        assembling = dryrun.compiling(nvcc, host, [*flags, *one]).first("ptxas")
    return NvccRecipe(flags, archs, rdc, lto, compiling, linking, assembling)


def gencode(archs: Archs, lto: bool) -> list[str]:
    if lto:
        codes = [(arch, "lto") for arch in archs.all]
    else:
        codes = [(arch, "sm") for arch in archs.real] + [(a, "compute") for a in archs.virtual]
    return [f"-gencode=arch=compute_{arch},code={kind}_{arch}" for arch, kind in sorted(codes)]
