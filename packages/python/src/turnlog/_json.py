"""Reads and writes JSON so that a message comes back as it was sent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from turnlog._errors import invalid_field


def write_json(value: object, path: str) -> bytes:
    """Raises `invalid_request`, naming `path`, for what JSON cannot hold."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid_field(path, f"cannot be written as JSON: {error}.") from error
    # UTF-8 cannot hold half of a surrogate pair. Python's escape for one is also JSON's.
    return text.encode("utf-8", "backslashreplace")


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        # The providers' SDKs mark as set just the fields that their API sent.
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes | bytearray | memoryview):
        raise TypeError("it holds bytes, which must be given as base64")
    if isinstance(value, Sequence | Iterator):
        return list(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def read_json(text: str) -> Any:
    """Uses the standard parser, since pydantic's refuses half of a surrogate pair."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        # `int` refuses a text of over 4,300 digits, which another client may have stored.
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))
