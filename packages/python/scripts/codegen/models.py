"""Writes the models of the answers, through datamodel-code-generator."""

import json
import subprocess
import sys

from pydantic.alias_generators import to_camel

from codegen.api import Operation, Schema, python_name, referenced_name

FLAGS = [
    "--input-file-type=openapi",
    "--output-model-type=pydantic_v2.BaseModel",
    "--target-python-version=3.10",
    "--base-class=turnlog._model.Model",
    "--enum-field-as-literal=all",
    "--snake-case-field",
    # The base class gives each field its name in the API.
    "--no-alias",
    "--use-field-description",
    "--use-single-line-docstring",
    "--collapse-root-models",
    "--disable-timestamp",
    "--formatters=builtin",
]


def models_module(operations: list[Operation], components: dict[str, Schema]) -> str:
    schemas: dict[str, Schema] = {}

    def add(name: str, schema: Schema) -> None:
        if name not in schemas:
            schemas[name] = {}
            schemas[name] = lenient(schema)

    def lenient(schema: Schema) -> Schema:
        """Keeps the shape and drops the limits, so that a newer server's answers are read too."""
        kept = {key: schema[key] for key in ("$ref", "type", "required", "description") if key in schema}
        if "$ref" in schema:
            add(referenced_name(schema), components[referenced_name(schema)])
        elif "enum" in schema:
            kind = kept.pop("type")
            kept["anyOf"] = [{"type": kind, "enum": schema["enum"]}, {"type": kind}]
        elif schema.get("format") == "date-time":
            kept["customTypePath"] = "turnlog._model.Time"
        elif members := schema.get("anyOf") or schema.get("oneOf"):
            kept["anyOf"] = [lenient(member) for member in members]
        elif "properties" in schema:
            _check_names(schema)
            kept["properties"] = {name: lenient(inner) for name, inner in schema["properties"].items()}
        elif "items" in schema:
            kept["items"] = lenient(schema["items"])
        elif schema.get("type") == "object":
            # A message is `Any`, since no type checker takes a plain dict for a provider's TypedDict.
            del kept["type"]
        return kept

    for operation in operations:
        if name := operation.answer_name:
            add(name, components[name] if "$ref" in operation.answer else operation.answer)

    document = {"openapi": "3.1.0", "paths": {}, "components": {"schemas": schemas}}
    command = [sys.executable, "-m", "datamodel_code_generator", *FLAGS]
    source = subprocess.check_output(command, input=json.dumps(document), encoding="utf-8")
    _header, code = source.split("\n\n", 1)
    return f'"""The answers of the API."""\n\n{code}'


def _check_names(schema: Schema) -> None:
    """The models' base class derives each field's name in the API from its name in Python."""
    for name in schema["properties"]:
        if to_camel(python_name(name)) != name:
            raise SystemExit(
                f"The Python models cannot read the field {name}. Give it a plain camelCase name."
            )
