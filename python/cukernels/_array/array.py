"""The array class, and getting data into and out of it."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cukernels import _core
from cukernels._arguments import as_axes, as_numpy, as_shape
from cukernels._array.interop import (
    dlpack_device,
    from_foreign,
    from_host,
    is_host_data,
    to_dlpack,
    to_interface,
)
from cukernels._devices.libraries import offer_cublas
from cukernels._devices.placement import (
    DeviceLike,
    name_of,
    native,
    on_device_or_cpu,
    place,
    resolve,
)
from cukernels._dtypes import DEVICE_MEMORY, DTYPES, MEMORIES, Memory, dtype_code, memory_code
from cukernels._messages import log

Shape = SupportsIndex | Iterable[SupportsIndex]

# In the native order.
_OPERATORS = (operator.add, operator.sub, operator.mul, operator.truediv)
_IN_PLACE = (operator.iadd, operator.isub, operator.imul, operator.itruediv)
# What NumPy calls for `ndarray + Array` and the like.
_REFLECTED = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.true_divide: "__rtruediv__",
    np.matmul: "__rmatmul__",
}


class Array(_core.ArrayBase):
    """An n-dimensional array on the CPU or a GPU. Make one with `asarray`, `zeros` and the like.

    `+`, `-`, `*`, `/` and `@` have NumPy's meaning. On a GPU they queue work on the current stream
    and return at once; whatever brings values to the host waits for it.
    """

    __module__ = "cukernels"
    __slots__ = ("__weakref__",)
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
        return _moved(self, resolve(device), _core.dtype(self), memory_code(memory))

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
        return self._summand(dtype, out)._reduce(axis, keepdims, mean=False)

    def mean(
        self,
        axis: Shape | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: None = None,
        keepdims: bool = False,
    ) -> Array:
        """Return the mean over an axis, a tuple of axes, or all of them. Of nothing it is NaN."""
        return self._summand(dtype, out)._reduce(axis, keepdims, mean=True)

    def _summand(self, dtype: DTypeLike | None, out: object) -> Array:
        if out is not None:  # np.sum and np.mean always pass it.
            raise TypeError("sum and mean take no out. Pass their result to ck.copyto.")
        return self if dtype is None or dtype == self.dtype else self.astype(dtype)

    def _reduce(self, axis: Shape | None, keepdims: bool, *, mean: bool) -> Array:
        shape = _core.shape(self)
        axes = range(len(shape)) if axis is None else as_axes(axis, len(shape))
        result = _core.sum(self, axes, mean)
        if keepdims:
            return _core.reshape(result, [1 if i in axes else n for i, n in enumerate(shape)])
        return result

    def _operand(self, value: Any) -> Array | None:
        """Host data comes to this array's device, in the type of the result."""
        if not is_host_data(value):
            return as_array(value)
        host = as_numpy(value, "the operand")
        if host.dtype.kind not in "fiub":
            return None
        return asarray(host, dtype=np.promote_types(self.dtype, host.dtype), device=self.device)

    def _operate(self, code: int, left: Any, right: Any, in_place: bool) -> Any:
        """The native operators call this for anything but arrays and Python's numbers."""
        this, other = self, right if left is self else left
        is_number = isinstance(other, np.integer | np.floating) and self.dtype.kind == "f"
        if is_number and (dtype := np.promote_types(self.dtype, other.dtype)) == self.dtype:
            other = float(other)
        elif is_number and not in_place:
            this, other = self.astype(dtype), float(other)
        elif (other := self._operand(other)) is None:
            if in_place:  # For +=, CPython would hand NotImplemented to the user as the result.
                raise TypeError(f"unsupported operand for an Array: {type(right).__name__}.")
            return NotImplemented
        compute: Any = (_IN_PLACE if in_place else _OPERATORS)[code]
        return compute(this, other) if left is self else compute(other, this)

    def __matmul__(self, other: Any) -> Array:
        other = other if isinstance(other, Array) else self._operand(other)
        return NotImplemented if other is None else _matmul(self, other)

    def __rmatmul__(self, other: Any) -> Array:
        other = self._operand(other)
        return NotImplemented if other is None else _matmul(other, self)

    def __imatmul__(self, other: Any) -> Array:
        result = self @ other
        if result.shape != self.shape:
            raise ValueError(
                f"@= cannot write shape {result.shape} to {self.shape}. Use a = a @ b."
            )
        copyto(self, result)
        return self

    def __eq__(self, other: Any) -> bool:
        """Python would compare identities, and quietly find `a.sum() == 0` false."""
        if isinstance(other, int | float | list | tuple) or hasattr(other, "__array__"):
            raise TypeError("an Array has no comparisons. Compare its numpy() or its item().")
        return NotImplemented

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a 0-d array has no length. Use size.")
        return self.shape[0]

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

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


