"""The commands of clang, ptxas and fatbinary, with one toolkit."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuwheel._config.archs import Arch, Archs
from cuwheel._tasks import Command, Step
from cuwheel._toolchain.device.clang.recipe import ClangRecipe
from cuwheel._toolchain.device.nvcc.flags import for_cuda_host_code
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.mingw.compiler import Mingw
from cuwheel._toolchain.job import Job

INCLUDE = str(Path(__file__).with_name("include"))
# The newest PTX that both the toolkit and clang know, where that does not follow the release.
_PTX = {(12, 6): 85, (12, 8): 87, (12, 9): 88, (13, 0): 90}
_NEWEST = max(_PTX)
# nvcc only warns of the first. It is silent on a loop that it cannot unroll, and on dynamic shared
# memory in an unnamed namespace.
_WARNINGS = ("-Wno-error=c++11-narrowing", "-Wno-pass-failed", "-Wno-undefined-internal")


@dataclass(frozen=True)
class Tools:
    host: Mingw
    toolkit: Toolkit
    replaced: tuple[tuple[str, str], ...] = ()
    """The toolkit's headers that are read from a corrected copy, each with that copy."""

    def for_search(self, job: Job, recipe: ClangRecipe) -> Command:
        """`front_end`, less the prelude, which would take most of the time of a question."""
        major, minor = self.toolkit.nvcc.release
        return (
            *self.host.command,
            *job.code_flags,
            *("-isystem", INCLUDE, *job.preprocessor_flags),
            *_WARNINGS,
            *for_cuda_host_code(job.flags.cxx),
            *(f"-D__CUDACC_VER_MAJOR__={major}", f"-D__CUDACC_VER_MINOR__={minor}"),
            *(flag for flag in recipe.language_flags() if not flag.startswith("-flto")),
            # The GPU's files are ELF, but headers take the macro to speak of the host's.
            *("-x", "cuda", "--no-offload-new-driver", "-U__ELF__"),
            # clang knows fewer layouts of a toolkit than we do, and might find another one.
            *("-nocudainc", "-nocudalib", f"--cuda-path={INCLUDE}"),
            *_internal(f"-target-sdk-version={major}.{minor}"),
        )

    def front_end(self, job: Job, recipe: ClangRecipe) -> Command:
        """For a source's host pass and its device passes."""
        flags = ["-include", "cuwheel_prelude.h"]
        for path, copy in self.replaced:
            flags += _internal("-remap-file", f"{path};{copy}")
        # The prelude must come ahead of any header that the user's flags include.
        program, *others = self.for_search(job, recipe)
        return (program, *flags, *others)

    def device_pass(self, recipe: ClangRecipe, arch: Arch) -> Command:
        """Follows `front_end`."""
        libdevice = f"{self.toolkit.libdevice}/libdevice.10.bc"
        return (
            *("--cuda-device-only", f"--offload-arch=sm_{arch}", self._ptx_version()),
            *_internal("-mlink-builtin-bitcode", libdevice),
            *recipe.device_flags(arch),
        )

    def back_end(self, arch: Arch, optimise: bool) -> Command:
        """For linked IR."""
        return (
            *(self.host.path, "--no-default-config", "--target=nvptx64-nvidia-cuda", "-w"),
            *(f"-march=sm_{arch}", self._ptx_version(), "--cuda-path=" + INCLUDE, "-nogpulib"),
            *(() if optimise else _internal("-disable-llvm-passes")),
        )

    def image_steps(
        self,
        folder: str,
        archs: Archs,
        recipe: ClangRecipe,
        write_ptx: Callable[[Arch, str], Sequence[Command]],
        cost: float,
    ) -> list[Step]:
        """One for each architecture, and the last to write `folder`/images.fatbin."""
        flags, steps, images = recipe.ptxas_flags(), [], []
        # ptxas runs even for PTX alone, because only it reports undefined device functions.
        for arch in archs.all:
            ptx, cubin = f"{folder}/sm_{arch}.ptx", f"{folder}/sm_{arch}.cubin"
            assemble = (self._program("ptxas"), f"-arch=sm_{arch}", *flags, ptx, "-o", cubin)
            steps.append(Step(f"sm_{arch}", (*write_ptx(arch, ptx), assemble), cost=cost))
            if arch in archs.real:
                images.append(f"--image3=kind=elf,sm={arch},file={cubin}")
            if arch in archs.virtual:
                images.append(f"--image3=kind=ptx,sm={arch},file={ptx}")
        # The driver compiles PTX with the options in --cmdline.
        wrap = [self._program("fatbinary"), "-64", f"--create={folder}/images.fatbin"]
        wrap += [*recipe.options.fatbinary, *([f"--cmdline={' '.join(flags)}"] if flags else [])]
        after = tuple(step.name for step in steps)
        return [*steps, Step("fatbinary", ((*wrap, *images),), after, 0.1)]

    def _program(self, name: str) -> str:
        return os.path.join(self.toolkit.root, "bin", name)

    def _ptx_version(self) -> str:
        major, minor = min(self.toolkit.nvcc.release, _NEWEST)
        return f"--cuda-feature=+ptx{_PTX.get((major, minor), (major - 4) * 10 + minor)}"


def _internal(*words: str) -> Command:
    return tuple(each for word in words for each in ("-Xclang", word))
