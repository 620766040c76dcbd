"""The three kinds of call that the generated methods make: one answer, a stream, and a whole list."""

from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from contextlib import aclosing
from typing import Any, TypeVar

from turnlog._errors import invalid_field
from turnlog._generated.operations import OPERATIONS
from turnlog._http.blocking import iterate_blocking, run_blocking
from turnlog._http.decode import parse_answer
from turnlog._http.follow import follow
from turnlog._http.transport import Transport

Answer = TypeVar("Answer")
Item = TypeVar("Item")


async def call(transport: Transport, name: str, answer: type[Answer], arguments: Mapping[str, Any]) -> Answer:
    return parse_answer(transport.options.url, answer, await transport.text(OPERATIONS[name], arguments))


async def stream(
    transport: Transport, name: str, item: type[Item], arguments: Mapping[str, Any]
) -> AsyncGenerator[Item, None]:
    """For an operation that does not stream, its answer is the only item."""
    operation = OPERATIONS.get(name)
    if operation is None:
        raise invalid_field("operation", f"expected a method's name, such as get_conversation, not {name!r}.")
    if operation.streams is None:
        yield await call(transport, name, item, arguments)
        return
    is_events = operation.streams == "events"
    texts = follow(transport, operation, arguments) if is_events else transport.lines(operation, arguments)
    async with aclosing(texts):
        async for text in texts:
            if text.strip():
                yield parse_answer(transport.options.url, item, text)


async def paged(
    transport: Transport,
    name: str,
    answer: type[Answer],
    items_of: Callable[[Answer], list[Item]],
    arguments: Mapping[str, Any],
) -> AsyncGenerator[Item, None]:
    while True:
        page = await call(transport, name, answer, arguments)
        for item in items_of(page):
            yield item
        cursor = getattr(page, "next_cursor", None)
        if cursor is None:
            return
        arguments = {**arguments, "cursor": cursor}


def blocking_call(
    transport: Transport, name: str, answer: type[Answer], arguments: Mapping[str, Any]
) -> Answer:
    return run_blocking(call(transport, name, answer, arguments))


def blocking_stream(
    transport: Transport, name: str, item: type[Item], arguments: Mapping[str, Any]
) -> Generator[Item, None, None]:
    return iterate_blocking(stream(transport, name, item, arguments))


def blocking_paged(
    transport: Transport,
    name: str,
    answer: type[Answer],
    items_of: Callable[[Answer], list[Item]],
    arguments: Mapping[str, Any],
) -> Generator[Item, None, None]:
    return iterate_blocking(paged(transport, name, answer, items_of, arguments))