def _moved(array: Array, gpu: int | None, dtype: int, memory: int) -> Array:
    source = _core.gpu_of(array)
    if (source, _core.dtype(array), _core.memory(array)) == (gpu, dtype, memory):
        return array
    if source != gpu:
        log.debug("copying %d bytes from %s to %s", array.nbytes, name_of(source), name_of(gpu))
    return _core.copy(array, native(gpu), dtype, memory)


def _matmul(a: Array, b: Array) -> Array:
    if _core.gpu_of(a) is not None:
        offer_cublas()
        return _core.matmul(a, b)
    result = _core.empty_product(a, b)
    out = result.numpy()
    with np.errstate(all="ignore"):  # As on a GPU.
        if out.dtype == np.float16:  # No BLAS takes it.
            out[...] = np.matmul(a.numpy().astype(np.float32), b.numpy().astype(np.float32))
        else:
            np.matmul(a.numpy(), b.numpy(), out=out)
    return result


def _restore(host: NDArray[Any], device: str, memory: Memory) -> Array:
    """Pickles name this function, so its place and its arguments are kept for good."""
    return on_device_or_cpu(lambda on: asarray(host, device=on, memory=memory), device)


_restore.__module__ = "cukernels._array"


def as_array(value: Any) -> Array:
    """Return `value` as an Array where it is. Host data is on the CPU."""
    if isinstance(value, Array):
        return value
    if is_host_data(value):
        return from_host(value)
    return from_foreign(value)


def asarray(
    x: Any, *, dtype: DTypeLike | None = None, device: DeviceLike = None, memory: Memory = "device"
) -> Array:
    """Return `x` as an Array, sharing its memory unless the type, device or memory must change.

    `x` is host data (a NumPy array, a list or a number), an Array, or another library's array with
    `__dlpack__` or `__cuda_array_interface__`. By default an array stays on its device, and host
    data goes to the current one, or to the CPU with a warning if that is full.
    """
    kind = memory_code(memory)
    if is_host_data(x):
        host = from_host(x, dtype)
        return place(lambda gpu: _moved(host, gpu, _core.dtype(host), kind), device)
    array = as_array(x)
    gpu = _core.gpu_of(array) if device is None else resolve(device)
    return _moved(array, gpu, _core.dtype(array) if dtype is None else dtype_code(dtype), kind)


def from_dlpack(x: Any) -> Array:
    """Return an Array that shares the memory of any array with `__dlpack__`, on its device."""
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"{type(x).__name__} has no __dlpack__ method. Use ck.asarray.")
    return as_array(x)


def copyto(dst: Any, src: Any) -> None:
    """Write `src`, broadcast and converted, into the array `dst`. They may be on any devices.

    Between a GPU's memory and pinned memory the copy is queued, and can overlap other work.
    """
    if is_host_data(dst) and not isinstance(dst, np.ndarray):
        raise TypeError(f"dst must be an array, not {type(dst).__name__}.")
    if isinstance(dst, np.ndarray) and not (dst.flags.aligned and dst.dtype.isnative):
        raise ValueError("dst must be aligned and in native byte order. Use np.copyto for others.")
    target = as_array(dst)
    source = as_numpy(src, "src") if is_host_data(src) else as_array(src)
    if source.dtype.kind == "f" and target.dtype.kind != "f":
        raise TypeError(f"{target.dtype} cannot hold {source.dtype} values. Use astype first.")
    if isinstance(source, np.ndarray):
        source = from_host(src, target.dtype)
    _core.copy_into(target, source)
