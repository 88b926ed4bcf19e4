"""What cuobjdump finds in a binary."""

import re

from harness import cuobjdump

KINDS = {"elf": "cubin", "ptx": "ptx", "nvvm": "lto", "tile ir": "tile"}


def dumped_images(binary):
    """The kind and the architecture of each image, sorted."""
    found = re.findall(
        rf"Fatbin ({'|'.join(KINDS)}) code:\s+=+\s+arch = sm_(\w+)", cuobjdump("-all", binary)
    )
    return sorted((KINDS[kind], arch) for kind, arch in found)
