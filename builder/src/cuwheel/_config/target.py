"""An extension as plain data: its options, checked."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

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
    rdc: bool = True
    nvcc_args: tuple[str, ...] = ()
    cuda_libraries: tuple[str, ...] = ()
    cpu_compile_args: tuple[str, ...] = ()
    cpu_link_args: tuple[str, ...] = ()
    kind: str = "module"
    preload: tuple[str, ...] = ()

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def all_sources(self) -> tuple[str, ...]:
        return self.sources + self.cuda_sources + self.cpu_sources

    @property
    def is_kernel_file(self) -> bool:
        return self.kind in KERNEL_FORMATS

    def sources_for(self, backend: str) -> tuple[str, ...]:
        if backend == "cuda":
            return tuple(dict.fromkeys(self.sources + self.cuda_sources))
        shared = [source for source in self.sources if language(source) != "cuda"]
        if self.cpu == "emulate":
            replaced = set(map(stem, self.cpu_sources))
            shared += [source for source in self.cuda_only if stem(source) not in replaced]
        return tuple(dict.fromkeys([*shared, *self.cpu_sources]))

    @property
    def cuda_only(self) -> tuple[str, ...]:
        """The sources that the CPU module has only through emulation."""
        kernels = [source for source in self.sources if language(source) == "cuda"]
        others = [source for source in self.cuda_sources if source not in self.sources]
        return tuple(dict.fromkeys([*kernels, *others]))


OPTIONS = {f.name: f.default for f in fields(Target)}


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
        spelled = key.replace("_", "-")
        if key not in OPTIONS:
            known = [option.replace("_", "-") for option in OPTIONS]
            raise UserError(f"{name} has the unknown option {spelled}. {suggest(spelled, known)}")
        try:
            if value is not None:
                values[key] = value if key == "name" else _checked(key, value)
        except ValueError as error:
            raise UserError(f"{name} sets {spelled} to {value!r}. {error}") from None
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
    if isinstance(OPTIONS[key], bool):
        if value not in (True, False):
            raise ValueError("Write true or false, without quotes.")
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


def _macro(item: object) -> object:
    if isinstance(item, list | tuple) and len(item) in (1, 2):
        return "=".join(str(part) for part in item if part is not None)
    return item
