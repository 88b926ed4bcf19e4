"""What device code means for its users: the GPUs that run it, and the driver that it requires."""

import re
from collections.abc import Collection, Iterator, Sequence

from cuwheel._binary.binary import Binary
from cuwheel._binary.fatbin import Image
from cuwheel._config.archs import Arch, Archs
from cuwheel._runtime import verdict
from cuwheel._runtime.verdict import runs_on

GENERATIONS = {
    50: ("Maxwell", "GTX 750, M10"),
    52: ("Maxwell", "GTX 980, M40"),
    60: ("Pascal", "P100"),
    61: ("Pascal", "GTX 1080, P40"),
    70: ("Volta", "V100"),
    75: ("Turing", "T4, RTX 2080"),
    80: ("Ampere", "A100, A30"),
    86: ("Ampere", "A10, RTX 3090"),
    87: ("Ampere", "Jetson Orin"),
    88: ("Ampere", ""),
    89: ("Ada", "L4, L40, RTX 4090"),
    90: ("Hopper", "H100, H200"),
    100: ("Blackwell", "B200"),
    103: ("Blackwell", "B300"),
    107: ("Rubin", "Vera Rubin"),
    110: ("Blackwell", "Jetson Thor"),
    120: ("Blackwell", "RTX 5090, RTX PRO 6000"),
    121: ("Blackwell", "DGX Spark"),
}
OUTCOMES = {
    "native": "runs natively",
    "ptx": "runs after compiling PTX",
    "cpu": "falls back to CPU",
    "fails": "fails",
}
"""From best to worst."""

# PTX x.y came with CUDA (x + 4).y, but for these.
_PTX_RELEASES = {(8, 6): (12, 7), (8, 7): (12, 8), (8, 8): (12, 9)}
# Libraries whose names tell the release of CUDA. auditwheel and delvewheel add a hash to them.
_VERSIONED = re.compile(
    r"lib(?:cudart|nvrtc|cublas)(?:-\w+)?\.so\.(\d\d)\b.*"
    r"|(?:cudart|nvrtc|cublas)64_([12]\d).*\.dll"
)


class Code:
    """The images of one binary that a driver can load."""

    def __init__(self, images: Sequence[Image], toolkit: str | None = None) -> None:
        """`toolkit` is the one that its build record names. Without a record, its PTX tells."""
        release = tuple(map(int, toolkit.split("."))) if toolkit else ptx_release(images)
        self._toolkit = release or ()
        images = [image for image in images if not image.empty] or images
        linked: dict[int, set[tuple[Arch, bool]]] = {}
        objects: dict[int, set[Arch]] = {}
        for image in images:
            is_ptx = image.kind in ("ptx", "tile")
            if image.relocatable:
                unit = objects.setdefault(image.container, set())
                if is_ptx:
                    unit.add(image.arch)
            elif is_ptx or image.kind == "cubin":
                linked.setdefault(image.container, set()).add((image.arch, is_ptx))
        self._linked = set(map(frozenset, linked.values()))
        # The driver links the objects' own PTX, so each of them must have some that fits.
        self._objects = set(map(frozenset, objects.values()))
        held = {image for images in self._linked for image in images}
        whole = frozenset.intersection(*self._objects) if self._objects else frozenset()
        self.archs = Archs(
            frozenset(arch for arch, is_ptx in held if not is_ptx),
            frozenset(arch for arch, is_ptx in held if is_ptx) | whole,
        )

    def _links(self, gpu: int) -> bool:
        return bool(self._objects) and all(
            self._any_runs(unit, True, gpu) for unit in self._objects
        )

    def outcome(self, gpu: int, has_cpu: bool) -> str:
        if self._any_runs(self.archs.real, False, gpu):
            return "native"
        if self._links(gpu) or any(self._loads(unit, gpu) for unit in self._linked):
            return "ptx"
        return "cpu" if has_cpu else "fails"

    def partly(self, gpu: int) -> bool:
        """Whether some of its fat binaries run there, and others do not."""
        loads = {self._loads(unit, gpu) for unit in self._linked}
        return len(loads) > 1 and not self._links(gpu)

    def _loads(self, unit: Collection[tuple[Arch, bool]], gpu: int) -> bool:
        return any(runs_on(str(arch), is_ptx, gpu, self._toolkit) for arch, is_ptx in unit)

    def _any_runs(self, archs: Collection[Arch], is_ptx: bool, gpu: int) -> bool:
        return self._loads([(arch, is_ptx) for arch in archs], gpu)


def ptx_release(images: Sequence[Image]) -> tuple[int, int] | None:
    """The CUDA release that a driver must support to compile their PTX."""
    newest = max((image.version for image in images if image.kind == "ptx"), default=None)
    return newest and _PTX_RELEASES.get(newest, (newest[0] + 4, newest[1]))


def _majors(binary: Binary) -> Iterator[int]:
    """Releases of CUDA that the binary is known to be no older than."""
    if release := ptx_release(binary.images):
        yield release[0]
    for library in binary.needed:
        if match := _VERSIONED.fullmatch(library.lower()):
            yield int(match[1] or match[2])
    for image in binary.images:
        if image.arch.number >= 100 or image.arch.suffix:
            yield 12
        # CUDA 12 writes this format for Blackwell only.
        if image.kind == "cubin" and image.version >= (1, 8) and image.arch.number < 100:
            yield 13


def minimum_driver(binaries: Collection[Binary], toolkits: Collection[str]) -> str | None:
    """None where nothing tells of the toolkit. `toolkits` are those that build records name."""
    majors = {major for binary in binaries for major in _majors(binary)}
    major = max(majors | {int(toolkit.partition(".")[0]) for toolkit in toolkits}, default=0)
    zstd = any(image.compression == "zstd" for binary in binaries for image in binary.images)
    # A package for Linux may carry a launcher for Windows, as pip does.
    native = [binary for binary in binaries if binary.machine != "fatbin"]
    deciding = [binary for binary in native if binary.images] or native
    return verdict.minimum_driver(major, zstd, any(binary.is_windows for binary in deciding))
