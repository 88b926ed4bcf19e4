"""Arrays, their arithmetic, and sharing them with other libraries."""

from cukernels._array.array import Array, _restore, asarray, copyto, from_dlpack

# Pickles name these here.
__all__ = ["Array", "_restore", "asarray", "copyto", "from_dlpack"]
