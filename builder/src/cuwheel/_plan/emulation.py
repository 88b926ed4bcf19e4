"""What becomes of `cpu = "emulate"` where the host compiler cannot emulate."""

from dataclasses import replace

from cuwheel._config.target import Target, language
from cuwheel._messages import UserError, warn
from cuwheel._toolchain.choose import Toolchain


def fit_emulation(target: Target, toolchain: Toolchain) -> Target:
    """`target` is resolved. The project still builds, for those who have a GPU."""
    if target.cpu != "emulate" or toolchain.host.can_emulate:
        return target
    sources = target.sources_for("cpu")
    if "cuda" not in map(language, sources):
        # Each CUDA source has a stand-in.
        own = tuple(source for source in sources if source not in target.sources)
        return replace(target, cpu="sources", cpu_sources=own)
    compiler = f"the compiler ({toolchain.host.version})"
    lack = f"{target.name} has no CPU version, because {compiler} cannot emulate CUDA"
    stand_ins = "give each .cu file a stand-in with the same stem in cpu-sources"
    if toolchain.toolkit:
        warn(f"{lack}. It runs only on a GPU. To change that, {stand_ins}.")
    elif not target.optional:
        raise UserError(
            f"{lack}, and {toolchain.reason}. Build with a CUDA toolkit (CUWHEEL_TOOLKIT=pip "
            f"fetches one) or under WSL2, or {stand_ins}."
        )
    return replace(target, cpu="none", cpu_sources=())
