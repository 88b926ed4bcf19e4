"""NVRTC, through ctypes."""

import ctypes
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cukernels._devices import libraries
from cukernels._errors import KernelError
from cukernels._messages import log

_INVALID_OPTION, _COMPILATION_FAILED = 5, 6


def _encoded(option: str) -> bytes:
    """On Windows NVRTC reads paths in the system's code page. A macro is source, and so UTF-8."""
    if os.name == "nt" and not option.startswith(("-D", "--define-macro")):
        return option.encode("mbcs", "replace")
    return os.fsencode(option)


def _lost_letters(options: Sequence[str]) -> str:
    return "".join(
        f"\nNVRTC cannot read {option}, whose letters Windows' code page lacks. Rename the folder."
        for option in options
        if _encoded(option).count(b"?") > option.count("?")
    )


class Nvrtc:
    """The NVRTC that suits a driver and a GPU."""

    def __init__(self, driver: int, capability: tuple[int, int]) -> None:
        releases = libraries.usable_releases(driver, capability)
        library = libraries.load("nvrtc", releases)
        if library is None:
            package = "nvidia-cuda-nvrtc-cu12" if 12 in releases else "nvidia-cuda-nvrtc-cu11"
            raise KernelError(
                "ck.compile requires NVRTC, which is not installed. Install cukernels with its "
                f"nvrtc extra, or run: pip install {package}"
            )
        self._library = library
        major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        self._call("nvrtcVersion", ctypes.byref(major), ctypes.byref(minor))
        self.version = major.value, minor.value
        self._call("nvrtcGetNumSupportedArchs", ctypes.byref(count))
        known = (ctypes.c_int * count.value)()
        self._call("nvrtcGetSupportedArchs", known)
        # Machine code loads on any driver of this release. PTX is for a GPU newer than NVRTC.
        arch = capability[0] * 10 + capability[1]
        older = max((number for number in known if number < arch), default=arch)
        self.target = f"sm_{arch}" if arch in known else f"compute_{older}"

    def _call(self, function: str, *arguments: Any, allow: Sequence[int] = ()) -> int:
        status: int = getattr(self._library, function)(*arguments)
        if status and status not in allow:
            self._library.nvrtcGetErrorString.restype = ctypes.c_char_p
            reason = self._library.nvrtcGetErrorString(status).decode()
            raise KernelError(f"{function} failed with {reason}. Reinstall NVRTC.")
        return status

    def _output(self, program: ctypes.c_void_p, kind: str) -> bytes:
        size = ctypes.c_size_t()
        self._call(f"nvrtcGet{kind}Size", program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        if size.value:
            self._call(f"nvrtcGet{kind}", program, buffer)
        return buffer.raw

    def _header_options(self) -> list[str]:
        """For cuda_fp16.h and its kin, from each runtime of this release: a wheel has only some."""
        options = []
        for folder in map(Path, libraries.folders("include")):
            header = folder / "cuda_runtime_api.h"
            found = header.is_file() and re.search(rb"CUDART_VERSION +(\d+)", header.read_bytes())
            if found and int(found[1]) // 1000 == self.version[0]:
                options += [f"-I{folder}", f"-I{folder}/cccl"]
        return options

    def compile(self, source: str, options: Sequence[str]) -> bytes:
        """Return a cubin, or PTX."""
        words = [*options, *self._header_options()]
        if not any(word.startswith(("-arch", "--gpu-architecture")) for word in options):
            words.append(f"-arch={self.target}")
        program = ctypes.c_void_p()
        self._call(
            "nvrtcCreateProgram",
            ctypes.byref(program),
            source.encode(),
            b"source.cu",
            0,
            None,
            None,
        )
        try:
            argv = (ctypes.c_char_p * len(words))(*map(_encoded, words))
            faults = _INVALID_OPTION, _COMPILATION_FAILED
            failed = self._call("nvrtcCompileProgram", program, len(words), argv, allow=faults)
            messages = self._output(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
            if failed:
                reasons = messages.strip() + _lost_letters(words)
                raise KernelError(f"the source does not compile:\n{reasons}")
            if messages.strip():
                log.warning("NVRTC: %s", messages.strip())
            return self._output(program, "CUBIN") or self._output(program, "PTX")
        finally:
            self._call("nvrtcDestroyProgram", ctypes.byref(program))
