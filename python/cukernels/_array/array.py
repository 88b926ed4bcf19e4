"""The array class. Its methods' work is in the modules beside it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cukernels import _core
from cukernels._arguments import Shape, as_axes, as_shape
from cukernels._array import elementwise, indexing, reductions
from cukernels._array.interop import dlpack_device, to_dlpack, to_interface
from cukernels._array.matmul import matmul
from cukernels._array.moving import as_array, asarray, copyto, from_dlpack, moved
from cukernels._array.operations import Op, Operators
from cukernels._array.reductions import Fold
from cukernels._devices.placement import DeviceLike, name_of, native, on_device_or_cpu, resolve
from cukernels._dtypes import DEVICE_MEMORY, DTYPES, MEMORIES, Memory, dtype_code, memory_code
from cukernels._messages import log

__all__ = ["Array", "as_array", "asarray", "copyto", "from_dlpack"]

# NumPy would call the methods of these names, which lack some of its options.
_ON_THE_HOST = {np.max, np.amax, np.min, np.amin, np.argmax, np.argmin}
# What NumPy calls for `ndarray + Array` and the like.
_REFLECTED = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.true_divide: "__rtruediv__",
    np.matmul: "__rmatmul__",
}


class Array(_core.ArrayBase, Operators):
    """An n-dimensional array on the CPU or a GPU. Make one with `asarray`, `zeros` and the like.

    Operators and basic indexing have NumPy's meaning. On a GPU they queue work on the current
    stream and return at once; whatever brings values to the host waits for it.
    """

    __module__ = "cukernels"
    __slots__ = ("__weakref__",)
    __hash__ = None  # type: ignore[assignment]
    __array_priority__ = 100  # Makes masked arrays and matrices leave their operators to us.

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return _core.shape(self)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return DTYPES[_core.dtype(self)]

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes that the elements take."""
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next along each axis."""
        return tuple(stride * self.dtype.itemsize for stride in _core.strides(self))

    @property
    def device(self) -> str:
        """Where it is: "cpu" or "cuda:N"."""
        return name_of(_core.gpu_of(self))

    @property
    def memory(self) -> Memory:
        """The kind of memory that it is in: "device", "pinned" or "unified"."""
        return MEMORIES[_core.memory(self)]

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return _core.transpose(self, range(self.ndim)[::-1])

    def transpose(self, *axes: Shape) -> Array:
        """Return a view with the axes in the given order, or else reversed."""
        if not axes:
            return self.T
        order = as_axes(axes[0] if len(axes) == 1 else axes, self.ndim)
        if len(order) != self.ndim:
            raise ValueError(f"transpose requires each of the {self.ndim} axes once, not {order}.")
        return _core.transpose(self, order)

    def reshape(self, *shape: Shape) -> Array:
        """Return the elements in another shape, as a view if possible. One length may be -1."""
        return _core.reshape(self, as_shape(shape[0] if len(shape) == 1 else shape))

    def copy(self) -> Array:
        """Return a contiguous copy in device memory."""
        return _core.copy(self, native(_core.gpu_of(self)), _core.dtype(self), DEVICE_MEMORY)

    def astype(self, dtype: DTypeLike) -> Array:
        """Return a contiguous copy of another type, in device memory."""
        return _core.copy(self, native(_core.gpu_of(self)), dtype_code(dtype), DEVICE_MEMORY)

    def to(self, device: DeviceLike, *, memory: Memory = "device") -> Array:
        """Return the array on a device and in a kind of memory: itself if it is there already."""
        return moved(self, resolve(device), _core.dtype(self), memory_code(memory))

    def numpy(self) -> NDArray[Any]:
        """Wait for the values and return them: a copy from a GPU's own memory, else a view."""
        if _host_can_read(self):
            return _core.host_view(self, self.dtype)
        log.debug("copying %d bytes from %s to the host", self.nbytes, self.device)
        host = np.empty(self.shape, self.dtype)
        _core.copy_into(_core.from_numpy(host, _core.dtype(self)), self)
        return host

    def item(self) -> Any:
        """Return the only element as a Python number."""
        if self.size != 1:
            raise ValueError(f"shape {self.shape} is not one number. Use numpy() to get them all.")
        return self.numpy().item()

    def sum(
        self,
        axis: Shape | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Array:
        """Return the sum over an axis, a tuple of axes, or all. `dtype` converts the elements."""
        return reductions.total(self, axis, dtype, out, keepdims, mean=False)

    def mean(
        self,
        axis: Shape | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Array:
        """Return the mean over an axis, a tuple of axes, or all of them. Of nothing it is NaN."""
        return reductions.total(self, axis, dtype, out, keepdims, mean=True)

    def max(self, axis: Shape | None = None, *, keepdims: bool = False) -> Array:
        """Return the greatest element over an axis, a tuple of axes, or all. A NaN wins."""
        return reductions.extreme(self, Fold.MAX, axis, keepdims)

    def min(self, axis: Shape | None = None, *, keepdims: bool = False) -> Array:
        """Return the least element over an axis, a tuple of axes, or all. A NaN wins."""
        return reductions.extreme(self, Fold.MIN, axis, keepdims)

    def argmax(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Array:
        """Return the first position of `max`, along an axis or in the flattened array."""
        return reductions.position(self, Fold.ARGMAX, axis, keepdims)

    def argmin(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Array:
        """Return the first position of `min`, along an axis or in the flattened array."""
        return reductions.position(self, Fold.ARGMIN, axis, keepdims)

    def _apply(self, op: int, *operands: Any) -> Any:
        return elementwise.compute(Op(op), *operands)

    _operate = elementwise.operate  # The native operators call it for what they do not compute.

    def __ipow__(self, other: Any) -> Array:
        return elementwise.update(Op.POWER, self, other)

    def __matmul__(self, other: Any) -> Array:
        other = other if isinstance(other, Array) else elementwise.beside(self, other)
        return NotImplemented if other is None else matmul(self, other)

    def __rmatmul__(self, other: Any) -> Array:
        other = elementwise.beside(self, other)
        return NotImplemented if other is None else matmul(other, self)

    def __imatmul__(self, other: Any) -> Array:
        result = self @ other
        if result.shape != self.shape:
            raise ValueError(
                f"@= cannot write shape {result.shape} to {self.shape}. Use a = a @ b."
            )
        copyto(self, result)
        return self

    def __getitem__(self, key: Any) -> Array:
        return indexing.get(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        indexing.put(self, key, value)

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        matches = self._apply(Op.EQUAL, self, value)
        return matches is not NotImplemented and bool(matches.sum())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a 0-d array has no length. Use size.")
        return self.shape[0]

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"an index is one integer, not {self.dtype} of shape {self.shape}.")
        return int(self)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __repr__(self) -> str:
        facts = f"shape={self.shape}, dtype={self.dtype}, device={self.device!r}"
        if self.size > np.get_printoptions()["threshold"]:
            return f"Array({facts})"
        return f"Array({np.array2string(self.numpy(), separator=', ', prefix='Array(')}, {facts})"

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return _restore, (self.numpy().copy(), self.device, self.memory)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        shares = _host_can_read(self) and (dtype is None or dtype == self.dtype)
        if copy is False and not shares:
            raise ValueError("NumPy cannot share this array's memory. Allow a copy.")
        host = self.numpy()
        return host.astype(dtype or host.dtype, copy=bool(copy and shares))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Without this, `ndarray += Array` would rebind the name, and not change the ndarray."""
        is_operator = ufunc in _REFLECTED and method == "__call__" and not options
        if is_operator and not isinstance(inputs[0], Array):
            return getattr(self, _REFLECTED[ufunc])(inputs[0])
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(x, Array) for x in (*written, options.get("where"))):
            raise TypeError("NumPy cannot write to an Array, or mask with one. Use ck.copyto.")
        hosts = [x.numpy() if isinstance(x, Array) else x for x in inputs]
        return getattr(ufunc, method)(*hosts, **options)

    def __array_function__(
        self, function: Callable[..., Any], _: object, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Any:
        numpys_own = getattr(function, "__wrapped__", None)
        if numpys_own is None:  # np.zeros(3, like=a) and its kind.
            return NotImplemented
        if function in _ON_THE_HOST:
            args = tuple(self.numpy() if x is self else x for x in args)
            named = {name: self.numpy() if x is self else x for name, x in named.items()}
        return numpys_own(*args, **named)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return to_interface(self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device(self)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return to_dlpack(self, stream, max_version, dl_device, copy)


_core.set_array_class(Array)


def _host_can_read(array: Array) -> bool:
    return _core.gpu_of(array) is None or _core.memory(array) != DEVICE_MEMORY


def _restore(host: NDArray[Any], device: str, memory: Memory) -> Array:
    """Pickles name this function, so its place and its arguments are kept for good."""
    return on_device_or_cpu(lambda on: asarray(host, device=on, memory=memory), device)


_restore.__module__ = "cukernels._array"
