"""The task that links a group's device code in split mode, filled in from nvcc's own steps."""

import os
from collections.abc import Sequence

from cuwheel._config.archs import Arch
from cuwheel._tasks import Command, Step, Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.dryrun import FOLDER, OBJECT
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe
from cuwheel._toolchain.device.nvcc.steps.shared import link_command, nvlink_flags
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.job import Job


def link_task(job: Job, toolkit: Toolkit, link: DeviceLink[NvccRecipe]) -> Task:
    """Link each architecture on its own, and wrap the images in one object or file."""
    target, recipe, archs = job.target, link.recipe, link.archs
    assert recipe.linking
    nvlink = recipe.linking.first("nvlink")
    register = next(arg for arg in nvlink.args if arg.startswith("--register-link-binaries"))
    nvlink = nvlink.without("--arch", "-nvvmpath", "-L", "-report-arch", OBJECT, register)
    fatbinary = recipe.linking.first("fatbinary").without("--image")
    stub, host = recipe.linking.first("compile"), link_command(job)
    folder = job.folder(
        "device-link", target.kind, nvlink.args, fatbinary.args, host, archs.names(), link.objects()
    )

    # Links spare nvlink the commas in paths, and give it libnvvm under lib64, the only place where
    # it looks, which NVIDIA's wheels lack.
    symlinks = {"libcudadevrt.a": toolkit.cudadevrt}
    common = [arg for arg in nvlink.args if arg not in ("-o", nvlink.value("-o"))]
    common += [f"-L{folder}", *nvlink_flags(link, toolkit)]
    if recipe.lto and toolkit.libnvvm:
        symlinks |= {"lib64/libnvvm.so": toolkit.libnvvm, "libdevice": toolkit.libdevice}
        common.append(f"-nvvmpath={folder}")
    cost = sum(job.cost(member.source) for member in link.members) / 3

    # One link to machine code always runs, because only that reports undefined device functions.
    wanted = [(arch, "elf") for arch in link.machine_archs]
    registering = (link.arch_with_all(), "elf")
    files = {}
    if recipe.lto and registering[0].suffix:
        files[os.path.basename(register)] = _registrations(link)
    if recipe.links_ptx:
        wanted += [(arch, "ptx") for arch in sorted(archs.virtual)]
    steps: list[Step] = []
    images = []
    for arch, kind in wanted:
        image = f"{folder}/sm_{arch}.{'ptx' if kind == 'ptx' else 'cubin'}"
        command = [nvlink.program, f"--arch=sm_{arch}", *link.objects(arch), *common]
        if (arch, kind) == registering:
            command.append(register)
        if recipe.lto and arch.suffix:
            ptx = image if kind == "ptx" else f"{folder}/for_{arch}.ptx"
            commands = [(*command, "-emit-ptx", "-o", ptx), _restore_suffix(ptx, arch)]
            if kind == "elf":
                commands.append(_assemble(link, ptx, image, arch))
        elif kind == "ptx":
            commands = [(*command, "-emit-ptx", "-o", image)]
        else:
            commands = [(*command, "-o", image)]
        filled = tuple(_fill(each, folder) for each in commands)
        steps.append(Step(os.path.basename(image), filled, cost=cost))
        if kind == "ptx" or arch in archs.real:
            images.append(f"--image3=kind={kind},sm={arch},file={image}")
    # The driver compiles PTX with these options, and linked PTX must come out ready to run.
    options = [arg.replace("--compile-only", "") for arg in fatbinary.args]
    wrap = (
        _fill([fatbinary.program, *options, *images], folder),
        _fill([*host, *stub.args, "-fno-lto"], folder),
    )
    products = {"ptx": f"sm_{archs.all[0]}.ptx", "fatbin": "link.fatbin"}
    steps.append(Step("wrap", wrap, tuple(step.name for step in steps), 0.3))
    return Task(
        folder,
        link.label(target),
        tuple(steps),
        outputs=(f"{folder}/{products.get(target.kind, 'link.o')}",),
        inputs=link.objects(),
        files=files,
        symlinks=symlinks,
        registered=link.registered(),
        relocatable=job.release,
    )


def _registrations(link: DeviceLink[NvccRecipe]) -> str:
    """The list of objects that nvlink writes, but only along with machine code."""
    names = [member.task.files["unit.module_id"] for member in link.members]
    lines = [f"DEFINE_REGISTER_FUNC({name})\n" for name in names]
    return "".join([f"#define NUM_PRELINKED_OBJECTS {len(names)}\n", *lines])


def _restore_suffix(ptx: str, arch: Arch) -> Command:
    return ("sed", "-i", rf"s/^\.target sm_{arch.number}\b/.target sm_{arch}/", ptx)


def _assemble(link: DeviceLink[NvccRecipe], ptx: str, image: str, arch: Arch) -> Command:
    """What nvlink would do itself, if it kept the suffix."""
    calls = (recipe.assembling for recipe in (link.recipe, *(m.recipe for m in link.members)))
    ptxas = next(filter(None, calls))
    options = ptxas.without("-arch", FOLDER).args
    return (ptxas.program, *(o for o in options if o != "-o"), f"-arch=sm_{arch}", ptx, "-o", image)


def _fill(command: Sequence[str], folder: str) -> Command:
    return tuple(arg.replace(FOLDER, folder) for arg in command)
