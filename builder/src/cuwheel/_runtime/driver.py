"""Written by cuwheel: finds the GPUs that CUDA will see, without starting CUDA in this process.

cuInit would break CUDA in forked children. NVML does not, but knows nothing of
CUDA_VISIBLE_DEVICES and numbers GPUs its own way, so where that matters a child process asks CUDA.
"""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import byref, c_int, c_uint, c_void_p

_STUB = 34
_NO_DEVICE = 100
_MISMATCH = (803, 804)
_MAJOR, _MINOR = 75, 76
_CHILD_SECONDS = 60
_WINDOWS = sys.platform == "win32"
_CUDA, _NVML = ("nvcuda.dll", "nvml.dll") if _WINDOWS else ("libcuda.so.1", "libnvidia-ml.so.1")
_SEARCH_SYSTEM32 = 0x800


class Gpu:
    def __init__(self, name: str, arch: int) -> None:
        self.name = name
        self.arch = arch

    def __str__(self) -> str:
        return f"{self.name} (sm_{self.arch})"


class Survey:
    """The visible GPUs, or why there are none. `faulty`: there is a GPU, but it cannot be had."""

    def __init__(self, version: int, gpus: list[Gpu], reason: str = "", faulty: bool = False):
        self.version = version
        """The newest CUDA that the driver knows, as in 12090; 0 if unknown."""
        self.gpus = gpus
        self.reason = reason
        self.faulty = faulty


def survey() -> Survey:
    cuda = _open(_CUDA)
    if cuda is None:
        return Survey(0, [], "no NVIDIA driver was found")
    number = c_int()
    status = cuda.cuDriverGetVersion(byref(number))
    version = number.value
    selection = os.environ.get("CUDA_VISIBLE_DEVICES")
    hidden = Survey(version, [], f"CUDA_VISIBLE_DEVICES={selection!r} leaves no GPU visible")
    if selection is not None and selection.strip()[:1] in ("", "-"):
        return hidden
    if status == _STUB:
        return _failure(0, status)
    # This succeeds only where another library has started CUDA, and then has the last word.
    status, gpus = _ask_cuda(cuda)
    if status:
        # NVML works without the kernel module for unified memory, which CUDA needs.
        whole = os.path.exists("/dev/nvidia-uvm") or not os.path.exists("/dev/nvidiactl")
        listed = _ask_nvml(selection) if whole else None
        status, gpus = _ask_child(cuda) if listed is None else (0, listed)
    if gpus:
        return Survey(version, gpus)
    if status not in (0, _NO_DEVICE):
        return _failure(version, status)
    return Survey(version, [], "the driver finds no GPU") if selection is None else hidden


def _failure(version: int, status: int) -> Survey:
    if status == _STUB and not _WINDOWS:
        reason = (
            "libcuda.so.1 is the toolkit's stub, not a driver. "
            "Take the stubs folder off LD_LIBRARY_PATH"
        )
    elif status in _MISMATCH:
        reason = (
            "the driver's library does not match its kernel module. Reboot after a driver upgrade, "
        )
        if _WINDOWS:
            reason += "or install the driver again"
        else:
            reason += "and take any compat folder off LD_LIBRARY_PATH"
    else:
        reason = f"the driver does not start (CUDA error {status}). See what nvidia-smi says"
    present = status in _MISMATCH or os.path.exists("/dev/nvidiactl") or bool(_ask_nvml(None))
    return Survey(version, [], reason, present)


def _open(name: str) -> ctypes.CDLL | None:
    paths = [name]
    if not _WINDOWS:
        paths.append(f"/usr/lib/wsl/lib/{name}")
    elif name == _NVML and (programs := os.environ.get("PROGRAMW6432")):
        # Where drivers from before DCH packages put it.
        paths.append(rf"{programs}\NVIDIA Corporation\NVSMI\{name}")
    for path in paths:
        try:
            return ctypes.CDLL(path, winmode=_SEARCH_SYSTEM32)
        except OSError:
            continue
    return None


def _ask_cuda(cuda: ctypes.CDLL) -> tuple[int, list[Gpu]]:
    count, device, major, minor = c_int(), c_int(), c_int(), c_int()
    name = ctypes.create_string_buffer(256)
    gpus = []
    status = cuda.cuDeviceGetCount(byref(count))
    for index in range(0 if status else count.value):
        status = (
            cuda.cuDeviceGet(byref(device), index)
            or cuda.cuDeviceGetName(name, len(name), device)
            or cuda.cuDeviceGetAttribute(byref(major), _MAJOR, device)
            or cuda.cuDeviceGetAttribute(byref(minor), _MINOR, device)
        )
        if status:
            return status, []
        gpus.append(Gpu(name.value.decode(errors="replace"), major.value * 10 + minor.value))
    return status, gpus


