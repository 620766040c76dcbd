"""All that differs between the blocking and the async client: how each sends, reads and waits."""

import asyncio
import functools
import os
import ssl
import time
from collections.abc import AsyncIterator
from typing import Any, Protocol

import httpx

from turnlog._errors import invalid_field
from turnlog._http.upload import Upload

# A followed stream holds its connection, so a cap would let a hundred of them block all other calls.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)


class Io(Protocol):
    async def send(self, body: bytes | Upload | None, **request: Any) -> httpx.Response:
        """Returns once the headers have come. `request` is as for httpx's `build_request`."""

    def read(self, response: httpx.Response) -> AsyncIterator[bytes]: ...

    async def release(self, response: httpx.Response) -> None: ...

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None:
        """Closes the connections, unless they belong to an httpx client of the app's."""


@functools.cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates is most of the cost of a new client."""
    return httpx.create_ssl_context()


class BlockingIo:
    """Its methods block, and never give way to an event loop."""

    def __init__(self, given: httpx.Client | None) -> None:
        if given is not None and not isinstance(given, httpx.Client):
            raise invalid_field("http_client", "must be an httpx.Client.")
        self._given = given
        self._by_process: dict[int, httpx.Client] = {}

    def _client(self) -> httpx.Client:
        """A forked process inherits open connections, on which it would read the answers of others."""
        if self._given is not None:
            return self._given
        process = os.getpid()
        return self._by_process.get(process) or self._by_process.setdefault(
            process, httpx.Client(verify=_ssl_context(), limits=_LIMITS)
        )

    async def send(self, body: bytes | Upload | None, **request: Any) -> httpx.Response:
        client = self._client()
        content = body.chunks() if isinstance(body, Upload) else body
        built = client.build_request(content=content, **request)
        # A redirect could turn a write into a GET.
        return client.send(built, stream=True, follow_redirects=False)

    async def read(self, response: httpx.Response) -> AsyncIterator[bytes]:
        for chunk in response.iter_bytes():
            yield chunk

    async def release(self, response: httpx.Response) -> None:
        response.close()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def close(self) -> None:
        if client := self._by_process.pop(os.getpid(), None):
            client.close()


class AsyncIo:
    def __init__(self, given: httpx.AsyncClient | None) -> None:
        if given is not None and not isinstance(given, httpx.AsyncClient):
            raise invalid_field("http_client", "must be an httpx.AsyncClient.")
        self._given = given
        self._by_loop: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}

    def _client(self) -> httpx.AsyncClient:
        """A connection works only on the loop that opened it, and a client may outlive an `asyncio.run`."""
        if self._given is not None:
            return self._given
        loop = asyncio.get_running_loop()
        if loop not in self._by_loop:
            for other in list(self._by_loop):
                if other.is_closed():
                    self._by_loop.pop(other, None)
            self._by_loop[loop] = httpx.AsyncClient(verify=_ssl_context(), limits=_LIMITS)
        return self._by_loop[loop]

    async def send(self, body: bytes | Upload | None, **request: Any) -> httpx.Response:
        client = self._client()
        content = body.async_chunks() if isinstance(body, Upload) else body
        built = client.build_request(content=content, **request)
        return await client.send(built, stream=True, follow_redirects=False)

    def read(self, response: httpx.Response) -> AsyncIterator[bytes]:
        return response.aiter_bytes()

    async def release(self, response: httpx.Response) -> None:
        await response.aclose()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        if client := self._by_loop.pop(asyncio.get_running_loop(), None):
            await client.aclose()
