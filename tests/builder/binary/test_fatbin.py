"""saved/concat.fatbin holds one empty kernel, from CUDA 13.5's `fatbinary --concat --ident=...`."""

import io
import random
from pathlib import Path

from cuwheel._binary import fatbin
from cuwheel._binary.reading import FormatError
from dumps import dumped_images

CONCAT = Path(__file__).parent / "saved" / "concat.fatbin"


def read(data):
    return list(fatbin.images(io.BytesIO(data), 0, len(data)))


def test_concatenated_images_are_those_that_cuobjdump_lists():
    images = read(CONCAT.read_bytes())
    assert len(images) == 6
    assert sorted((image.kind, str(image.arch)) for image in images) == dumped_images(CONCAT)
    assert {(image.compression, image.concatenated) for image in images} == {("zstd", True)}
    assert CONCAT.stat().st_size / 2 < sum(image.size for image in images) < CONCAT.stat().st_size


def test_damaged_concatenated_images_are_read_or_refused():
    rng, refused = random.Random(0), 0
    for _ in range(500):
        data = bytearray(CONCAT.read_bytes())
        at = rng.randrange(16, 300, 4)
        data[at : at + 4] = rng.choice([rng.randbytes(4), b"\xff" * 4, bytes(4)])
        try:
            read(data)
        except FormatError:
            refused += 1
    assert 20 < refused < 480
