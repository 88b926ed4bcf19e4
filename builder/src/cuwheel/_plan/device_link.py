"""The task that links device code, filled in from nvcc's own steps."""

import os
from collections.abc import Sequence

from cuwheel._plan.context import TargetContext
from cuwheel._plan.host_flags import code_flags
from cuwheel._plan.tasks import Command, Step, Task
from cuwheel._toolchain.device.nvcc.dryrun import FOLDER, OBJECT
from cuwheel._toolchain.device.nvcc.flags import for_cuda_host_code


def link_task(context: TargetContext, objects: Sequence[str]) -> Task:
    """Link each architecture on its own, and wrap the images in one object or file."""
    build, target, recipe, archs = context.build, context.target, context.recipe, context.archs
    toolkit = build.toolchain.toolkit
    assert toolkit and recipe and recipe.linking
    nvlink = recipe.linking.first("nvlink")
    register = next(arg for arg in nvlink.args if arg.startswith("--register-link-binaries"))
    nvlink = nvlink.without("--arch", "-nvvmpath", "-L", "-report-arch", OBJECT, register)
    fatbinary = recipe.linking.first("fatbinary").without("--image")
    stub = recipe.linking.first("compile")
    host = (*context.host.command, *code_flags(context))
    host += (*for_cuda_host_code(build.flags.cxx), "-w")
    folder = build.folder(
        "device-link", target.kind, nvlink.args, fatbinary.args, host, archs.names(), objects
    )

    # Links spare nvlink the commas in paths, and give it libnvvm under lib64, the only place where
    # it looks, which NVIDIA's wheels lack.
    symlinks = {"libcudadevrt.a": toolkit.cudadevrt}
    if recipe.lto and toolkit.libnvvm:
        symlinks |= {"lib64/libnvvm.so": toolkit.libnvvm, "libdevice": toolkit.libdevice}
    common = [arg for arg in nvlink.args if arg not in ("-o", nvlink.value("-o"))]
    common += [f"-L{folder}"]
    if recipe.lto:
        common.append(f"-nvvmpath={folder}")
    cost = sum(context.cost(source) for source in target.sources_for("cuda")) / 10

    # Without LTO there is no linked PTX: the driver links the objects' own. One link to machine
    # code always runs, because only that reports undefined device functions.
    jobs = [(arch, "elf") for arch in sorted(archs.real) or archs.all[:1]]
    jobs += [(arch, "ptx") for arch in sorted(archs.virtual) if recipe.lto]
    steps: list[Step] = []
    images = []
    for arch, kind in jobs:
        image = f"{folder}/sm_{arch}.{'ptx' if kind == 'ptx' else 'cubin'}"
        extra = ["-emit-ptx"] if kind == "ptx" else []
        if not steps:
            extra.append(register)
        link = [nvlink.program, f"--arch=sm_{arch}", *extra, *objects, *common, "-o", image]
        steps.append(Step(os.path.basename(image), (_fill(link, folder),), cost=cost))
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
        f"device link of {target.name}",
        tuple(steps),
        outputs=(f"{folder}/{products.get(target.kind, 'link.o')}",),
        inputs=tuple(objects),
        symlinks=symlinks,
        relocatable=build.release,
    )


def _fill(command: Sequence[str], folder: str) -> Command:
    return tuple(arg.replace(FOLDER, folder) for arg in command)
