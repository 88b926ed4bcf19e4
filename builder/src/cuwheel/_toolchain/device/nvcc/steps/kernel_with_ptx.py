"""Linking a kernel file that has PTX on Windows. nvcc's own device link cannot make any."""

from cuwheel._tasks import Step, Task
from cuwheel._toolchain.device.links import DeviceLink
from cuwheel._toolchain.device.nvcc.recipe import NvccRecipe
from cuwheel._toolchain.device.nvcc.steps.shared import nvlink_flags
from cuwheel._toolchain.device.nvcc.steps.with_msvc import nvvm_folder
from cuwheel._toolchain.device.nvcc.toolkit import Toolkit
from cuwheel._toolchain.job import Job


def link_task(job: Job, toolkit: Toolkit, link: DeviceLink[NvccRecipe]) -> Task:
    linking, archs = link.recipe.linking, link.archs
    assert linking
    flags = nvlink_flags(link, toolkit)
    folder = job.folder("device-link", job.target.kind, flags, archs.names(), link.objects())
    nvvm = nvvm_folder(job, toolkit)
    nvlink = (linking.first("nvlink").program, "-m64", "-dlto", f"-nvvmpath={nvvm.folder}", *flags)
    # One link to machine code always runs, because only that reports undefined device functions.
    wanted = [(arch, "elf", "cubin") for arch in link.machine_archs]
    wanted += [(arch, "ptx", "ptx") for arch in sorted(archs.virtual)]
    steps, images = [], []
    for arch, kind, suffix in wanted:
        name = f"sm_{arch}.{suffix}"
        command = [*nvlink, f"--arch=sm_{arch}", *link.objects(), f"-L{folder}", "-lcudadevrt"]
        if kind == "ptx":
            command.append("-emit-ptx")
        steps.append(Step(name, ((*command, "-o", f"{folder}/{name}"),)))
        if kind == "ptx" or arch in archs.real:
            images.append(f"--image3=kind={kind},sm={arch},file={folder}/{name}")
    fatbinary = linking.first("fatbinary").without("--image", "--create", "--embedded-fatbin")
    # The driver refuses linked PTX that has this mark.
    options = [arg.replace("--compile-only", "") for arg in fatbinary.args]
    wrap = (fatbinary.program, *options, *images, f"--create={folder}/link.fatbin")
    steps.append(Step("wrap", (wrap,), tuple(step.name for step in steps)))
    product = f"sm_{archs.all[0]}.ptx" if job.target.kind == "ptx" else "link.fatbin"
    return Task(
        folder,
        link.label(job.target),
        tuple(steps),
        outputs=(f"{folder}/{product}",),
        inputs=(*link.objects(), *nvvm.outputs, *filter(None, [toolkit.libnvvm])),
        symlinks={"cudadevrt.lib": toolkit.cudadevrt},
        registered=link.registered(),
        relocatable=job.release,
        tools=(nvvm,),
    )
