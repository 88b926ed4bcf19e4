"""What PyTorch's files tell without importing it, which takes seconds and may fail."""

import importlib.util
import re
from pathlib import Path

from cuwheel._frameworks.torch.installed import Torch
from cuwheel._messages import UserError


def folder_of(package: str) -> Path | None:
    """A folder without an `__init__.py` is a leftover, or a namesake in the current folder."""
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def read_release(folder: Path) -> Torch:
    """Without its architectures. Raises UserError."""
    path = folder / "version.py"
    text = path.read_text(errors="replace") if path.is_file() else ""
    values = dict(re.findall(r"""^(\w+)\b[^=\n]*= *["'](\d+\.\d[^"'\n]*)["']""", text, re.M))
    if "__version__" not in values:
        raise UserError(f"PyTorch is broken: {path} gives no version. Reinstall it.")
    return Torch(values["__version__"], values.get("cuda"), "")
