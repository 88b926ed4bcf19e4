"""Asking nvcc how it would build an extension's CUDA sources."""

from dataclasses import dataclass
from functools import cache

from cuwheel._config.archs import Archs
from cuwheel._config.environment import Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Target, language
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._toolchain.device.nvcc import dryrun
from cuwheel._toolchain.device.nvcc.flags import for_nvcc

_BUILD_TYPES = {"release": (), "profile": ("-lineinfo",), "debug": ("-G",)}


@dataclass(frozen=True)
class Recipe:
    """How nvcc would compile and link one extension's CUDA sources."""

    compiling: dryrun.DryRun
    linking: dryrun.DryRun | None
    """None without relocatable device code."""
    lto: bool


def recipe_for(
    target: Target,
    archs: Archs,
    nvcc: str,
    host: str,
    can_lto: bool,
    environment: Flags,
    settings: Settings,
) -> Recipe | None:
    """None if there is no CUDA source to compile."""
    if "cuda" not in map(language, target.sources_for("cuda")):
        return None
    flags = for_nvcc(environment, target.nvcc_args, target.rdc)
    debug = bool({"-G", "--device-debug"}.intersection(flags))
    if debug and settings.lto == "on":
        raise UserError(f"lto=on cannot go with the -G that {target.name} gets. Use lto=auto.")
    if not debug:
        flags += _BUILD_TYPES[settings.build_type]
    lto = can_lto and target.rdc and not debug
    if target.is_kernel_file and target.rdc and not lto:
        raise UserError(
            f"The kernel {target.name} has several sources, and linking those into one file "
            "requires LTO, which is off. Turn it on, or #include them all from one source."
        )
    try:
        return _ask(nvcc, host, tuple(flags), archs, target.rdc, lto)
    except ToolError as error:
        raise UserError(
            f"nvcc refuses the flags of {target.name}: {error}\n"
            "Correct nvcc-args, NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS or the -std in CXXFLAGS."
        ) from None


@cache
def _ask(
    nvcc: str, host: str, flags: tuple[str, ...], archs: Archs, rdc: bool, lto: bool
) -> Recipe:
    relocatable = ["-rdc=true"] if rdc else []
    compiling = dryrun.compiling(nvcc, host, [*flags, *relocatable, *gencode(archs, lto)])
    if not {"cicc", "cudafe++", "fatbinary", "compile"} <= {c.tool for c in compiling.calls}:
        raise ToolError("with them, it would not make an object file")
    if not rdc:
        return Recipe(compiling, None, lto)
    link = gencode(Archs(frozenset(archs.all[:1])), lto=False)
    if lto:
        link.insert(0, "-dlto")
    return Recipe(compiling, dryrun.linking(nvcc, host, [*flags, *link]), lto)


def gencode(archs: Archs, lto: bool) -> list[str]:
    if lto:
        codes = [(arch, "lto") for arch in archs.all]
    else:
        codes = [(arch, "sm") for arch in archs.real] + [(a, "compute") for a in archs.virtual]
    return [f"-gencode=arch=compute_{arch},code={kind}_{arch}" for arch, kind in sorted(codes)]
