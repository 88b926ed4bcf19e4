"""Calling nvcc where the host compiler takes GCC's options, and nvcc's steps go through sh."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from cuwheel._messages import UserError
from cuwheel._tasks import Command
from cuwheel._toolchain.device.nvcc.steps import shared
from cuwheel._toolchain.device.nvcc.steps.shared import Invocation
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.gnu.compiler import Gnu, response_file
from cuwheel._toolchain.job import Job

_PLAIN_WORD = re.compile(r"[\w./+=:@%-]+", re.ASCII)
# nvcc puts paths in double quotes, and gives the line to a shell.
_EXPANDED = re.compile(r"[$`\\]")

host_command = shared.host_command


def link_command(job: Job) -> Command:
    return (*shared.link_command(job), "-fno-lto")


def compiling(job: Job, toolkit: Toolkit, host: Command, folder: str, source: str) -> Invocation:
    _refuse_expansion(source)
    start = _nvcc(job, toolkit.nvcc.path, (*host, "-MD", "-fno-lto"), folder)
    return replace(start, source=source, environment={"NVVMIR_LIBRARY_DIR": toolkit.libdevice})


def linking(job: Job, toolkit: Toolkit, host: Command, folder: str, lto: bool) -> Invocation:
    """nvlink finds libnvvm only under nvvm/lib64, so a toolkit that lacks that gets a double."""
    links = {"libcudadevrt.a": toolkit.cudadevrt}
    if not (lto and toolkit.libnvvm) or os.path.exists(f"{toolkit.libdevice}/../lib64/libnvvm.so"):
        return replace(_nvcc(job, toolkit.nvcc.path, host, folder), symlinks=links)
    for name in ("nvcc", "nvcc.profile", "crt", "nvlink", "fatbinary"):
        if os.path.exists(f"{toolkit.root}/bin/{name}"):
            links[f"cuda/bin/{name}"] = f"{toolkit.root}/bin/{name}"
    links["cuda/nvvm/lib64/libnvvm.so"] = toolkit.libnvvm
    links["cuda/nvvm/libdevice"] = toolkit.libdevice
    return replace(_nvcc(job, f"{folder}/cuda/bin/nvcc", host, folder), symlinks=links)


def drop_device_code(job: Job, folder: str, *paths: str) -> tuple[Command, dict[str, str]]:
    """With the files that it reads."""
    assert isinstance(job.host, Gnu)
    return shared.drop_device_code(job.host, folder, *paths), shared.EMPTY_FATBIN


def _nvcc(job: Job, program: str, host: Sequence[str], folder: str) -> Invocation:
    """nvcc splits a value at commas and spaces, so a flag that holds either goes in a file."""
    words = [program, "-ccbin", job.host.path, "--keep", "--keep-dir", folder]
    files: dict[str, str] = {}
    for flag in host[host.index(job.host.path) + 1 :]:
        if not _PLAIN_WORD.fullmatch(flag):
            name = f"flag{len(files)}"
            files[name] = response_file([flag])
            flag = f"@{folder}/{name}"
        words.append(f"-Xcompiler={flag}")
    return Invocation(tuple(words), files)


def _refuse_expansion(source: str) -> None:
    # The folder's name reaches only debug information, where a lone `$` does no harm.
    found = _EXPANDED.search(source) or re.search(r"\$[({]|`", os.path.realpath(source))
    if found:
        raise UserError(
            f"nvcc would let a shell interpret the {found[0]} in {os.path.realpath(source)}, which "
            "it has to compile itself (see nvcc-mode). Rename that file or folder."
        )
