"""nvcc's flags, in the words of clang, ptxas and fatbinary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cuwheel._config.arguments import unpack
from cuwheel._messages import UserError


@dataclass
class Options:
    both: list[str] = field(default_factory=list)
    """For clang's host pass and its device passes."""
    host: list[str] = field(default_factory=list)
    ptxas: list[str] = field(default_factory=list)
    fatbinary: list[str] = field(default_factory=list)
    ftz: bool = False
    prec_div: bool = True
    prec_sqrt: bool = True
    fmad: bool = True
    fast_math: bool = False
    debug: bool = False
    line_info: bool = False


_SHORT = {
    "--compiler-options": "-Xcompiler",
    "--debug": "-g",
    "--define-macro": "-D",
    "--device-debug": "-G",
    "--disable-warnings": "-w",
    "--fatbin-options": "-Xfatbin",
    "--generate-line-info": "-lineinfo",
    "--include-path": "-I",
    "--machine": "-m",
    "--optimize": "-O",
    "--pre-include": "-include",
    "--ptxas-options": "-Xptxas",
    "--resource-usage": "-res-usage",
    "--system-include": "-isystem",
    "--undefine-macro": "-U",
}
_JOINED = re.compile(r"(-[DUI]|-[Om](?=\d))(.+)", re.S)
_PREPROCESSOR = ("-D", "-U", "-I", "-isystem", "-include")
_ARITHMETIC = ("-ftz", "-prec-div", "-prec-sqrt", "-fmad")
_DIAGNOSTICS = ("-diag-suppress", "-diag-warn", "-diag-error")
_WITH_VALUE = (
    *(*_PREPROCESSOR, *_ARITHMETIC, *_DIAGNOSTICS, "-O", "-m", "-std", "-Werror"),
    *("-maxrregcount", "-default-stream", "-compress-mode"),
    *("-Xcompiler", "-Xptxas", "-Xfatbin", "-Xcudafe"),
)
# clang always does what these ask for, or lacks the messages that they are about.
_IMPLIED = re.compile(
    r"-m=64|-(expt-)?extended-lambda=|-expt-relaxed-constexpr=|-allow-unsupported-compiler="
    r"|-forward-unknown-to-host-(compiler|linker)=|-default-stream=(legacy|null)"
    r"|-Wno-deprecated-gpu-targets=|-(no-)?display-error-number=|-diag-(suppress|warn)=.+"
    r"|-Xcudafe=([, ]*--(diag_(suppress|warning)=[\w,]+|display_error_number))+"
    r"|-Werror=cross-execution-space-call"
)
_FOR_CLANG = {
    "-w=": ["-w"],
    "-Werror=all-warnings": ["-Werror"],
    "-Werror=deprecated-declarations": ["-Werror=deprecated-declarations"],
    "-Werror=reorder": ["-Werror=reorder"],
    "-Wreorder=": ["-Wreorder"],
    "-Wno-deprecated-declarations=": ["-Wno-deprecated-declarations"],
    "-default-stream=per-thread": [
        *("-Xclang", "-fgpu-default-stream=per-thread"),
        "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1",
    ],
}


def translate(flags: Sequence[str], extension: str) -> Options:
    """Raises UserError for any flag whose effect clang cannot give."""
    options = Options()
    given = list(_parse(flags))
    # The flags that it stands for overrule it, wherever they are.
    if any(name == "-use_fast_math" for name, _, _ in given):
        options = Options(ftz=True, prec_div=False, prec_sqrt=False, fast_math=True)
    for name, value, spelled in given:
        if not _apply(options, name, value):
            raise UserError(
                f"{extension} gets the nvcc flag {spelled}, which has no equivalent in clang, the "
                "compiler for target=win_amd64. Remove it from nvcc-args or the NVCC variables, "
                "or build on Windows."
            )
    return options


def _parse(flags: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each option's short name, its value, and how both were written."""
    words = iter(flags)
    for word in words:
        if joined := _JOINED.fullmatch(word):
            yield joined[1], joined[2].removeprefix("="), word
            continue
        name, equals, value = word.partition("=")
        name = _SHORT.get(name, name.replace("--", "-", 1))
        if name in _WITH_VALUE and not equals:
            value = next(words, "")
            word = f"{word} {value}".strip()
        yield name, value, word


def _apply(options: Options, name: str, value: str) -> bool:
    whole = f"{name}={value}"
    if _IMPLIED.fullmatch(whole) or whole == "-use_fast_math=":
        return True
    if whole in _FOR_CLANG:
        options.both += _FOR_CLANG[whole]
    elif name in _PREPROCESSOR and value:
        items = (item.replace("\\,", ",") for item in re.split(r"(?<!\\),", value))
        options.both += [word for item in items for word in (name, item)]
    elif name == "-std" and value:
        options.both.append(whole)
    elif name == "-Xcompiler":
        options.both += _passed_on(value)
    elif name == "-O" and value.isdigit():
        options.host.append(f"-O{value}")
    elif whole == "-g=":
        options.host.append("-g")
    elif whole == "-G=":
        options.debug = True
    elif whole == "-lineinfo=":
        options.line_info = True
    elif name in _ARITHMETIC and value in ("true", "false"):
        setattr(options, name[1:].replace("-", "_"), value == "true")
    elif name == "-maxrregcount" and value.isdigit():
        options.ptxas.append(whole)
    elif whole == "-res-usage=":
        options.ptxas.append("-v")
    elif name == "-Xptxas":
        options.ptxas += _passed_on(value)
    elif name == "-Xfatbin":
        options.fatbinary += _passed_on(value)
    elif name == "-compress-mode":
        options.fatbinary.append(f"-{whole}")
    elif whole == "-no-compress=":
        options.fatbinary.append("--compress=false")
    else:
        return False
    return True


def _passed_on(value: str) -> list[str]:
    """nvcc splits it at commas, and then as a shell does."""
    return unpack(["-Xtool", value]).words
