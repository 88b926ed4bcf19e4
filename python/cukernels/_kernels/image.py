"""Checks device code before the driver sees it. The driver takes no length, and trusts headers."""

import codecs
import re
import struct

_ELF, _PE, _FATBIN = b"\x7fELF", b"MZ", struct.pack("<I", 0xBA55ED50)
_CUDA_MACHINE = 190
_NO_BITS = 8  # The type of a section that takes no room in the file.


def _for_the_host(name: str) -> ValueError:
    return ValueError(f"{name} is a program for the host, not a cubin. Build it with nvcc -cubin.")


def _cubin_end(image: bytes, name: str) -> int:
    (machine,) = struct.unpack_from("<H", image, 18)
    if machine != _CUDA_MACHINE:
        raise _for_the_host(name)
    segments, sections = struct.unpack_from("<QQ", image, 32)
    segment_size, segment_count, section_size, section_count = struct.unpack_from("<4H", image, 54)
    ends = [segments + segment_size * segment_count, sections + section_size * section_count]
    for index in range(section_count):
        kind, offset, size = struct.unpack_from("<4xI16xQQ", image, sections + index * section_size)
        # NVIDIA's own types, such as that of shared memory, may take no room either.
        ends.append(offset + size if kind != _NO_BITS and kind < 0x70000000 else 0)
    return int(max(ends))


def checked_image(image: bytes, name: str) -> bytes:
    """Return PTX, a cubin or a fat binary as the driver takes it."""
    if image.startswith(_PE):
        raise _for_the_host(name)
    if image.startswith((_ELF, _FATBIN)):
        try:
            is_cubin = image.startswith(_ELF)
            end = _cubin_end(image, name) if is_cubin else sum(struct.unpack_from("<HQ", image, 6))
        except (struct.error, OverflowError):
            end = len(image) + 1
        if end > len(image):
            raise ValueError(f"{name} is cut short at {len(image)} bytes. Build or copy it again.")
        return image
    if image.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        image = image.decode("utf-16", "replace").encode()
    text = image.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\0")
    if b"\0" in text or not re.search(rb"^[ \t]*\.version\s", text, re.MULTILINE):
        raise ValueError(
            f"{name} is not PTX, a cubin or a fat binary. Pass CUDA C++ to ck.compile."
        )
    return text
