"""A Windows under wine whose System32 holds the stand-in for NVIDIA's driver."""

import shutil
from pathlib import Path

import mingw
from harness import run


def compile_dll(output, *arguments):
    """From C, with the cross compiler alone."""
    mingw.variables()
    (runtime,) = mingw.PREFIX.glob("lib/gcc/x86_64-w64-mingw32/*")
    run(
        *(mingw.PREFIX / "bin/clang-22", "--no-default-config", "--target=x86_64-w64-mingw32"),
        *(f"--sysroot={mingw.PREFIX}/x86_64-w64-mingw32/sysroot/usr", f"-L{runtime}"),
        *("-shared", "-static", "-fuse-ld=lld", *arguments, "-o", output),
    )
    return output


class Windows:
    def __init__(self, prefix):
        self.prefix = prefix
        self.drive = prefix / "drive_c"
        source = Path(__file__).with_name("standin_driver.c")
        self.driver = compile_dll(prefix / "standin.dll", source)

    def install(self, *names):
        """The stand-in under each of these names on drive C:, and nowhere else."""
        for old in (*self.drive.rglob("nvcuda.dll"), *self.drive.rglob("nvml.dll")):
            old.unlink()
        for name in names:
            (self.drive / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.driver, self.drive / name)

    def machine(self, gpus, version=99000, fault=None, nvml=True):
        """Installs the driver, and returns wine.run's options for these GPUs, in PCI order."""
        names = ["nvcuda.dll", "nvml.dll"] if nvml else ["nvcuda.dll"]
        self.install(*(f"windows/system32/{name}" for name in names))
        (self.prefix / "starts").unlink(missing_ok=True)
        return {
            "prefix": self.prefix,
            "STANDIN_GPUS": gpus,
            "STANDIN_VERSION": version,
            "STANDIN_FAULT": fault,
            "STANDIN_STARTS": self.prefix / "starts",
        }
