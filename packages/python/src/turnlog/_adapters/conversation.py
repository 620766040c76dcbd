"""A stored conversation, as an adapter reads and writes it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from turnlog._adapters.options import PromptOptions
from turnlog._adapters.repeats import count_already_stored, unstored_system_messages
from turnlog._adapters.shapes import Message, role_of
from turnlog._client import AsyncConversationHandle
from turnlog._errors import TurnlogError, invalid_field
from turnlog._http.transport import Transport
from turnlog._last_turns import LastTurns, last_turns
from turnlog._types import OMIT
from turnlog.models import Prompt, StoredMessage
from turnlog.params import Finish, Format


@dataclass(frozen=True)
class ReplyDetails:
    receipt_id: str | None = None
    model: str | None = None
    finish: Finish | None = None
    reasoning_tokens: int | None = None
    source_id: str | None = None


NO_REPLY = ReplyDetails()


@contextmanager
def ignoring(code: str) -> Iterator[None]:
    try:
        yield
    except TurnlogError as error:
        if error.code != code:
            raise


class StoredConversation:
    """Its methods are coroutines. Over a blocking client's transport, run them with `run_blocking`."""

    def __init__(
        self,
        transport: Transport,
        conversation_id: str,
        user_id: str | None,
        user_memory: bool | None,
        options: PromptOptions,
    ) -> None:
        self._transport = transport
        self.chat = AsyncConversationHandle(transport, conversation_id)
        self.user_id = user_id
        self.user_memory = user_memory
        self.options = options

    async def last_turns(self, count: int, format: Format | None = None) -> LastTurns:
        """A conversation that does not exist has none, at revision 0."""
        with ignoring("not_found"):
            return await last_turns(self._transport, self.chat.conversation_id, count, format)
        return LastTurns([], 0)

    async def instructions(self) -> str:
        """The system messages that opened the conversation."""
        with ignoring("not_found"):
            return (await self.chat.get_conversation()).instructions or ""
        return ""

    async def apply_user_memory(self) -> None:
        """Runs before each run's first read or write, since the conversation may have been deleted."""
        if self.user_memory is None:
            return
        owner = None
        with ignoring("not_found"):
            owner = (await self.chat.get_conversation()).user_id
        # Unlike an append, a PUT would hand another user's conversation over, with all that they said in it.
        if owner and self.user_id and owner != self.user_id:
            raise invalid_field("user_id", "the conversation belongs to another user.")
        if self.user_memory and not (owner or self.user_id):
            raise invalid_field(
                "user_id", "is required with user_memory, unless the conversation has a user."
            )
        await self.chat.put_conversation(
            user_id=self.user_id or OMIT, settings={"user_memory": self.user_memory}
        )

    async def add_input(
        self,
        messages: Sequence[Message],
        format: Format,
        reply: ReplyDetails = NO_REPLY,
        source_ids: Sequence[str] = (),
    ) -> None:
        """Appends those of `messages` that a failed attempt has not stored already."""
        await self.apply_user_memory()
        questions = sum(role_of(message) == "user" for message in messages)
        recent = await self.last_turns(max(1, questions))
        kept = recent.messages
        while kept and kept[-1].finish == "error":
            kept.pop()
        count = count_already_stored(kept, messages)
        if count and len(kept) < len(recent.messages):
            # This is a retry, so the reply that broke off is retracted.
            await self.retract_after(kept, recent)
        places = list(range(count, len(messages)))
        if any(role_of(message) == "system" for message in messages[:count]):
            # A system message before a question is stored in the turn before that question's.
            around = (await self.last_turns(questions + 1)).messages
            rules = unstored_system_messages(around, await self.instructions(), messages[:count])
            places = [messages.index(rule) for rule in rules] + places
        added_ids = [source_ids[place] for place in places if source_ids]
        await self.append([messages[place] for place in places], format, reply, source_ids=added_ids)

    async def append(
        self,
        messages: Sequence[Message],
        format: Format,
        reply: ReplyDetails = NO_REPLY,
        expected_history_revision: int | None = None,
        source_ids: Sequence[str] = (),
    ) -> None:
        if not messages:
            return
        await self.chat.append_messages(
            messages=messages,
            format=format,
            user_id=self.user_id,
            receipt_id=reply.receipt_id,
            model=reply.model,
            finish=reply.finish,
            reasoning_tokens=reply.reasoning_tokens,
            source_ids=[reply.source_id] * len(messages) if reply.source_id else source_ids or None,
            expected_history_revision=expected_history_revision,
        )

    async def retract_after(self, kept: Sequence[StoredMessage], read: LastTurns) -> None:
        """Of the messages in `read`, keeps only `kept`, its first ones. Fails if the history has changed."""
        await self.chat.rewind(
            to_message_id=kept[-1].message_id if kept else None,
            to_turn=None if kept else read.turns[0].turn - 1,
            expected_history_revision=read.history_revision,
        )

    async def prompt(self, format: Format, **of_call: Any) -> Prompt:
        """`of_call` has fields of `build_context`. An option that the app set comes before them."""
        chosen = {name: value for name, value in self.options.items() if value is not None}
        fields: dict[str, Any] = {**of_call, **chosen}
        with ignoring("not_found"):
            return await self.chat.build_context(format=format, **fields)
        await self.chat.put_conversation(user_id=self.user_id or OMIT)
        return await self.chat.build_context(format=format, **fields)
