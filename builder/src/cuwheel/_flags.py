"""Flags from the user's environment and extension, and where they meet our own."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cuwheel._messages import UserError
from cuwheel._settings import Settings

_USE_ARCHS = "Set the architectures with the archs setting, as in CUWHEEL_ARCHS='80 90+PTX'."
_REFUSED = {
    **dict.fromkeys(["-arch", "--gpu-architecture", "-code", "--gpu-code"], _USE_ARCHS),
    **dict.fromkeys(["-gencode", "--generate-code"], _USE_ARCHS),
    **dict.fromkeys(["-dlto", "--dlink-time-opt", "-lto", "--lto"], "Use the lto setting."),
    **dict.fromkeys(["-c", "-dc", "-dw", "-dlink", "-o", "-ptx", "-cubin", "-E"], "Remove it."),
}
_CCBIN = ("-ccbin", "--compiler-bindir")
_RDC = ("-rdc", "--relocatable-device-code")
_CUDART = ("-cudart", "--cudart")
_STD = ("-std", "--std")
_NVCC_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")


@dataclass(frozen=True)
class Flags:
    """What the environment asks of each tool."""

    c: tuple[str, ...] = ()
    cxx: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    nvcc_prepend: tuple[str, ...] = ()
    nvcc_append: tuple[str, ...] = ()


def from_environment(environ: Mapping[str, str]) -> Flags:
    def words(name: str) -> tuple[str, ...]:
        try:
            return tuple(shlex.split(environ.get(name, "")))
        except ValueError as error:
            raise UserError(f"{name} cannot be split into words: {error}.") from None

    c, cpp = words("CFLAGS"), words("CPPFLAGS")
    # Like older setuptools, on which many CI recipes rely, apply CFLAGS if CXXFLAGS is not set.
    cxx = words("CXXFLAGS") or tuple(f for f in c if not re.match(r"-std=(c|gnu)\d", f))
    return Flags(c + cpp, cxx + cpp, words("LDFLAGS"), *map(words, _NVCC_VARIABLES))


def adopt_ccbin(settings: Settings, flags: Flags) -> Settings:
    """A -ccbin in nvcc's variables, which conda sets, ranks with NVCC_CCBIN."""
    origin = settings.origins.get("host-compiler", "CXX")
    for name, args in zip(_NVCC_VARIABLES, (flags.nvcc_prepend, flags.nvcc_append), strict=True):
        for option, value, _ in _options(args):
            if option in _CCBIN and origin in ("CXX", "NVCC_CCBIN", *_NVCC_VARIABLES):
                origins = {**settings.origins, "host-compiler": name}
                settings = replace(settings, host_compiler=(value,), origins=origins)
    return settings


def for_nvcc(flags: Flags, nvcc_args: Sequence[str], rdc: bool) -> list[str]:
    """The user's nvcc flags in nvcc's order, with a C++ standard, less those that we own."""
    inherited = [m[1] for f in flags.cxx if (m := re.fullmatch(r"-std=(?:c|gnu)\+\+(17|20)", f))]
    standard = f"c++{inherited[-1] if inherited else 17}"
    kept = []
    sources = {
        "NVCC_PREPEND_FLAGS": flags.nvcc_prepend,
        "nvcc-args": nvcc_args,
        "NVCC_APPEND_FLAGS": flags.nvcc_append,
    }
    for origin, args in sources.items():
        for option, value, words in _options(args):
            cure = _REFUSED.get(option)
            if option in _CCBIN and origin == "nvcc-args":
                cure = "Use the host-compiler setting, so that linking uses the same compiler."
            elif option in _RDC and value != str(rdc).lower():
                cure = f"Set rdc = {value} on the extension."
            elif option in _CUDART and value != "static":
                cure = "Remove it: the runtime is linked statically, so users need no toolkit."
            if cure:
                raise UserError(f"{origin} holds {shlex.join(words)}, which cuwheel sets. {cure}")
            if option in _STD:
                standard = value
            elif option not in (*_CCBIN, *_RDC, *_CUDART):
                kept += words
    return [f"-std={standard}", *kept]


def _options(args: Sequence[str]) -> list[tuple[str, str, list[str]]]:
    """Each option of nvcc with its value and the words that spelled them."""
    with_value = (*_CCBIN, *_RDC, *_CUDART, *_STD, "-arch", "-gencode", "--compiler-options")
    result, words = [], iter(args)
    for word in words:
        option, equals, value = word.partition("=")
        if not equals and (option in with_value or option.startswith("-X")):
            value = next(words, "")
            result.append((option, value, [word, value]))
        else:
            result.append((option, value, [word]))
    return result


def for_cuda_host_code(cxx: Sequence[str]) -> list[str]:
    """The C++ flags that also suit the host code which nvcc generates.

    Host LTO would merge the labels of the embedded device code, and hide it from nvlink. Pedantic
    warnings fire on every line marker.
    """
    return [f for f in cxx if not re.match(r"-flto|-std=|-W?pedantic|-Werror=pedantic", f)]
