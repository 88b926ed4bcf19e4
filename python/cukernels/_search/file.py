"""The file of a saved index, as docs/cukernels/search.md lays it out. Every release reads it."""

import contextlib
import io
import json
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CENTROIDS = 256

Sections = dict[str, NDArray[Any]]

_MAGIC, _VERSION = b"CKINDEX\0", 2
_START, _END = struct.Struct("<8sII"), struct.Struct("<I")
_ALIGNMENT = 64
_MAX_HEADER = 1 << 16
_PIECE_BYTES = 16 << 20
_TO_REPLACE = (
    "write access to the folder and the file, which no program or streamed index may have open"
    if os.name == "nt"
    else "write access to the folder, not only to the file"
)


class Header(NamedTuple):
    kind: str
    count: int  # type: ignore[assignment]
    dim: int
    metric: str
    dtype: str
    subspaces: int = 0
    rerank: int = 0
    next_id: int | None = None  # None where ids are row numbers, which version 1 can hold.

    @property
    def version(self) -> int:
        return 1 if self.next_id is None else 2


class _Section(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    rows: int
    cols: int


def _sections(header: Header) -> list[_Section]:
    stored = np.dtype(header.dtype).newbyteorder("<")
    vectors = _Section("vectors", stored, header.count, header.dim)
    ids = [] if header.version == 1 else [_Section("ids", np.dtype("<i8"), header.count, 1)]
    if header.kind == "flat":
        return [vectors, *ids]
    codebook = _Section("codebook", stored, header.dim, CENTROIDS)
    codes = _Section("codes", np.dtype(np.uint8), header.count, header.subspaces)
    return [codebook, codes, vectors, *ids] if header.rerank else [codebook, codes, *ids]


def write(
    file: io.BufferedIOBase, header: Header, piece: Callable[[str, int, int], NDArray[Any]]
) -> None:
    """piece(section, first, count) gives some of a section's rows."""
    checksum = length = 0

    def put(data: bytes) -> None:
        nonlocal checksum, length
        file.write(data)
        checksum, length = zlib.crc32(data, checksum), length + len(data)

    fields = {name: value for name, value in header._asdict().items() if value is not None}
    text = json.dumps(fields).encode()
    put(_START.pack(_MAGIC, header.version, len(text)) + text)
    for name, dtype, rows, cols in _sections(header):
        put(bytes(-length % _ALIGNMENT))
        step = -(-_PIECE_BYTES // (cols * dtype.itemsize))
        for at in range(0, rows, step):
            put(piece(name, at, min(step, rows - at)).astype(dtype, copy=False).tobytes())
    file.write(_END.pack(checksum))


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[io.BufferedIOBase]:
    """A new file that takes the place of `path`, or of what it links to, once it is on disk."""
    import shutil  # Here, because it loads bz2 and lzma, which would slow `import cukernels`.

    name = os.fsdecode(path)
    target = os.path.realpath(name)
    if not os.path.basename(name) or (os.path.exists(target) and not os.path.isfile(target)):
        raise ValueError(f"{name!r} is a folder or a device. Name a file for the index.")
    draft = os.path.join(os.path.dirname(target), f".cukernels-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.name != "nt":  # There the only mode is read-only, which would strand the draft.
                with contextlib.suppress(OSError):  # No file is there, or the disk has no modes.
                    shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        reason = error.strerror
        if isinstance(error, PermissionError):
            reason = f"{reason} (saving requires {_TO_REPLACE})"
        raise OSError(error.errno, reason, name) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _is_valid(header: Header) -> bool:
    numbers = header.count, header.dim, header.subspaces, header.rerank
    if not all(type(number) is int and 0 <= number < 1 << 63 for number in numbers):
        return False
    next_id = header.count if header.next_id is None else header.next_id
    if type(next_id) is not int or not header.count <= next_id <= 1 << 63:
        return False
    if header.metric not in ("cosine", "dot", "l2") or not 1 <= header.dim < 1 << 40:
        return False
    if header.kind == "pq":
        return header.dtype == "float32" and 1 <= header.subspaces <= header.dim
    return header.kind == "flat" and header.dtype in ("float32", "float16")


def read(data: NDArray[np.uint8], name: str) -> tuple[Header, Sections]:
    """Check the whole of a file, and return its sections as views of `data`."""
    if not data.size or not _MAGIC.startswith(data[: len(_MAGIC)].tobytes()):
        raise ValueError(f"{name} is not a cukernels index. Pass a file that save() wrote.")
    short = ValueError(f"{name} is cut short at {data.size} bytes. Copy or save it again.")
    damaged = ValueError(f"{name} is damaged. Copy it again, in binary mode, or save it again.")
    if data.size < _START.size:
        raise short
    _, version, length = _START.unpack(data[: _START.size].tobytes())
    if version > _VERSION:
        raise ValueError(
            f"{name} has format version {version}, and this cukernels reads up to {_VERSION}. "
            "Upgrade cukernels."
        )
    end = _START.size + length
    if end > data.size and length <= _MAX_HEADER:
        raise short
    try:
        header = Header(**json.loads(data[_START.size : end][:_MAX_HEADER].tobytes()))
    except (ValueError, TypeError, RecursionError):
        raise damaged from None
    if header.version != version or not _is_valid(header):
        raise damaged

    sections = {}
    for section, dtype, rows, cols in _sections(header):
        start = end + -end % _ALIGNMENT
        end = start + rows * cols * dtype.itemsize
        if end + _END.size > data.size:
            raise short
        sections[section] = data[start:end].view(dtype).reshape(rows, cols)
    checksum = 0
    for at in range(0, end, _PIECE_BYTES):
        checksum = zlib.crc32(data[at : min(end, at + _PIECE_BYTES)].data, checksum)
    if data.size != end + _END.size or data[end:].tobytes() != _END.pack(checksum):
        raise damaged
    if header.next_id is not None and header.count:
        ids = np.sort(sections["ids"], axis=None)
        if ids[0] < 0 or int(ids[-1]) >= header.next_id or (ids[1:] == ids[:-1]).any():
            raise damaged
    return header, sections
