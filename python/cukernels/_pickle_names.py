"""Pickles hold a function or a class by the name of its module, so old names must stay valid."""

import sys
from collections.abc import Iterable
from types import FunctionType

_MOVED = {
    "_compile": "_kernels.compile",
    "_creation": "_array.creation",
    "_device": "_devices.device",
    "_fuse": "_array.fuse",
    "_infer": "_reasoning.infer",
    "_module": "_kernels.module",
    "_placement": "_devices.placement",
    "_pq_index": "_search.pq",
    "_semantic_search": "_graph.semantic_search",
    "_stream": "_devices.stream",
}


def register(public: Iterable[object]) -> None:
    """Make new pickles name public functions by the package, and keep the old modules' names."""
    for value in public:
        if isinstance(value, FunctionType):
            value.__module__ = "cukernels"
    # Unlike files, aliases cost no time at import.
    for old, new in _MOVED.items():
        sys.modules[f"cukernels.{old}"] = sys.modules[f"cukernels.{new}"]
