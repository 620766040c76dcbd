"""Follows a stream of events across broken connections and restarts of the server."""

import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

from turnlog._errors import TurnlogConnectionError, TurnlogError
from turnlog._http.decode import EventReader
from turnlog._http.retry import delay_seconds, may_retry
from turnlog._http.transport import Transport
from turnlog._operation import Operation

# With the backoff, about half a minute: enough for a server to restart.
MAX_RECONNECTS = 12
# A connection that lasted this long was healthy, even if nothing happened on it.
HEALTHY_SECONDS = 10
# Between events the server sends only heartbeats, and a shorter timeout could fall between two of them.
MIN_SILENCE_SECONDS = 60


async def follow(
    transport: Transport, operation: Operation, arguments: Mapping[str, Any]
) -> AsyncGenerator[str, None]:
    """Each event's data, once and in order."""
    transport = transport.with_options(timeout=max(transport.options.timeout, MIN_SILENCE_SECONDS))
    has_started = False
    failures = 0
    while True:
        events = EventReader()
        first_line_at = None
        try:
            async with aclosing(transport.lines(operation, arguments)) as lines:
                async for line in lines:
                    has_started = True
                    first_line_at = first_line_at or time.monotonic()
                    if (data := events.read(line)) is not None:
                        failures = 0
                        yield data
            if arguments.get("live") is False:
                return
            url = transport.options.url
            raise TurnlogConnectionError("interrupted", f"Turnlog at {url} closed the stream of events.")
        except (TurnlogError, TurnlogConnectionError) as error:
            if first_line_at and time.monotonic() - first_line_at > HEALTHY_SECONDS:
                failures = 0
            if not has_started or failures >= MAX_RECONNECTS or not may_retry(error, repeatable=True):
                raise
            delay = delay_seconds(error, failures)
        await transport.io.sleep(delay)
        failures += 1
        transport = transport.with_options(max_retries=0)
        if events.last_id is not None:
            arguments = {**arguments, "from_revision": int(events.last_id) + 1}
