"""What a build would make of each extension in the table, judged without compiling it."""

from collections.abc import Mapping
from typing import Any

from cuwheel._build import prebuilt
from cuwheel._config.includes import Scanner
from cuwheel._config.sources import resolve
from cuwheel._config.target import Target, declare
from cuwheel._frameworks import option
from cuwheel._frameworks.torch.unimported import folder_of
from cuwheel._messages import UserError, warn
from cuwheel._plan.emulation import fit_emulation
from cuwheel._plan.extension import backends
from cuwheel._toolchain.choose import Toolchain

_CUDA_MACROS = (b"CUWHEEL_WITH_CUDA", b"CUWHEEL_HAS_SM")


def declared(entry: Mapping[str, Any]) -> Target:
    return resolve(declare({key.replace("-", "_"): value for key, value in entry.items()}))


def predict(target: Target, toolchain: Toolchain) -> dict[str, Any]:
    if target.framework and not folder_of(target.framework):
        # Only a note, because an isolated build may fetch it.
        warn(option.missing(target))
    target = fit_emulation(target, toolchain)
    built = backends(target, toolchain.toolkit is not None)
    if not built and not target.optional:
        raise UserError(
            f"{target.name} has no CPU version, and {toolchain.reason}. Build with a CUDA "
            "toolkit, or give the extension cpu-sources or optional = true."
        )
    if "cpu" in built and not _has_more_for_cuda(target, toolchain.host.system == "windows"):
        built = ["cpu"]
    return {"name": target.name, "kind": target.kind, "backends": built}


def _has_more_for_cuda(target: Target, windows: bool) -> bool:
    """Whether its CUDA module would differ. The build compares the objects to know."""
    if target.cuda_only or target.cuda_libraries or target.cpu_compile_args:
        return True
    scanner, folders = Scanner(), target.include_dirs
    if any(scanner.mentions(s, folders, word) for s in target.sources for word in _CUDA_MACROS):
        return True
    return bool(prebuilt.relocatable(target, (), (), windows))
