"""Which flags the host compiler gets for an extension, whatever the language of the source."""

from cuwheel import _emulation
from cuwheel._emulation import checking
from cuwheel._plan.context import TargetContext
from cuwheel._toolchain.host import gnu


def code_flags(context: TargetContext) -> list[str]:
    """Our own choices. They come first, so that the user's win."""
    build, target = context.build, context.target
    hidden = target.kind == "module" and not target.export_symbols and not context.plain_inits
    if context.verbatim:
        flags = context.host.flags_beside_others(build.settings.build_type)
    else:
        flags = context.host.code_flags(build.settings.build_type, hide_symbols=hidden)
    if build.release:
        flags += gnu.prefix_maps(build.relocation.folders)
    return flags


def preprocessor_flags(context: TargetContext, backend: str) -> list[str]:
    target = context.target
    if context.verbatim:
        return [f"-idirafter{folder}" for folder in filter(None, [context.wheel_headers])]
    flags = gnu.includes(target.include_dirs)
    flags += gnu.system_includes([*target.provided.include_dirs, *context.build.include_dirs])
    flags += gnu.defines(target.define_macros)
    if backend == "cuda":
        flags += gnu.defines(["CUWHEEL_WITH_CUDA", *_arch_macros(context)])
    elif target.cpu == "emulate":
        flags += _emulation.HOST_FLAGS
        if context.checks:
            flags += checking.MACROS
        flags += gnu.system_includes(filter(None, [context.cccl]))
    flags += gnu.undefines(target.undef_macros)
    if backend == "cuda":
        # Ahead of the user's flags, which may name another toolkit's headers.
        flags += gnu.system_includes(context.cuda_include_dirs)
        if context.wheel_headers:
            flags.append(f"-idirafter{context.wheel_headers}")
    return flags


def _arch_macros(context: TargetContext) -> list[str]:
    return [f"CUWHEEL_HAS_SM{str(arch).upper()}" for arch in context.built_archs.all]
