"""An extension as plain data: its options, checked."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from cuwheel._config.archs import Archs, parse_archs
from cuwheel._config.pyproject import spelled
from cuwheel._messages import UserError, suggest

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".pxd", ".pxi")

KERNEL_FORMATS = ("ptx", "fatbin")

LANGUAGES = {
    ".cu": "cuda",
    ".pyx": "cython",
    ".c": "c",
    **dict.fromkeys([".cpp", ".cc", ".cxx", ".c++"], "c++"),
}
CHOICES = {
    "cpu": ("sources", "emulate", "none"),
    "without_gpu": ("raise", "load"),
    "kind": ("module", "library"),
    "language": ("c", "c++", "cuda"),
    "framework": ("torch", "jax"),
}
SOURCE_LISTS = ("sources", "cuda_sources", "cpu_sources")
KERNEL_OPTIONS = (
    "name",
    "sources",
    "format",
    "include_dirs",
    "define_macros",
    "undef_macros",
    "nvcc_args",
    "depends",
    "optional",
)
NAME_LISTS = {"export_symbols": r"[\w*?$]+", "preload": r"\w+(\.\w+)*", "cuda_libraries": r"\w+"}


Rdc = bool | Literal["auto"]


@dataclass(frozen=True)
class Override:
    """Options for some of an extension's sources."""

    sources: tuple[str, ...]
    archs: Archs | None = None
    nvcc_args: tuple[str, ...] = ()
    extra_compile_args: tuple[str, ...] = ()
    define_macros: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provided:
    """What a framework adds to an extension, where no option can say it."""

    include_dirs: tuple[str, ...] = ()
    """Searched as the system's, ahead of pybind11's."""
    cuda_libraries: tuple[str, ...] = ()
    """In `library_dirs`. Unlike the option, they are no reason to build a CUDA module."""


@dataclass(frozen=True)
class Target:
    name: str
    sources: tuple[str, ...] = ()
    cuda_sources: tuple[str, ...] = ()
    cpu_sources: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    define_macros: tuple[str, ...] = ()
    undef_macros: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    runtime_library_dirs: tuple[str, ...] = ()
    extra_objects: tuple[str, ...] = ()
    extra_compile_args: tuple[str, ...] = ()
    extra_link_args: tuple[str, ...] = ()
    export_symbols: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()
    language: str = "c++"
    optional: bool = False
    py_limited_api: bool = False
    cpu: str = "none"
    without_gpu: str = "raise"
    rdc: Rdc = "auto"
    archs: Archs | None = None
    override: tuple[Override, ...] = ()
    nvcc_args: tuple[str, ...] = ()
    cuda_libraries: tuple[str, ...] = ()
    cpu_compile_args: tuple[str, ...] = ()
    cpu_link_args: tuple[str, ...] = ()
    kind: str = "module"
    preload: tuple[str, ...] = ()
    framework: str | None = None
    provided: Provided = field(default=Provided(), metadata={"internal": True})

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def all_sources(self) -> tuple[str, ...]:
        return self.sources + self.cuda_sources + self.cpu_sources

    @property
    def is_kernel_file(self) -> bool:
        return self.kind in KERNEL_FORMATS

    @property
    def file_name(self) -> str:
        """Of a library or a kernel file, for this machine."""
        return self.file_name_on(sys.platform)

    def file_name_on(self, platform: str) -> str:
        """`platform` is spelled as in `sys.platform`."""
        if self.is_kernel_file:
            return f"{self.short_name}.{self.kind}"
        suffix = {"darwin": "dylib", "win32": "dll"}.get(platform, "so")
        return f"lib{self.short_name}.{suffix}"

    def sources_for(self, backend: str) -> tuple[str, ...]:
        if backend == "cuda":
            return tuple(dict.fromkeys(self.sources + self.cuda_sources))
        shared = [source for source in self.sources if language(source) != "cuda"]
        if self.cpu == "emulate":
            replaced = set(map(stem, self.cpu_sources))
            shared += [source for source in self.cuda_only if stem(source) not in replaced]
        # The CPU is none of the architectures that an override asks for.
        shared = [source for source in shared if not self.archs_of(source)]
        return tuple(dict.fromkeys([*shared, *self.cpu_sources]))

    def archs_of(self, source: str) -> Archs | None:
        """Those of the last override that gives it any."""
        given = [each.archs for each in self.override if each.archs and source in each.sources]
        return given[-1] if given else None

    def for_source(self, source: str) -> "Target":
        """With each override's flags after its own, and their macros in place of its own."""
        target = self
        for each in self.override:
            if source in each.sources:
                names = {macro.partition("=")[0] for macro in each.define_macros}
                kept = [m for m in target.define_macros if m.partition("=")[0] not in names]
                target = replace(
                    target,
                    nvcc_args=target.nvcc_args + each.nvcc_args,
                    extra_compile_args=target.extra_compile_args + each.extra_compile_args,
                    define_macros=(*kept, *each.define_macros),
                    undef_macros=tuple(m for m in target.undef_macros if m not in names),
                )
        return target

    @property
    def cuda_only(self) -> tuple[str, ...]:
        """The sources that the CPU module has only through emulation."""
        kernels = [source for source in self.sources if language(source) == "cuda"]
        others = [source for source in self.cuda_sources if source not in self.sources]
        return tuple(dict.fromkeys([*kernels, *others]))


