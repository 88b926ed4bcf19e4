"""The options of clang and ptxas that give a CUDA source the meaning that it has under nvcc."""

from dataclasses import dataclass

from cuwheel._config.archs import Arch
from cuwheel._toolchain.device.clang.flags import Options
from cuwheel._toolchain.device.objects import Recipe


@dataclass(frozen=True)
class ClangRecipe(Recipe):
    options: Options

    def __hash__(self) -> int:
        return hash(self.flags)

    @property
    def links_ptx(self) -> bool:
        return True

    def language_flags(self) -> list[str]:
        """For every pass. CUB puts the list of architectures in the names of its kernels."""
        listed = ",".join(dict.fromkeys(f"{arch.number}0" for arch in self.archs.all))
        flags = _redefine("__CUDA_ARCH_LIST__", listed) if listed else []
        if self.options.debug:
            flags.append("-D__CUDACC_DEBUG__")
        if self.options.fast_math:
            flags.append("-fgpu-approx-transcendentals")
        return [*flags, *self.options.both]

    def device_flags(self, arch: Arch) -> list[str]:
        """They follow the host's flags, which must not change the GPU's arithmetic."""
        options = self.options
        # The host pass warns of attributes, and knows dllexport.
        flags = ["-Wno-ignored-attributes", "-fno-fast-math", "-fno-math-errno", "-g0"]
        flags.append("-ffp-contract=fast" if options.fmad else "-ffp-contract=off")
        # clang's default is the approximate square root, and nvcc's the exact one.
        flags += ["-mllvm", f"-nvvm-reflect-add=__CUDA_PREC_SQRT={int(options.prec_sqrt)}"]
        if options.ftz:
            flags.append("-fgpu-flush-denormals-to-zero")
        if options.debug:
            flags += ["-O0", "-g", "--cuda-noopt-device-debug"]
        else:
            flags += ["-O3", "-gline-directives-only"] if options.line_info else ["-O3"]
        if arch.suffix:
            flags += _redefine("__CUDA_ARCH_FAMILY_SPECIFIC__", f"{arch.number}0")
        if arch.suffix == "a":
            flags += _redefine("__CUDA_ARCH_SPECIFIC__", f"{arch.number}0")
        # A structure must have the size that the host gives it.
        return [*flags, "-Xclang", "-mlong-double-128"]

    def division_flags(self) -> list[str]:
        """For the step that writes PTX."""
        level = 2 if self.options.prec_div else 0 if self.options.fast_math else 1
        return ["-mllvm", f"-nvptx-prec-divf32={level}"]

    def ptxas_flags(self) -> list[str]:
        options = self.options
        flags = [*options.ptxas]
        if not options.fmad:
            flags.append("--fmad=false")
        if options.debug:
            flags += ["-g", "--dont-merge-basicblocks", "--return-at-end"]
        elif options.line_info:
            flags.append("--generate-line-info")
        return flags


def _redefine(name: str, value: str) -> list[str]:
    return [f"-U{name}", f"-D{name}={value}"]
