"""Sends one operation, with its timeout and retries."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import httpx

from turnlog._errors import TurnlogConnectionError, TurnlogError, invalid_field
from turnlog._http.decode import error_of, lines_of, network_failure
from turnlog._http.encode import EncodedRequest, encode_request
from turnlog._http.io import Io
from turnlog._http.options import Options
from turnlog._http.retry import delay_seconds, may_retry
from turnlog._http.upload import Upload
from turnlog._operation import Operation

Value = TypeVar("Value")


@dataclass(frozen=True)
class Transport:
    io: Io
    options: Options

    def with_options(self, timeout: float | None = None, max_retries: int | None = None) -> "Transport":
        return replace(self, options=self.options.changed(timeout, max_retries))

    async def text(self, operation: Operation, arguments: Mapping[str, Any]) -> str:
        """The whole answer. One that breaks off is retried like one that never came."""

        async def attempt(request: EncodedRequest) -> str:
            return await self._read(await self._open(request))

        return await self._with_retries(operation, arguments, attempt)

    async def lines(self, operation: Operation, arguments: Mapping[str, Any]) -> AsyncGenerator[str, None]:
        """The answer, line by line. Closing the generator closes the connection."""
        response = await self._with_retries(operation, arguments, self._open)
        try:
            with self._naming_failures():
                async for line in lines_of(self.io.read(response)):
                    yield line
        finally:
            await self.io.release(response)

    async def _with_retries(
        self,
        operation: Operation,
        arguments: Mapping[str, Any],
        attempt: Callable[[EncodedRequest], Awaitable[Value]],
    ) -> Value:
        # It is encoded once, so that every attempt has the same idempotency key.
        request = encode_request(operation, arguments)
        max_retries = 0 if isinstance(request.body, Upload) else self.options.max_retries
        for retries in range(max_retries):
            try:
                return await attempt(request)
            except (TurnlogError, TurnlogConnectionError) as error:
                if not may_retry(error, repeatable=operation.repeatable):
                    raise
                delay = delay_seconds(error, retries)
            await self.io.sleep(delay)
        return await attempt(request)

    async def _open(self, request: EncodedRequest) -> httpx.Response:
        """Returns a response that is the operation's answer, with its body still to be read."""
        url, api_key = self.options.url, self.options.api_key
        with self._naming_failures(request.body):
            response = await self.io.send(
                request.body,
                method=request.method,
                url=url + request.target,
                headers={**request.headers, **({"authorization": f"Bearer {api_key}"} if api_key else {})},
                timeout=self.options.timeout_for(is_long=request.is_long),
            )
        media_type = response.headers.get("content-type", "")
        if response.is_success and media_type.startswith(request.headers["accept"]):
            return response
        if media_type.startswith("application/problem+json"):
            raise error_of(url, response, await self._read(response))
        await self.io.release(response)
        raise error_of(url, response, "")

    async def _read(self, response: httpx.Response) -> str:
        try:
            with self._naming_failures():
                return b"".join([chunk async for chunk in self.io.read(response)]).decode(errors="replace")
        finally:
            await self.io.release(response)

    @contextmanager
    def _naming_failures(self, body: object = None) -> Iterator[None]:
        try:
            yield
        except httpx.InvalidURL as error:
            raise invalid_field("url", f"an id or a field of the query is too long ({error}).") from error
        except httpx.RequestError as error:
            if isinstance(body, Upload) and body.failure is error:
                raise
            raise network_failure(self.options.url, error) from error
