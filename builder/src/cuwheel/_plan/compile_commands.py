"""`compile_commands.json`, in the words that clangd understands."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cuwheel import _emulation, _flags, _plan, _plan_emulated, _plan_host
from cuwheel._context import Context
from cuwheel._target import Target, language

# clang's CUDA prelude includes these, which a small or a new toolkit lacks.
_PRELUDE = ("curand_mtgp32_kernel.h", "texture_fetch_functions.h")
# Options that serve the cache. clang does not know the first.
_OURS = re.compile(r"-fno-canonical-system-headers|-ffile-prefix-map=")
# clang parses launches only as CUDA, which without a toolkit it can do against the emulation.
_EMULATED = (
    "-x",
    "cuda",
    "--cuda-host-only",
    "-nocudainc",
    "-nocudalib",
    "-include",
    f"{_emulation.INCLUDE}/cuda_runtime.h",
)


def entries(context: Context, target: Target) -> Iterator[dict[str, object]]:
    backends = _plan.backends(target, context.toolchain.toolkit is not None)
    for source, backend in {s: b for b in backends for s in target.sources_for(b)}.items():
        if language(source) != "cuda":
            words = _plan_host.command(context, target, source, backend)
        elif backend == "cuda":
            words = tuple(_for_cuda(context, target))
        else:
            words = (*_plan_emulated.command(context, target), *_EMULATED)
        command = [word for word in words if not _OURS.match(word)]
        yield {"directory": os.getcwd(), "file": source, "arguments": [*command, "-c", source]}


def _for_cuda(context: Context, target: Target) -> list[str]:
    toolkit = context.toolchain.toolkit
    assert toolkit
    nvcc = _flags.for_nvcc(context.flags, target.nvcc_args, target.rdc)
    return [
        *("clang++", "-x", "cuda", f"--cuda-path={toolkit.root}", "--cuda-host-only"),
        *("--no-cuda-version-check", "-Wno-unknown-cuda-version", "-nocudalib"),
        *(flag for flag in nvcc if re.match(r"-std=|-[DUI].", flag)),
        *context.preprocessor_flags(target, "cuda"),
        *context.cuda_headers(),
        *("-idirafter", f"{context.work}/clangd"),
    ]


def write(work: str, commands: list[dict[str, object]]) -> None:
    """Into the build folder, where clangd looks by itself."""
    Path(work, "clangd").mkdir(exist_ok=True)
    for name in _PRELUDE:
        Path(work, "clangd", name).touch()
    Path(work).with_name("compile_commands.json").write_text(json.dumps(commands, indent=1))
