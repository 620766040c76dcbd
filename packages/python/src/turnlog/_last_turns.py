"""Reads the end of a conversation."""

from dataclasses import dataclass

from turnlog._generated.async_methods import AsyncConversationMethods
from turnlog._http.transport import Transport
from turnlog.models import StoredMessage, Turn
from turnlog.params import Format

MAX_PAGE_SIZE = 1000


@dataclass(frozen=True)
class LastTurns:
    turns: list[Turn]
    """Oldest first."""
    history_revision: int
    """When the newest of them was read."""

    @property
    def messages(self) -> list[StoredMessage]:
        return [message for turn in self.turns for message in turn.messages]


async def last_turns(
    transport: Transport, conversation_id: str, count: int, format: Format | None
) -> LastTurns:
    chat = AsyncConversationMethods(transport, conversation_id)
    limit = max(1, min(count, MAX_PAGE_SIZE))
    first = page = await chat.list_turns(format=format, newest_first=True, limit=limit)
    turns = list(page.turns)
    while len(turns) < count and page.next_cursor is not None:
        page = await chat.list_turns(format=format, newest_first=True, limit=limit, cursor=page.next_cursor)
        turns += page.turns
    return LastTurns(turns[: max(0, count)][::-1], first.history_revision)
