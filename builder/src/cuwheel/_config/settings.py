"""The one settings model: it feeds `-C`, the environment, the table and its JSON schema."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from cuwheel._config.archs import DEFAULT_ARCHS, Archs, parse_archs, parse_cmake_archs
from cuwheel._config.arguments import split_command
from cuwheel._config.environment import split_cudacxx, unquoted
from cuwheel._config.pyproject import ARRAYS, spelled
from cuwheel._messages import UserError, suggest, warn

Parser = Callable[[str], Any]

_SYNONYMS = {"1": "on", "true": "on", "yes": "on", "0": "off", "false": "off", "no": "off"}
_OTHER_VARIABLES = ("CUWHEEL_BACKEND", "CUWHEEL_FORCE_CPU", "CUWHEEL_TORCH")


class InvalidArchs(UserError):
    """Set apart, so that a build can add the architectures that its toolkit has."""


class Choice:
    """A parser that accepts one of `words`."""

    def __init__(self, *words: str) -> None:
        self.words = words

    def __call__(self, text: str) -> str:
        word = _SYNONYMS.get(text.lower(), text.lower())
        if word not in self.words:
            raise ValueError(suggest(word, self.words))
        return word


def parse_switch(text: str) -> bool:
    return Choice("on", "off")(text) == "on"


def parse_count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", text) or not int(text):
        raise ValueError("Give a whole number from 1 up.")
    return int(text)


def _count_or_unset(text: str) -> int | None:
    """To PyTorch, 0 and anything that is no number leave the choice to ninja."""
    return (int(text) or None) if re.fullmatch(r"[0-9]{1,6}", text) else None


def parse_size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) *([kmgt])i?b?", text.lower())
    if not match:
        raise ValueError("Give a size such as 500M or 5G.")
    return int(float(match[1]) * 1024 ** (1 + "kmgt".index(match[2])))


def parse_specifier(text: str) -> SpecifierSet:
    try:
        return SpecifierSet(f"=={text}.*" if re.fullmatch(r"\d+(\.\d+)?", text) else text)
    except InvalidSpecifier:
        raise ValueError("Give a version such as 12.9, or a range such as '>=11.8,<13'.") from None


def parse_command(text: str) -> tuple[str, ...]:
    path = os.path.expanduser(text)
    return (path,) if os.path.exists(path) else tuple(split_command(text))


def _setting(parse: Parser, default: str | None = None, **aliases: Parser | None) -> Any:
    """A field. `aliases` are other tools' variables, each with its parser if that differs.

    Such a parser gives None for a value that means "unset" to that tool.
    """
    return field(
        default=None if default is None else parse(default),
        metadata={"parse": parse, "default": default, "aliases": aliases},
    )


_like_nvcc = partial(parse_archs, dialect="nvcc")


@dataclass(frozen=True)
class Settings:
    cuda: str = _setting(Choice("auto", "require", "off"), "auto")
    archs: Archs = _setting(
        parse_archs,
        DEFAULT_ARCHS,
        CUDAARCHS=parse_cmake_archs,
        TORCH_CUDA_ARCH_LIST=partial(parse_archs, dialect="torch"),
        CUDA_ARCH=_like_nvcc,
        CUDA_COMPUTE_CAP=_like_nvcc,
    )
    target: str | None = _setting(Choice("win_amd64"))
    lto: str = _setting(Choice("auto", "on", "off"), "auto")
    nvcc_mode: str = _setting(Choice("auto", "split", "whole"), "auto")
    trim_headers: str = _setting(Choice("auto", "off", "verify"), "auto")
    toolkit: str | None = _setting(
        os.path.expanduser,
        CUDACXX=lambda text: split_cudacxx(text)[0],
        CUDA_HOME=None,
        CUDA_PATH=None,
        CUDAToolkit_ROOT=None,
    )
    toolkit_version: SpecifierSet = _setting(parse_specifier, ">=11")
    host_compiler: tuple[str, ...] | None = _setting(
        parse_command, CUDAHOSTCXX=None, NVCC_CCBIN=None, CXX=None
    )
    build_type: str = _setting(Choice("release", "profile", "debug", "check"), "release")
    jobs: int | None = _setting(parse_count, MAX_JOBS=_count_or_unset)
    cache_dir: str | None = _setting(os.path.expanduser)
    cache_size: int = _setting(parse_size, "5G")
    launcher: tuple[str, ...] | None = _setting(parse_command)
    editable_rebuild: bool = _setting(parse_switch, "off")
    verbose: bool = _setting(parse_switch, "off")

    origins: Mapping[str, str] = field(default_factory=dict)
    """Where each setting that is not at its default came from."""

    @property
    def overrules_archs(self) -> bool:
        """Whether whoever builds has chosen them, which then counts for every extension."""
        return self.origins.get("archs") in ("-Carchs", variable("archs"))

    @property
    def is_cross(self) -> bool:
        """Whether it builds for Windows on another system."""
        return self.target is not None and sys.platform != "win32"

    def is_own(self, name: str) -> bool:
        """Whether a setting was given to cuwheel, and not by another tool's variable."""
        return name in self.origins and self.origins[name] not in FIELDS[name].metadata["aliases"]


