"""Flags that the environment gives each tool: CFLAGS and its kin."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cuwheel._config.arguments import split_command
from cuwheel._messages import UserError

USE_ARCHS = "Set the architectures with the archs setting, as in CUWHEEL_ARCHS='80 90+PTX'."
_ONLY_FOR_NVCC = {
    **dict.fromkeys(["-gencode", "--generate-code", "--gpu-architecture", "-arch"], USE_ARCHS),
    "-rdc": "Set rdc on the extension.",
    "-ccbin": "Use the host-compiler setting.",
    "-Xcompiler": "Move it to nvcc-args.",
}
NVCC_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
LAUNCHERS = ("ccache", "sccache", "distcc", "icecc")


@dataclass(frozen=True)
class Flags:
    """What the environment asks of each tool."""

    c: tuple[str, ...] = ()
    cxx: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    nvcc_prepend: tuple[str, ...] = ()
    nvcc_append: tuple[str, ...] = ()
    cudacxx: tuple[str, ...] = ()
    """Those behind the program in CUDACXX."""


def split_cudacxx(text: str) -> tuple[str, tuple[str, ...]]:
    """The program and its flags. Like CMake, it takes a path with spaces that is not quoted."""
    text = text.strip()
    for end in reversed([match.start() for match in re.finditer(r"\s|$", text)]):
        path = os.path.expanduser(text[:end])
        if " " in path and os.path.exists(path):
            return path, tuple(split_command(text[end:]))
    program, *flags = split_command(text) or [""]
    # cuwheel's own cache does a launcher's work.
    if flags and os.path.basename(program).removesuffix(".exe") in LAUNCHERS:
        program, *flags = flags
    return os.path.expanduser(program), tuple(flags)


def flags_from(environ: Mapping[str, str], toolkit_origin: str | None = "CUDACXX") -> Flags:
    """The flags in CUDACXX count only where that variable chooses the toolkit."""

    def words(name: str) -> tuple[str, ...]:
        try:
            found = split_command(environ.get(name, ""))
        except ValueError as error:
            raise UserError(f"{name} cannot be split into words: {error}. Correct it.") from None
        if name not in NVCC_VARIABLES:
            refuse_nvcc_flags(name, found)
        return tuple(found)

    c, cpp = words("CFLAGS"), words("CPPFLAGS")
    # Like older setuptools, on which many CI recipes rely, apply CFLAGS if CXXFLAGS is not set.
    cxx = words("CXXFLAGS") or tuple(f for f in c if not re.match(r"-std=(c|gnu)\d", f))
    cpp += _toolkit_headers_last([*c, *cxx, *cpp], environ.get("CPATH", ""))
    # An active conda adds its own folder as a run path, which has no place in a wheel.
    conda = f"-Wl,-rpath,{environ.get('CONDA_PREFIX')}/lib"
    link = tuple(flag for flag in words("LDFLAGS") if flag != conda)
    prepend, append = map(words, NVCC_VARIABLES)
    cudacxx = (
        split_cudacxx(unquoted(environ.get("CUDACXX", "")))[1]
        if toolkit_origin == "CUDACXX"
        else ()
    )
    return Flags(c + cpp, cxx + cpp, link, prepend, append, cudacxx)


def unquoted(text: str) -> str:
    """Less the quotes that a shell left behind."""
    quoted = re.fullmatch(r"""(["'])([^"']*)\1""", text.strip())
    return (quoted[2] if quoted else text).strip()


def _toolkit_headers_last(flags: Sequence[str], cpath: str) -> tuple[str, ...]:
    """Keep the headers of a toolkit that the environment names from hiding the chosen one's.

    The compiler ignores -I and CPATH for a folder that it is also given as a system folder.
    """
    folders = [*option_values(flags, "-I"), *cpath.split(os.pathsep)]
    cuda = [f for f in dict.fromkeys(folders) if f and os.path.exists(f"{f}/cuda_runtime.h")]
    return tuple(f"-idirafter{folder}" for folder in cuda)


def option_values(flags: Sequence[str], option: str) -> list[str]:
    """Of an option such as -I, whether they are joined to it or follow it."""
    return [
        word if previous == option else word.removeprefix(option)
        for previous, word in pairwise(["", *flags])
        if previous == option or (word.startswith(option) and word != option)
    ]


def refuse_nvcc_flags(origin: str, host_flags: Sequence[str]) -> None:
    for flag in host_flags:
        # Apple's compiler has an -arch of its own, which is never followed by "=".
        if flag != "-arch" and (fix := _ONLY_FOR_NVCC.get(flag.partition("=")[0])):
            raise UserError(f"{origin} holds {flag}, but it is for the host compiler. {fix}")