def _start_and_ask(cuda: ctypes.CDLL) -> tuple[int, list[Gpu]]:
    status = cuda.cuInit(0)
    return (status, []) if status else _ask_cuda(cuda)


def _ask_child(cuda: ctypes.CDLL) -> tuple[int, list[Gpu]]:
    # In a frozen or embedding application, sys.executable is the application itself.
    python = sys.executable or ""
    if not os.path.basename(python).lower().startswith(("python", "pypy")):
        python = os.path.join(sys.base_prefix, "python.exe" if _WINDOWS else "bin/python3")
    if not (os.path.exists(python) and os.path.exists(__file__)):
        return _start_and_ask(cuda)
    import subprocess

    try:
        output = subprocess.run(
            [python, "-S", "-s", __file__],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CHILD_SECONDS,
            # In a program with windows, a console would flash up.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
        status, *lines = output.decode(errors="replace").splitlines()
        rows = [line.split(" ", 1) for line in lines]
        return int(status), [Gpu(name, int(arch)) for arch, name in rows]
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return 999, []


def _ask_nvml(selection: str | None) -> list[Gpu] | None:
    """The visible GPUs, or None if NVML cannot settle it."""
    nvml = _open(_NVML)
    if nvml is None or nvml.nvmlInit_v2():
        return None
    try:
        listed = _list(nvml) if _WINDOWS or _versions_agree(nvml) else None
    except AttributeError:
        listed = None
    nvml.nvmlShutdown()
    return None if listed is None else _select(listed, selection)


def _versions_agree(nvml: ctypes.CDLL) -> bool:
    """False if libcuda, whose file is named for its version, is not the kernel module's own."""
    version = ctypes.create_string_buffer(96)
    try:
        nvml.nvmlSystemGetDriverVersion(version, len(version))
        with open("/proc/self/maps", "rb") as maps:
            loaded = maps.read().partition(b"/libcuda.so.")[2].partition(b"\n")[0]
    except (OSError, AttributeError):
        return True
    return loaded in (b"", b"1", b"1.1", version.value)


def _list(nvml: ctypes.CDLL) -> list[tuple[str, Gpu]] | None:
    count, handle, major, minor = c_uint(), c_void_p(), c_int(), c_int()
    name, uuid = ctypes.create_string_buffer(96), ctypes.create_string_buffer(96)
    if nvml.nvmlDeviceGetCount_v2(byref(count)):
        return None
    listed = []
    for index in range(count.value):
        if (
            nvml.nvmlDeviceGetHandleByIndex_v2(index, byref(handle))
            or nvml.nvmlDeviceGetName(handle, name, len(name))
            or nvml.nvmlDeviceGetUUID(handle, uuid, len(uuid))
            or nvml.nvmlDeviceGetCudaComputeCapability(handle, byref(major), byref(minor))
        ):
            return None
        partitioned = c_uint()
        if hasattr(nvml, "nvmlDeviceGetMigMode"):
            nvml.nvmlDeviceGetMigMode(handle, byref(partitioned), byref(c_uint()))
        if partitioned.value:
            return None
        gpu = Gpu(name.value.decode(errors="replace"), major.value * 10 + minor.value)
        listed.append((uuid.value.decode(errors="replace"), gpu))
    return listed


def _select(listed: list[tuple[str, Gpu]], selection: str | None) -> list[Gpu] | None:
    gpus = [gpu for _, gpu in listed]
    if selection is None:
        return gpus
    alike = len({gpu.arch for gpu in gpus}) < 2
    same_order = alike or os.environ.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID"
    words = [word.strip() for word in selection.split(",")]
    chosen: list[Gpu] = []
    for word in words:
        if word.isdecimal() and same_order:
            matches = gpus[int(word) : int(word) + 1]
        elif word.startswith("GPU-") and words[0].startswith("GPU-"):
            matches = [gpu for uuid, gpu in listed if uuid.startswith(word)]
        else:
            return None
        if not matches:
            break  # CUDA ignores the rest of the list, too.
        if len(matches) > 1 or matches[0] in chosen:
            return None
        chosen += matches
    return chosen


def _answer_parent() -> None:
    cuda = _open(_CUDA)
    status, gpus = _start_and_ask(cuda) if cuda else (_NO_DEVICE, [])
    print(status, *(f"{gpu.arch} {gpu.name}" for gpu in gpus), sep="\n")


if __name__ == "__main__":
    _answer_parent()
