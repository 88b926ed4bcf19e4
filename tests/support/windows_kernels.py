"""Running the device code of a Windows wheel on this machine's GPU, through the driver's API."""

import ctypes
import functools
import struct
import zipfile

import numpy as np

FAT_BINARY = 0xBA55ED50
PTX, MACHINE_CODE = 1, 2


def fat_binaries(wheel):
    """Of all its DLLs."""
    with zipfile.ZipFile(wheel) as archive:
        dlls = [archive.read(n) for n in archive.namelist() if n.endswith((".pyd", ".dll"))]
    for data in (section(dll, b".nv_fatb") for dll in dlls):
        while data := data.lstrip(b"\0"):
            magic, _, header, size = struct.unpack_from("<IHHQ", data)
            assert magic == FAT_BINARY
            yield data[: header + size]
            data = data[header + size :]


def section(dll, wanted):
    (start,) = struct.unpack_from("<I", dll, 60)
    count, optional = struct.unpack_from("<H12xH", dll, start + 6)
    for index in range(count):
        row = start + 24 + optional + 40 * index
        name, size, _, _, offset = struct.unpack_from("<8sIIII", dll, row)
        if name == wanted:
            return dll[offset : offset + size]
    return b""


def only(kind, fat_binary):
    """With its images of one kind, which leaves the driver no choice."""
    images, rest = b"", fat_binary[16:]
    while rest:
        own, _, header, size = struct.unpack_from("<HHIQ", rest)
        images += rest[: header + size] if own == kind else b""
        rest = rest[header + size :]
    return fat_binary[:8] + struct.pack("<Q", len(images)) + images


@functools.cache
def driver():
    cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert cuda.cuInit(0) == 0
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    return cuda


def call(name, *arguments):
    status = getattr(driver(), name)(*arguments)
    assert status == 0, f"{name} gave error {status}"


def result(kind, name, *arguments):
    """Of a function that writes it through its first argument."""
    value = kind()
    call(name, ctypes.byref(value), *arguments)
    return value


class Kernels:
    """All those of a wheel, from one kind of image."""

    def __init__(self, wheel, kind):
        # Code for sm_90a alone has no PTX, and the driver refuses a fat binary with no image.
        kept = (only(kind, each) for each in fat_binaries(wheel))
        self.images = [each for each in kept if each[16:]]
        self.by_name = {}
        for image in self.images:
            module = result(ctypes.c_void_p, "cuModuleLoadData", image)
            count = result(ctypes.c_uint, "cuModuleGetFunctionCount", module)
            functions = (ctypes.c_void_p * count.value)()
            if count.value:
                call("cuModuleEnumerateFunctions", functions, count, module)
            for function in map(ctypes.c_void_p, functions):
                name = result(ctypes.c_char_p, "cuFuncGetName", function).value
                self.by_name[name.decode()] = module

    def find(self, text):
        """The kernel of that name, or else the only one with `text` in its name."""
        (name,) = [text] if text in self.by_name else [n for n in self.by_name if text in n]
        return result(ctypes.c_void_p, "cuModuleGetFunction", self.by_name[name], name.encode())

    def launch(self, text, grid, block, *arguments):
        """Arrays go to the GPU and come back. Other arguments are NumPy's scalars, or bytes."""
        kernel, copies, values = self.find(text), [], []
        for index, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                host, size = ctypes.c_void_p(argument.ctypes.data), ctypes.c_size_t(argument.nbytes)
                argument = result(ctypes.c_uint64, "cuMemAlloc_v2", size)
                call("cuMemcpyHtoD_v2", argument, host, size)
                copies.append((host, argument, size))
            data = argument.tobytes() if isinstance(argument, np.generic) else bytes(argument)
            offset, size = ctypes.c_size_t(), ctypes.c_size_t()
            places = map(ctypes.byref, (offset, size))
            call("cuFuncGetParamInfo", kernel, ctypes.c_size_t(index), *places)
            assert size.value == len(data), f"parameter {index} of {text}"
            values.append(ctypes.create_string_buffer(data))
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        shape = [*(*grid, 1, 1)[:3], *(*block, 1, 1)[:3]]
        call("cuLaunchKernel", kernel, *shape, 0, None, pointers, None)
        call("cuCtxSynchronize")
        for host, memory, size in copies:
            call("cuMemcpyDtoH_v2", host, memory, size)
            call("cuMemFree_v2", memory)
