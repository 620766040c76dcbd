"""The session: what the runner reads and saves, and the prompt of each call to a wrapped model."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from agents import Model, ModelProvider, MultiProvider, RunContextWrapper, SessionSettings
from agents.items import TResponseInputItem
from typing_extensions import Unpack

from turnlog._adapters.conversation import NO_REPLY, ReplyDetails, StoredConversation, ignoring
from turnlog._adapters.options import PromptOptions, checked_options, default_client
from turnlog._adapters.shapes import Message, calls_of, open_call_ids, role_of, text_of
from turnlog._client import AsyncTurnlog
from turnlog._errors import invalid_field
from turnlog.openai_agents._input_check import InputCheck
from turnlog.openai_agents._items import (
    FORMAT,
    finish_of,
    history_of,
    is_compaction,
    plain_items,
    stored_items,
    with_compaction_first,
)
from turnlog.openai_agents._run_progress import RunProgress
from turnlog.openai_agents._wrap_model import ModelCall, OnReply, WrappedProvider, wrap_model

# The runner passes its run's context to a session whose four methods all take `wrapper`. An app passes none.
Run = RunContextWrapper[Any] | None

# How many turns back a resumed run's calls are looked for, since the chat may go on while an approval waits.
MAX_TURNS_SINCE_CALL = 100


class TurnlogSession:
    """A `Session` that keeps every item, and gives each run as much history as fits the budget.

    With `wrap_provider` or `wrap_model`, the budget covers the whole prompt of every call to the model.
    A session serves one run at a time.

    Args:
        conversation_id: The first run creates the conversation.
        turnlog: Default: a client for `TURNLOG_URL` and `TURNLOG_API_KEY`.
        user_id: The conversation's owner.
        user_memory: Whether to share memories with the user's other conversations.
        options: `budget` and the other options of a prompt.
    """

    session_settings: SessionSettings | None = None

    def __init__(
        self,
        conversation_id: str,
        *,
        turnlog: AsyncTurnlog | None = None,
        user_id: str | None = None,
        user_memory: bool | None = None,
        **options: Unpack[PromptOptions],
    ) -> None:
        if turnlog is not None and not isinstance(turnlog, AsyncTurnlog):
            raise invalid_field("turnlog", "must be an AsyncTurnlog, also for Runner.run_sync.")
        self.session_id = conversation_id
        self._turnlog = turnlog or default_client(AsyncTurnlog)
        self._conversation = StoredConversation(
            self._turnlog._transport, conversation_id, user_id, user_memory, checked_options(options)
        )
        self._wraps_models = False
        self._progress: RunProgress | None = None
        self._next_reply = NO_REPLY
        self._run: Run = None
        self._input_check = InputCheck()

    async def get_items(self, limit: int | None = None, *, wrapper: Run = None) -> list[TResponseInputItem]:
        """The fitted history. With a limit, the newest items as they are stored."""
        items = await self._read(limit)
        if wrapper is not None:
            self._enter(wrapper)
            # It gets copies, since a filter may change the runner's items in place.
            self._input_check = InputCheck(plain_items(items), is_limited=limit is not None)
        return cast(list[TResponseInputItem], items)

    async def _read(self, limit: int | None) -> list[Message]:
        if limit is not None:
            stored = (await self._conversation.last_turns(limit, FORMAT)).messages
            return [found.message for found in stored][-limit:]

        await self._conversation.apply_user_memory()
        # A wrapped model never sees this prompt, so a receipt for it would mislead an audit.
        prompt = await self._conversation.prompt(FORMAT, record=False if self._wraps_models else None)
        if not self._wraps_models:
            self._next_reply = ReplyDetails(receipt_id=prompt.receipt.receipt_id)
        return history_of(prompt)

    async def add_items(self, items: list[TResponseInputItem], *, wrapper: Run = None) -> None:
        """Stores the items. The input of a failed run that is tried again is stored once."""
        saved = self._storable(items)
        if not saved:
            return
        self._enter(wrapper)
        is_input = role_of(saved[0]) in ("system", "user")
        progress = RunProgress() if is_input else await self._current_progress(saved)
        added = progress.unstored(saved)
        roles = [role_of(item) for item in added]
        # A run's input may quote replies before its question, and no prompt of ours produced those.
        has_reply = "assistant" in roles and roles[-1] != "user"
        reply = replace(self._next_reply, finish=finish_of(added)) if has_reply else NO_REPLY
        # Input that comes in the middle of a run is no retry, even if it repeats the question.
        if is_input and not (wrapper is not None and self._input_check.has_steps):
            await self._conversation.add_input(added, FORMAT, reply)
        else:
            await self._conversation.append(added, FORMAT, reply)
        progress.note_saved(saved)
        if wrapper is not None:
            self._input_check.note_saved(plain_items(items), is_input=is_input)
        self._progress = progress
        if progress.has_ended:
            self._next_reply = NO_REPLY

    async def pop_item(self, *, wrapper: Run = None) -> TResponseInputItem | None:
        """Retracts the newest item. It stays in the log until you redact or delete it."""
        recent = await self._conversation.last_turns(2, FORMAT)
        if not recent.messages:
            return None
        last = recent.messages[-1]
        # A message that was stored in another format can be several items, and they go together.
        kept = [found for found in recent.messages if found.message_id != last.message_id]
        await self._conversation.retract_after(kept, recent)
        self._progress = None
        return cast(TResponseInputItem, last.message)

    async def clear_session(self, *, wrapper: Run = None) -> None:
        """Retracts every turn. They stay in the log until you redact or delete them."""
        with ignoring("not_found"):
            await self._conversation.chat.rewind(to_turn=0)
        self._progress = None

    async def fork(
        self, fork_id: str, *, to_turn: int | None = None, to_message_id: str | None = None
    ) -> "TurnlogSession":
        """Copies the conversation up to a point, and gives a session with the same options for the copy."""
        source = self._conversation
        await source.chat.fork_conversation(fork_id=fork_id, to_turn=to_turn, to_message_id=to_message_id)
        return TurnlogSession(
            fork_id,
            turnlog=self._turnlog,
            user_id=source.user_id,
            user_memory=source.user_memory,
            **source.options,
        )

    def wrap_provider(self, provider: ModelProvider | None = None) -> ModelProvider:
        """For a `RunConfig`'s `model_provider`. It serves the agents that give their model by name."""
        self._wraps_models = True
        return WrappedProvider(provider or MultiProvider(), self.wrap_model)

    def wrap_model(self, model: Model, name: str | None = None) -> Model:
        """For an agent that has a `Model` object. `name` selects the token counter, if the model has none."""
        self._wraps_models = True
        own_name = getattr(model, "model", None)
        return wrap_model(
            model, functools.partial(self._prepare, own_name if isinstance(own_name, str) else name)
        )

    async def _prepare(self, model: str | None, call: ModelCall) -> tuple[ModelCall, OnReply | None]:
        """The runner has saved all that came before this call, so the prompt comes from Turnlog alone."""
        if call.others.get("previous_response_id") or call.others.get("conversation_id"):
            raise invalid_field("previous_response_id", "OpenAI's server must not keep the history too.")
        given = [{"role": "user", "content": call.input}] if isinstance(call.input, str) else call.input
        items = stored_items(given)
        progress = await self._current_progress()
        if progress.is_inside_tool(items):
            return call, None
        if progress.has_ended and items and role_of(items[-1]) == "user":
            raise invalid_field("session", "a wrapped model serves only runs that are given its session.")
        self._input_check.verify(plain_items(given))
        progress.note_own_call()

        instructions = await self._instructions_of(call)
        prompt = await self._conversation.prompt(
            FORMAT,
            instructions=instructions,
            tools=call.definitions() or None,
            model=model,
            store=call.model_settings.store,
        )
        fitted = prompt.messages
        if role_of(fitted[0]) == "system" and text_of(fitted[0]) == instructions:
            fitted = fitted[1:]
        else:
            instructions = None

        async def on_reply(output: list[TResponseInputItem], reasoning_tokens: int) -> None:
            reply = self._storable(output)
            details = ReplyDetails(
                prompt.receipt.receipt_id, model, finish_of(reply), reasoning_tokens or None
            )
            calls = [item for item in reply if calls_of(item)]
            handoff_names = {handoff.tool_name for handoff in call.handoffs}
            tool_calls = [item for item in calls if item.get("name") not in handoff_names]
            if calls and tool_calls == calls:
                # It is stored before its tools run, so that it survives a crash and can be redacted.
                await self._conversation.append(reply, FORMAT, details)
                progress.note_stored_early(reply)
                return
            # Any other reply waits for the runner, since a guardrail or a handoff's filter may still drop it.
            self._next_reply = details
            if calls:
                progress.note_handoff(tool_calls, items)

        return call.with_prompt(instructions, with_compaction_first(fitted)), on_reply

    async def _instructions_of(self, call: ModelCall) -> str | None:
        """A call's instructions replace the conversation's, which a run's input may have brought."""
        if not call.system_instructions:
            return None
        texts = dict.fromkeys([call.system_instructions, await self._conversation.instructions()])
        return "\n\n".join(filter(None, texts))

    def _enter(self, run: Run) -> None:
        """What is known of another run may be out of date, since other sessions write too."""
        if run is not None and run is not self._run:
            self._run, self._progress, self._input_check = run, None, InputCheck()

    async def _current_progress(self, saved: Sequence[Message] = ()) -> RunProgress:
        """That of the turn in which a wrapped model stored the calls of `saved`, or else of the latest."""
        if self._progress is None:
            calls = {call_id for item in saved for call_id in calls_of(item)} if self._wraps_models else set()
            recent = await self._conversation.last_turns(MAX_TURNS_SINCE_CALL if calls else 1)
            turns = [[found.message for found in turn.messages] for turn in recent.turns]
            waiting = [turn for turn in turns if calls & open_call_ids(turn)]
            self._progress = RunProgress.resumed((waiting or turns or [[]])[-1])
        return self._progress

    def _storable(self, items: list[TResponseInputItem]) -> list[Message]:
        """Wrapped models need no compaction item: Turnlog has all that it stands for, and can redact that."""
        return [item for item in stored_items(items) if not (self._wraps_models and is_compaction(item))]