FIELDS = {spelled(f.name): f for f in fields(Settings) if f.metadata}


def variable(name: str) -> str:
    return "CUWHEEL_" + name.upper().replace("-", "_")


def merge_settings(
    config: Mapping[str, object], environ: Mapping[str, str], table: Mapping[str, object]
) -> Settings:
    """Merge the sources. Each of our own is checked, also where a stronger one wins."""
    config = _known(config, "The build setting -C")
    table = _known({k: v for k, v in table.items() if k not in ARRAYS}, "[tool.cuwheel] ")
    values, origins = {}, {}
    for name, spec in FIELDS.items():
        parse = spec.metadata["parse"]
        found = [
            (_parse(name, origin, text, parse), origin)
            for origin, text in _own_sources(name, config, environ, table)
            if text
        ]
        for alias, parse_alias in spec.metadata["aliases"].items():
            if not found and (text := _text(environ.get(alias, ""))):
                value = _parse(name, alias, text, parse_alias or parse)
                if value is not None:
                    found.append((value, alias))
        if found:
            values[spec.name], origins[name] = found[0]
    return Settings(**values, origins=origins)


def warn_of_unknown_variables(environ: Mapping[str, str]) -> None:
    known = [*map(variable, FIELDS), *_OTHER_VARIABLES]
    for name in sorted(environ):
        if name.startswith("CUWHEEL_") and name not in known:
            warn(f"{name} is not a setting, and is ignored. {suggest(name, known)}")


def _known(source: Mapping[str, object], where: str) -> dict[str, object]:
    for key in source:
        if spelled(key) not in FIELDS:
            raise UserError(f"{where}{key} is unknown. {suggest(spelled(key), [*FIELDS, *ARRAYS])}")
    return {spelled(key): value for key, value in source.items()}


def _own_sources(
    name: str, config: Mapping[str, object], environ: Mapping[str, str], table: Mapping[str, object]
) -> Iterator[tuple[str, str]]:
    yield f"-C{name}", _text(config.get(name, ""))
    text = _text(environ.get(variable(name), ""))
    yield variable(name), text
    forced = _text(environ.get("CUWHEEL_FORCE_CPU", ""))
    if name == "cuda" and forced and _parse("its value", "CUWHEEL_FORCE_CPU", forced, parse_switch):
        if text.lower() == "require":
            raise UserError("CUWHEEL_FORCE_CPU contradicts CUWHEEL_CUDA=require. Unset one.")
        yield "CUWHEEL_FORCE_CPU", "off"
    yield "[tool.cuwheel]", _text(table.get(name, ""))


def _text(value: object) -> str:
    """TOML's lists, numbers and booleans as text, less the quotes that a shell left behind."""
    return unquoted(" ".join(map(str, value)) if isinstance(value, list) else str(value))


def _parse(name: str, origin: str, text: str, parse: Parser) -> Any:
    try:
        return parse(text)
    except ValueError as error:
        message = f"{origin} sets {name} to {text!r}, which is not valid. {error}"
        raise (InvalidArchs if name == "archs" else UserError)(message) from None
