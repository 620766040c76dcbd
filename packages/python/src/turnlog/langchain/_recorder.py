"""Records one step of an agent: what is new in its state, then the model's reply."""

import uuid
from collections.abc import Sequence
from typing import cast

from langchain_core.messages import AIMessage, BaseMessage

from turnlog._adapters.conversation import ReplyDetails, StoredConversation, ignoring
from turnlog._adapters.repeats import END_OF_RUN, is_copy
from turnlog._adapters.shapes import Message, calls_of, open_call_ids
from turnlog._last_turns import LastTurns
from turnlog.langchain._reply import has_changed, is_marked, source_id_of
from turnlog.langchain._state import (
    LastReply,
    call_ids,
    is_output,
    last_index,
    start_of_turn,
    without_settled_results,
)
from turnlog.langchain._target_model import TargetModel
from turnlog.models import StoredMessage
from turnlog.params import Finish

# How often a reply is tried while other writers keep changing a history that is resent.
MAX_ATTEMPTS = 5
# An older thread is stored in parts of this many messages, since it may be too large for one request.
PART_SIZE = 200


class Recorder:
    """Each message is stored with its LangChain id as `source_id`, which ties the state to its turn."""

    def __init__(
        self,
        conversation: StoredConversation,
        target: TargetModel,
        messages: Sequence[BaseMessage],
        *,
        earlier_input_id: str | None,
        last_reply: LastReply,
        resends_history: bool,
    ) -> None:
        self.conversation = conversation
        self.target = target
        self.messages = messages
        self._earlier_input_id = earlier_input_id
        self._last_reply = last_reply
        self._resends_history = resends_history
        self._history_revision = 0

    async def record_state(self, discarded_source_id: str | None = None, *, ends_run: bool = False) -> None:
        if not self.messages:
            return
        if self._resends_history:
            return await self._resend()

        latest = await self.conversation.last_turns(1)
        if discarded_source_id:
            await self._retract(latest, discarded_source_id)
            latest = await self.conversation.last_turns(1)
        if self._is_older_thread(latest):
            return await self._store_older_thread()

        removed_id = self._removed_reply_id()
        if _last_with_source(latest, removed_id):
            await self._retract(latest, removed_id)
            # What took its place may be an earlier draft, which has a mark but was retracted too.
            unstored = list(self.messages[last_index(self.messages, self._precedes_last_reply) + 1 :])
        else:
            unstored = await self._unstored(latest)
        added = self._without_earlier_input(unstored)
        if not added:
            return
        written, source_ids = self._with_source_ids(added)
        if ends_run and added[-1].type == "tool":
            source_ids[-1] = END_OF_RUN
        if is_output(added[0]):
            await self.conversation.append(written, self.target.format, source_ids=source_ids)
        else:
            await self.conversation.add_input(written, self.target.format, source_ids=source_ids)

    async def record_reply(self, reply: AIMessage, details: ReplyDetails) -> None:
        written, format = self.target.write([reply]), self.target.format
        if not self._resends_history or not self.messages:
            return await self.conversation.append(written, format, details)

        # If its question was edited or answered meanwhile, the reply is left to the next resend.
        question = self.target.write(self.messages[-1:])[-1]
        revision = self._history_revision
        for _ in range(MAX_ATTEMPTS):
            with ignoring("revision_conflict"):
                return await self.conversation.append(written, format, details, revision)
            latest = await self.conversation.last_turns(1)
            if not latest.messages or not is_copy(latest.messages[-1], question):
                return
            revision = latest.history_revision

    async def _resend(self) -> None:
        """The state is the whole history, so whatever is stored after its end is retracted."""
        await self.conversation.apply_user_memory()
        resent = await self.conversation.chat.resend_messages(
            messages=self.target.write(self.messages),
            format=self.target.format,
            user_id=self.conversation.user_id,
            regenerate=True,
        )
        self._history_revision = resent.history_revision

    def _with_source_ids(self, messages: Sequence[BaseMessage]) -> tuple[list[Message], list[str]]:
        written: list[Message] = []
        source_ids: list[str] = []
        for message in messages:
            items = self.target.write_one(message)
            written += items
            source_ids += [source_id_of(message) or str(uuid.uuid4())] * len(items)
        return written, source_ids

    def _removed_reply_id(self) -> str | None:
        """If what it followed is gone too, the state was trimmed, and the reply stands."""
        source_id = self._last_reply.get("source_id")
        is_kept = any(source_id_of(message) == source_id for message in self.messages)
        return source_id if not is_kept and any(map(self._precedes_last_reply, self.messages)) else None

    def _precedes_last_reply(self, message: BaseMessage) -> bool:
        return message.id is not None and message.id == self._last_reply.get("previous_id")

    def _is_older_thread(self, latest: LastTurns) -> bool:
        """Whether it has turns from before Turnlog. Marks with no conversation mean that it was deleted."""
        is_new = latest.history_revision == 0
        return is_new and start_of_turn(self.messages) > 0 and not any(map(self._is_marked, self.messages))

    async def _store_older_thread(self) -> None:
        await self.conversation.apply_user_memory()
        # Trimming may have left results without their calls, and Turnlog refuses those.
        written = self.target.write(without_settled_results(self.messages, set()))
        for start in range(0, len(written), PART_SIZE):
            await self.conversation.append(written[start : start + PART_SIZE], self.target.format)

    def _is_marked(self, message: BaseMessage) -> bool:
        return is_marked(message, self.conversation.chat.conversation_id)

    async def _unstored(self, latest: LastTurns) -> list[BaseMessage]:
        messages = self.messages
        stored = [found.message for found in latest.messages]
        source_ids = {found.source_id for found in latest.messages if found.source_id}
        stored_calls = {call_id for message in stored for call_id in calls_of(message)}
        open_calls = open_call_ids(stored)

        def is_in_latest_turn(message: BaseMessage) -> bool:
            # An app may ask again with the same question object, so only a reply's id counts.
            has_stored_id = message.type == "ai" and source_id_of(message) in source_ids
            return has_stored_id or not stored_calls.isdisjoint(call_ids(message))

        def is_stored(message: BaseMessage) -> bool:
            return (
                self._is_marked(message) or is_in_latest_turn(message) or self._precedes_last_reply(message)
            )

        start = start_of_turn(messages)
        index = last_index(messages, is_stored)
        is_current = index >= 0 and source_id_of(messages[index]) in source_ids
        # A reply of an older stored turn tells where to go on only if no other reply follows it.
        last_reply = last_index(messages, lambda message: message.type == "ai")
        if index < 0 or (not is_current and index < min(start, last_reply)):
            return [*without_settled_results(self._results_before(start), open_calls), *messages[start:]]

        reply, after = messages[index], list(messages[index + 1 :])
        if (index >= start or is_current) and isinstance(reply, AIMessage):
            if not is_in_latest_turn(reply):
                # Another writer has begun a later turn. A result still joins the turn of its call.
                return after
            if await self._amend(latest, reply):
                open_calls = set(filter(None, call_ids(reply)))
        return without_settled_results(after, open_calls)

    def _results_before(self, start: int) -> list[BaseMessage]:
        """A middleware can end a run past `after_agent`, which leaves that run's last results unstored."""
        earlier = self.messages[:start]
        return [message for message in earlier[start_of_turn(earlier) :] if message.type == "tool"]

    def _without_earlier_input(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        """A checkpointer keeps a failed run's input. That run stored it, and it may be erased by now."""
        earlier_id = self._earlier_input_id
        end = last_index(messages, lambda message: earlier_id is not None and message.id == earlier_id)
        return [message for index, message in enumerate(messages) if index > end or is_output(message)]

    async def _amend(self, latest: LastTurns, reply: AIMessage) -> bool:
        """Stores a reply anew that a reviewer or a middleware has changed, while it is the last message."""
        copy = _last_with_source(latest, source_id_of(reply))
        # A redacted reply differs from the state's too, and storing that would bring its text back.
        if not copy or any(found.masked for found in copy):
            return False
        if not has_changed(reply, [found.message for found in copy]):
            return False
        await self._retract(latest, source_id_of(reply))
        last = copy[-1]
        details = ReplyDetails(
            last.receipt_id, last.model, cast(Finish | None, last.finish), source_id=last.source_id
        )
        await self.conversation.append(self.target.write([reply]), self.target.format, details)
        return True

    async def _retract(self, latest: LastTurns, source_id: str | None) -> None:
        if copy := _last_with_source(latest, source_id):
            await self.conversation.retract_after(latest.messages[: -len(copy)], latest)


def _last_with_source(latest: LastTurns, source_id: str | None) -> list[StoredMessage]:
    """The stored messages of that reply, if nothing is stored after them."""
    if source_id is None or not latest.messages or latest.messages[-1].source_id != source_id:
        return []
    return [found for found in latest.messages if found.source_id == source_id]
