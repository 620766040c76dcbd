"""Writes a typed method for each operation: on the client, and on the handle of a conversation."""

import textwrap

from codegen.api import Field, Operation
from codegen.params import annotation_of

IMPORTS = """
from __future__ import annotations
from collections.abc import AsyncGenerator, Generator, Sequence
from datetime import datetime
from typing import Any, Literal
from turnlog import _calls, models, params
from turnlog._caller import Caller, ConversationCaller
from turnlog._types import OMIT, AsyncLines, JsonObject, Lines, Omit
"""
DOCSTRING_WIDTH = 98


def methods_module(operations: list[Operation], *, is_async: bool) -> str:
    prefix = "Async" if is_async else ""
    lines = [f'"""The methods of `{prefix}Turnlog` and `{prefix}ConversationHandle`."""', IMPORTS]
    lines.append(f"class {prefix}Methods(Caller):")
    for operation in operations:
        lines += _methods(operation, is_async=is_async, on_handle=False)
    lines.append(f"class {prefix}ConversationMethods(ConversationCaller):")
    for operation in operations:
        if "{conversationId}" in operation.path:
            lines += _methods(operation, is_async=is_async, on_handle=True)
    return "\n".join(lines)


def _methods(operation: Operation, *, is_async: bool, on_handle: bool) -> list[str]:
    """The operation's own method, and for a list also the one that fetches all its pages."""
    given = [field for field in operation.fields if not (on_handle and field.name == "conversation_id")]
    values = {
        field.name: field.name if field in given else f"self.{field.name}" for field in operation.fields
    }
    arguments = "{" + ", ".join(f"{name!r}: {value}" for name, value in values.items()) + "}"
    answer = f"models.{operation.answer_name}" if operation.answer_name else "dict[str, Any]"
    target = f"self._transport, {operation.name!r}, {answer if operation.answer_name else 'dict'}"
    calls = "_calls." if is_async else "_calls.blocking_"

    def method(name: str, returns: str, summary: str, expression: str) -> str:
        define = "async def" if expression.startswith("await ") else "def"
        body = f"{_docstring(summary, operation.scope, given)}\nreturn {expression}"
        head = f"{define} {name}({_parameters(given, is_async)}) -> {returns}:"
        return textwrap.indent(f"{head}\n{textwrap.indent(body, '    ')}", "    ")

    def generator_of(item: str) -> str:
        return f"AsyncGenerator[{item}, None]" if is_async else f"Generator[{item}, None, None]"

    if operation.streams:
        summary = f"{operation.summary}. Nothing is sent until you iterate over the result"
        return [
            method(operation.name, generator_of(answer), summary, f"{calls}stream({target}, {arguments})")
        ]

    call = f"{'await ' if is_async else ''}{calls}call({target}, {arguments})"
    methods = [method(operation.name, answer, operation.summary, call)]
    if operation.paged_list:
        list_name, item = operation.paged_list
        methods.append(
            method(
                f"iter_{operation.name.removeprefix('list_')}",
                generator_of(f"models.{item}"),
                f"All {list_name} of `{operation.name}`, fetched in pages of `limit` as they are needed",
                f"{calls}paged({target}, lambda page: page.{list_name}, {arguments})",
            )
        )
    return methods


def _parameters(fields: list[Field], is_async: bool) -> str:
    """The ids in the path may be given by position, and all else only by name."""
    positional, named = ["self"], []
    for field in fields:
        if field.place == "lines":
            parameter = f"lines: {'AsyncLines' if is_async else 'Lines'}"
        else:
            parameter = f"{field.name}: {annotation_of(field, 'params.')}"
        if not field.required:
            parameter += " | Omit = OMIT" if field.nullable else " = None"
        (positional if field.place == "path" else named).append(parameter)
    return ", ".join([*positional, "*", *named] if named else positional)


def _docstring(summary: str, scope: str, fields: list[Field]) -> str:
    needs = "Needs no scope." if scope == "none" else f"Needs the scope `{scope}`."
    lines = [*textwrap.wrap(f"{summary}.", DOCSTRING_WIDTH), "", needs]
    described = [field for field in fields if "description" in field.schema]
    if described:
        lines += ["", "Args:"]
    for field in described:
        text = f"{field.name}: {field.schema['description']}"
        lines += textwrap.wrap(text, DOCSTRING_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return '"""' + "\n".join(lines) + '\n"""'