OPTIONS = {f.name: f.default for f in fields(Target) if not f.metadata}


def language(source: str) -> str | None:
    suffix = os.path.splitext(source)[1]
    return "c++" if suffix == ".C" else LANGUAGES.get(suffix.lower())


def stem(source: str) -> str:
    return os.path.splitext(os.path.basename(source))[0]


def declare(options: Mapping[str, Any]) -> Target:
    """Check the options, without looking at the disk. None stands for the default."""
    name = options.get("name")
    if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
        raise UserError(f"An extension needs a name such as 'package._core', and has {name!r}.")
    values = {"cpu": "none" if options.get("cpu_sources") is None else "sources"}
    for key, value in options.items():
        option = key.replace("_", "-")
        if key not in OPTIONS:
            known = map(spelled, OPTIONS)
            raise UserError(f"{name} has the unknown option {option}. {suggest(option, known)}")
        try:
            if value is not None:
                values[key] = value if key == "name" else _checked(key, value)
        except ValueError as error:
            raise UserError(f"{name} sets {option} to {value!r}. {error}") from None
    return Target(**values)  # type: ignore[arg-type]


def kernel_options(entry: Mapping[str, Any], optional: bool) -> tuple[dict[str, Any], str]:
    """A `[[tool.cuwheel.kernel]]` entry as an extension's options, and its format."""
    options = {"optional": optional, **entry}
    for key in options:
        if key not in KERNEL_OPTIONS:
            known = [option.replace("_", "-") for option in KERNEL_OPTIONS]
            raise UserError(f"A kernel has the unknown option {key}. {suggest(key, known)}")
    kind = str(options.pop("format", "fatbin")).strip().lower()
    if kind not in KERNEL_FORMATS:
        raise UserError(f"A kernel has the unknown format {kind}. {suggest(kind, KERNEL_FORMATS)}")
    return options, kind


def _checked(key: str, value: Any) -> Any:
    if key in CHOICES:
        word = str(value).strip().lower()
        if word not in CHOICES[key]:
            raise ValueError(suggest(word, CHOICES[key]))
        return word
    if key == "rdc" and str(value).strip().lower() == "auto":
        return "auto"
    if key == "archs":
        return parse_archs(
            " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        )
    if key == "override":
        return _overrides(value)
    if key == "rdc" or isinstance(OPTIONS[key], bool):
        if value not in (True, False):
            also = ', or "auto"' if key == "rdc" else ""
            raise ValueError(f"Write true or false, without quotes{also}.")
        return bool(value)
    if key == "extra_compile_args" and isinstance(value, Mapping):
        raise ValueError("Give a list, for host sources. Put nvcc's flags in nvcc-args.")
    if not isinstance(value, list | tuple):
        raise ValueError("Give a list of strings, in square brackets.")
    items = [_macro(item) if key == "define_macros" else item for item in value]
    items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]
    for item in items:
        if not isinstance(item, str) or not re.fullmatch(NAME_LISTS.get(key, r"[^\0\n]+"), item):
            raise ValueError(f"{item!r} is not a valid entry: give text, on one line.")
    return tuple(items)


def _overrides(tables: object) -> tuple[Override, ...]:
    if not isinstance(tables, list | tuple) or not all(isinstance(t, Mapping) for t in tables):
        raise ValueError(
            "Give a list of tables: [[tool.cuwheel.extension.override]], in double brackets."
        )
    known = [spelled(f.name) for f in fields(Override)]
    found = []
    for table in tables:
        values = {}
        for name, value in ((spelled(str(key)), value) for key, value in table.items()):
            if name not in known:
                raise ValueError(f"An override has no option {name}. {suggest(name, known)}")
            try:
                if value is not None:
                    values[name.replace("-", "_")] = _checked(name.replace("-", "_"), value)
            except ValueError as error:
                raise ValueError(f"Correct its {name}. {error}") from None
        if not values.get("sources"):
            raise ValueError("Each override requires sources: the files that it applies to.")
        if values.get("archs") and values["archs"].keywords:
            raise ValueError("List the architectures of an override by number, as in 90a.")
        found.append(Override(**values))
    return tuple(found)


def _macro(item: object) -> object:
    if isinstance(item, list | tuple) and len(item) in (1, 2):
        return "=".join(str(part) for part in item if part is not None)
    return item
