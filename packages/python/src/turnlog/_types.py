"""The types of arguments that the OpenAPI document cannot name."""

import enum
from collections.abc import AsyncIterable, Iterable, Mapping
from typing import Any, Final, TypeAlias

from pydantic import BaseModel


class Omit(enum.Enum):
    """The type of `OMIT`."""

    OMIT = "OMIT"

    def __repr__(self) -> str:
        return "OMIT"


OMIT: Final = Omit.OMIT
"""Leaves out a field for which `None` means JSON's null, which removes a value or restores its default."""

JsonObject: TypeAlias = Mapping[str, Any] | BaseModel
"""A dict, or a pydantic object such as the reply of a provider's SDK."""

Line: TypeAlias = str | bytes | JsonObject
"""One line of JSON text, or an object to write as one."""

Lines: TypeAlias = Iterable[Line]
AsyncLines: TypeAlias = Iterable[Line] | AsyncIterable[Line]
