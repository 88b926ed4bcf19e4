"""`compile_commands.json`, in the words that clangd understands."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from cuwheel._config.target import language
from cuwheel._messages import say
from cuwheel._plan import host
from cuwheel._plan.context import TargetContext
from cuwheel._plan.extension import backends
from cuwheel._plan.host_flags import job
from cuwheel._toolchain.device import emulated

# clang's CUDA prelude includes these, which a small or a new toolkit lacks.
_PRELUDE = ("curand_mtgp32_kernel.h", "texture_fetch_functions.h")


def entries(context: TargetContext) -> Iterator[dict[str, object]]:
    target = context.target
    wanted = backends(target, context.build.toolchain.toolkit is not None)
    for source, backend in {s: b for b in wanted for s in target.sources_for(b)}.items():
        own = context.for_source(source)
        if language(source) != "cuda":
            words = host.command(own, source, backend)
        elif backend == "cuda":
            words = tuple(own.device.for_editor(job(own, backend), f"{own.build.work}/clangd"))
        else:
            words = emulated.for_editor(job(own, backend))
        command = context.host.for_editor(words)
        yield {"directory": os.getcwd(), "file": source, "arguments": [*command, "-c", source]}


def write(work: str, commands: list[dict[str, object]]) -> None:
    """Into the build folder, where clangd looks by itself."""
    Path(work, "clangd").mkdir(exist_ok=True)
    for name in _PRELUDE:
        Path(work, "clangd", name).touch()
    path = Path(work).with_name("compile_commands.json")
    if os.path.lexists(path) and not _is_ours(path):
        say(f"{path} is not cuwheel's and is left as it is; the build's own is in {work}")
        path = Path(work, path.name)
    # A file that was cut short would not be recognised as ours.
    partial = Path(work, "clangd", path.name)
    partial.write_text(json.dumps(commands, indent=1))
    shutil.move(partial, path)


def _is_ours(path: Path) -> bool:
    """The format has no room for a signature, but no other tool lays the file out as we do."""
    try:
        text = path.read_text()
        commands = json.loads(text)
        return (
            not path.is_symlink()
            and text == json.dumps(commands, indent=1)
            and all(entry["arguments"][-2:] == ["-c", entry["file"]] for entry in commands)
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False
