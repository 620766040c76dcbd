"""Reads the operations out of the OpenAPI document."""

import keyword
import re
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

STREAMS = {"application/json": None, "application/x-ndjson": "lines", "text/event-stream": "events"}
# Any other answer without a name of its own is called after its operation.
ANSWER_NAMES = {"buildContext": "Prompt"}


@dataclass(frozen=True)
class Field:
    api_name: str
    place: str
    schema: Schema
    required: bool

    @property
    def name(self) -> str:
        return python_name(self.api_name)

    @property
    def nullable(self) -> bool:
        return any(choice.get("type") == "null" for choice in choices_of(self.schema))


@dataclass(frozen=True)
class Operation:
    id: str
    method: str
    path: str
    summary: str
    scope: str
    fields: list[Field]
    answer: Schema
    """For an operation that streams, one item."""
    streams: str | None

    @property
    def name(self) -> str:
        return python_name(self.id)

    @property
    def answer_name(self) -> str | None:
        """The model's name, or None for JSON that has no schema."""
        if "$ref" in self.answer:
            return referenced_name(self.answer)
        if "properties" not in self.answer:
            return None
        return ANSWER_NAMES.get(self.id, f"{self.id[0].upper()}{self.id[1:]}Response")

    @property
    def repeatable(self) -> bool:
        takes_key = any(field.place == "header" for field in self.fields)
        return takes_key or self.method == "GET" or self.scope in ("read", "audit")

    @property
    def paged_list(self) -> tuple[str, str] | None:
        """The answer's field that pages, which is its first list, and the model of the items."""
        properties = self.answer.get("properties", {})
        if "nextCursor" not in properties or all(field.name != "cursor" for field in self.fields):
            return None
        name = next(name for name, schema in properties.items() if schema.get("type") == "array")
        return python_name(name), referenced_name(properties[name]["items"])


def python_name(api_name: str) -> str:
    name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", api_name)
    return f"{name}_" if keyword.iskeyword(name) else name


def referenced_name(schema: Schema) -> str:
    if "$ref" not in schema:
        raise SystemExit(f"This schema needs a name. Give it `.meta({{ id }})` in libs/contracts: {schema}")
    return str(schema["$ref"].rsplit("/", 1)[1])


def choices_of(schema: Schema) -> list[Schema]:
    """The members of a union, or else the schema alone."""
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": kind} for kind in schema["type"]]
    members = schema.get("anyOf") or schema.get("oneOf")
    return [choice for member in members for choice in choices_of(member)] if members else [schema]


def fields_of(schema: Schema) -> list[Field]:
    required = schema.get("required", [])
    return [Field(name, "body", inner, name in required) for name, inner in schema["properties"].items()]


def component_in(schema: Schema) -> str | None:
    """The named object that a field holds: by itself, beside null, or in a list."""
    for choice in choices_of(schema):
        if "$ref" in choice:
            return referenced_name(choice)
        if "items" in choice and (name := component_in(choice["items"])):
            return name
    return None


def request_components(fields: list[Field], components: dict[str, Schema]) -> dict[str, list[Field]]:
    """The fields of each named object that these fields hold. An object comes after those in it."""
    found: dict[str, list[Field]] = {}
    for field in fields:
        if name := component_in(field.schema):
            inner = fields_of(components[name])
            found |= request_components(inner, components) | {name: inner}
    return found


def read_operations(document: Schema) -> list[Operation]:
    operations = []
    for path, methods in document["paths"].items():
        for method, entry in methods.items():
            [(media_type, content)] = entry["responses"]["200"]["content"].items()
            operations.append(
                Operation(
                    id=entry["operationId"],
                    method=method.upper(),
                    path=path,
                    summary=entry["summary"],
                    scope=entry["x-scope"],
                    fields=_request_fields(entry),
                    answer=content.get("schema") or content["x-item-schema"],
                    streams=STREAMS[media_type],
                )
            )
    return operations


def _request_fields(entry: Schema) -> list[Field]:
    fields = []
    for parameter in entry["parameters"]:
        name = parameter["name"]
        # The client resumes a stream with `fromRevision`.
        if name == "Last-Event-ID":
            continue
        if parameter["in"] == "header" and name != "Idempotency-Key":
            raise SystemExit(f"The Python client does not know the header {name}.")
        api_name = "idempotencyKey" if parameter["in"] == "header" else name
        fields.append(Field(api_name, parameter["in"], parameter["schema"], parameter["required"]))

    content = entry.get("requestBody", {}).get("content", {})
    if "application/json" in content:
        fields += fields_of(content["application/json"]["schema"])
    elif content:
        description = "Objects or JSON texts. Anything but a list or a tuple is sent as it is read."
        fields.append(Field("lines", "lines", {"description": description}, required=True))
    return sorted(fields, key=lambda field: (field.place != "path", field.place == "header"))
