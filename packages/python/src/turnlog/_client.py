"""The two clients. Their methods for the API's operations are generated."""

from collections.abc import AsyncGenerator, Generator
from typing import Any

import httpx
from typing_extensions import Self

from turnlog import _calls
from turnlog._generated.async_methods import AsyncConversationMethods, AsyncMethods
from turnlog._generated.blocking_methods import ConversationMethods, Methods
from turnlog._http.blocking import run_blocking
from turnlog._http.io import AsyncIo, BlockingIo
from turnlog._http.options import Options
from turnlog._http.transport import Transport
from turnlog._last_turns import last_turns
from turnlog.models import Turn
from turnlog.params import Format


class ConversationHandle(ConversationMethods):
    """The operations on one conversation, with its id filled in."""

    def last_turns(self, count: int, *, format: Format | None = None) -> list[Turn]:
        """The newest `count` turns, oldest first."""
        return run_blocking(last_turns(self._transport, self.conversation_id, count, format)).turns


class AsyncConversationHandle(AsyncConversationMethods):
    """The operations on one conversation, with its id filled in."""

    async def last_turns(self, count: int, *, format: Format | None = None) -> list[Turn]:
        """The newest `count` turns, oldest first."""
        return (await last_turns(self._transport, self.conversation_id, count, format)).turns


class Turnlog(Methods):
    """A client with one method for each operation of the API. Threads may share it.

    Args:
        url: Default: `TURNLOG_URL`, or `http://127.0.0.1:4780`.
        api_key: Default: `TURNLOG_API_KEY`.
        timeout: The seconds that an attempt waits for the server. Uploads and calls with `wait` have none.
        max_retries: How often a call is sent again, where that is safe.
        http_client: For your own proxy, certificates or transport. Closing it is left to you.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 60,
        max_retries: int = 4,
        http_client: httpx.Client | None = None,
    ) -> None:
        options = Options.of(url, api_key, timeout, max_retries)
        self._transport = Transport(BlockingIo(http_client), options)

    def conversation(self, conversation_id: str) -> ConversationHandle:
        """The operations on one conversation. Nothing is sent until one is called."""
        return ConversationHandle(self._transport, conversation_id)

    def raw(self, operation: str, /, **fields: Any) -> Generator[str, None, None]:
        """An answer as the JSON text that the server wrote: one text, or one for each item of a stream.

        Parsing can respell numbers and escapes, so an archive must be saved from here.
        """
        return _calls.blocking_stream(self._transport, operation, str, fields)

    def close(self) -> None:
        """Closes the connections."""
        run_blocking(self._transport.io.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTurnlog(AsyncMethods):
    """`Turnlog` for asyncio, with the same options and methods."""

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = 60,
        max_retries: int = 4,
        http_client: httpx.AsyncClient | None = None,
    ) -> None:
        options = Options.of(url, api_key, timeout, max_retries)
        self._transport = Transport(AsyncIo(http_client), options)

    def conversation(self, conversation_id: str) -> AsyncConversationHandle:
        """The operations on one conversation. Nothing is sent until one is called."""
        return AsyncConversationHandle(self._transport, conversation_id)

    def raw(self, operation: str, /, **fields: Any) -> AsyncGenerator[str, None]:
        """As `Turnlog.raw`."""
        return _calls.stream(self._transport, operation, str, fields)

    async def aclose(self) -> None:
        """Closes the connections."""
        await self._transport.io.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
