from importlib import resources

import cupy

for name in ("alone.ptx", "alone_binary.fatbin", "linked.ptx", "linked_binary.fatbin"):
    module = cupy.RawModule(path=str(resources.files("demo") / name))
    if name.startswith("linked"):
        cupy.ndarray((), "int32", module.get_global("offset"))[...] = 100
    x = cupy.arange(3, dtype="int32")
    module.get_function("scale_all")((1,), (3,), (x,))
    assert x.tolist() == ([100, 102, 104] if name.startswith("linked") else [0, 3, 6]), name
print("cuda")
