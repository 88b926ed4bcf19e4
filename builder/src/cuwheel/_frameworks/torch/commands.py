"""From what PyTorch's builder would write into its ninja file to commands for ours."""

import os
import re
import shlex
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

from cuwheel._config.target import language
from cuwheel._config.verbatim import Commands
from cuwheel._frameworks.torch.toolkit import pytorch_nvcc

# Whoever replaces one of these expects a ninja file of PyTorch's.
_WRITERS = (
    "_write_ninja_file",
    "_write_ninja_file_and_compile_objects",
    "_write_ninja_file_and_build_library",
    "_write_ninja_file_to_build_library",
    "_run_ninja_build",
)
_UNDERSTOOD = {
    *("sources", "objects", "cflags", "post_cflags", "with_cuda"),
    *("cuda_cflags", "cuda_post_cflags", "cuda_dlink_post_cflags"),
    *("path", "build_directory", "verbose", "ldflags", "library_target"),
}


class HandBack(Exception):
    """Why PyTorch's own builder has to do this."""


def check_can_serve(builder: ModuleType, sources: Iterable[str], platform: str) -> None:
    """`builder` is torch.utils.cpp_extension. Raises HandBack."""
    if platform != "linux":
        raise HandBack("cuwheel builds PyTorch extensions on Linux only")
    if builder.torch.version.hip:
        raise HandBack("this PyTorch is for ROCm")
    for name in _WRITERS:
        if getattr(getattr(builder, name, None), "__globals__", None) is not vars(builder):
            raise HandBack(f"{name} is not PyTorch's own")
    if os.environ.get("PYTORCH_NVCC") and not pytorch_nvcc(os.environ):
        raise HandBack("PYTORCH_NVCC is more than an nvcc")
    for source in map(os.fspath, sources):
        # PyTorch's builder goes by the exact suffix.
        kind = language(source)
        if kind not in ("c", "c++", "cuda") or (kind == "cuda" and not source.endswith(".cu")):
            raise HandBack(f"{source} is not C, C++ or CUDA")


def translate(name: str, written: Mapping[str, Any], cxx: str, torch_folder: str) -> Commands:
    """`written` are the arguments of PyTorch's function that writes the file. Raises HandBack."""
    if unknown := sorted(key for key in written.keys() - _UNDERSTOOD if written[key]):
        raise HandBack(f"it requires {unknown[0]}")

    def flags(*keys: str) -> tuple[str, ...]:
        return words([flag for key in keys for flag in written.get(key) or ()])

    sources = tuple(map(os.path.abspath, written["sources"]))
    if not written["with_cuda"] and any(source.endswith(".cu") for source in sources):
        raise HandBack("it has a .cu source, but with_cuda is off")
    return Commands(
        name,
        sources,
        tuple(shlex.split(cxx)),
        flags("cflags", "post_cflags"),
        flags("cuda_cflags", "cuda_post_cflags") if written["with_cuda"] else None,
        flags("cuda_dlink_post_cflags") or None,
        (torch_folder, sysconfig.get_path("include")),
    )


def words(flags: Sequence[str]) -> tuple[str, ...]:
    """PyTorch joins the flags into a line, which ninja and then a shell read. Raises HandBack."""
    line = " ".join(flags)
    unquoted = re.sub(r"""\\.|'[^']*'|("(?:\\.|[^"\\$`])*")""", "", line)
    if "$" in line.replace("$$", "") or re.search(r"[$`*?;&|<>]|(^|\s)~", unquoted):
        raise HandBack("a shell has to interpret its flags")
    try:
        return tuple(shlex.split(line.replace("$$", "$")))
    except ValueError as error:
        raise HandBack(f"its flags cannot be split into words ({error})") from None


def without_default_archs(builder: ModuleType) -> dict[str, Any]:
    """What to replace in PyTorch's builder so that it adds none, as its way requires a GPU."""
    is_own = getattr(builder._get_cuda_arch_flags, "__globals__", None) is vars(builder)
    return {"_get_cuda_arch_flags": lambda *_, **__: []} if is_own else {}
