"""Reading the `[tool.cuwheel]` table."""

import sys
from pathlib import Path
from typing import Any

from cuwheel._messages import UserError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ARRAYS = ("extension", "kernel")


def read_table(root: Path) -> dict[str, Any]:
    """The table in `root`'s pyproject.toml, empty if there is none."""
    path = root / "pyproject.toml"
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return {}
    if b"cuwheel" not in data:
        return {}
    try:
        table = tomllib.loads(data.decode("utf-8-sig")).get("tool", {}).get("cuwheel", {})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, AttributeError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if not isinstance(table, dict):
        raise UserError("tool.cuwheel must be a table: write [tool.cuwheel], in single brackets.")
    for name in ARRAYS:
        entries = table.get(name, [])
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise UserError(
                f"tool.cuwheel.{name} must be an array of tables: "
                f"write [[tool.cuwheel.{name}]], in double brackets."
            )
    return table


def spelled(key: str) -> str:
    """A key as the tables spell it."""
    return key.strip().lower().replace("_", "-")
