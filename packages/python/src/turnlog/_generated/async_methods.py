# Generated from the OpenAPI document by packages/python/scripts/generate.py. Do not edit.
"""The methods of `AsyncTurnlog` and `AsyncConversationHandle`."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Sequence
from datetime import datetime
from typing import Any, Literal

from turnlog import _calls, models, params
from turnlog._caller import Caller, ConversationCaller
from turnlog._types import OMIT, AsyncLines, JsonObject, Omit


class AsyncMethods(Caller):
    async def put_conversation(
        self,
        conversation_id: str,
        *,
        user_id: str | Omit | None = OMIT,
        metadata: JsonObject | Omit | None = OMIT,
        instructions: str | Omit | None = OMIT,
        settings: params.SettingsPatch | Omit | None = OMIT,
    ) -> models.Conversation:
        """Create a conversation, or change its user, metadata, instructions or settings.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "put_conversation",
            models.Conversation,
            {
                "conversation_id": conversation_id,
                "user_id": user_id,
                "metadata": metadata,
                "instructions": instructions,
                "settings": settings,
            },
        )

    async def get_conversation(
        self, conversation_id: str, *, at_revision: int | None = None, at: str | datetime | None = None
    ) -> models.Conversation:
        """Read a conversation.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "get_conversation",
            models.Conversation,
            {"conversation_id": conversation_id, "at_revision": at_revision, "at": at},
        )

    async def delete_conversation(self, conversation_id: str) -> models.DeleteConversationResponse:
        """Erase a conversation.

        Needs the scope `erase`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "delete_conversation",
            models.DeleteConversationResponse,
            {"conversation_id": conversation_id},
        )

    async def update_metadata(self, conversation_id: str, *, metadata: JsonObject) -> models.Conversation:
        """Change some fields of a conversation's metadata, and keep the others.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            metadata: Each field replaces the stored one of its name, and `null` removes it.
        """
        return await _calls.call(
            self._transport,
            "update_metadata",
            models.Conversation,
            {"conversation_id": conversation_id, "metadata": metadata},
        )

    async def fork_conversation(
        self,
        conversation_id: str,
        *,
        fork_id: str,
        to_turn: int | None = None,
        to_message_id: str | None = None,
    ) -> models.Conversation:
        """Copy the history up to a point into a new conversation; it also needs the scope `read`.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            fork_id: The id of the new conversation.
            to_turn: The last turn to copy. Default: the latest.
            to_message_id: The last message to copy.
        """
        return await _calls.call(
            self._transport,
            "fork_conversation",
            models.Conversation,
            {
                "conversation_id": conversation_id,
                "fork_id": fork_id,
                "to_turn": to_turn,
                "to_message_id": to_message_id,
            },
        )

    async def list_conversations(
        self,
        *,
        user_id: str | None = None,
        order_by: Literal["created", "last_message"] | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListConversationsResponse:
        """List conversations, newest first; `since` and `until` bound their last change.

        Needs the scope `read`.

        Args:
            user_id: The user who owns the conversation.
            order_by: Default: `created`.
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_conversations",
            models.ListConversationsResponse,
            {
                "user_id": user_id,
                "order_by": order_by,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_conversations(
        self,
        *,
        user_id: str | None = None,
        order_by: Literal["created", "last_message"] | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Conversation, None]:
        """All conversations of `list_conversations`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            user_id: The user who owns the conversation.
            order_by: Default: `created`.
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_conversations",
            models.ListConversationsResponse,
            lambda page: page.conversations,
            {
                "user_id": user_id,
                "order_by": order_by,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
            },
        )

    async def get_conversations(self, *, conversation_ids: Sequence[str]) -> models.GetConversationsResponse:
        """Read several conversations, leaving out those that do not exist.

        Needs the scope `read`.
        """
        return await _calls.call(
            self._transport,
            "get_conversations",
            models.GetConversationsResponse,
            {"conversation_ids": conversation_ids},
        )

    async def get_settings(self) -> models.Settings:
        """Read the tenant's default settings.

        Needs the scope `read`.
        """
        return await _calls.call(self._transport, "get_settings", models.Settings, {})

    async def put_settings(
        self,
        *,
        budget: int | Omit | None = OMIT,
        strategy: params.Strategy | Omit | None = OMIT,
        keep_turns: int | Omit | None = OMIT,
        model: str | Omit | None = OMIT,
        tokenizer: Literal["o200k", "cl100k"] | Omit | None = OMIT,
        auto_summarize: bool | Omit | None = OMIT,
        leaf_tokens: int | Omit | None = OMIT,
        leaf_turns: int | Omit | None = OMIT,
        roll_up_inputs: int | Omit | None = OMIT,
        summary_tokens: int | Omit | None = OMIT,
        prose_tokens: int | Omit | None = OMIT,
        recall_tokens: int | Omit | None = OMIT,
        user_memory: bool | Omit | None = OMIT,
        memory_tokens: int | Omit | None = OMIT,
        retention: params.Retention | Omit | None = OMIT,
    ) -> models.Settings:
        """Change the tenant's default settings.

        Needs the scope `admin`.
        """
        return await _calls.call(
            self._transport,
            "put_settings",
            models.Settings,
            {
                "budget": budget,
                "strategy": strategy,
                "keep_turns": keep_turns,
                "model": model,
                "tokenizer": tokenizer,
                "auto_summarize": auto_summarize,
                "leaf_tokens": leaf_tokens,
                "leaf_turns": leaf_turns,
                "roll_up_inputs": roll_up_inputs,
                "summary_tokens": summary_tokens,
                "prose_tokens": prose_tokens,
                "recall_tokens": recall_tokens,
                "user_memory": user_memory,
                "memory_tokens": memory_tokens,
                "retention": retention,
            },
        )

    async def append_messages(
        self,
        conversation_id: str,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        user_id: str | None = None,
        receipt_id: str | None = None,
        model: str | None = None,
        finish: params.Finish | None = None,
        source_ids: Sequence[str] | None = None,
        reasoning_tokens: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Appended:
        """Append messages.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            format: The format of the messages. Default: `openai`.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            user_id: The user who owns the conversation.
            receipt_id: The prompt that produced this reply.
            model: The model that wrote this reply.
            finish: How the last reply ended. Default: `complete`.
            source_ids: Each message's id in the system that it came from, such as that of a provider's
                response.
            reasoning_tokens: From the reply's usage. Prompts count them for Responses reasoning that
                holds only an id.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "append_messages",
            models.Appended,
            {
                "conversation_id": conversation_id,
                "messages": messages,
                "format": format,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "user_id": user_id,
                "receipt_id": receipt_id,
                "model": model,
                "finish": finish,
                "source_ids": source_ids,
                "reasoning_tokens": reasoning_tokens,
                "idempotency_key": idempotency_key,
            },
        )

    async def resend_messages(
        self,
        conversation_id: str,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        user_id: str | None = None,
        receipt_id: str | None = None,
        model: str | None = None,
        finish: params.Finish | None = None,
        regenerate: bool | None = None,
    ) -> models.Appended:
        """Send the whole history; only the difference is recorded.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            format: The format of the messages. Default: `openai`.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            user_id: The user who owns the conversation.
            receipt_id: The prompt that produced this reply.
            model: The model that wrote this reply.
            finish: How the last reply ended. Default: `complete`.
            regenerate: The history ends with these messages, so all that is stored after them is
                retracted.
        """
        return await _calls.call(
            self._transport,
            "resend_messages",
            models.Appended,
            {
                "conversation_id": conversation_id,
                "messages": messages,
                "format": format,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "user_id": user_id,
                "receipt_id": receipt_id,
                "model": model,
                "finish": finish,
                "regenerate": regenerate,
            },
        )

    async def list_turns(
        self,
        conversation_id: str,
        *,
        from_: int | None = None,
        to: int | None = None,
        format: params.Format | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
        plain: bool | None = None,
        edits: bool | None = None,
        ui_copies: bool | None = None,
        from_message_id: str | None = None,
        to_message_id: str | None = None,
        max_messages: int | None = None,
    ) -> models.ListTurnsResponse:
        """Read turns; without `format`, each message is as it was sent.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            format: The format of the messages. Default: `openai`.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
            plain: Add each message's plain text, as search reads it.
            edits: Add `editedAtRevision` to each turn that was edited.
            ui_copies: Add the AI SDK's UI messages that are saved beside each turn's own.
            from_message_id: Of each turn, only the messages from this one on.
            to_message_id: Of each turn, only the messages up to and including this one.
            max_messages: Of each turn, at most so many messages.
        """
        return await _calls.call(
            self._transport,
            "list_turns",
            models.ListTurnsResponse,
            {
                "conversation_id": conversation_id,
                "from_": from_,
                "to": to,
                "format": format,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
                "plain": plain,
                "edits": edits,
                "ui_copies": ui_copies,
                "from_message_id": from_message_id,
                "to_message_id": to_message_id,
                "max_messages": max_messages,
            },
        )

    def iter_turns(
        self,
        conversation_id: str,
        *,
        from_: int | None = None,
        to: int | None = None,
        format: params.Format | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
        plain: bool | None = None,
        edits: bool | None = None,
        ui_copies: bool | None = None,
        from_message_id: str | None = None,
        to_message_id: str | None = None,
        max_messages: int | None = None,
    ) -> AsyncGenerator[models.Turn, None]:
        """All turns of `list_turns`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            format: The format of the messages. Default: `openai`.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
            plain: Add each message's plain text, as search reads it.
            edits: Add `editedAtRevision` to each turn that was edited.
            ui_copies: Add the AI SDK's UI messages that are saved beside each turn's own.
            from_message_id: Of each turn, only the messages from this one on.
            to_message_id: Of each turn, only the messages up to and including this one.
            max_messages: Of each turn, at most so many messages.
        """
        return _calls.paged(
            self._transport,
            "list_turns",
            models.ListTurnsResponse,
            lambda page: page.turns,
            {
                "conversation_id": conversation_id,
                "from_": from_,
                "to": to,
                "format": format,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
                "plain": plain,
                "edits": edits,
                "ui_copies": ui_copies,
                "from_message_id": from_message_id,
                "to_message_id": to_message_id,
                "max_messages": max_messages,
            },
        )

    async def edit_turn(
        self,
        conversation_id: str,
        turn: int,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        formats: Sequence[params.Format] | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        finish: params.Finish | None = None,
        source_ids: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Changed:
        """Record a new version of a turn; later turns stay.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            format: The format of the messages. Default: `openai`.
            formats: In place of `format`, one for each message.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            finish: How the last reply ended. Default: `complete`.
            source_ids: Each message's id in the system that it came from, such as that of a provider's
                response.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "edit_turn",
            models.Changed,
            {
                "conversation_id": conversation_id,
                "turn": turn,
                "messages": messages,
                "format": format,
                "formats": formats,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "finish": finish,
                "source_ids": source_ids,
                "idempotency_key": idempotency_key,
            },
        )

    async def rewind(
        self,
        conversation_id: str,
        *,
        to_turn: int | None = None,
        to_message_id: str | None = None,
        expected_history_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Changed:
        """Retract everything after a turn or a message.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "rewind",
            models.Changed,
            {
                "conversation_id": conversation_id,
                "to_turn": to_turn,
                "to_message_id": to_message_id,
                "expected_history_revision": expected_history_revision,
                "idempotency_key": idempotency_key,
            },
        )

    def import_conversations(
        self, *, lines: AsyncLines
    ) -> AsyncGenerator[models.ImportConversationsResponse, None]:
        """Import histories in bulk, one conversation a line; importing one again adds nothing. Nothing is
        sent until you iterate over the result.

        Needs the scope `write`.

        Args:
            lines: Objects or JSON texts. Anything but a list or a tuple is sent as it is read.
        """
        return _calls.stream(
            self._transport, "import_conversations", models.ImportConversationsResponse, {"lines": lines}
        )

    async def list_ui_messages(
        self,
        conversation_id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> models.ListUiMessagesResponse:
        """Read the history as the AI SDK's UI messages; `limit` counts turns.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return await _calls.call(
            self._transport,
            "list_ui_messages",
            models.ListUiMessagesResponse,
            {
                "conversation_id": conversation_id,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    def iter_ui_messages(
        self,
        conversation_id: str,
        *,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> AsyncGenerator[models.ShownMessage, None]:
        """All messages of `list_ui_messages`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return _calls.paged(
            self._transport,
            "list_ui_messages",
            models.ListUiMessagesResponse,
            lambda page: page.messages,
            {
                "conversation_id": conversation_id,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    async def save_ui_reply(
        self, conversation_id: str, *, message: JsonObject, receipt_id: str
    ) -> models.SaveUiReplyResponse:
        """Save how a UI shows a reply that is stored; no message changes.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            message: A `UIMessage` of the Vercel AI SDK.
            receipt_id: The prompt that produced the last step of the reply.
        """
        return await _calls.call(
            self._transport,
            "save_ui_reply",
            models.SaveUiReplyResponse,
            {"conversation_id": conversation_id, "message": message, "receipt_id": receipt_id},
        )

    async def build_context(
        self,
        conversation_id: str,
        *,
        budget: int | None = None,
        strategy: params.Strategy | None = None,
        keep_turns: int | None = None,
        query: str | None = None,
        recall_tokens: int | None = None,
        format: params.Format | None = None,
        model: str | None = None,
        tools: Sequence[Any] | None = None,
        instructions: str | None = None,
        documents: Sequence[params.Document] | None = None,
        append: params.Append | None = None,
        record: bool | None = None,
        cache_breakpoints: bool | None = None,
        store: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Prompt:
        """Get the next prompt, fitted to a budget; `append` also needs the scope `write`.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            budget: Input tokens. Required unless the settings hold one.
            keep_turns: How many recent turns stay verbatim.
            query: Turns recall on.
            recall_tokens: The most tokens that recall may use. It never gets over 90% of the room.
            format: The format of the messages. Default: `openai`.
            model: Selects the token counter.
            tools: Tool definitions in the request's `format`.
            instructions: Replaces the stored ones for this request.
            append: Applied first.
            record: Whether to keep the receipt. Default: true.
            cache_breakpoints: Mark the stable prefix for Anthropic's cache.
            store: With false, as in a Responses request, reasoning that holds only an id is left out.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "build_context",
            models.Prompt,
            {
                "conversation_id": conversation_id,
                "budget": budget,
                "strategy": strategy,
                "keep_turns": keep_turns,
                "query": query,
                "recall_tokens": recall_tokens,
                "format": format,
                "model": model,
                "tools": tools,
                "instructions": instructions,
                "documents": documents,
                "append": append,
                "record": record,
                "cache_breakpoints": cache_breakpoints,
                "store": store,
                "idempotency_key": idempotency_key,
            },
        )

    async def preview_prompt(
        self,
        conversation_id: str,
        *,
        budget: int | None = None,
        strategy: params.Strategy | None = None,
        pin: str | None = None,
    ) -> models.PreviewPromptResponse:
        """Preview the next prompt; with the scope `audit`, from the last recorded prompt's request.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            budget: Input tokens that the prompt may use.
            pin: Build it as if this text were pinned too.
        """
        return await _calls.call(
            self._transport,
            "preview_prompt",
            models.PreviewPromptResponse,
            {"conversation_id": conversation_id, "budget": budget, "strategy": strategy, "pin": pin},
        )

    async def list_receipts(
        self,
        conversation_id: str,
        *,
        summary_id: str | None = None,
        summary_revision: int | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> models.ListReceiptsResponse:
        """List recorded prompts, by time or by a summary that they carried.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return await _calls.call(
            self._transport,
            "list_receipts",
            models.ListReceiptsResponse,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "summary_revision": summary_revision,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    def iter_receipts(
        self,
        conversation_id: str,
        *,
        summary_id: str | None = None,
        summary_revision: int | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> AsyncGenerator[models.Receipt, None]:
        """All receipts of `list_receipts`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return _calls.paged(
            self._transport,
            "list_receipts",
            models.ListReceiptsResponse,
            lambda page: page.receipts,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "summary_revision": summary_revision,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    async def get_receipt(self, conversation_id: str, receipt_id: str) -> models.GetReceiptResponse:
        """Replay a recorded prompt.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "get_receipt",
            models.GetReceiptResponse,
            {"conversation_id": conversation_id, "receipt_id": receipt_id},
        )

    async def list_pins(
        self,
        conversation_id: str,
        *,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListPinsResponse:
        """List the pins.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_pins",
            models.ListPinsResponse,
            {
                "conversation_id": conversation_id,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_pins(
        self,
        conversation_id: str,
        *,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Pin, None]:
        """All pins of `list_pins`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_pins",
            models.ListPinsResponse,
            lambda page: page.pins,
            {
                "conversation_id": conversation_id,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    async def add_pin(
        self,
        conversation_id: str,
        *,
        text: str,
        source_turn: int | None = None,
        expected_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Pin:
        """Pin a text to every prompt.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            expected_revision: Refuse with `revision_conflict` if the pins or the earlier history have
                changed since this `revision`. New turns do not count.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "add_pin",
            models.Pin,
            {
                "conversation_id": conversation_id,
                "text": text,
                "source_turn": source_turn,
                "expected_revision": expected_revision,
                "idempotency_key": idempotency_key,
            },
        )

    async def remove_pin(
        self, conversation_id: str, pin_id: str, *, idempotency_key: str | None = None
    ) -> models.RemovePinResponse:
        """Remove a pin.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "remove_pin",
            models.RemovePinResponse,
            {"conversation_id": conversation_id, "pin_id": pin_id, "idempotency_key": idempotency_key},
        )

    async def search_conversation(
        self,
        conversation_id: str,
        *,
        query: str,
        limit: int | None = None,
        highlight: bool | None = None,
        include_copies: bool | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
    ) -> models.SearchConversationResponse:
        """Search one conversation.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 10.
            highlight: Add `matchedWords` to each hit.
            include_copies: Also find a question that equals the query. By default it is taken for the
                source of the query.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "search_conversation",
            models.SearchConversationResponse,
            {
                "conversation_id": conversation_id,
                "query": query,
                "limit": limit,
                "highlight": highlight,
                "include_copies": include_copies,
                "at_revision": at_revision,
                "at": at,
            },
        )

    async def search_user(
        self,
        user_id: str,
        *,
        query: str,
        limit: int | None = None,
        highlight: bool | None = None,
        include_copies: bool | None = None,
    ) -> models.SearchUserResponse:
        """Search all of one user's conversations.

        Needs the scope `read`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 10.
            highlight: Add `matchedWords` to each hit.
            include_copies: Also find a question that equals the query. By default it is taken for the
                source of the query.
        """
        return await _calls.call(
            self._transport,
            "search_user",
            models.SearchUserResponse,
            {
                "user_id": user_id,
                "query": query,
                "limit": limit,
                "highlight": highlight,
                "include_copies": include_copies,
            },
        )

    async def compact(self, conversation_id: str, *, wait: bool | None = None) -> models.CompactResponse:
        """Do the background work that is due; `wait` answers when it is done or keeps failing.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "compact",
            models.CompactResponse,
            {"conversation_id": conversation_id, "wait": wait},
        )

    async def list_summaries(
        self,
        conversation_id: str,
        *,
        status: Literal["valid", "invalid"] | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListSummariesResponse:
        """List summaries, each after those that it was built on.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_summaries",
            models.ListSummariesResponse,
            {
                "conversation_id": conversation_id,
                "status": status,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_summaries(
        self,
        conversation_id: str,
        *,
        status: Literal["valid", "invalid"] | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Summary, None]:
        """All summaries of `list_summaries`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_summaries",
            models.ListSummariesResponse,
            lambda page: page.summaries,
            {
                "conversation_id": conversation_id,
                "status": status,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    async def publish_summary(
        self,
        conversation_id: str,
        *,
        first_turn: int,
        last_turn: int,
        source_history_revision: int,
        text: str,
        summarizer_version: str,
        inputs: Sequence[params.SummaryRef] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Summary:
        """Publish a summary of your own.

        Needs the scope `write`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            source_history_revision: The `historyRevision` at which the turns were read.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "publish_summary",
            models.Summary,
            {
                "conversation_id": conversation_id,
                "first_turn": first_turn,
                "last_turn": last_turn,
                "source_history_revision": source_history_revision,
                "text": text,
                "summarizer_version": summarizer_version,
                "inputs": inputs,
                "idempotency_key": idempotency_key,
            },
        )

    async def get_summary(
        self,
        conversation_id: str,
        summary_id: str,
        *,
        at_revision: int | None = None,
        at: str | datetime | None = None,
    ) -> models.GetSummaryResponse:
        """Read a summary with all its revisions.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "get_summary",
            models.GetSummaryResponse,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "at_revision": at_revision,
                "at": at,
            },
        )

    async def invalidate_summary(
        self,
        conversation_id: str,
        summary_id: str,
        *,
        reason: str,
        expected_summary_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.InvalidateSummaryResponse:
        """Keep a summary and its dependents out of prompts until they are rebuilt.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            reason: Why, for the audit trail.
            expected_summary_revision: Refuse with `revision_conflict` if the summary is at another
                revision, or a command or a repair has invalidated it already.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "invalidate_summary",
            models.InvalidateSummaryResponse,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "expected_summary_revision": expected_summary_revision,
                "idempotency_key": idempotency_key,
            },
        )

    async def upgrade_summaries(
        self, conversation_id: str, *, wait: bool | None = None
    ) -> models.UpgradeSummariesResponse:
        """Rebuild every summary that another version of the summarizer made.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "upgrade_summaries",
            models.UpgradeSummariesResponse,
            {"conversation_id": conversation_id, "wait": wait},
        )

    async def list_summarizers(self, *, count_use: bool | None = None) -> models.ListSummarizersResponse:
        """Read the prompt, model and settings behind each `summarizerVersion`.

        Needs the scope `read`.

        Args:
            count_use: Fill `inUse`.
        """
        return await _calls.call(
            self._transport, "list_summarizers", models.ListSummarizersResponse, {"count_use": count_use}
        )

    async def repair_summary(
        self,
        conversation_id: str,
        summary_id: str,
        *,
        reason: str,
        must_include: Sequence[str] | None = None,
        must_not_include: Sequence[str] | None = None,
        text: str | None = None,
        keep_checks: bool | None = None,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Rebuild a summary from its source turns, then all that was built on it.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            reason: Why, for the audit trail.
            must_include: Verbatim quotes from the source turns.
            must_not_include: Phrases that the repaired summary must not hold, in any letter case.
            text: Your own replacement, checked like any other.
            keep_checks: Whether the checks of this summary's earlier repairs, failed ones too, still
                apply. Default: true.
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "repair_summary",
            models.Repair,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "must_include": must_include,
                "must_not_include": must_not_include,
                "text": text,
                "keep_checks": keep_checks,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def rebuild_summary(
        self,
        conversation_id: str,
        summary_id: str,
        *,
        reason: str,
        must_include: Sequence[str] | None = None,
        must_not_include: Sequence[str] | None = None,
        text: str | None = None,
        keep_checks: bool | None = None,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Rebuild only this summary; its dependents stay invalid.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            reason: Why, for the audit trail.
            must_include: Verbatim quotes from the source turns.
            must_not_include: Phrases that the repaired summary must not hold, in any letter case.
            text: Your own replacement, checked like any other.
            keep_checks: Whether the checks of this summary's earlier repairs, failed ones too, still
                apply. Default: true.
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "rebuild_summary",
            models.Repair,
            {
                "conversation_id": conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "must_include": must_include,
                "must_not_include": must_not_include,
                "text": text,
                "keep_checks": keep_checks,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def retry_repair(
        self,
        conversation_id: str,
        repair_id: str,
        *,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Take up a failed repair where it stopped, as a new repair with the same checks.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "retry_repair",
            models.Repair,
            {
                "conversation_id": conversation_id,
                "repair_id": repair_id,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def list_repairs(
        self, conversation_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListRepairsResponse:
        """List repairs.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_repairs",
            models.ListRepairsResponse,
            {"conversation_id": conversation_id, "limit": limit, "cursor": cursor},
        )

    def iter_repairs(
        self, conversation_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Repair, None]:
        """All repairs of `list_repairs`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_repairs",
            models.ListRepairsResponse,
            lambda page: page.repairs,
            {"conversation_id": conversation_id, "limit": limit, "cursor": cursor},
        )

    async def get_repair(self, conversation_id: str, repair_id: str) -> models.Repair:
        """Read a repair.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "get_repair",
            models.Repair,
            {"conversation_id": conversation_id, "repair_id": repair_id},
        )

    async def list_cases(
        self, conversation_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListCasesResponse:
        """List the regression cases that repairs have left.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_cases",
            models.ListCasesResponse,
            {"conversation_id": conversation_id, "limit": limit, "cursor": cursor},
        )

    def iter_cases(
        self, conversation_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Case, None]:
        """All cases of `list_cases`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_cases",
            models.ListCasesResponse,
            lambda page: page.cases,
            {"conversation_id": conversation_id, "limit": limit, "cursor": cursor},
        )

    async def run_cases(self, conversation_id: str) -> models.RunCasesResponse:
        """Run the cases against the configured summarizer, unaided; nothing is published.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport, "run_cases", models.RunCasesResponse, {"conversation_id": conversation_id}
        )

    async def retire_case(self, conversation_id: str, repair_id: str) -> models.RetireCaseResponse:
        """Retire a repair's checks.

        Needs the scope `repair`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport,
            "retire_case",
            models.RetireCaseResponse,
            {"conversation_id": conversation_id, "repair_id": repair_id},
        )

    async def drift(self, conversation_id: str) -> models.DriftResponse:
        """List the constraints that summaries have lost, each at the summary where the loss began.

        Needs the scope `read`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return await _calls.call(
            self._transport, "drift", models.DriftResponse, {"conversation_id": conversation_id}
        )

    async def explain(
        self, conversation_id: str, *, text: str, budget: int | None = None
    ) -> models.ExplainResponse:
        """Say where a phrase was said and why it is not in the prompt.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            budget: Default: as in the last recorded prompt.
        """
        return await _calls.call(
            self._transport,
            "explain",
            models.ExplainResponse,
            {"conversation_id": conversation_id, "text": text, "budget": budget},
        )

    async def start_sweep(
        self,
        *,
        summarizer_version: str | None = None,
        text: str | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        action: Literal["report", "invalidate", "rebuild"],
        reason: str,
        include_replaced: bool | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Sweep:
        """Find the tenant's summaries that pass every given filter, and report, invalidate or rebuild them.

        Needs the scope `repair`.

        Args:
            text: In any letter case and spacing. It needs the scope `read` too.
            since: Written at this ISO 8601 time or later. Without an offset it is UTC.
            until: Written at this time or earlier.
            reason: Why, for the audit trail.
            include_replaced: For a report: also the revisions that were replaced.
            wait: Answer when the sweep has ended, or after 15 minutes.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "start_sweep",
            models.Sweep,
            {
                "summarizer_version": summarizer_version,
                "text": text,
                "since": since,
                "until": until,
                "action": action,
                "reason": reason,
                "include_replaced": include_replaced,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def list_sweeps(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListSweepsResponse:
        """List sweeps, newest first.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport, "list_sweeps", models.ListSweepsResponse, {"limit": limit, "cursor": cursor}
        )

    def iter_sweeps(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Sweep, None]:
        """All sweeps of `list_sweeps`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_sweeps",
            models.ListSweepsResponse,
            lambda page: page.sweeps,
            {"limit": limit, "cursor": cursor},
        )

    async def get_sweep(self, sweep_id: str, *, wait: bool | None = None) -> models.Sweep:
        """Read the progress of a sweep.

        Needs the scope `read`.

        Args:
            wait: Answer when the sweep has ended, or after 15 minutes.
        """
        return await _calls.call(
            self._transport, "get_sweep", models.Sweep, {"sweep_id": sweep_id, "wait": wait}
        )

    async def list_findings(
        self, sweep_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListFindingsResponse:
        """List what a sweep has found, by conversation.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_findings",
            models.ListFindingsResponse,
            {"sweep_id": sweep_id, "limit": limit, "cursor": cursor},
        )

    def iter_findings(
        self, sweep_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Finding, None]:
        """All findings of `list_findings`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_findings",
            models.ListFindingsResponse,
            lambda page: page.findings,
            {"sweep_id": sweep_id, "limit": limit, "cursor": cursor},
        )

    async def cancel_sweep(self, sweep_id: str) -> models.Sweep:
        """Stop a sweep; what it has changed stays changed.

        Needs the scope `repair`.
        """
        return await _calls.call(self._transport, "cancel_sweep", models.Sweep, {"sweep_id": sweep_id})

    async def list_memories(
        self,
        user_id: str,
        *,
        status: Literal["current", "superseded"] | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListMemoriesResponse:
        """List what is remembered of a user, newest first.

        Needs the scope `read`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_memories",
            models.ListMemoriesResponse,
            {"user_id": user_id, "status": status, "limit": limit, "cursor": cursor},
        )

    def iter_memories(
        self,
        user_id: str,
        *,
        status: Literal["current", "superseded"] | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Memory, None]:
        """All memories of `list_memories`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_memories",
            models.ListMemoriesResponse,
            lambda page: page.memories,
            {"user_id": user_id, "status": status, "limit": limit, "cursor": cursor},
        )

    async def add_memory(
        self,
        user_id: str,
        *,
        text: str,
        supersedes: str | None = None,
        conversation_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> models.Memory:
        """Assert a memory, or with `supersedes` correct one.

        Needs the scope `write`.

        Args:
            user_id: The user who owns the conversation.
            supersedes: The `memoryId` of the memory that it corrects.
            conversation_id: Where the user said `text`, word for word. The memory then quotes that
                message, and goes when it does.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "add_memory",
            models.Memory,
            {
                "user_id": user_id,
                "text": text,
                "supersedes": supersedes,
                "conversation_id": conversation_id,
                "idempotency_key": idempotency_key,
            },
        )

    async def forget_memory(
        self, user_id: str, memory_id: str, *, idempotency_key: str | None = None
    ) -> models.ForgetMemoryResponse:
        """Forget a memory; its source message stays.

        Needs the scope `write`.

        Args:
            user_id: The user who owns the conversation.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "forget_memory",
            models.ForgetMemoryResponse,
            {"user_id": user_id, "memory_id": memory_id, "idempotency_key": idempotency_key},
        )

    async def list_memory_receipts(
        self, user_id: str, memory_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListMemoryReceiptsResponse:
        """List the recorded prompts that carried a memory.

        Needs the scope `audit`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_memory_receipts",
            models.ListMemoryReceiptsResponse,
            {"user_id": user_id, "memory_id": memory_id, "limit": limit, "cursor": cursor},
        )

    def iter_memory_receipts(
        self, user_id: str, memory_id: str, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.MemoryReceipt, None]:
        """All receipts of `list_memory_receipts`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_memory_receipts",
            models.ListMemoryReceiptsResponse,
            lambda page: page.receipts,
            {"user_id": user_id, "memory_id": memory_id, "limit": limit, "cursor": cursor},
        )

    async def redact_user(
        self, user_id: str, *, text: str, reason: str, loose: bool | None = None
    ) -> models.RedactUserResponse:
        """Erase a text in all of one user's conversations and memories.

        Needs the scope `erase`.

        Args:
            user_id: The user who owns the conversation.
            reason: Why, for the audit trail.
            loose: Match the text whatever its case, Unicode form, spaces and dashes.
        """
        return await _calls.call(
            self._transport,
            "redact_user",
            models.RedactUserResponse,
            {"user_id": user_id, "text": text, "reason": reason, "loose": loose},
        )

    def export_memories(self, user_id: str) -> AsyncGenerator[dict[str, Any], None]:
        """Export the log of the memories that were asserted and forgotten, as an archive. Nothing is sent
        until you iterate over the result.

        Needs the scope `audit`.

        Args:
            user_id: The user who owns the conversation.
        """
        return _calls.stream(self._transport, "export_memories", dict, {"user_id": user_id})

    async def import_memories(self, user_id: str, *, lines: AsyncLines) -> models.Verdict:
        """Import such an archive whole, for the user that it was exported for.

        Needs the scope `admin`.

        Args:
            user_id: The user who owns the conversation.
            lines: Objects or JSON texts. Anything but a list or a tuple is sent as it is read.
        """
        return await _calls.call(
            self._transport, "import_memories", models.Verdict, {"user_id": user_id, "lines": lines}
        )

    async def list_events(
        self,
        conversation_id: str,
        *,
        from_revision: int | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListEventsResponse:
        """List the events.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_events",
            models.ListEventsResponse,
            {
                "conversation_id": conversation_id,
                "from_revision": from_revision,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_events(
        self,
        conversation_id: str,
        *,
        from_revision: int | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Event, None]:
        """All events of `list_events`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_events",
            models.ListEventsResponse,
            lambda page: page.events,
            {
                "conversation_id": conversation_id,
                "from_revision": from_revision,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def follow_events(
        self, conversation_id: str, *, from_revision: int | None = None, live: bool | None = None
    ) -> AsyncGenerator[models.Event, None]:
        """Stream the events, past and future; resumes after `Last-Event-ID`. Nothing is sent until you
        iterate over the result.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            from_revision: The first revision wanted.
            live: False ends at the present.
        """
        return _calls.stream(
            self._transport,
            "follow_events",
            models.Event,
            {"conversation_id": conversation_id, "from_revision": from_revision, "live": live},
        )

    async def verify(
        self, conversation_id: str, *, head_hash: str | None = None, receipts_head_hash: str | None = None
    ) -> models.Verdict:
        """Check the hash chains and the keys.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            head_hash: An earlier head that must still be in the chain.
        """
        return await _calls.call(
            self._transport,
            "verify",
            models.Verdict,
            {
                "conversation_id": conversation_id,
                "head_hash": head_hash,
                "receipts_head_hash": receipts_head_hash,
            },
        )

    def export_conversation(self, conversation_id: str) -> AsyncGenerator[dict[str, Any], None]:
        """Export the whole log as an archive that can be verified with no server. Nothing is sent until you
        iterate over the result.

        Needs the scope `audit`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
        """
        return _calls.stream(
            self._transport, "export_conversation", dict, {"conversation_id": conversation_id}
        )

    async def import_archive(self, conversation_id: str, *, lines: AsyncLines) -> models.Verdict:
        """Import an archive whole, under the id that it was exported with.

        Needs the scope `admin`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            lines: Objects or JSON texts. Anything but a list or a tuple is sent as it is read.
        """
        return await _calls.call(
            self._transport,
            "import_archive",
            models.Verdict,
            {"conversation_id": conversation_id, "lines": lines},
        )

    async def redact(
        self,
        conversation_id: str,
        *,
        reason: str,
        turns: Sequence[int] | None = None,
        text: str | None = None,
        loose: bool | None = None,
        expected_history_revision: int | None = None,
    ) -> models.RedactResponse:
        """Erase whole turns, or a text wherever it occurs.

        Needs the scope `erase`.

        Args:
            conversation_id: Chosen by the caller: any text, case-sensitive.
            reason: Why, for the audit trail.
            turns: Turn 0 is the instructions.
            loose: Match the text whatever its case, Unicode form, spaces and dashes.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
        """
        return await _calls.call(
            self._transport,
            "redact",
            models.RedactResponse,
            {
                "conversation_id": conversation_id,
                "reason": reason,
                "turns": turns,
                "text": text,
                "loose": loose,
                "expected_history_revision": expected_history_revision,
            },
        )

    async def delete_user(self, user_id: str) -> models.Erasure:
        """Erase all of one user's conversations and memories.

        Needs the scope `erase`.

        Args:
            user_id: The user who owns the conversation.
        """
        return await _calls.call(self._transport, "delete_user", models.Erasure, {"user_id": user_id})

    async def get_erasure(self, erasure_id: str) -> models.Erasure:
        """Read the progress of a user's erasure.

        Needs the scope `erase`.
        """
        return await _calls.call(self._transport, "get_erasure", models.Erasure, {"erasure_id": erasure_id})

    def list_erasures(self, *, since: str | datetime | None = None) -> AsyncGenerator[models.Erased, None]:
        """List the deletions and redactions, by id only, to apply them again after a restore. Nothing is
        sent until you iterate over the result.

        Needs the scope `erase`.

        Args:
            since: An ISO 8601 time. Without an offset it is UTC.
        """
        return _calls.stream(self._transport, "list_erasures", models.Erased, {"since": since})

    async def apply_erasures(self, *, lines: AsyncLines) -> models.ApplyErasuresResponse:
        """Apply a list of erasures to a restored store; a masked message loses its whole turn.

        Needs the scope `erase`.

        Args:
            lines: Objects or JSON texts. Anything but a list or a tuple is sent as it is read.
        """
        return await _calls.call(
            self._transport, "apply_erasures", models.ApplyErasuresResponse, {"lines": lines}
        )

    async def export_user(
        self, user_id: str, *, limit: int | None = None, cursor: str | None = None, split: bool | None = None
    ) -> models.ExportUserResponse:
        """Export all that is held about one user, a page of conversations at a time.

        Needs the scope `audit`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            split: Give a conversation of over 8 MiB in several entries.
        """
        return await _calls.call(
            self._transport,
            "export_user",
            models.ExportUserResponse,
            {"user_id": user_id, "limit": limit, "cursor": cursor, "split": split},
        )

    def iter_export_user(
        self, user_id: str, *, limit: int | None = None, cursor: str | None = None, split: bool | None = None
    ) -> AsyncGenerator[models.ExportedConversation, None]:
        """All conversations of `export_user`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            user_id: The user who owns the conversation.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            split: Give a conversation of over 8 MiB in several entries.
        """
        return _calls.paged(
            self._transport,
            "export_user",
            models.ExportUserResponse,
            lambda page: page.conversations,
            {"user_id": user_id, "limit": limit, "cursor": cursor, "split": split},
        )

    async def list_tenant_events(
        self, *, from_revision: int | None = None, limit: int | None = None, cursor: str | None = None
    ) -> models.ListTenantEventsResponse:
        """List the tenant's failures, repairs, erasures and sweeps.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_tenant_events",
            models.ListTenantEventsResponse,
            {"from_revision": from_revision, "limit": limit, "cursor": cursor},
        )

    def iter_tenant_events(
        self, *, from_revision: int | None = None, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.TenantEvent, None]:
        """All events of `list_tenant_events`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_tenant_events",
            models.ListTenantEventsResponse,
            lambda page: page.events,
            {"from_revision": from_revision, "limit": limit, "cursor": cursor},
        )

    def follow_tenant_events(
        self, *, from_revision: int | None = None, live: bool | None = None
    ) -> AsyncGenerator[models.TenantEvent, None]:
        """Stream the tenant's failures, repairs, erasures and sweeps; resumes after `Last-Event-ID`. Nothing
        is sent until you iterate over the result.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            live: False ends at the present.
        """
        return _calls.stream(
            self._transport,
            "follow_tenant_events",
            models.TenantEvent,
            {"from_revision": from_revision, "live": live},
        )

    async def list_usage(
        self,
        *,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListUsageResponse:
        """Count summarizer calls and prompts by UTC day and model, from the day of `since` to that of
        `until`.

        Needs the scope `read`.

        Args:
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_usage",
            models.ListUsageResponse,
            {"since": since, "until": until, "limit": limit, "cursor": cursor},
        )

    def iter_usage(
        self,
        *,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.DailyUsage, None]:
        """All usage of `list_usage`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_usage",
            models.ListUsageResponse,
            lambda page: page.usage,
            {"since": since, "until": until, "limit": limit, "cursor": cursor},
        )

    async def list_failing_conversations(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListFailingConversationsResponse:
        """List the conversations whose summarizing is failing, newest first.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_failing_conversations",
            models.ListFailingConversationsResponse,
            {"limit": limit, "cursor": cursor},
        )

    def iter_failing_conversations(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.FailingConversation, None]:
        """All conversations of `list_failing_conversations`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_failing_conversations",
            models.ListFailingConversationsResponse,
            lambda page: page.conversations,
            {"limit": limit, "cursor": cursor},
        )

    async def resolve_stream(self, stream: str) -> models.Conversation:
        """Read the conversation that a `stream` in the server's log stands for.

        Needs the scope `read`.

        Args:
            stream: The random name by which the server's log refers to a conversation.
        """
        return await _calls.call(self._transport, "resolve_stream", models.Conversation, {"stream": stream})

    async def get_caller(self) -> models.Caller:
        """Get the caller's own tenant and scopes.

        Needs no scope.
        """
        return await _calls.call(self._transport, "get_caller", models.Caller, {})

    async def create_key(
        self,
        *,
        scopes: Sequence[Literal["read", "write", "repair", "audit", "erase", "admin"]],
        tenant: str | None = None,
        name: str | None = None,
        requests_per_minute: int | None = None,
        expires_at: str | datetime | None = None,
    ) -> models.CreateKeyResponse:
        """Make an API key; from the first one on, every call needs a key.

        Needs the scope `admin`.

        Args:
            scopes: No scope implies another.
            tenant: Default: the caller's. Only the `default` tenant may name another.
            name: What the key is for.
            requests_per_minute: Overrides the server's rate limit. Only the `default` tenant may set it.
            expires_at: The ISO 8601 time from which the key is refused. Without an offset it is UTC.
        """
        return await _calls.call(
            self._transport,
            "create_key",
            models.CreateKeyResponse,
            {
                "scopes": scopes,
                "tenant": tenant,
                "name": name,
                "requests_per_minute": requests_per_minute,
                "expires_at": expires_at,
            },
        )

    async def list_keys(
        self, *, tenant: str | None = None, limit: int | None = None, cursor: str | None = None
    ) -> models.ListKeysResponse:
        """List the tenant's keys, revoked ones too; the `default` tenant sees those of all tenants.

        Needs the scope `admin`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_keys",
            models.ListKeysResponse,
            {"tenant": tenant, "limit": limit, "cursor": cursor},
        )

    def iter_keys(
        self, *, tenant: str | None = None, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Key, None]:
        """All keys of `list_keys`, fetched in pages of `limit` as they are needed.

        Needs the scope `admin`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_keys",
            models.ListKeysResponse,
            lambda page: page.keys,
            {"tenant": tenant, "limit": limit, "cursor": cursor},
        )

    async def revoke_key(self, key_id: str) -> models.Key:
        """Revoke a key for good.

        Needs the scope `admin`.
        """
        return await _calls.call(self._transport, "revoke_key", models.Key, {"key_id": key_id})


class AsyncConversationMethods(ConversationCaller):
    async def put_conversation(
        self,
        *,
        user_id: str | Omit | None = OMIT,
        metadata: JsonObject | Omit | None = OMIT,
        instructions: str | Omit | None = OMIT,
        settings: params.SettingsPatch | Omit | None = OMIT,
    ) -> models.Conversation:
        """Create a conversation, or change its user, metadata, instructions or settings.

        Needs the scope `write`.
        """
        return await _calls.call(
            self._transport,
            "put_conversation",
            models.Conversation,
            {
                "conversation_id": self.conversation_id,
                "user_id": user_id,
                "metadata": metadata,
                "instructions": instructions,
                "settings": settings,
            },
        )

    async def get_conversation(
        self, *, at_revision: int | None = None, at: str | datetime | None = None
    ) -> models.Conversation:
        """Read a conversation.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "get_conversation",
            models.Conversation,
            {"conversation_id": self.conversation_id, "at_revision": at_revision, "at": at},
        )

    async def delete_conversation(self) -> models.DeleteConversationResponse:
        """Erase a conversation.

        Needs the scope `erase`.
        """
        return await _calls.call(
            self._transport,
            "delete_conversation",
            models.DeleteConversationResponse,
            {"conversation_id": self.conversation_id},
        )

    async def update_metadata(self, *, metadata: JsonObject) -> models.Conversation:
        """Change some fields of a conversation's metadata, and keep the others.

        Needs the scope `write`.

        Args:
            metadata: Each field replaces the stored one of its name, and `null` removes it.
        """
        return await _calls.call(
            self._transport,
            "update_metadata",
            models.Conversation,
            {"conversation_id": self.conversation_id, "metadata": metadata},
        )

    async def fork_conversation(
        self, *, fork_id: str, to_turn: int | None = None, to_message_id: str | None = None
    ) -> models.Conversation:
        """Copy the history up to a point into a new conversation; it also needs the scope `read`.

        Needs the scope `write`.

        Args:
            fork_id: The id of the new conversation.
            to_turn: The last turn to copy. Default: the latest.
            to_message_id: The last message to copy.
        """
        return await _calls.call(
            self._transport,
            "fork_conversation",
            models.Conversation,
            {
                "conversation_id": self.conversation_id,
                "fork_id": fork_id,
                "to_turn": to_turn,
                "to_message_id": to_message_id,
            },
        )

    async def append_messages(
        self,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        user_id: str | None = None,
        receipt_id: str | None = None,
        model: str | None = None,
        finish: params.Finish | None = None,
        source_ids: Sequence[str] | None = None,
        reasoning_tokens: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Appended:
        """Append messages.

        Needs the scope `write`.

        Args:
            format: The format of the messages. Default: `openai`.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            user_id: The user who owns the conversation.
            receipt_id: The prompt that produced this reply.
            model: The model that wrote this reply.
            finish: How the last reply ended. Default: `complete`.
            source_ids: Each message's id in the system that it came from, such as that of a provider's
                response.
            reasoning_tokens: From the reply's usage. Prompts count them for Responses reasoning that
                holds only an id.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "append_messages",
            models.Appended,
            {
                "conversation_id": self.conversation_id,
                "messages": messages,
                "format": format,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "user_id": user_id,
                "receipt_id": receipt_id,
                "model": model,
                "finish": finish,
                "source_ids": source_ids,
                "reasoning_tokens": reasoning_tokens,
                "idempotency_key": idempotency_key,
            },
        )

    async def resend_messages(
        self,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        user_id: str | None = None,
        receipt_id: str | None = None,
        model: str | None = None,
        finish: params.Finish | None = None,
        regenerate: bool | None = None,
    ) -> models.Appended:
        """Send the whole history; only the difference is recorded.

        Needs the scope `write`.

        Args:
            format: The format of the messages. Default: `openai`.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            user_id: The user who owns the conversation.
            receipt_id: The prompt that produced this reply.
            model: The model that wrote this reply.
            finish: How the last reply ended. Default: `complete`.
            regenerate: The history ends with these messages, so all that is stored after them is
                retracted.
        """
        return await _calls.call(
            self._transport,
            "resend_messages",
            models.Appended,
            {
                "conversation_id": self.conversation_id,
                "messages": messages,
                "format": format,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "user_id": user_id,
                "receipt_id": receipt_id,
                "model": model,
                "finish": finish,
                "regenerate": regenerate,
            },
        )

    async def list_turns(
        self,
        *,
        from_: int | None = None,
        to: int | None = None,
        format: params.Format | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
        plain: bool | None = None,
        edits: bool | None = None,
        ui_copies: bool | None = None,
        from_message_id: str | None = None,
        to_message_id: str | None = None,
        max_messages: int | None = None,
    ) -> models.ListTurnsResponse:
        """Read turns; without `format`, each message is as it was sent.

        Needs the scope `read`.

        Args:
            format: The format of the messages. Default: `openai`.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
            plain: Add each message's plain text, as search reads it.
            edits: Add `editedAtRevision` to each turn that was edited.
            ui_copies: Add the AI SDK's UI messages that are saved beside each turn's own.
            from_message_id: Of each turn, only the messages from this one on.
            to_message_id: Of each turn, only the messages up to and including this one.
            max_messages: Of each turn, at most so many messages.
        """
        return await _calls.call(
            self._transport,
            "list_turns",
            models.ListTurnsResponse,
            {
                "conversation_id": self.conversation_id,
                "from_": from_,
                "to": to,
                "format": format,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
                "plain": plain,
                "edits": edits,
                "ui_copies": ui_copies,
                "from_message_id": from_message_id,
                "to_message_id": to_message_id,
                "max_messages": max_messages,
            },
        )

    def iter_turns(
        self,
        *,
        from_: int | None = None,
        to: int | None = None,
        format: params.Format | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
        plain: bool | None = None,
        edits: bool | None = None,
        ui_copies: bool | None = None,
        from_message_id: str | None = None,
        to_message_id: str | None = None,
        max_messages: int | None = None,
    ) -> AsyncGenerator[models.Turn, None]:
        """All turns of `list_turns`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            format: The format of the messages. Default: `openai`.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
            plain: Add each message's plain text, as search reads it.
            edits: Add `editedAtRevision` to each turn that was edited.
            ui_copies: Add the AI SDK's UI messages that are saved beside each turn's own.
            from_message_id: Of each turn, only the messages from this one on.
            to_message_id: Of each turn, only the messages up to and including this one.
            max_messages: Of each turn, at most so many messages.
        """
        return _calls.paged(
            self._transport,
            "list_turns",
            models.ListTurnsResponse,
            lambda page: page.turns,
            {
                "conversation_id": self.conversation_id,
                "from_": from_,
                "to": to,
                "format": format,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
                "plain": plain,
                "edits": edits,
                "ui_copies": ui_copies,
                "from_message_id": from_message_id,
                "to_message_id": to_message_id,
                "max_messages": max_messages,
            },
        )

    async def edit_turn(
        self,
        turn: int,
        *,
        messages: Sequence[JsonObject],
        format: params.Format | None = None,
        formats: Sequence[params.Format] | None = None,
        expected_history_revision: int | None = None,
        sent_at: str | datetime | Sequence[str | datetime] | None = None,
        finish: params.Finish | None = None,
        source_ids: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Changed:
        """Record a new version of a turn; later turns stay.

        Needs the scope `write`.

        Args:
            format: The format of the messages. Default: `openai`.
            formats: In place of `format`, one for each message.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            sent_at: The caller's time, one for all messages or one for each. It never decides their
                order.
            finish: How the last reply ended. Default: `complete`.
            source_ids: Each message's id in the system that it came from, such as that of a provider's
                response.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "edit_turn",
            models.Changed,
            {
                "conversation_id": self.conversation_id,
                "turn": turn,
                "messages": messages,
                "format": format,
                "formats": formats,
                "expected_history_revision": expected_history_revision,
                "sent_at": sent_at,
                "finish": finish,
                "source_ids": source_ids,
                "idempotency_key": idempotency_key,
            },
        )

    async def rewind(
        self,
        *,
        to_turn: int | None = None,
        to_message_id: str | None = None,
        expected_history_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Changed:
        """Retract everything after a turn or a message.

        Needs the scope `write`.

        Args:
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "rewind",
            models.Changed,
            {
                "conversation_id": self.conversation_id,
                "to_turn": to_turn,
                "to_message_id": to_message_id,
                "expected_history_revision": expected_history_revision,
                "idempotency_key": idempotency_key,
            },
        )

    async def list_ui_messages(
        self, *, limit: int | None = None, cursor: str | None = None, newest_first: bool | None = None
    ) -> models.ListUiMessagesResponse:
        """Read the history as the AI SDK's UI messages; `limit` counts turns.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return await _calls.call(
            self._transport,
            "list_ui_messages",
            models.ListUiMessagesResponse,
            {
                "conversation_id": self.conversation_id,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    def iter_ui_messages(
        self, *, limit: int | None = None, cursor: str | None = None, newest_first: bool | None = None
    ) -> AsyncGenerator[models.ShownMessage, None]:
        """All messages of `list_ui_messages`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return _calls.paged(
            self._transport,
            "list_ui_messages",
            models.ListUiMessagesResponse,
            lambda page: page.messages,
            {
                "conversation_id": self.conversation_id,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    async def save_ui_reply(self, *, message: JsonObject, receipt_id: str) -> models.SaveUiReplyResponse:
        """Save how a UI shows a reply that is stored; no message changes.

        Needs the scope `write`.

        Args:
            message: A `UIMessage` of the Vercel AI SDK.
            receipt_id: The prompt that produced the last step of the reply.
        """
        return await _calls.call(
            self._transport,
            "save_ui_reply",
            models.SaveUiReplyResponse,
            {"conversation_id": self.conversation_id, "message": message, "receipt_id": receipt_id},
        )

    async def build_context(
        self,
        *,
        budget: int | None = None,
        strategy: params.Strategy | None = None,
        keep_turns: int | None = None,
        query: str | None = None,
        recall_tokens: int | None = None,
        format: params.Format | None = None,
        model: str | None = None,
        tools: Sequence[Any] | None = None,
        instructions: str | None = None,
        documents: Sequence[params.Document] | None = None,
        append: params.Append | None = None,
        record: bool | None = None,
        cache_breakpoints: bool | None = None,
        store: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Prompt:
        """Get the next prompt, fitted to a budget; `append` also needs the scope `write`.

        Needs the scope `read`.

        Args:
            budget: Input tokens. Required unless the settings hold one.
            keep_turns: How many recent turns stay verbatim.
            query: Turns recall on.
            recall_tokens: The most tokens that recall may use. It never gets over 90% of the room.
            format: The format of the messages. Default: `openai`.
            model: Selects the token counter.
            tools: Tool definitions in the request's `format`.
            instructions: Replaces the stored ones for this request.
            append: Applied first.
            record: Whether to keep the receipt. Default: true.
            cache_breakpoints: Mark the stable prefix for Anthropic's cache.
            store: With false, as in a Responses request, reasoning that holds only an id is left out.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "build_context",
            models.Prompt,
            {
                "conversation_id": self.conversation_id,
                "budget": budget,
                "strategy": strategy,
                "keep_turns": keep_turns,
                "query": query,
                "recall_tokens": recall_tokens,
                "format": format,
                "model": model,
                "tools": tools,
                "instructions": instructions,
                "documents": documents,
                "append": append,
                "record": record,
                "cache_breakpoints": cache_breakpoints,
                "store": store,
                "idempotency_key": idempotency_key,
            },
        )

    async def preview_prompt(
        self, *, budget: int | None = None, strategy: params.Strategy | None = None, pin: str | None = None
    ) -> models.PreviewPromptResponse:
        """Preview the next prompt; with the scope `audit`, from the last recorded prompt's request.

        Needs the scope `read`.

        Args:
            budget: Input tokens that the prompt may use.
            pin: Build it as if this text were pinned too.
        """
        return await _calls.call(
            self._transport,
            "preview_prompt",
            models.PreviewPromptResponse,
            {"conversation_id": self.conversation_id, "budget": budget, "strategy": strategy, "pin": pin},
        )

    async def list_receipts(
        self,
        *,
        summary_id: str | None = None,
        summary_revision: int | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> models.ListReceiptsResponse:
        """List recorded prompts, by time or by a summary that they carried.

        Needs the scope `audit`.

        Args:
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return await _calls.call(
            self._transport,
            "list_receipts",
            models.ListReceiptsResponse,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "summary_revision": summary_revision,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    def iter_receipts(
        self,
        *,
        summary_id: str | None = None,
        summary_revision: int | None = None,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
        newest_first: bool | None = None,
    ) -> AsyncGenerator[models.Receipt, None]:
        """All receipts of `list_receipts`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            since: An ISO 8601 time. Without an offset it is UTC.
            until: An ISO 8601 time. Without an offset it is UTC.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
            newest_first: Page from the end towards the start.
        """
        return _calls.paged(
            self._transport,
            "list_receipts",
            models.ListReceiptsResponse,
            lambda page: page.receipts,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "summary_revision": summary_revision,
                "since": since,
                "until": until,
                "limit": limit,
                "cursor": cursor,
                "newest_first": newest_first,
            },
        )

    async def get_receipt(self, receipt_id: str) -> models.GetReceiptResponse:
        """Replay a recorded prompt.

        Needs the scope `audit`.
        """
        return await _calls.call(
            self._transport,
            "get_receipt",
            models.GetReceiptResponse,
            {"conversation_id": self.conversation_id, "receipt_id": receipt_id},
        )

    async def list_pins(
        self,
        *,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListPinsResponse:
        """List the pins.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_pins",
            models.ListPinsResponse,
            {
                "conversation_id": self.conversation_id,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_pins(
        self,
        *,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Pin, None]:
        """All pins of `list_pins`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_pins",
            models.ListPinsResponse,
            lambda page: page.pins,
            {
                "conversation_id": self.conversation_id,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    async def add_pin(
        self,
        *,
        text: str,
        source_turn: int | None = None,
        expected_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.Pin:
        """Pin a text to every prompt.

        Needs the scope `write`.

        Args:
            expected_revision: Refuse with `revision_conflict` if the pins or the earlier history have
                changed since this `revision`. New turns do not count.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "add_pin",
            models.Pin,
            {
                "conversation_id": self.conversation_id,
                "text": text,
                "source_turn": source_turn,
                "expected_revision": expected_revision,
                "idempotency_key": idempotency_key,
            },
        )

    async def remove_pin(
        self, pin_id: str, *, idempotency_key: str | None = None
    ) -> models.RemovePinResponse:
        """Remove a pin.

        Needs the scope `write`.

        Args:
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "remove_pin",
            models.RemovePinResponse,
            {"conversation_id": self.conversation_id, "pin_id": pin_id, "idempotency_key": idempotency_key},
        )

    async def search_conversation(
        self,
        *,
        query: str,
        limit: int | None = None,
        highlight: bool | None = None,
        include_copies: bool | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
    ) -> models.SearchConversationResponse:
        """Search one conversation.

        Needs the scope `read`.

        Args:
            limit: Default: 10.
            highlight: Add `matchedWords` to each hit.
            include_copies: Also find a question that equals the query. By default it is taken for the
                source of the query.
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "search_conversation",
            models.SearchConversationResponse,
            {
                "conversation_id": self.conversation_id,
                "query": query,
                "limit": limit,
                "highlight": highlight,
                "include_copies": include_copies,
                "at_revision": at_revision,
                "at": at,
            },
        )

    async def compact(self, *, wait: bool | None = None) -> models.CompactResponse:
        """Do the background work that is due; `wait` answers when it is done or keeps failing.

        Needs the scope `write`.
        """
        return await _calls.call(
            self._transport,
            "compact",
            models.CompactResponse,
            {"conversation_id": self.conversation_id, "wait": wait},
        )

    async def list_summaries(
        self,
        *,
        status: Literal["valid", "invalid"] | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> models.ListSummariesResponse:
        """List summaries, each after those that it was built on.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_summaries",
            models.ListSummariesResponse,
            {
                "conversation_id": self.conversation_id,
                "status": status,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_summaries(
        self,
        *,
        status: Literal["valid", "invalid"] | None = None,
        at_revision: int | None = None,
        at: str | datetime | None = None,
        limit: int | None = None,
        cursor: str | None = None,
    ) -> AsyncGenerator[models.Summary, None]:
        """All summaries of `list_summaries`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_summaries",
            models.ListSummariesResponse,
            lambda page: page.summaries,
            {
                "conversation_id": self.conversation_id,
                "status": status,
                "at_revision": at_revision,
                "at": at,
                "limit": limit,
                "cursor": cursor,
            },
        )

    async def publish_summary(
        self,
        *,
        first_turn: int,
        last_turn: int,
        source_history_revision: int,
        text: str,
        summarizer_version: str,
        inputs: Sequence[params.SummaryRef] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Summary:
        """Publish a summary of your own.

        Needs the scope `write`.

        Args:
            source_history_revision: The `historyRevision` at which the turns were read.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "publish_summary",
            models.Summary,
            {
                "conversation_id": self.conversation_id,
                "first_turn": first_turn,
                "last_turn": last_turn,
                "source_history_revision": source_history_revision,
                "text": text,
                "summarizer_version": summarizer_version,
                "inputs": inputs,
                "idempotency_key": idempotency_key,
            },
        )

    async def get_summary(
        self, summary_id: str, *, at_revision: int | None = None, at: str | datetime | None = None
    ) -> models.GetSummaryResponse:
        """Read a summary with all its revisions.

        Needs the scope `read`.

        Args:
            at_revision: As it was at this `revision`.
            at: As it was at this time.
        """
        return await _calls.call(
            self._transport,
            "get_summary",
            models.GetSummaryResponse,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "at_revision": at_revision,
                "at": at,
            },
        )

    async def invalidate_summary(
        self,
        summary_id: str,
        *,
        reason: str,
        expected_summary_revision: int | None = None,
        idempotency_key: str | None = None,
    ) -> models.InvalidateSummaryResponse:
        """Keep a summary and its dependents out of prompts until they are rebuilt.

        Needs the scope `repair`.

        Args:
            reason: Why, for the audit trail.
            expected_summary_revision: Refuse with `revision_conflict` if the summary is at another
                revision, or a command or a repair has invalidated it already.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "invalidate_summary",
            models.InvalidateSummaryResponse,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "expected_summary_revision": expected_summary_revision,
                "idempotency_key": idempotency_key,
            },
        )

    async def upgrade_summaries(self, *, wait: bool | None = None) -> models.UpgradeSummariesResponse:
        """Rebuild every summary that another version of the summarizer made.

        Needs the scope `repair`.
        """
        return await _calls.call(
            self._transport,
            "upgrade_summaries",
            models.UpgradeSummariesResponse,
            {"conversation_id": self.conversation_id, "wait": wait},
        )

    async def repair_summary(
        self,
        summary_id: str,
        *,
        reason: str,
        must_include: Sequence[str] | None = None,
        must_not_include: Sequence[str] | None = None,
        text: str | None = None,
        keep_checks: bool | None = None,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Rebuild a summary from its source turns, then all that was built on it.

        Needs the scope `repair`.

        Args:
            reason: Why, for the audit trail.
            must_include: Verbatim quotes from the source turns.
            must_not_include: Phrases that the repaired summary must not hold, in any letter case.
            text: Your own replacement, checked like any other.
            keep_checks: Whether the checks of this summary's earlier repairs, failed ones too, still
                apply. Default: true.
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "repair_summary",
            models.Repair,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "must_include": must_include,
                "must_not_include": must_not_include,
                "text": text,
                "keep_checks": keep_checks,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def rebuild_summary(
        self,
        summary_id: str,
        *,
        reason: str,
        must_include: Sequence[str] | None = None,
        must_not_include: Sequence[str] | None = None,
        text: str | None = None,
        keep_checks: bool | None = None,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Rebuild only this summary; its dependents stay invalid.

        Needs the scope `repair`.

        Args:
            reason: Why, for the audit trail.
            must_include: Verbatim quotes from the source turns.
            must_not_include: Phrases that the repaired summary must not hold, in any letter case.
            text: Your own replacement, checked like any other.
            keep_checks: Whether the checks of this summary's earlier repairs, failed ones too, still
                apply. Default: true.
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "rebuild_summary",
            models.Repair,
            {
                "conversation_id": self.conversation_id,
                "summary_id": summary_id,
                "reason": reason,
                "must_include": must_include,
                "must_not_include": must_not_include,
                "text": text,
                "keep_checks": keep_checks,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def retry_repair(
        self,
        repair_id: str,
        *,
        expected_summary_revision: int | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> models.Repair:
        """Take up a failed repair where it stopped, as a new repair with the same checks.

        Needs the scope `repair`.

        Args:
            wait: Answer when the repair has ended.
            idempotency_key: A retry with the same key, within 24 hours, gets the first answer and changes
                nothing.
        """
        return await _calls.call(
            self._transport,
            "retry_repair",
            models.Repair,
            {
                "conversation_id": self.conversation_id,
                "repair_id": repair_id,
                "expected_summary_revision": expected_summary_revision,
                "wait": wait,
                "idempotency_key": idempotency_key,
            },
        )

    async def list_repairs(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListRepairsResponse:
        """List repairs.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_repairs",
            models.ListRepairsResponse,
            {"conversation_id": self.conversation_id, "limit": limit, "cursor": cursor},
        )

    def iter_repairs(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Repair, None]:
        """All repairs of `list_repairs`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_repairs",
            models.ListRepairsResponse,
            lambda page: page.repairs,
            {"conversation_id": self.conversation_id, "limit": limit, "cursor": cursor},
        )

    async def get_repair(self, repair_id: str) -> models.Repair:
        """Read a repair.

        Needs the scope `read`.
        """
        return await _calls.call(
            self._transport,
            "get_repair",
            models.Repair,
            {"conversation_id": self.conversation_id, "repair_id": repair_id},
        )

    async def list_cases(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> models.ListCasesResponse:
        """List the regression cases that repairs have left.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_cases",
            models.ListCasesResponse,
            {"conversation_id": self.conversation_id, "limit": limit, "cursor": cursor},
        )

    def iter_cases(
        self, *, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Case, None]:
        """All cases of `list_cases`, fetched in pages of `limit` as they are needed.

        Needs the scope `read`.

        Args:
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_cases",
            models.ListCasesResponse,
            lambda page: page.cases,
            {"conversation_id": self.conversation_id, "limit": limit, "cursor": cursor},
        )

    async def run_cases(self) -> models.RunCasesResponse:
        """Run the cases against the configured summarizer, unaided; nothing is published.

        Needs the scope `repair`.
        """
        return await _calls.call(
            self._transport, "run_cases", models.RunCasesResponse, {"conversation_id": self.conversation_id}
        )

    async def retire_case(self, repair_id: str) -> models.RetireCaseResponse:
        """Retire a repair's checks.

        Needs the scope `repair`.
        """
        return await _calls.call(
            self._transport,
            "retire_case",
            models.RetireCaseResponse,
            {"conversation_id": self.conversation_id, "repair_id": repair_id},
        )

    async def drift(self) -> models.DriftResponse:
        """List the constraints that summaries have lost, each at the summary where the loss began.

        Needs the scope `read`.
        """
        return await _calls.call(
            self._transport, "drift", models.DriftResponse, {"conversation_id": self.conversation_id}
        )

    async def explain(self, *, text: str, budget: int | None = None) -> models.ExplainResponse:
        """Say where a phrase was said and why it is not in the prompt.

        Needs the scope `audit`.

        Args:
            budget: Default: as in the last recorded prompt.
        """
        return await _calls.call(
            self._transport,
            "explain",
            models.ExplainResponse,
            {"conversation_id": self.conversation_id, "text": text, "budget": budget},
        )

    async def list_events(
        self, *, from_revision: int | None = None, limit: int | None = None, cursor: str | None = None
    ) -> models.ListEventsResponse:
        """List the events.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return await _calls.call(
            self._transport,
            "list_events",
            models.ListEventsResponse,
            {
                "conversation_id": self.conversation_id,
                "from_revision": from_revision,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def iter_events(
        self, *, from_revision: int | None = None, limit: int | None = None, cursor: str | None = None
    ) -> AsyncGenerator[models.Event, None]:
        """All events of `list_events`, fetched in pages of `limit` as they are needed.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            limit: Default: 1000.
            cursor: The `nextCursor` of the page before.
        """
        return _calls.paged(
            self._transport,
            "list_events",
            models.ListEventsResponse,
            lambda page: page.events,
            {
                "conversation_id": self.conversation_id,
                "from_revision": from_revision,
                "limit": limit,
                "cursor": cursor,
            },
        )

    def follow_events(
        self, *, from_revision: int | None = None, live: bool | None = None
    ) -> AsyncGenerator[models.Event, None]:
        """Stream the events, past and future; resumes after `Last-Event-ID`. Nothing is sent until you
        iterate over the result.

        Needs the scope `audit`.

        Args:
            from_revision: The first revision wanted.
            live: False ends at the present.
        """
        return _calls.stream(
            self._transport,
            "follow_events",
            models.Event,
            {"conversation_id": self.conversation_id, "from_revision": from_revision, "live": live},
        )

    async def verify(
        self, *, head_hash: str | None = None, receipts_head_hash: str | None = None
    ) -> models.Verdict:
        """Check the hash chains and the keys.

        Needs the scope `audit`.

        Args:
            head_hash: An earlier head that must still be in the chain.
        """
        return await _calls.call(
            self._transport,
            "verify",
            models.Verdict,
            {
                "conversation_id": self.conversation_id,
                "head_hash": head_hash,
                "receipts_head_hash": receipts_head_hash,
            },
        )

    def export_conversation(self) -> AsyncGenerator[dict[str, Any], None]:
        """Export the whole log as an archive that can be verified with no server. Nothing is sent until you
        iterate over the result.

        Needs the scope `audit`.
        """
        return _calls.stream(
            self._transport, "export_conversation", dict, {"conversation_id": self.conversation_id}
        )

    async def import_archive(self, *, lines: AsyncLines) -> models.Verdict:
        """Import an archive whole, under the id that it was exported with.

        Needs the scope `admin`.

        Args:
            lines: Objects or JSON texts. Anything but a list or a tuple is sent as it is read.
        """
        return await _calls.call(
            self._transport,
            "import_archive",
            models.Verdict,
            {"conversation_id": self.conversation_id, "lines": lines},
        )

    async def redact(
        self,
        *,
        reason: str,
        turns: Sequence[int] | None = None,
        text: str | None = None,
        loose: bool | None = None,
        expected_history_revision: int | None = None,
    ) -> models.RedactResponse:
        """Erase whole turns, or a text wherever it occurs.

        Needs the scope `erase`.

        Args:
            reason: Why, for the audit trail.
            turns: Turn 0 is the instructions.
            loose: Match the text whatever its case, Unicode form, spaces and dashes.
            expected_history_revision: Refuse with `revision_conflict` unless the history is at this
                revision.
        """
        return await _calls.call(
            self._transport,
            "redact",
            models.RedactResponse,
            {
                "conversation_id": self.conversation_id,
                "reason": reason,
                "turns": turns,
                "text": text,
                "loose": loose,
                "expected_history_revision": expected_history_revision,
            },
        )
