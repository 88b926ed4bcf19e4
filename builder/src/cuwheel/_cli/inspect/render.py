"""The report of `cuwheel inspect` as text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cuwheel._binary.compatibility import OUTCOMES
from cuwheel._cli.text import size, table
from cuwheel._messages import counted

_KINDS = {
    "cubin": "machine code",
    "ptx": "PTX",
    "lto": "LTO IR",
    "tile": "Tile IR",
    "other": "other",
}


def render(found: Mapping[str, Any]) -> Iterator[str]:
    yield found["target"] + (f" ({size(found['wheel_bytes'])})" if found["wheel_bytes"] else "")
    for record in found["modules"]:
        toolkit = record["toolkit"]
        built = f"with CUDA {toolkit}" if toolkit else f"without CUDA: {record['reason']}"
        fallback = "has a" if "cpu" in record["files"] else "has no"
        yield f"{record['module']} {fallback} CPU module, and was built {built}"
        if isinstance(needs := record.get("framework"), dict):
            minimum = needs.get("minimum")
            release = f"{minimum} or later" if minimum else needs.get("version")
            yield f"  requires {needs.get('name')} {release}"
    with_code = [binary for binary in found["binaries"] if binary["images"]]
    for binary in with_code:
        yield f"\n{binary['path']} ({binary['machine']})"
        yield from table([_image_row(image) for image in binary["images"]])
        yield from _needs([binary])
    if others := [binary for binary in found["binaries"] if not binary["images"]]:
        yield f"\n{others[0]['path'] if len(others) == 1 else f'{len(others)} binaries'}"
        yield "  no device code"
        yield from _needs(others)
    if with_code:
        yield "\nBytes for each architecture, as stored in the binaries"
        yield from table([(f"sm_{a}", size(n)) for a, n in found["bytes_by_arch"].items()])
        yield f"\nMinimum driver: {found['least_driver'] or 'not known'}"
    else:
        yield "\nNo device code was found."
    if found["ptx_needs_cuda"]:
        yield f"Compiling the PTX requires a driver that supports CUDA {found['ptx_needs_cuda']}."
    if found["gpus"]:
        yield "\nGPUs"
        yield from table([_gpu_row(gpu) for gpu in found["gpus"]])
    yield from (f"\nnote: {note}" for note in found["notes"])


def _image_row(image: Mapping[str, Any]) -> tuple[str, ...]:
    traits = [trait for trait in ("relocatable", "empty") if image[trait]] + image["compression"]
    count = counted(image["count"], "image")
    kind = _KINDS[image["kind"]]
    return f"sm_{image['arch']}", kind, count, size(image["bytes"]), ", ".join(traits)


def _gpu_row(gpu: Mapping[str, Any]) -> tuple[str, ...]:
    outcome = OUTCOMES[gpu["outcome"]]
    if gpu["partly"]:
        outcome += " (some kernels are missing)"
    return f"sm_{gpu['arch']}", gpu["generation"], gpu["cards"], outcome


def _needs(binaries: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for key, label in (("needed", "needs"), ("run_paths", "looks in")):
        if names := sorted({name for binary in binaries for name in binary[key]}):
            yield f"  {label} {', '.join(names)}"
