"""`cuwheel inspect`: what a package holds, and where it will run."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from cuwheel._binary import compatibility
from cuwheel._binary.binary import Binary
from cuwheel._binary.compatibility import GENERATIONS, OUTCOMES, Code
from cuwheel._binary.fatbin import Image
from cuwheel._cli.inspect.contents import Contents, read
from cuwheel._cli.text import size
from cuwheel._config.archs import Arch, Archs

_PYPI_LIMIT = 100 << 20
# The driver's library, and how to keep it out. Both tools put a hash in the names of their copies.
_DRIVERS = {
    "libcuda": (r"libcuda(-[0-9a-f]+)*\.so(\..*)?", "auditwheel repair --exclude libcuda.so.1"),
    "nvcuda": (r"(?i)nvcuda(64)?(-[0-9a-f]+)*\.dll", "delvewheel repair --exclude nvcuda.dll"),
}


def report(target: str, required: Archs | None) -> dict[str, Any]:
    contents = read(target)
    records = contents.records.values()
    built_with = {
        files.get("cuda"): record["toolkit"]
        for files, record in zip(_files(contents), records, strict=True)
    }
    code = {
        name: Code(binary.images, built_with.get(name))
        for name, binary in contents.binaries.items()
        if binary.images
    }
    binaries = contents.binaries.values()
    images = [image for binary in binaries for image in binary.images]
    sizes: Counter[str] = Counter()
    for image in sorted(images, key=lambda image: image.arch):
        sizes[str(image.arch)] += image.size
    release = compatibility.ptx_release(images)
    toolkits = [record["toolkit"] for record in records if record["toolkit"]]
    return {
        "target": target,
        "wheel_bytes": contents.wheel_size,
        "modules": list(records),
        "binaries": [_describe(name, b, code.get(name)) for name, b in contents.binaries.items()],
        "bytes_by_arch": dict(sizes),
        "least_driver": compatibility.minimum_driver(binaries, toolkits),
        "ptx_needs_cuda": release and f"{release[0]}.{release[1]}",
        "gpus": list(_gpus(contents, code)) if code or records else [],
        "notes": list(_notes(contents)),
        "findings": [*_faults(contents), *(_unmet(code, required) if required else ())],
    }


def _files(contents: Contents) -> Iterator[dict[str, str]]:
    """For each of our modules, the path of each backend's binary."""
    for path, record in contents.records.items():
        folder = posixpath.dirname(path)
        yield {backend: posixpath.join(folder, name) for backend, name in record["files"].items()}


def _describe(name: str, binary: Binary, code: Code | None) -> dict[str, Any]:
    groups: dict[tuple[Any, ...], list[Image]] = {}
    for image in binary.images:
        groups.setdefault((image.relocatable, image.arch, image.kind), []).append(image)
    return {
        "path": name,
        "machine": binary.machine,
        "needed": list(binary.needed),
        "run_paths": list(binary.run_paths),
        "archs": code.archs.names() if code else [],
        "images": [
            {
                "arch": str(arch),
                "kind": kind,
                "relocatable": relocatable,
                "count": len(group),
                "bytes": sum(image.size for image in group),
                "compression": sorted({image.compression for image in group if image.compression}),
                "empty": all(image.empty for image in group),
            }
            for (relocatable, arch, kind), group in sorted(groups.items())
        ],
    }


def _gpus(contents: Contents, code: Mapping[str, Code]) -> Iterator[dict[str, Any]]:
    """Each generation fares as the binary that fares worst on it."""
    records = contents.records.values()
    modules = [f for f, r in zip(_files(contents), records, strict=True) if not r.get("host_only")]
    with_cpu = {files.get("cuda") for files in modules if "cpu" in files}
    at_best = [
        "native" if files.get("cuda") in contents.binaries else "cpu" if "cpu" in files else "fails"
        for files in modules
    ]
    for gpu, (generation, cards) in GENERATIONS.items():
        outcomes = [each.outcome(gpu, name in with_cpu) for name, each in code.items()]
        outcome = max(outcomes + at_best, key=list(OUTCOMES).index, default="cpu")
        partly = outcome in ("native", "ptx") and any(each.partly(gpu) for each in code.values())
        yield {
            "arch": str(gpu),
            "generation": generation,
            "cards": cards,
            "outcome": outcome,
            "partly": partly,
        }


def _notes(contents: Contents) -> Iterator[str]:
    if contents.wheel_size and contents.wheel_size > _PYPI_LIMIT:
        yield (
            f"The wheel is {size(contents.wheel_size)}, over PyPI's limit of 100 MiB. Drop an "
            "architecture that another one covers, or ask PyPI for a higher limit."
        )
    if unread := contents.unread:
        others = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
        yield f"Not read, being no fat binary or library for Linux or Windows: {unread[0]}{others}."


def _faults(contents: Contents) -> Iterator[str]:
    for name, fault in contents.damaged.items():
        yield f"{name} cannot be read: {fault}. Download or build it again."
    for name in dict.fromkeys(contents.names):
        soname = contents.binaries[name].soname if name in contents.binaries else ""
        for driver, (pattern, fix) in _DRIVERS.items():
            if re.fullmatch(pattern, posixpath.basename(name)) or re.fullmatch(pattern, soname):
                yield (
                    f"{name} is the driver's {driver}, which must be the user's own to match their "
                    f"kernel module. Leave it out: {fix}"
                )
    names = set(contents.names)
    for files in _files(contents):
        for name in sorted(set(files.values()) - names):
            yield f"{name} is missing, though its loader needs it. Build the package again."


def _unmet(code: Mapping[str, Code], required: Archs) -> Iterator[str]:
    if not code:
        yield (
            f"There is no device code, but --require asks for {required}. With cuwheel, "
            "CUWHEEL_CUDA=require stops a build that finds no toolkit."
        )
    for name, each in code.items():
        held = each.archs
        # Machine code for 100f runs wherever that for 100 does.
        real = held.real | {Arch(arch.number) for arch in held.real if arch.suffix == "f"}
        lacking = [f"sm_{arch}" for arch in sorted(required.real - real)]
        lacking += [f"PTX for {arch}" for arch in sorted(required.virtual - held.virtual)]
        if lacking:
            yield (
                f"{name} lacks {', '.join(lacking)}, which --require asks for. It has "
                f"{str(held) or 'nothing that a driver loads'}. Build it for {required}."
            )
