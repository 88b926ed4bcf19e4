import ctypes
from importlib import resources

library = ctypes.CDLL(str(resources.files("demo") / "libscaling.so"))
library.demo_backend.restype = ctypes.c_char_p
assert library.demo_scale(21) == 42
print(library.demo_backend().decode())
