"""The body of an operation that takes lines of JSON."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from turnlog._errors import invalid_field
from turnlog._json import write_json


class Upload:
    """Lines that are read as they are sent, and so can be sent only once."""

    def __init__(self, lines: Iterable[object] | AsyncIterable[object]) -> None:
        self._lines = lines
        self.failure: Exception | None = None
        """What the source raised. It may be an error of httpx's, and is still no fault of Turnlog's."""

    def chunks(self) -> Iterator[bytes]:
        try:
            if not isinstance(self._lines, Iterable):
                raise invalid_field("lines", "only AsyncTurnlog can read an async iterable.")
            for line in self._lines:
                yield _encode_line(line)
        except Exception as error:
            self.failure = error
            raise

    async def async_chunks(self) -> AsyncIterator[bytes]:
        try:
            if isinstance(self._lines, AsyncIterable):
                async for line in self._lines:
                    yield _encode_line(line)
            else:
                for chunk in self.chunks():
                    yield chunk
        except Exception as error:
            self.failure = error
            raise


def body_of_lines(lines: Any) -> bytes | Upload:
    if isinstance(lines, list | tuple):
        return b"".join(map(_encode_line, lines))
    is_one_line = isinstance(lines, str | bytes | Mapping | BaseModel)
    if is_one_line or not isinstance(lines, Iterable | AsyncIterable):
        raise invalid_field("lines", "expected a list or an iterable of lines, such as an open file.")
    return Upload(lines)


def _encode_line(line: object) -> bytes:
    if isinstance(line, str):
        line = line.encode("utf-8", "backslashreplace")
    if not isinstance(line, bytes):
        return write_json(line, "lines") + b"\n"
    # In JSON text a line break is only ever white space.
    return line.rstrip(b"\r\n").replace(b"\r", b" ").replace(b"\n", b" ") + b"\n"
