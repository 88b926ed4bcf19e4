"""The user's kernels: finding one by name, and launching it."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, SupportsIndex

from cukernels import _core
from cukernels._arguments import as_integer, as_shape
from cukernels._array.array import Array
from cukernels._devices.placement import DeviceLike, name_of, native, resolve
from cukernels._devices.stream import Stream
from cukernels._errors import NoDeviceError
from cukernels._kernels.image import checked_image
from cukernels._kernels.launch_arguments import pack
from cukernels._kernels.parameters import Parameter, describe, split_declaration, types_in_ptx

Extent = tuple[int, ...]

_MAX_GRID, _MAX_BLOCK = (2**31 - 1, 65535, 65535), (1024, 1024, 64)


class Loaded(Protocol):
    """Code on a GPU, or its emulation on the CPU."""

    def kernels(self) -> list[tuple[str, str]]: ...
    def find(self, symbol: str, /) -> Any: ...
    def launch(
        self,
        function: Any,
        grid: Extent,
        block: Extent,
        shared_bytes: int,
        values: list[bytes],
        arrays: tuple[Array, ...],
        /,
    ) -> None: ...


def _extent(value: object, name: str, limits: Extent) -> Extent:
    extent = as_shape(value, name)
    if not 1 <= len(extent) <= 3 or not all(
        1 <= n <= most for n, most in zip(extent, limits, strict=False)
    ):
        raise ValueError(
            f"{name} must be one to three numbers from 1 up to {limits}, not {value!r}."
        )
    return (*extent, 1, 1)[:3]


class Kernel:
    """A `__global__` function of a Module."""

    __module__ = "cukernels"

    def __init__(
        self, module: Module, name: str, function: Any, parameters: list[Parameter] | None
    ) -> None:
        self._module, self._name, self._function = module, name, function
        self._parameters = parameters

    def launch(
        self,
        grid: SupportsIndex | Iterable[SupportsIndex],
        block: SupportsIndex | Iterable[SupportsIndex],
        *args: Any,
        stream: Stream | None = None,
        shared_memory: SupportsIndex = 0,
    ) -> None:
        """Queue the kernel on `stream`, or on the current stream.

        An array passes its address, and None a null pointer. A Python number takes the parameter's
        type. A NumPy scalar, a ctypes value or bytes pass as they are. `shared_memory` is the bytes
        of `extern __shared__` memory for each block.

        Where the parameters' types are known, an argument that cannot be meant is a TypeError, and
        one whose bits the kernel would reinterpret is a RuntimeWarning.
        """
        function, gpu = self._function, self._module._gpu
        blocks, threads = _extent(grid, "grid", _MAX_GRID), _extent(block, "block", _MAX_BLOCK)
        if math.prod(threads) > function.max_threads:
            raise ValueError(
                f"a block of {self._name} can have {function.max_threads} threads, not "
                f"{math.prod(threads)}. Use smaller blocks, and more of them."
            )
        shared = as_integer(shared_memory, "shared_memory", 0)
        if shared > function.max_shared_bytes:
            raise ValueError(
                f"{self._name} can have {function.max_shared_bytes} bytes of shared_memory on "
                f"{name_of(gpu)}, not {shared}."
            )
        if stream is not None:
            stream = Stream.from_external(stream, device=name_of(gpu))
            if stream._gpu != gpu:
                raise ValueError(
                    f"the stream is on {stream.device}, and the kernel on {name_of(gpu)}."
                )
        with stream or contextlib.nullcontext():
            values, arrays = pack(self._name, args, self._parameters, gpu)
            self._module._loaded.launch(function, blocks, threads, shared, values, arrays)

    def __repr__(self) -> str:
        return f"<Kernel {self._name} on {self._module.device}>"


def _demangled(text: str) -> str:
    """On Windows the native module cannot do it. Without pycxxfilt, a kernel goes by its symbol."""
    if not text.startswith("_Z"):
        return text
    try:
        import pycxxfilt
    except ImportError:
        return text
    return pycxxfilt.demangle(text) or text


def read_declaration(text: str) -> tuple[str, list[str] | None]:
    """From "void ns::f<float>(float*)", or its symbol, to "ns::f<float>" and ["float*"]."""
    plain = _demangled(text).replace("(anonymous namespace)::", "").removeprefix("void ")
    return split_declaration(plain)


class Module:
    """Kernels that are loaded on one device, from `load_module` or `compile`."""

    __module__ = "cukernels"

    def __init__(
        self, loaded: Loaded, gpu: int | None, types: Mapping[str, list[str]] | None = None
    ) -> None:
        """`types` has the parameters of kernels whose symbols do not hold them."""
        self._loaded, self._gpu, self._types = loaded, gpu, dict(types or {})
        self._names: dict[str, str] = {}
        for symbol, text in loaded.kernels():
            self._names[symbol], declared = read_declaration(text)
            if declared is not None:
                self._types[symbol] = declared
        self._functions: dict[str, tuple[Any, list[Parameter] | None]] = {}

    @property
    def device(self) -> str:
        """Where its kernels run: "cpu" or "cuda:N"."""
        return name_of(self._gpu)

    def __getitem__(self, name: str) -> Kernel:
        """Return a kernel by its symbol, or by its C++ name, such as "ns::scale<float>"."""
        if not isinstance(name, str):
            raise TypeError(f"a kernel is named by a string, not {name!r}.")
        if name not in self._functions:
            self._functions[name] = self._find(name)
        return Kernel(self, name, *self._functions[name])

    def _find(self, name: str) -> tuple[Any, list[Parameter] | None]:
        squeezed = re.sub(r"\s", "", name)
        symbols = [s for s, plain in self._names.items() if plain.replace(" ", "") == squeezed]
        if len(symbols) > 1 and name not in self._names:
            raise ValueError(f"{name} is overloaded. Use one of its symbols: {', '.join(symbols)}.")
        symbol = name if name in self._names or not symbols else symbols[0]
        if "\0" not in symbol and (function := self._loaded.find(symbol)):
            return function, describe(name, function.parameter_sizes, self._types.get(symbol))
        if self._names:
            fix = f"It has {', '.join(sorted(self._names.values()))}."
        else:
            fix = 'Declare it extern "C" __global__, or use its mangled symbol.'
        raise KeyError(f"the module has no kernel {name!r}. {fix}")

    def __repr__(self) -> str:
        return f"<Module on {self.device}: {', '.join(sorted(self._names.values()))}>"


def load_module(code: str | os.PathLike[str] | bytes, *, device: DeviceLike = None) -> Module:
    """Load PTX, a cubin or a fat binary on a GPU, from the path of a file or from its bytes."""
    if isinstance(code, bytes | bytearray | memoryview):
        image = checked_image(bytes(code), "the code")
    elif isinstance(code, str) and "\n" in code:
        raise ValueError(
            "a string is a path. Pass PTX as text.encode(), or CUDA C++ to ck.compile."
        )
    elif isinstance(code, str | os.PathLike):
        with open(code, "rb") as file:
            image = checked_image(file.read(), os.fspath(code))
    else:
        raise TypeError(f"load_module requires a path or bytes, not {type(code).__name__}.")
    gpu = resolve(device)
    if gpu is None:
        raise NoDeviceError(
            "PTX and machine code run only on a GPU, and the device is cpu. ck.compile runs "
            "CUDA C++ source on either."
        )
    return Module(_core.load_module(native(gpu), image), gpu, types_in_ptx(image))
