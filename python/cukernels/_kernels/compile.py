"""Compiling CUDA C++ at run time."""

import re
from collections.abc import Callable, Iterable

from cukernels import _core
from cukernels._devices.placement import DeviceLike, name_of, native, properties, resolve
from cukernels._errors import Error
from cukernels._kernels.module import Module, read_declaration
from cukernels._messages import log

# These let the source read files of the user's, whose contents the cache's key does not cover.
_OWN_HEADER = re.compile(r"""#\s*include(?!\s*<[\w])""")
_FILE_OPTIONS = ("-I", "-i", "--include", "--pre-include")
_C_LINKAGE = re.compile(r'\bextern\s*"C"')


def _build_or_reuse(
    source: str, options: list[str], tool: object, build: Callable[..., bytes]
) -> bytes:
    from cukernels._kernels.disk_cache import cached

    if _OWN_HEADER.search(source) or any(word.startswith(_FILE_OPTIONS) for word in options):
        return build(source, options)
    return cached((source, options, tool), lambda: build(source, options))


def _types_of_c_kernels(
    source: str, options: list[str], build: Callable[..., bytes], gpu: int
) -> dict[str, list[str]]:
    """An extern "C" symbol holds no types. Compiled as C++ it does, with every typedef resolved."""
    as_cpp = _C_LINKAGE.sub('extern "C++"', source)
    if as_cpp == source:
        return {}
    try:
        kernels = _core.load_module(native(gpu), build(as_cpp, [*options, "-w"])).kernels()
    except Error as error:
        log.debug('the types of the extern "C" kernels stay unknown: %s', error)
        return {}
    declared = [read_declaration(text) for _, text in kernels]
    # The symbol of an extern "C" function lacks its namespace.
    symbols = [name.rpartition("::")[2] for name, _ in declared]
    return {
        symbol: types
        for symbol, (_, types) in zip(symbols, declared, strict=True)
        if types is not None and symbols.count(symbol) == 1
    }


def compile(source: str, *, options: Iterable[str] = (), device: DeviceLike = None) -> Module:
    """Compile CUDA C++ and load its kernels: with NVRTC on a GPU, with cuwheel on the CPU.

    `options` are the compiler's, such as ["-DN=4", "--use_fast_math"]. The result is cached on
    disk, unless the source includes headers of your own.

    Raises:
        KernelError: The source does not compile, and the message holds the compiler's log; or the
            compiler is not installed.
    """
    # Imported here, so that programs that compile nothing start sooner.
    import json

    from cukernels._kernels import emulation
    from cukernels._kernels.nvrtc import Nvrtc

    if not isinstance(source, str):
        raise TypeError(f"source must be a string of CUDA C++, not {type(source).__name__}.")
    words = list(options) if isinstance(options, Iterable) else [options]
    if isinstance(options, str) or not all(isinstance(word, str) for word in words):
        raise TypeError(f'options must be a list of strings, such as ["-DN=4"], not {options!r}.')
    if any("\0" in text for text in (source, *words)):
        raise ValueError("the source or an option holds a NUL. Decode a UTF-16 file as UTF-16.")
    source = source.removeprefix("\ufeff").replace("\r\n", "\n")
    gpu = resolve(device)
    log.debug("compiling %d characters for %s with options %s", len(source), name_of(gpu), words)
    if gpu is None:
        library = _build_or_reuse(source, words, emulation.toolchain(), emulation.compile)
        return Module(emulation.Library(library), None)
    nvrtc = Nvrtc(_core.driver_version(), properties(gpu)[1])

    def build(source: str, options: list[str]) -> bytes:
        image = nvrtc.compile(source, options)
        types = _types_of_c_kernels(source, options, nvrtc.compile, gpu)
        return json.dumps(types).encode() + b"\n" + image

    built = _build_or_reuse(source, words, (nvrtc.version, nvrtc.target, "with types"), build)
    types, _, image = built.partition(b"\n")
    return Module(_core.load_module(native(gpu), image), gpu, json.loads(types))
