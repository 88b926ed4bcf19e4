"""For which architectures each source of an extension is built."""

from cuwheel._config.archs import Arch, Archs
from cuwheel._config.target import Target
from cuwheel._messages import UserError, say
from cuwheel._runtime.verdict import runs_on
from cuwheel._toolchain.device.nvcc.toolkit import Nvcc


def source_archs(target: Target, archs: Archs, nvcc: Nvcc) -> dict[str, Archs]:
    """`archs` are the extension's. A source that is left with none is not listed."""
    built = {}
    for source in target.sources_for("cuda"):
        wanted = target.archs_of(source)
        own = _serving(wanted, archs) if wanted else archs
        if not own.all:
            say(f"leaving out {source}, which is for {wanted}: this build is for {archs}")
            continue
        if own.specific == own.all and not any(arch.suffix for arch in nvcc.archs):
            say(f"leaving out {source}, which is for {wanted}: that requires CUDA 12 or later")
            continue
        if unknown := [f"sm_{arch}" for arch in own.all if arch not in nvcc.archs]:
            raise UserError(
                f"CUDA {nvcc.version} cannot build {', '.join(unknown)}, which an override of "
                f"{target.name} asks for.\nIt builds {' '.join(map(str, sorted(nvcc.archs)))}. "
                "Correct that override, or point CUWHEEL_TOOLKIT at a toolkit that has it."
            )
        built[source] = own
    return built


def _serving(wanted: Archs, build: Archs) -> Archs:
    """The part of `wanted` that a GPU of one of the build's architectures can run."""

    def serves(arch: Arch, is_ptx: bool) -> bool:
        return any(runs_on(str(arch), is_ptx, gpu.number) for gpu in build.all)

    return Archs(
        frozenset(arch for arch in wanted.real if serves(arch, is_ptx=False)),
        frozenset(arch for arch in wanted.virtual if serves(arch, is_ptx=True)),
    )
