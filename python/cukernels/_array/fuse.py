"""Elementwise functions that make one pass over memory."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cukernels import _core
from cukernels._arguments import as_numpy
from cukernels._array.array import Array, as_array, asarray
from cukernels._array.functions import relu
from cukernels._array.interop import is_host_data
from cukernels._array.trace import Kind, Program, trace
from cukernels._array.value import Value
from cukernels._devices.placement import name_of, place
from cukernels._dtypes import dtype_code

__all__ = ["fuse", "relu"]  # Pickles name both here.

_BOOL = dtype_code(np.bool_)
_CONSTANTS = (int, float, bool)


def _argument(value: Any) -> Any:
    """A number, an ndarray or an Array."""
    if type(value) is Array or type(value) in _CONSTANTS or isinstance(value, np.generic):
        return value
    return as_numpy(value, "an argument") if is_host_data(value) else as_array(value)


def _kind(value: Any) -> Kind:
    if type(value) in _CONSTANTS:
        return True, True, type(value) is bool
    return False, isinstance(value, np.generic), value.dtype.kind == "b"


def _run(program: Program, numbers: list[float], inputs: Sequence[Any]) -> Array | NDArray[Any]:
    constants, result_type = numbers + program.constants, _BOOL if program.gives_bools else None
    if all(type(value) is Array for value in inputs):
        return _core.run_program(program.code, constants, tuple(inputs), None, result_type)
    arrays = [x if isinstance(x, Array) else np.asarray(x) for x in inputs]
    dtype = np.result_type(*(array.dtype for array in arrays))

    def run_on(gpu: int | None) -> Array:
        moved = tuple(
            x if isinstance(x, Array) else asarray(x, dtype=dtype, device=name_of(gpu))
            for x in arrays
        )
        return _core.run_program(program.code, constants, moved, None, result_type)

    for array in arrays:
        if isinstance(array, Array):
            return run_on(_core.gpu_of(array))
    return place(lambda gpu: run_on(gpu).numpy(), None)


def fuse(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a version of an elementwise function that makes one pass over memory.

    It may use `+`, `-`, `*`, `/`, `**`, `abs`, comparisons, cukernels' elementwise functions and
    other fused functions, on its arguments and on numbers. It runs only at the first call, so
    numbers that change must be arguments. Arguments are positional, and broadcast. At least one
    holds floats. If all are host data, the result is a NumPy array.
    """
    if not callable(function):
        raise TypeError(f"fuse requires a function, not {function!r}.")
    program_for = functools.cache(functools.partial(trace, function))

    @functools.wraps(function)
    def fused(*arguments: Any, **named: Any) -> Any:
        if named:
            raise TypeError(f"a fused function takes arguments by position: {', '.join(named)}.")
        if Value in map(type, arguments):
            return function(*(x._alike() if type(x) is Value else x for x in arguments))
        if not arguments:
            raise TypeError("a fused function requires at least one argument.")
        given = list(map(_argument, arguments))
        inputs = [x for x in given if type(x) not in _CONSTANTS]
        if not inputs:
            return fused(*map(np.float64, arguments))
        numbers = [float(x) for x in given if type(x) in _CONSTANTS]
        return _run(program_for(tuple(map(_kind, given))), numbers, inputs)

    return fused
