"""Write the JSON schema of `[tool.cuwheel]`. Run it after changing a setting or an option.

Names and types come from cuwheel's models, and descriptions from the reference page's tables.
"""

import json
import re
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from cuwheel._config import settings, target
from cuwheel._config.archs import Archs, parse_archs
from cuwheel._config.pyproject import spelled

DOCS = Path(__file__).parents[1] / "docs" / "cuwheel"
PATH = DOCS / "schema.json"

Schema = dict[str, Any]

STRING: Schema = {"type": "string"}
ARCHS: Schema = {"type": ["string", "number", "array"], "items": {"type": ["string", "number"]}}

# What TOML may hold for each of the settings' parsers. Any other reads a string.
PARSERS: dict[settings.Parser, Schema] = {
    parse_archs: ARCHS,
    settings.parse_switch: {"enum": ["on", "off", True, False]},
    settings.parse_count: {"type": ["integer", "string"], "minimum": 1, "pattern": "^[1-9][0-9]*$"},
    settings.parse_size: {**STRING, "pattern": r"^[0-9]+(\.[0-9]+)? *[kmgtKMGT]i?[bB]?$"},
    settings.parse_specifier: {"type": ["string", "number"]},
    settings.parse_command: {"type": ["string", "array"], "items": STRING},
}
TYPES: dict[object, Schema] = {str: STRING, bool: {"type": "boolean"}, Archs: ARCHS}


def table(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def of_parser(parse: settings.Parser) -> Schema:
    if isinstance(parse, settings.Choice):
        booleans = [value for word, value in [("on", True), ("off", False)] if word in parse.words]
        return {"enum": [*parse.words, *booleans]}
    return PARSERS.get(parse, STRING)


def of_type(hint: Any) -> Schema:
    """Raises TypeError for a type that has no form in TOML."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in TYPES:
        return TYPES[hint]
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": of_type(arguments[0])}
    if origin in (Union, UnionType):
        forms = [of_type(argument) for argument in arguments if argument is not NoneType]
        return forms[0] if len(forms) == 1 else {"anyOf": forms}
    if is_dataclass(hint):
        hints = get_type_hints(hint)
        return table(
            {
                spelled(field.name): of_option(field.name, hints[field.name])
                for field in fields(hint)
                if not field.metadata.get("internal")
            },
            [spelled(field.name) for field in fields(hint) if field.default is MISSING],
        )
    raise TypeError(f"{hint} has no schema. Add it to TYPES in {__file__}.")


def of_option(name: str, hint: Any) -> Schema:
    if name in target.CHOICES:
        return {"enum": list(target.CHOICES[name])}
    if name in target.NAME_LISTS:
        return {"type": "array", "items": {**STRING, "pattern": f"^{target.NAME_LISTS[name]}$"}}
    return of_type(hint)


def described(properties: dict[str, Schema], heading: str) -> dict[str, Schema]:
    """Add the text of the reference page's table whose heading row starts so."""
    page = (DOCS / "reference.md").read_text(encoding="utf-8")
    rows = page.partition(f"\n{heading}")[2].partition("\n\n")[0].splitlines()[2:]
    texts = {}
    for row in rows:
        names, text = row.split("|")[1:3]
        without_links = re.sub(r"\[([^][]*)\]\([^)]*\)", r"\1", text.strip())
        texts.update(dict.fromkeys(re.findall(r"`([^`]+)`", names), without_links))
    return {name: {"description": texts[name], **schema} for name, schema in properties.items()}


def schema() -> Schema:
    """For a whole pyproject.toml, because that is what an editor validates."""
    extension = of_type(target.Target)
    kernel_options = extension["properties"] | {"format": {"enum": list(target.KERNEL_FORMATS)}}
    kernel = table(
        {name: kernel_options[name] for name in map(spelled, target.KERNEL_OPTIONS)},
        extension["required"],
    )
    extension["properties"] = described(extension["properties"], "| option |")

    properties = {}
    for name, field in settings.FIELDS.items():
        properties[name] = dict(of_parser(field.metadata["parse"]))
        if field.metadata["default"] is not None:
            properties[name]["default"] = field.metadata["default"]
    properties = described(properties, "| name | values |")
    properties["extension"] = {"type": "array", "items": extension}
    properties["kernel"] = {"type": "array", "items": kernel}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by ci/schema.py.",
        "title": "pyproject.toml with [tool.cuwheel]",
        "type": "object",
        "properties": {"tool": {"properties": {"cuwheel": table(properties, [])}}},
    }


if __name__ == "__main__":
    PATH.write_text(json.dumps(schema(), indent=2) + "\n", encoding="utf-8")
