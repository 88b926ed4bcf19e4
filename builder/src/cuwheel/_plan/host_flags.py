"""Which flags the host compiler gets for an extension, whatever the language of the source."""

from cuwheel import _emulation
from cuwheel._emulation import checking
from cuwheel._plan.context import TargetContext
from cuwheel._toolchain.job import Job


def job(context: TargetContext, backend: str) -> Job:
    """For the compilers that make their own tasks."""
    build = context.build
    return Job(
        context.target,
        build.settings,
        build.flags,
        context.host,
        tuple(code_flags(context)),
        tuple(preprocessor_flags(context, backend)),
        tuple(context.cuda_include_dirs),
        context.verbatim,
        context.checks,
        context.cost,
        context.memory,
        context.trimmed_memory,
        build.folder,
        build.launch,
    )


def code_flags(context: TargetContext) -> list[str]:
    """Our own choices. They come first, so that the user's win."""
    build, target = context.build, context.target
    hidden = target.kind == "module" and not target.export_symbols and not context.plain_inits
    if context.verbatim:
        flags = context.host.flags_beside_others(build.settings.build_type)
    else:
        flags = context.host.code_flags(build.settings.build_type, hide_symbols=hidden)
    if build.release:
        flags += context.host.prefix_maps(build.relocation.folders)
    return flags


def preprocessor_flags(context: TargetContext, backend: str) -> list[str]:
    target, host = context.target, context.host
    wheel_headers = host.last_includes(filter(None, [context.wheel_headers]))
    if context.verbatim:
        return wheel_headers
    flags = host.includes(target.include_dirs)
    flags += host.system_includes([*target.provided.include_dirs, *context.build.include_dirs])
    flags += host.defines(target.define_macros)
    if backend == "cuda":
        flags += host.defines(["CUWHEEL_WITH_CUDA", *_arch_macros(context)])
    elif target.cpu == "emulate":
        flags += _emulation.HOST_FLAGS
        if context.checks:
            flags += checking.MACROS
        flags += host.system_includes(filter(None, [context.cccl]))
    flags += host.undefines(target.undef_macros)
    if backend == "cuda":
        # Ahead of the user's flags, which may name another toolkit's headers.
        flags += host.system_includes(context.cuda_include_dirs)
        flags += wheel_headers
    return flags


def _arch_macros(context: TargetContext) -> list[str]:
    return [f"CUWHEEL_HAS_SM{str(arch).upper()}" for arch in context.built_archs.all]
