"""Turns a method's arguments into an HTTP request."""

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from turnlog._errors import invalid_field
from turnlog._http.upload import Upload, body_of_lines
from turnlog._json import write_json
from turnlog._operation import Field, Operation
from turnlog._types import OMIT

MEDIA_TYPES = {None: "application/json", "lines": "application/x-ndjson", "events": "text/event-stream"}


@dataclass(frozen=True)
class EncodedRequest:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes | Upload | None
    is_long: bool
    """Whether it takes as long as its work does, so that the default timeout does not apply."""


def encode_request(operation: Operation, arguments: Mapping[str, Any]) -> EncodedRequest:
    if unknown := sorted(arguments.keys() - operation.fields.keys()):
        raise invalid_field(unknown[0], "is not a field of this request.")

    path = operation.path
    query: list[str] = []
    members: list[bytes] = []
    headers = {"accept": MEDIA_TYPES[operation.streams]}
    body: bytes | Upload | None = None
    for name, field in operation.fields.items():
        value = arguments.get(name, OMIT)
        if field.place == "path":
            path = path.replace(f"{{{field.api_name}}}", _path_segment(field.api_name, value))
        elif field.place == "header":
            key = uuid.uuid4() if _is_left_out(field, value) else value
            key = str(key) if isinstance(key, uuid.UUID) else key
            headers["idempotency-key"] = header_value(field.api_name, key)
        elif field.place == "lines":
            headers["content-type"] = MEDIA_TYPES["lines"]
            body = body_of_lines(value)
        elif _is_left_out(field, value):
            continue
        elif field.place == "query":
            query.append(f"{field.api_name}={_escape(field.api_name, value)}")
        else:
            # Each member is written by itself, so that an error can name it.
            text = write_json(_with_api_names(field, value), field.api_name)
            members.append(b'"%b":%b' % (field.api_name.encode(), text))

    is_long = body is not None or arguments.get("wait") is True
    if body is None and operation.method in ("POST", "PUT", "PATCH"):
        headers["content-type"] = "application/json"
        body = b"{%b}" % b",".join(members)
    target = f"{path}?{'&'.join(query)}" if query else path
    return EncodedRequest(operation.method, target, headers, body, is_long)


def header_value(name: str, value: object) -> str:
    """HTTP would trim, refuse or garble anything else. The error leaves the value out, as it may be a key."""
    if isinstance(value, str) and re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
        return value
    raise invalid_field(name, "must be printable ASCII, with no space at either end.")


def _is_left_out(field: Field, value: object) -> bool:
    return value is OMIT or (value is None and not field.nullable)


def _with_api_names(field: Field, value: object) -> object:
    if field.fields is None:
        return value
    if isinstance(value, list | tuple):
        return [_with_api_names(field, item) for item in value]
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True)
    if not isinstance(value, Mapping):
        return value
    renamed = {}
    for name, inner_value in value.items():
        # An unknown key goes as it is. The server refuses a misspelt one, and takes one that is newer.
        inner = field.fields.get(name) or Field(name, nullable=True)
        if not _is_left_out(inner, inner_value):
            renamed[inner.api_name] = _with_api_names(inner, inner_value)
    return renamed


def _path_segment(name: str, value: object) -> str:
    if value in (None, OMIT, ""):
        raise invalid_field(name, "is required.")
    # URL parsers resolve these, escaped or not, so the call would reach another route.
    if value in (".", ".."):
        raise invalid_field(name, f'"{value}" cannot be part of a URL.')
    return _escape(name, value)


def _escape(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, date):
        value = value.isoformat()
    if isinstance(value, int | uuid.UUID):
        value = str(value)
    if not isinstance(value, str):
        raise invalid_field(name, "expected a text, a whole number, a boolean or a time.")
    try:
        return quote(value, safe="")
    except UnicodeEncodeError:
        raise invalid_field(name, "holds half of a surrogate pair.") from None
