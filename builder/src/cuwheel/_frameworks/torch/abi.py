"""Which releases of PyTorch can load a module."""

import re
from collections.abc import Collection

from packaging.version import Version

from cuwheel._config.environment import option_values
from cuwheel._config.target import Override, Target
from cuwheel._frameworks.torch.installed import Torch
from cuwheel._messages import say, warn
from cuwheel._wheel.record import Requirement
from cuwheel._wheel.symbols import listed

_STABLE = re.compile(r"(aoti_)?torch_")
# What is declared in one of PyTorch's namespaces, or takes one of its types, as GCC and
# as MSVC spell it.
_UNSTABLE = re.compile(
    r"_Z.*?[A-Za-z_](2at|3c10|5torch|6caffe2)\d|\?.*@(at|c10|torch|caffe2)@@|THP"
)
_TARGET = re.compile(r"TORCH_TARGET_VERSION=(.*)")


def requirement(torch: Torch, target: Target, used: Collection[str]) -> Requirement:
    """`used` are the symbols that its binaries take from libraries. They decide, not its flags."""
    targeted = _targeted(target)
    unstable = [symbol for symbol in used if _UNSTABLE.match(symbol)]
    stable = bool(targeted) or any(map(_STABLE.match, used))
    if stable and not unstable:
        own = ".".join(torch.version.split(".")[:2])
        minimum = max((_release(value) or own for value in targeted), key=Version, default=own)
        say(f"{target.name} uses PyTorch's stable ABI, and requires PyTorch {minimum} or later")
        return Requirement("PyTorch", "torch", torch.version, minimum=minimum)
    if targeted:
        warn(
            f"{target.name} defines TORCH_TARGET_VERSION, but works with {torch} alone, because it "
            f"uses what is outside the stable ABI:{listed(unstable)}"
        )
    return Requirement("PyTorch", "torch", torch.version, cuda=torch.cuda)


def _targeted(target: Target) -> list[str]:
    """Each value that its options give TORCH_TARGET_VERSION."""
    macros: list[str] = []
    parts: tuple[Target | Override, ...] = (target, *target.override)
    for part in parts:
        flags = [*part.extra_compile_args, *part.nvcc_args]
        macros += [*part.define_macros, *option_values(flags, "-D")]
    return [found[1] for found in map(_TARGET.fullmatch, macros) if found]


def _release(value: str) -> str | None:
    """Its two highest bytes are the major and minor release. None for an expression."""
    if named := re.fullmatch(r"TORCH_VERSION_(\d+)_(\d+)_0", value.strip()):
        return f"{named[1]}.{named[2]}"
    found = re.fullmatch(r"(0x[0-9a-f]+|[1-9]\d*)[ul]*", value.strip().lower())
    if not found:
        return None
    number = int(found[1], 0)
    return f"{number >> 56}.{number >> 48 & 0xFF}"
