"""Checking device code for what would otherwise fail only on a GPU, and perhaps a later one."""

import re
from collections.abc import Sequence
from pathlib import Path

from cuwheel._binary import elf
from cuwheel._binary.fatbin import Image
from cuwheel._config.archs import Archs
from cuwheel._messages import UserError
from cuwheel._tasks import Task
from cuwheel._wheel.symbols import listed

_EXTERN = re.compile(
    r"^\.extern\s+\.func\s+(?:\([^)]*\)\s*)?([\w$]+)"
    r"|^\.extern\s+\.(?:global|const)\s[^;\n]*?([\w$]+)(?:\[\d*\])*;",
    re.M,
)
# What ptxas or the driver supplies.
_SYSTEM_CALL = re.compile(r"vprintf|vfprintf|malloc|free|__assertfail|__profile|__cuda_\w+|cnp\w+")


def check_device_link(task: Task) -> None:
    """Of the images in its folder, which the fat binary holds compressed."""
    supplied: set[str] = set()
    for arch, registered in task.registered.items():
        for path in Path(task.folder).glob(f"*sm_{arch}.cubin"):
            names = elf.symbol_table(str(path))
            supplied |= names.undefined
            if missing := registered - names.defined - names.local:
                raise UserError(
                    f"After the {task.label}, the code for sm_{arch} lacks what the host code "
                    f"registers:{listed(missing)}\nLook for a flag that drops it, such as "
                    "-Xnvlink --kernels-used, in nvcc-args or the NVCC variables."
                )
    for path in Path(task.folder).glob("sm_*.ptx") if task.registered else ():
        externs = {a or b for a, b in _EXTERN.findall(path.read_text(encoding="latin-1"))}
        if missing := frozenset(n for n in externs - supplied if not _SYSTEM_CALL.fullmatch(n)):
            raise UserError(
                f"After the {task.label}, the PTX uses what it does not define, and no driver "
                f"could compile it:{listed(missing)}\nDefine each in a source, or take PTX out of "
                "archs. For a module or a library, nvcc-mode=whole lets the driver link it."
            )


def check_images(name: str, images: Sequence[Image], archs: Archs) -> None:
    """`name` begins the sentence, and `archs` is the device code to expect."""
    real = {i.arch for i in images if i.kind == "cubin" and not i.relocatable}
    virtual = {image.arch for image in images if image.kind == "ptx"}
    if missing := Archs(archs.real - real, archs.virtual - virtual).names():
        raise UserError(
            f"{name} lacks the device code for {' '.join(missing)}. Look for a flag that drops it "
            "in nvcc-args, LDFLAGS or the NVCC variables; CUWHEEL_VERBOSE=on shows each command."
        )
    # On a later GPU, the driver links the PTX of every relocatable object.
    objects = {image.container for image in images if image.relocatable}
    with_ptx = {image.container for image in images if image.kind == "ptx"}
    if archs.virtual and objects - with_ptx:
        raise UserError(
            f"{name} links prebuilt device code that has no PTX, so its own PTX could run nowhere. "
            "Build that library with PTX (-gencode arch=compute_XY,code=compute_XY), or take PTX "
            "out of archs."
        )
