"""The user's flags for nvcc, and where they meet our own."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from cuwheel._config.environment import USE_ARCHS, Flags
from cuwheel._config.settings import Settings
from cuwheel._config.target import Rdc
from cuwheel._messages import UserError

_ARCHS = ("-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code")
_REFUSED = {
    **dict.fromkeys(_ARCHS, USE_ARCHS),
    **dict.fromkeys(["-dlto", "--dlink-time-opt", "-lto", "--lto"], "Use the lto setting."),
    **dict.fromkeys(["-dc", "--device-c", "-dw", "--device-w"], "Set rdc on the extension."),
    **dict.fromkeys(["-c", "--compile", "-dlink", "--device-link", "-o"], "Remove it."),
    **dict.fromkeys(["-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin"], "Remove it."),
    **dict.fromkeys(["-E", "--preprocess", "-M", "-MM", "--output-file"], "Remove it."),
}
# The build runs nvcc's steps in parallel and keeps their files anyway. With these, nvcc would
# print the steps with redirections, or put the files elsewhere.
_NEEDLESS = ("-t", "--threads", "-keep-dir", "--keep-dir", "-odir", "--output-directory")
_FOR_A_TOOL = re.compile(r"-X\w+|--\w+-options")
_CCBIN = ("-ccbin", "--compiler-bindir")
_RDC = ("-rdc", "--relocatable-device-code")
_CUDART = ("-cudart", "--cudart")
_STD = ("-std", "--std")
_PREPROCESSOR = {
    spelling: short
    for short, long in {
        "-D": "--define-macro",
        "-U": "--undefine-macro",
        "-I": "--include-path",
        "-isystem": "--system-include",
        "-include": "--pre-include",
    }.items()
    for spelling in (short, long)
}


def adopt_ccbin(settings: Settings, flags: Flags) -> Settings:
    """A -ccbin in nvcc's variables, which conda sets, ranks with NVCC_CCBIN."""
    origin = settings.origins.get("host-compiler", "CXX")
    variables = {
        "NVCC_PREPEND_FLAGS": flags.nvcc_prepend,
        "CUDACXX": flags.cudacxx,
        "NVCC_APPEND_FLAGS": flags.nvcc_append,
    }
    for name, args in variables.items():
        for option, value, _ in _options(args):
            if option in _CCBIN and value and origin in ("CXX", "NVCC_CCBIN", *variables):
                origins = {**settings.origins, "host-compiler": name}
                settings = replace(settings, host_compiler=(value,), origins=origins)
    return settings


def for_nvcc(flags: Flags, nvcc_args: Sequence[str], rdc: Rdc) -> list[str]:
    """The user's nvcc flags in nvcc's order, with a C++ standard, less those that we own."""
    inherited = [flag for flag in flags.cxx if flag.startswith(("-std=", "-std:", "/std:"))]
    is_newer = inherited and re.search(r"\+\+(2|latest)", inherited[-1])
    standard = "c++20" if is_newer else "c++17"
    kept = []
    sources = {
        "NVCC_PREPEND_FLAGS": flags.nvcc_prepend,
        "CUDACXX": flags.cudacxx,
        "nvcc-args": nvcc_args,
        "NVCC_APPEND_FLAGS": flags.nvcc_append,
    }
    for origin, args in sources.items():
        for option, value, words in _options(args):
            fix = _REFUSED.get(option)
            if option in _CCBIN and origin == "nvcc-args":
                fix = "Use the host-compiler setting, so that linking uses the same compiler."
            elif option in _RDC and rdc != "auto" and value != str(rdc).lower():
                fix = f"Set rdc = {value} on the extension."
            elif option in _CUDART and value != "static":
                fix = "Remove it: the runtime is linked statically, so users need no toolkit."
            if fix:
                raise UserError(f"{origin} holds {shlex.join(words)}, which cuwheel sets. {fix}")
            if option in _STD:
                standard = value
            elif option in ("-g", "--debug") and sys.platform == "win32":
                # nvcc.exe would pass /Zi, with which parallel compilers fight over one database.
                kept.append("-Xcompiler=-Z7")
            elif option not in (*_CCBIN, *_RDC, *_CUDART, *_NEEDLESS):
                kept += words
    return [f"-std={standard}", *kept]


def rdc_of(flags: Flags, nvcc_args: Sequence[str], rdc: Rdc) -> Rdc:
    """nvcc's own flags decide where the extension leaves it open."""
    if rdc != "auto":
        return rdc
    for option, value, _ in _options(_in_order(flags, nvcc_args)):
        if option in _RDC and value in ("true", "false"):
            rdc = value == "true"
        elif option in ("-ewp", "--extensible-whole-program"):
            rdc = False
    return rdc


def plain_flags(flags: Flags, given: Sequence[str], archs: Sequence[str] = ()) -> list[str]:
    """Another builder's flags as nvcc would see them, with `archs`, if any, in place of its own."""
    if archs:
        given = [w for option, _, words in _options(given) if option not in _ARCHS for w in words]
    options = _options(_in_order(flags, [*given, *archs]))
    return [w for option, _, words in options if option not in (*_CCBIN, *_NEEDLESS) for w in words]


def names_archs(nvcc_args: Sequence[str]) -> bool:
    return any(option in _ARCHS for option, _, _ in _options(nvcc_args))


def is_relocatable(nvcc_args: Sequence[str]) -> bool:
    options = _options(nvcc_args)
    return any((o in _RDC and v == "true") or o in ("-dc", "--device-c") for o, v, _ in options)


def ccbin_in(flags: Flags, nvcc_args: Sequence[str]) -> str | None:
    named = [
        value for option, value, _ in _options(_in_order(flags, nvcc_args)) if option in _CCBIN
    ]
    return named[-1] if named else None


def _in_order(flags: Flags, nvcc_args: Sequence[str]) -> list[str]:
    return [*flags.nvcc_prepend, *flags.cudacxx, *nvcc_args, *flags.nvcc_append]


def passed_on(nvcc_args: Sequence[str]) -> set[str]:
    """The words that options such as -Xnvlink hand to one of nvcc's tools."""
    values = [value for option, value, _ in _options(nvcc_args) if _FOR_A_TOOL.fullmatch(option)]
    return {word for value in values for word in re.split(r"[,\s]+", value)}


def for_preprocessor(nvcc_args: Sequence[str]) -> list[str]:
    """The macros and headers among nvcc's flags, as the host compiler spells them."""
    flags = []
    for option, value, words in _options(nvcc_args):
        if option in _PREPROCESSOR:
            flags += [word for item in value.split(",") for word in (_PREPROCESSOR[option], item)]
        elif option[:2] in _PREPROCESSOR:
            flags += [option[:2] + item for item in words[0][2:].split(",")]
    return flags


def _options(args: Sequence[str]) -> list[tuple[str, str, list[str]]]:
    """Each option of nvcc with its value and the words that spelled them."""
    with_value = (*_CCBIN, *_RDC, *_CUDART, *_STD, *_NEEDLESS, *_PREPROCESSOR, *_ARCHS)
    result, words = [], iter(args)
    for word in words:
        option, equals, value = word.partition("=")
        if re.fullmatch(r"-t\d+", word):
            result.append(("-t", word[2:], [word]))
        elif not equals and (option in with_value or _FOR_A_TOOL.fullmatch(word)):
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
