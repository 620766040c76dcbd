"""Turns what the server sent into models, lines, events or errors."""

from collections.abc import AsyncIterator
from typing import Any, TypeVar, cast

import httpx
from pydantic import BaseModel, ValidationError

from turnlog._errors import TurnlogConnectionError, TurnlogError, unexpected_answer
from turnlog._json import read_json

Answer = TypeVar("Answer")


def parse_answer(url: str, answer_type: type[Answer], text: str) -> Answer:
    """`answer_type` is a model, or `dict` for JSON that has no schema, or `str` for the text itself."""
    if answer_type is str:
        return cast(Answer, text)
    try:
        value = read_json(text)
    except ValueError:
        raise unexpected_answer(url, "malformed JSON") from None
    if answer_type is dict:
        return cast(Answer, value)
    try:
        return cast(Answer, cast(type[BaseModel], answer_type).model_validate(value))
    except ValidationError as error:
        raise unexpected_answer(url, f"JSON that is no {answer_type.__name__}") from error


def error_of(url: str, response: httpx.Response, problem_text: str) -> TurnlogError | TurnlogConnectionError:
    """For a response that is not the operation's answer."""
    try:
        problem: Any = read_json(problem_text)
    except ValueError:
        problem = None
    if isinstance(problem, dict) and problem.get("code") and problem.get("detail"):
        facts = (problem.get(name) for name in ("path", "requiredTokens", "retryAfterMs"))
        return TurnlogError(problem["code"], problem["detail"], *facts)
    status = response.status_code
    if status in (502, 503, 504):
        return TurnlogConnectionError("interrupted", f"A gateway before Turnlog at {url} answered {status}.")
    return unexpected_answer(url, f"{status} with {response.headers.get('content-type', 'no content type')}")


def network_failure(url: str, error: httpx.RequestError) -> TurnlogConnectionError:
    reason = str(error) or type(error).__name__
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout):
        return TurnlogConnectionError("unreachable", f"Cannot reach Turnlog at {url} ({reason}).")
    if isinstance(error, httpx.TimeoutException):
        return TurnlogConnectionError("timeout", f"Turnlog at {url} did not answer in time.")
    return TurnlogConnectionError("interrupted", f"The connection to Turnlog at {url} failed ({reason}).")


async def lines_of(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Splits at line feeds alone. httpx would also split at U+2028 and its like, which a message may hold."""
    unfinished: list[bytes] = []
    async for chunk in chunks:
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            yield b"".join([*unfinished, ending]).removesuffix(b"\r").decode(errors="replace")
            unfinished.clear()
        unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last.decode(errors="replace")


class EventReader:
    """Collects the lines of server-sent events."""

    def __init__(self) -> None:
        self.last_id: str | None = None
        """Of the last event that was complete."""
        self._id: str | None = None
        self._data: list[str] = []

    def read(self, line: str) -> str | None:
        """Returns an event's data at the blank line that ends it."""
        name, _, value = line.partition(":")
        if name == "id":
            self._id = value.removeprefix(" ")
        elif name == "data":
            self._data.append(value.removeprefix(" "))
        elif not line and self._data:
            data, self._data, self.last_id = "\n".join(self._data), [], self._id
            return data
        return None
