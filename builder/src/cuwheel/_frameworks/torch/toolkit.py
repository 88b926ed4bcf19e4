"""The toolkit and the architectures that go with a PyTorch."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from cuwheel._config.archs import Arch, Archs, parse_archs
from cuwheel._config.settings import Settings, merge_settings, variable
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._messages import UserError
from cuwheel._process import ToolError
from cuwheel._runtime import driver
from cuwheel._toolchain.device.nvcc import find
from cuwheel._toolchain.device.nvcc.toolkit import root_of, version_of

# Other tools' variables that PyTorch's builder does not read. conda sets several of them.
_NOT_PYTORCHS = (
    *("CUDAARCHS", "CUDA_ARCH", "CUDA_COMPUTE_CAP"),
    *("CUDACXX", "CUDAToolkit_ROOT", "CUDAHOSTCXX", "CXX"),
)
_OUR_OWN = ("-Ctoolkit", variable("toolkit"), "[tool.cuwheel]")


@dataclass(frozen=True)
class Match:
    candidate: find.Candidate
    version: str
    root: str
    """What PyTorch calls CUDA_HOME."""
    notices: tuple[str, ...]
    """Of each toolkit that was passed over."""
    warning: str | None

    def pin(self, settings: Settings) -> Settings:
        origins = {**settings.origins, "toolkit": self.candidate.origin}
        return replace(settings, toolkit=self.candidate.nvcc, origins=origins)


def drop_in_settings(
    config: Mapping[str, object], environ: Mapping[str, str], table: Mapping[str, object]
) -> Settings:
    """cuwheel's own, and those of other tools' variables that PyTorch's builder reads too."""
    kept = {name: value for name, value in environ.items() if name not in _NOT_PYTORCHS}
    if (nvcc := pytorch_nvcc(environ)) and not kept.get(variable("toolkit")):
        settings = merge_settings(config, kept, table)
        origins = {**settings.origins, "toolkit": "PYTORCH_NVCC"}
        return replace(settings, toolkit=nvcc, origins=origins)
    return merge_settings(config, kept, table)


def pytorch_nvcc(environ: Mapping[str, str]) -> str | None:
    """The nvcc in PYTORCH_NVCC, if that is nvcc alone or behind a compiler cache."""
    *launchers, program = environ.get("PYTORCH_NVCC", "").split() or [""]
    caches = all(os.path.basename(word) in ("ccache", "sccache") for word in launchers)
    return program if caches and os.path.basename(program) == "nvcc" else None


def matching_toolkit(torch: Torch, settings: Settings) -> Match:
    """The first of PyTorch's major release. Raises UserError."""
    if not torch.cuda:
        raise UserError(
            f"{torch} is a build without CUDA, so nothing can link to its CUDA libraries. Install "
            "a CUDA build of PyTorch."
        )
    others: list[str] = []
    for candidate in _candidates(settings, others):
        try:
            version = version_of(candidate.nvcc)
            name = f"CUDA {version} at {candidate.nvcc} (from {candidate.origin})"
            if _major(version) != _major(torch.cuda) or version not in settings.toolkit_version:
                others.append(name)
                continue
            root = root_of(candidate.nvcc)
        except ToolError as error:
            others.append(f"{candidate.nvcc} (from {candidate.origin}; {error})")
            continue
        why = f"{torch} was built with CUDA {torch.cuda}"
        warning = f"using CUDA {version}, though {why}. That usually works."
        notices = tuple(f"passed over {other}: {why}." for other in dict.fromkeys(others))
        return Match(candidate, version, root, notices, warning if version != torch.cuda else None)
    found = (
        f"the only ones here are: {', '.join(dict.fromkeys(others))}"
        if others
        else "none was found"
    )
    raise UserError(
        f"{torch} requires a CUDA {_major(torch.cuda)} toolkit, and {found}.\n"
        f"Install one with: {_install_command(torch.cuda)}"
    )


def _candidates(settings: Settings, others: list[str]) -> Iterator[find.Candidate]:
    """A toolkit that cuwheel was told to use is the only one. CUDA_HOME is merely the first."""
    binding = settings.origins.get("toolkit") in (*_OUR_OWN, "PYTORCH_NVCC")
    try:
        yield from filter(None, [find.named(settings)])
    except UserError:
        if binding:
            raise
        others.append(f"{settings.toolkit} (from {settings.origins['toolkit']}; it has no nvcc)")
    if not binding:
        yield from find.search(os.environ)


def _major(version: str) -> int:
    return int(version.partition(".")[0])


def _install_command(cuda: str) -> str:
    if _major(cuda) >= 13:
        return f"pip install 'cuda-toolkit[nvcc,nvvm,crt,cccl,cudart]=={cuda}.*'"
    # NVIDIA's wheels for these releases hold no nvcc.
    return f"conda install -c conda-forge cuda-version={cuda} cuda-nvcc cuda-cudart-dev"


def default_archs(torch: Torch, settings: Settings) -> tuple[Settings, str | None]:
    """PyTorch's default in place of ours, and the notice to give, if any."""
    native = settings.origins.get("archs") == "TORCH_CUDA_ARCH_LIST" and settings.archs.keywords
    if "archs" in settings.origins and not native:
        return settings, None
    own = parse_archs(torch.archs) if torch.archs else settings.archs
    origins = {name: origin for name, origin in settings.origins.items() if name != "archs"}
    found = driver.survey()
    if not found.gpus:
        notice = (
            f"building for the architectures of {torch}, because {found.reason}. "
            "TORCH_CUDA_ARCH_LIST chooses others."
        )
        return replace(settings, archs=own, origins=origins), notice
    # A GPU that is newer than PyTorch gets PTX, as PyTorch's own kernels do.
    newest = max((arch.number for arch in own.real), default=0) if torch.archs else 0
    real = sorted(Arch(min(gpu.arch, newest) if newest else gpu.arch) for gpu in found.gpus)
    archs = Archs(frozenset(real), frozenset(real[-1:]))
    return replace(settings, archs=archs, origins={**origins, "archs": "the visible GPU"}), None
