"""Checking a binary that was just built for what would otherwise fail on the user's machine."""

import os

from cuwheel._binary import fatbin, formats
from cuwheel._binary.binary import Binary
from cuwheel._config.archs import Archs
from cuwheel._messages import UserError, say, warn
from cuwheel._plan.context import TargetContext
from cuwheel._wheel.device_code import check_images
from cuwheel._wheel.dlls import check_dlls
from cuwheel._wheel.symbols import check_defined, check_exports, listed, undefined


def audit(path: str, backend: str, context: TargetContext, archs: Archs) -> tuple[str, ...]:
    """`archs` is the device code to expect. Returns the shared libraries that the file needs."""
    target = context.target
    name = f"The {backend.upper()} build of {target.name}"
    with open(path, "rb") as file:
        if target.kind == "fatbin":
            check_images(name, list(fatbin.images(file, 0, os.path.getsize(path))), archs)
        if target.is_kernel_file:
            return ()
        binary = formats.read(file)
    check_exports(name, binary, target)
    if binary.is_windows:
        check_dlls(name, binary, backend, target, context.build.release)
    else:
        _check_paths(name, binary, context)
        check_defined(name, binary, backend, context)
    check_images(name, binary.images, archs)
    return binary.needed


def audit_verbatim(path: str, context: TargetContext, symbols: bool = True) -> None:
    """Of another builder's extension, for which only the lack of device code is an error."""
    name = context.target.name
    with open(path, "rb") as file:
        binary = formats.read(file, symbols)
    if context.archs.all:
        check_images(
            name, [image for image in binary.images if not image.relocatable], context.archs
        )
    # C functions may come from what PyTorch loads globally, such as cuBLAS.
    unbound = {s for s in binary.unbound if s.startswith("_Z") and not binary.is_windows}
    if missing := undefined(unbound, binary, context):
        warn(
            f"{name} uses what none of its libraries defines, and will not import unless something "
            f"else has loaded it:{listed(missing)}"
        )
    details = f"{os.path.getsize(path) / 1e6:.2f} MB"
    say(
        f"built {name} ({details}, {archs})"
        if (archs := context.built_archs).all
        else f"built {name} ({details})"
    )


def _check_paths(name: str, binary: Binary, context: TargetContext) -> None:
    for library in binary.needed:
        if "/" in library:
            raise UserError(
                f"{name} would load {library} by that path, which users will not have. Link it "
                "through libraries and library-dirs, or give it a soname."
            )
    for folder in binary.run_paths:
        if "/pip-build-env-" in folder or os.path.abspath(folder).startswith(
            os.path.abspath(context.build.work)
        ):
            raise UserError(
                f"{name} would look for libraries in {folder}, which is gone after the build. "
                "Use a path from $ORIGIN, or name the package that holds them in preload."
            )
        if not folder.startswith(("$ORIGIN", "${ORIGIN}")):
            warn(f"{name} looks for libraries in {folder}, which other machines may not have.")
