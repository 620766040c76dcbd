"""How the generated table describes an operation of the API."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Field:
    """A field of a request."""

    api_name: str
    place: Literal["path", "query", "header", "body", "lines"] = "body"
    nullable: bool = False
    """Whether `None` is sent as null. Otherwise it leaves the field out."""
    fields: Mapping[str, "Field"] | None = None
    """Of an object that the API defines, or of a list of them. Any other value is sent as it is."""


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    fields: Mapping[str, Field]
    """By their names in Python."""
    repeatable: bool = False
    """Whether sending it twice does no more than sending it once, whatever others do in between."""
    streams: Literal["lines", "events"] | None = None
