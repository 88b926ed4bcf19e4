"""Calling nvcc.exe, which splits values at commas, and runs its steps through cmd."""

import os
import re
from dataclasses import replace

from cuwheel._paths import with_slashes
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.nvcc.steps.shared import Invocation
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.host.msvc import objects, options
from cuwheel._toolchain.job import Job

_PLAIN_PATH = re.compile(r"[\w./+:-]+", re.ASCII)
# nvcc would add its own choice, or its front end must know.
_FOR_NVCC_TOO = re.compile(r"[-/](M[DT]d?|EH[acrs-]+|Zc:[\w-]+|permissive-?|utf-8|J)")
# The code that nvcc generates includes these, after the passes whose headers are listed.
_OF_GENERATED_CODE = ("crt/host_runtime.h", "fatbinary_section.h")


def host_command(job: Job) -> Command:
    return (*job.host.command, *job.code_flags, *job.preprocessor_flags, *_users_flags(job))


def link_command(job: Job) -> Command:
    return (*job.host.command, *job.code_flags, *_users_flags(job))


def _users_flags(job: Job) -> list[str]:
    """nvcc sets the standard. /GL would hide the device code from nvlink."""
    flags = options.translated(job.flags.cxx)
    return [flag for flag in flags if not re.match(r"[-/](std:|GL$)", flag)]


def compiling(job: Job, toolkit: Toolkit, host: Command, folder: str, source: str) -> Invocation:
    start = replace(_nvcc(job, toolkit, host, folder), source=source)
    forced, _ = options.forced_includes(host)
    if _PLAIN_PATH.fullmatch(source) and not forced:
        return start
    # cl.exe reads these names, and neither nvcc nor cmd has to.
    beside = {name: os.path.abspath(os.path.join(source, os.pardir, name)) for name in forced}
    names = [path if os.path.isfile(path) else name for name, path in beside.items()]
    names.append(os.path.abspath(source))
    text = "".join(f'#include "{with_slashes(name)}"\n' for name in names)
    return replace(start, source=f"{folder}/unit.cu", files={**start.files, "unit.cu": text})


def linking(job: Job, toolkit: Toolkit, host: Command, folder: str, lto: bool) -> Invocation:
    """nvlink finds its DLL only in nvvm/bin, where CUDA 13 does not have it."""
    start = replace(
        _nvcc(job, toolkit, host, folder), symlinks={"cudadevrt.lib": toolkit.cudadevrt}
    )
    name = os.path.basename(toolkit.libnvvm or "")
    if not (lto and toolkit.libnvvm) or os.path.exists(f"{toolkit.libdevice}/../bin/{name}"):
        return start
    nvvm = nvvm_folder(job, toolkit)
    words = (*start.words, "--dont-use-profile", f"--libdevice-directory={nvvm.folder}/libdevice")
    return replace(start, words=words, inputs=(*start.inputs, *nvvm.outputs), tools=(nvvm,))


def nvvm_folder(job: Job, toolkit: Toolkit) -> Task:
    """Its folder is laid out as nvlink expects. One serves all links, as the DLL is large."""
    assert toolkit.libnvvm
    folder, name = job.folder("nvvm"), os.path.basename(toolkit.libnvvm)
    return Task(
        folder,
        name,
        (Step("copy", (), cost=0),),
        outputs=(f"{folder}/ready",),
        files={"ready": ""},
        symlinks={f"bin/{name}": toolkit.libnvvm, "libdevice": toolkit.libdevice},
        cacheable=False,
    )


def drop_device_code(job: Job, folder: str, *paths: str) -> tuple[Command, dict[str, str]]:
    return objects.drop_device_code(*paths), {}


def _nvcc(job: Job, toolkit: Toolkit, host: Command, folder: str) -> Invocation:
    """Most of the host's flags go past nvcc, in a response file that the variable CL names.

    nvcc puts its own flags into one, and Microsoft does not allow one to name another.
    """
    # /FI would also reach the generated code, which holds that header already.
    _, flags = options.forced_includes(host[host.index(job.host.path) + 1 :])
    words = [toolkit.nvcc.path, "--use-local-env", "--keep", "--keep-dir", folder]
    words += [f"-Xcompiler={flag}" for flag in flags if _FOR_NVCC_TOO.fullmatch(flag)]
    others = [flag for flag in flags if not _FOR_NVCC_TOO.fullmatch(flag)]
    headers = (f"{path}/{name}" for path in toolkit.include_dirs for name in _OF_GENERATED_CODE)
    return Invocation(
        tuple(words),
        files={"host.rsp": options.response_file(others)},
        environment={"CL": f"-nologo {os.environ.get('CL', '')} @{folder}/host.rsp"},
        inputs=tuple(filter(os.path.isfile, headers)),
    )
