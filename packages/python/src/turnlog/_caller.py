"""What the clients and their conversation handles have in common, beside their generated methods."""

import copy

from typing_extensions import Self

from turnlog._http.transport import Transport


class Caller:
    _transport: Transport

    @property
    def url(self) -> str:
        """The server's address."""
        return self._transport.options.url

    def with_options(self, *, timeout: float | None = None, max_retries: int | None = None) -> Self:
        """A copy with other options, on the same connections.

        A timeout that is given here also applies to uploads and to calls with `wait`.
        """
        changed = copy.copy(self)
        changed._transport = self._transport.with_options(timeout, max_retries)
        return changed

    def __repr__(self) -> str:
        return f"{type(self).__name__}(url={self.url!r})"


class ConversationCaller(Caller):
    def __init__(self, transport: Transport, conversation_id: str) -> None:
        self._transport = transport
        self.conversation_id = conversation_id

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.conversation_id!r}, url={self.url!r})"
