"""Writes the table from which the client encodes requests."""

from codegen.api import Field, Operation, Schema, component_in, python_name, request_components


def table_module(operations: list[Operation], components: dict[str, Schema]) -> str:
    lines = ['"""How each operation is sent."""', "from turnlog._operation import Field, Operation", ""]
    fields = [field for operation in operations for field in operation.fields]
    for name, inner_fields in request_components(fields, components).items():
        lines.append(f"{_constant(name)} = {_fields(inner_fields)}")

    lines += ["", "OPERATIONS = {"]
    for operation in operations:
        arguments = [repr(operation.method), repr(operation.path), _fields(operation.fields)]
        if operation.repeatable:
            arguments.append("repeatable=True")
        if operation.streams:
            arguments.append(f"streams={operation.streams!r}")
        lines.append(f"{operation.name!r}: Operation({', '.join(arguments)}),")
    return "\n".join([*lines, "}"])


def _constant(component: str) -> str:
    return python_name(component).upper()


def _fields(fields: list[Field]) -> str:
    entries = []
    for field in fields:
        arguments = [repr(field.api_name)]
        if field.place != "body":
            arguments.append(repr(field.place))
        if field.nullable:
            arguments.append("nullable=True")
        if component := component_in(field.schema):
            arguments.append(f"fields={_constant(component)}")
        entries.append(f"{field.name!r}: Field({', '.join(arguments)})")
    return f"{{{', '.join(entries)}}}"
