"""What all generated models share."""

from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """An answer of the server. Fields that a newer server adds are kept in `model_extra`."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="allow",
        # Building every model's validator would slow `import turnlog`, and most programs use a few.
        defer_build=True,
        hide_input_in_errors=True,
    )

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        # The answer of `create_key` holds the secret, and a repr ends up in logs.
        return ((name, value) for name, value in super().__repr_args__() if name != "key")


def _within_range(time: object) -> object:
    """The server takes times just outside Python's years 1 to 9999. One of them must not fail a page."""
    if isinstance(time, str) and time.startswith(("0000", "-")):
        return datetime.min.replace(tzinfo=timezone.utc)
    if isinstance(time, str) and time.startswith("+"):
        return datetime.max.replace(tzinfo=timezone.utc)
    return time


Time: TypeAlias = Annotated[datetime, BeforeValidator(_within_range)]
