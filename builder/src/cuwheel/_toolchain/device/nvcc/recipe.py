"""Asking nvcc how it would build an extension's CUDA sources."""

from functools import cache

from cuwheel import _dryrun, _flags
from cuwheel._archs import Archs
from cuwheel._context import Context, Recipe
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._target import Target, language

_BUILD_TYPES = {"release": (), "profile": ("-lineinfo",), "debug": ("-G",)}


def for_target(context: Context, target: Target) -> Recipe | None:
    """None if there is no CUDA source to compile."""
    toolchain = context.toolchain
    _flags.refuse_nvcc_flags(f"extra-compile-args of {target.name}", target.extra_compile_args)
    if not toolchain.toolkit or "cuda" not in map(language, target.sources_for("cuda")):
        return None
    flags = _flags.for_nvcc(context.flags, target.nvcc_args, target.rdc)
    debug = bool({"-G", "--device-debug"}.intersection(flags))
    if debug and context.settings.lto == "on":
        raise UserError(f"lto=on cannot go with the -G that {target.name} gets. Use lto=auto.")
    flags += _BUILD_TYPES[context.settings.build_type] * (not debug)
    lto = toolchain.lto and target.rdc and not debug
    if target.is_kernel_file and target.rdc and not lto:
        raise UserError(
            f"The kernel {target.name} has several sources, and linking those into one file takes "
            "LTO, which is off. Turn it on, or #include them all from one source."
        )
    tools = (toolchain.toolkit.nvcc.path, toolchain.host.path)
    try:
        return _ask(*tools, tuple(flags), toolchain.archs, target.rdc, lto)
    except ToolError as error:
        raise UserError(
            f"nvcc refuses the flags of {target.name}: {error}\n"
            "Correct nvcc-args, NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS or the -std in CXXFLAGS."
        ) from None


@cache
def _ask(
    nvcc: str, host: str, flags: tuple[str, ...], archs: Archs, rdc: bool, lto: bool
) -> Recipe:
    compiling = _dryrun.compiling(nvcc, host, [*flags, *["-rdc=true"] * rdc, *gencode(archs, lto)])
    if not {"cicc", "cudafe++", "fatbinary", "compile"} <= {c.tool for c in compiling.calls}:
        raise ToolError("with them, it would not make an object file")
    if not rdc:
        return Recipe(compiling, None, lto)
    one = gencode(Archs(frozenset(archs.all[:1])), lto=False)
    return Recipe(compiling, _dryrun.linking(nvcc, host, [*flags, *["-dlto"] * lto, *one]), lto)


def gencode(archs: Archs, lto: bool) -> list[str]:
    if lto:
        codes = [(arch, "lto") for arch in archs.all]
    else:
        codes = [(arch, "sm") for arch in archs.real] + [(a, "compute") for a in archs.virtual]
    return [f"-gencode=arch=compute_{arch},code={kind}_{arch}" for arch, kind in sorted(codes)]
