"""Writes the types of arguments, and `params.py` with those that have a name."""

from codegen.api import Field, Operation, Schema, choices_of, referenced_name, request_components

SIMPLE_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# The document spells these enums out wherever they occur. Each is known here by one of its values.
ENUM_NAMES = {"openai-responses": "Format", "hybrid": "Strategy", "stopped": "Finish"}
# The document gives a time in a request no `format`, since the server takes more spellings than RFC 3339.
TIME_FIELDS = {"sentAt", "since", "until", "at", "expiresAt"}


def annotation_of(field: Field, prefix: str = "") -> str:
    """`prefix` goes before the names that `params.py` defines."""
    is_time = field.api_name in TIME_FIELDS or "ISO 8601" in field.schema.get("description", "")
    annotation = _type_of(field.schema, prefix, is_time)
    return annotation if field.required or field.nullable else f"{annotation} | None"


def _type_of(schema: Schema, prefix: str, is_time: bool) -> str:
    if len(choices := choices_of(schema)) > 1:
        return " | ".join(_type_of(choice, prefix, is_time) for choice in choices)
    if "$ref" in schema or "properties" in schema:
        return prefix + referenced_name(schema)
    if "const" in schema:
        return f"Literal[{schema['const']!r}]"
    if "enum" in schema:
        name = _enum_name(schema)
        return prefix + name if name else f"Literal{schema['enum']}"
    match schema.get("type"):
        case "array":
            return f"Sequence[{_type_of(schema.get('items', {}), prefix, is_time)}]"
        case "object":
            return "JsonObject"
        case "string" if is_time:
            return "str | datetime"
        case kind:
            return SIMPLE_TYPES.get(kind, "Any")


def _enum_name(schema: Schema) -> str | None:
    return next((ENUM_NAMES[value] for value in schema.get("enum", []) if value in ENUM_NAMES), None)


def params_module(operations: list[Operation], components: dict[str, Schema]) -> str:
    fields = [field for operation in operations for field in operation.fields]
    lines = [
        '"""The types of the dicts and words that the methods take."""',
        "from collections.abc import Sequence",
        "from datetime import datetime",
        "from typing import Any, Literal, TypeAlias",
        "from typing_extensions import Required, TypedDict",
        "from turnlog._types import JsonObject",
    ]
    enums: dict[str, list[str]] = {}
    for field in fields:
        name, values = _enum_name(field.schema), field.schema.get("enum", [])
        if name and enums.setdefault(name, values) != values:
            raise SystemExit(f"The enum of {field.api_name} is not {name}. Change ENUM_NAMES in {__file__}.")
    lines += [f"{name}: TypeAlias = Literal{values}" for name, values in enums.items()]

    for name, inner_fields in request_components(fields, components).items():
        lines.append(f"class {name}(TypedDict, total=False):")
        for field in inner_fields:
            annotation = f"Required[{annotation_of(field)}]" if field.required else annotation_of(field)
            lines.append(f"    {field.name}: {annotation}")
            if description := field.schema.get("description"):
                lines.append(f'    """{description}"""')
    return "\n".join(lines)
