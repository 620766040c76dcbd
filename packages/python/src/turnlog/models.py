# Generated from the OpenAPI document by packages/python/scripts/generate.py. Do not edit.
"""The answers of the API."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict

from turnlog._model import Model, Time


class Retention(Model):
    max_age_seconds: int | None = None
    """Turns recorded longer ago expire."""
    max_turns: int | None = None
    """Turns before the newest so many expire."""
    keep_summaries: bool | None = None
    """Whether summaries outlive their sources. Default: false."""


class SummarizerFailure(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    first_turn: int
    last_turn: int
    first_message_id: str | None = None
    """Present if it covers only a span of messages in one turn."""
    last_message_id: str | None = None
    """The end of that span. Either message may have been retracted since."""
    summary_id: str | None = None
    code: str
    detail: str
    attempts: int
    failed_at: Time
    will_retry: bool
    """False where the summary waits for a command, as after a failed repair."""
    retry_at: Time
    """The earliest time of the next attempt. It means nothing unless `willRetry`."""
    repair_id: str | None = None
    """The failed repair that left the summary invalid, to retry."""


class ForkedFrom(Model):
    conversation_id: str | None = None
    """Absent once that conversation is deleted."""
    turn: int
    """The last turn that was copied."""
    message_id: str | None = None
    """The last message that was copied, by the source's id."""


class DeleteConversationResponse(Model):
    deleted: bool


class Appended(Model):
    history_revision: int
    first_turn: int
    last_turn: int
    message_ids: list[str]
    invalidated: list[str]
    """The summaries that this made invalid."""


class Passage(Model):
    role: str
    """system, user or assistant; tool for a call, a result or a file."""
    text: str


class UiCopies(Model):
    messages: list[Any]


class Changed(Model):
    history_revision: int
    invalidated: list[str]
    """The summaries that this made invalid."""


class Problem(Model):
    type: str
    title: str
    status: int
    code: (
        Literal[
            "invalid_request",
            "unauthenticated",
            "forbidden",
            "not_found",
            "revision_conflict",
            "source_changed",
            "idempotency_conflict",
            "too_large",
            "budget_too_small",
            "rate_limited",
            "internal",
            "store_unavailable",
        ]
        | str
    )
    detail: str
    """The cause and the remedy."""
    path: str | None = None
    """The bad field."""
    required_tokens: int | None = None
    retry_after_ms: int | None = None


class ShownMessage(Model):
    turn: int
    last_message_id: str
    """The last stored message that it shows: where to fork or rewind to keep it."""
    message: Any
    """A `UIMessage` of the Vercel AI SDK."""


class SaveUiReplyResponse(Model):
    saved: bool
    """False if it was saved before, or the reply has been retracted or redacted since."""


class ReceiptPart(Model):
    kind: (
        Literal[
            "instructions",
            "pin",
            "summary",
            "recalled",
            "document",
            "turns",
            "omitted",
            "memory",
        ]
        | str
    )
    first_turn: int | None = None
    last_turn: int | None = None
    first_message_id: str | None = None
    """With `lastMessageId`, for a summary of part of a turn."""
    last_message_id: str | None = None
    summary_id: str | None = None
    summary_revision: int | None = None
    pin_id: str | None = None
    memory_id: str | None = None
    conversation_id: str | None = None
    """For a part from another conversation, to which its turns belong. Absent once that is deleted."""
    tokens: int


class Adjustment(Model):
    kind: str
    turn: int | None = None
    message_id: str | None = None
    count: int | None = None


class PreviewBasis(Model):
    receipt_id: str | None = None
    """The recorded prompt whose request it repeats. Without one, the settings apply."""
    budget: int
    strategy: Literal["trim", "window", "summary", "hybrid"] | str
    not_reproduced: list[Literal["request", "options", "query", "instructions", "tools", "documents"] | str]
    """What it could not take from the last recorded prompt, so that the real one may differ."""
    required_tokens: int | None = None
    """Present if no prompt fits the budget: a budget that is enough."""


class Pin(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    pin_id: str
    text: str
    source_turn: int | None = None
    tokens: int
    created_at: Time


class RemovePinResponse(Model):
    pin_id: str


class Hit(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    turn: int
    message_id: str
    text: str
    score: float
    sent_at: Time
    matched_words: list[str] | None = None
    """With `highlight`, the words of `text` that match the query, as they are written there."""


class SearchUserResponse(Model):
    hits: list[Hit]
    degraded: bool | None = None
    """The embedder was down, so only keywords were used."""


class SummaryRef(Model):
    summary_id: str
    summary_revision: int


class Constraint(Model):
    quote: str
    turn: int
    role: str | None = None
    """Who said it, unless that was a user: system or assistant."""
    speaker: str | None = None
    """The message's `name`."""


class InvalidateSummaryResponse(Model):
    invalidated: list[str]


class UpgradeSummariesResponse(Model):
    summarizer_version: str
    summary_ids: list[str]
    done: bool


class Summarizer(Model):
    summarizer_version: str
    definition: Any
    """Its prompt, model and settings."""


class SummarizerUse(Model):
    summarizer_version: str
    summaries: int
    conversations: int


class Repair(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    repair_id: str
    summary_id: str
    status: Literal["running", "succeeded", "incomplete", "failed"] | str
    reason: str
    must_include: list[str]
    must_not_include: list[str]
    invalidated: list[str]
    rebuilt: list[SummaryRef]
    attempts: int
    """The most that any one summary took."""
    affected_prompts: int
    """The recorded prompts that carried a revision that it invalidated."""
    missing_turns: list[int]
    error: str | None = None
    blocked_by: list[str]
    """Other invalid summaries, which keep some of `invalidated` from being rebuilt now."""
    followed_by: str | None = None
    """The repair that took the place of this failed one."""
    actor: str
    started_at: Time
    ended_at: Time | None = None


class ListRepairsResponse(Model):
    repairs: list[Repair]
    next_cursor: str | None = None
    """Present while there is more."""


class Case(Model):
    repair_id: str
    summary_id: str
    must_include: list[str]
    must_not_include: list[str]


class CaseResult(Model):
    repair_id: str
    summary_id: str
    must_include: list[str]
    must_not_include: list[str]
    passed: bool
    problems: list[str]


class RetireCaseResponse(Model):
    repair_id: str


class LostConstraint(Model):
    summary_id: str
    quote: str
    turn: int


class ExplainResponse(Model):
    source_turns: list[int]
    cause: (
        Literal[
            "in_prompt",
            "never_said",
            "superseded",
            "summary_dropped",
            "summary_invalid",
            "not_summarized",
            "over_budget",
            "memory_off",
            "memory_superseded",
            "memory_forgotten",
            "memory_too_new",
            "memory_over_budget",
            "not_a_memory",
        ]
        | str
    )
    detail: str
    """The cause and the remedy, in words."""
    summary_id: str | None = None
    memory_id: str | None = None
    """The memory of the user that holds the phrase."""
    conversation_id: str | None = None
    """Another of the user's conversations, where it was said. `sourceTurns` is then empty."""
    quote: str | None = None
    """The phrase as it was said."""
    sentence: str | None = None
    """The whole sentence around it, ready for `mustInclude` or a pin."""
    sentence_turn: int | None = None
    """The one of `sourceTurns` that has the sentence."""
    sentence_in_prompt: bool | None = None
    """Whether the next prompt holds all of the sentence."""
    basis: PreviewBasis
    receipt_ids: list[str]
    """Recent recorded prompts that lacked it."""


class Sweep(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    sweep_id: str
    status: Literal["running", "succeeded", "incomplete", "failed", "cancelled"] | str
    """`incomplete` and `failed` mean that it went through all, and that those counts are not 0."""
    action: Literal["report", "invalidate", "rebuild"] | str
    reason: str
    summarizer_version: str | None = None
    text: str | None = None
    """Erased when the sweep ends."""
    has_text: bool
    """It was given a `text`."""
    since: Time | None = None
    until: Time | None = None
    include_replaced: bool
    conversations: int
    """Those in which it has found a summary."""
    summaries: int
    """Those that match."""
    dependents: int
    """The other summaries that were built on them."""
    affected_prompts: int
    """The recorded prompts that carried any of the two."""
    incomplete: int
    """The conversations whose repair lacked some of its source turns."""
    failed: int
    """The conversations whose repair failed, or whose log is damaged."""
    examined: int
    """How many of the `candidates` it has been through."""
    candidates: int | None = None
    """The conversations that may hold a match. Absent until it knows."""
    actor: str
    started_at: Time
    ended_at: Time | None = None


class ListSweepsResponse(Model):
    sweeps: list[Sweep]
    next_cursor: str | None = None
    """Present while there is more."""


class SweptSummary(Model):
    summary_id: str
    summary_revision: int
    summarizer_version: str
    first_turn: int
    last_turn: int
    status: Literal["valid", "invalid", "replaced"] | str
    """Of this revision, now."""


class Memory(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    memory_id: str
    text: str
    """The user's own words, or the text that was asserted."""
    paraphrase: str | None = None
    """A model's wording of the quote, which stands alone."""
    status: Literal["current", "superseded"] | str
    sent_at: Time
    conversation_id: str | None = None
    """Where it was last said. Absent for an asserted text."""
    turn: int | None = None
    message_id: str | None = None
    speaker: str | None = None
    """The `name` on that message."""
    superseded_by: str | None = None
    """The `memoryId` of the memory that corrects it."""


class ForgetMemoryResponse(Model):
    memory_id: str


class MemoryReceipt(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    receipt_id: str
    recorded_at: Time


class RedactedConversation(Model):
    conversation_id: str
    redacted_turns: list[int]
    invalidated: list[str]


class ErasedCounts(Model):
    messages: int
    instructions: int
    """The conversation's own, and those that came with a recorded prompt."""
    pins: int
    summaries: int
    metadata: int
    reasons: int
    """What repairs, invalidations, failures and earlier redactions said."""
    tools: int
    """The tool definitions of a recorded prompt."""
    documents: int
    """The documents of a recorded prompt, which count as one."""
    memories: int | None = None
    """Asserted memories. Absent for none."""


class BadEvent(Model):
    stream: Literal["events", "receipts"] | str
    revision: int
    problem: str


class Event(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    revision: int
    type: str
    recorded_at: Time
    actor: str
    hash: str
    data: Any
    """Its structure, with its text under `content` unless that is `erased`."""


class RedactResponse(Model):
    history_revision: int
    redacted_turns: list[int]
    invalidated: list[str]
    erased: ErasedCounts


class Erasure(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    erasure_id: str
    status: Literal["running", "succeeded"] | str
    conversations: int
    """How many it is to erase."""
    erased: int
    requested_at: Time


class Run(Model):
    first: int
    last: int


class ApplyErasuresResponse(Model):
    applied: int
    skipped: int
    """Applied already, or of something that this store does not hold."""


class PromptInput(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    kind: Literal["instructions", "tools", "documents"] | str
    recorded_at: Time
    actor: str
    content: Any
    """That field of the request."""


class TenantEvent(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    revision: int
    """Its number in the tenant's feed. They count from 1, with no gaps."""
    event_id: str
    """The same in every copy of the store."""
    type: str
    recorded_at: Time
    actor: str
    conversation_id: str | None = None
    """Absent for a sweep, and once the conversation is deleted."""
    stream: str
    """The stream that it is in, as the server's log names it."""
    data: Any
    """Ids, counts and codes. Never a text."""


class DailyUsage(Model):
    day: str
    """A UTC day, as in `2026-03-01`."""
    model: str | None = None
    """The summarizer's, or the one that the prompts named."""
    summarizer_calls: int
    """Requests to the model, whatever became of their answers."""
    summarizer_input_tokens: int
    summarizer_output_tokens: int
    summarizer_failures: int
    """Attempts at a summary that failed."""
    prompts: int
    """Recorded prompts."""
    prompt_tokens_sent: int
    prompt_tokens_saved: int
    """The history that was left out, less what was sent in its place."""


class FailingConversation(Model):
    conversation_id: str
    stream: str
    """The random name by which the server's log refers to a conversation."""
    failures: list[SummarizerFailure]


class Caller(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    tenant: str
    actor: str
    """What events record as their `actor`: the key's id, if there is a key."""
    scopes: list[Literal["read", "write", "repair", "audit", "erase", "admin"] | str]
    expires_at: Time | None = None
    """The key is refused from this time on."""


class CreateKeyResponse(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    key_id: str
    """Events record it as their `actor`. It is no secret."""
    tenant: str
    name: str | None = None
    scopes: list[Literal["read", "write", "repair", "audit", "erase", "admin"] | str]
    requests_per_minute: int | None = None
    created_at: Time
    created_by: str
    expires_at: Time | None = None
    revoked_at: Time | None = None
    key: str
    """The secret. It is shown only this once."""


class Key(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    key_id: str
    """Events record it as their `actor`. It is no secret."""
    tenant: str
    name: str | None = None
    scopes: list[Literal["read", "write", "repair", "audit", "erase", "admin"] | str]
    requests_per_minute: int | None = None
    created_at: Time
    created_by: str
    expires_at: Time | None = None
    revoked_at: Time | None = None


class Settings(Model):
    budget: int | None = None
    """Input tokens that the prompt may use."""
    strategy: Literal["trim", "window", "summary", "hybrid"] | str
    keep_turns: int
    """How many recent turns stay verbatim."""
    model: str | None = None
    """Selects the token counter."""
    tokenizer: Literal["o200k", "cl100k"] | str | None = None
    """Overrides the token counter that `model` selects."""
    auto_summarize: bool
    """When false, new summaries are made only by `compact`."""
    leaf_tokens: int
    """A leaf closes at this many source tokens."""
    leaf_turns: int
    """A leaf closes at this many turns."""
    roll_up_inputs: int
    """How many summaries one roll-up covers."""
    summary_tokens: int
    """The cap on one summary."""
    prose_tokens: int
    """The cap on its facts, decisions and open questions, apart from its work log."""
    recall_tokens: int
    """The most tokens that recall may use. It never gets over 90% of the room."""
    user_memory: bool
    """Whether it shares memories with the user's other conversations that have this on too."""
    memory_tokens: int
    """The most tokens for the user's memories. They never get over a quarter of the room."""
    retention: Retention | None = None


class PlainText(Model):
    passages: list[Passage]


class ImportConversationsResponse(Model):
    line: int
    conversation_id: str | None = None
    turns: int | None = None
    messages: int | None = None
    added: int | None = None
    """The messages that were new."""
    error: Problem | None = None


class ListUiMessagesResponse(Model):
    messages: list[ShownMessage]
    history_revision: int
    next_cursor: str | None = None
    """Present while there is more."""


class Receipt(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    receipt_id: str | None = None
    """Absent where `record` was false."""
    revision: int
    recorded_at: Time
    actor: str
    strategy: Literal["trim", "window", "summary", "hybrid"] | str
    format: Literal["openai", "anthropic", "openai-responses", "ai-sdk", "gemini"] | str
    """The format of the messages. Default: `openai`."""
    model: str | None = None
    budget: int
    tokens: int
    parts: list[ReceiptPart]
    """Accounts for every turn."""
    adjustments: list[Adjustment]
    """What was mended, shortened or left out."""
    constraints_left_out: int


class PreviewedPrompt(Model):
    messages: list[Any]
    system: Any | None = None
    """The instructions, in a format that keeps them outside the messages."""
    receipt: Receipt


class ListReceiptsResponse(Model):
    receipts: list[Receipt]
    next_cursor: str | None = None
    """Present while there is more."""


class ListPinsResponse(Model):
    pins: list[Pin]
    next_cursor: str | None = None
    """Present while there is more."""


class SearchConversationResponse(Model):
    hits: list[Hit]
    degraded: bool | None = None
    """The embedder was down, so only keywords were used."""


class Summary(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    summary_id: str
    summary_revision: int
    status: Literal["valid", "invalid"] | str
    cause: str | None = None
    """command, repair, edit, rewind, redaction or retention."""
    reason: str | None = None
    """Why it is invalid."""
    caused_by: str | None = None
    """The summary at which the invalidation began."""
    first_turn: int
    last_turn: int
    first_message_id: str | None = None
    """Present if it covers only a span of messages in one turn."""
    last_message_id: str | None = None
    """The end of that span. Either message may have been retracted since."""
    level: int
    """0 for a leaf, and for the summary of one span."""
    source_history_revision: int
    source_hash: str
    inputs: list[SummaryRef]
    summarizer_version: str
    text: str
    constraints: list[Constraint]
    facts: list[str]
    decisions: list[str]
    open_questions: list[str]
    tokens: int
    complete: bool
    missing_turns: list[int]
    erased: bool | None = None
    """Its text went with an erasure."""
    published_at: Time


class ListSummariesResponse(Model):
    summaries: list[Summary]
    failures: list[SummarizerFailure]
    next_cursor: str | None = None
    """Present while there is more."""


class GetSummaryResponse(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    summary_id: str
    summary_revision: int
    status: Literal["valid", "invalid"] | str
    cause: str | None = None
    """command, repair, edit, rewind, redaction or retention."""
    reason: str | None = None
    """Why it is invalid."""
    caused_by: str | None = None
    """The summary at which the invalidation began."""
    first_turn: int
    last_turn: int
    first_message_id: str | None = None
    """Present if it covers only a span of messages in one turn."""
    last_message_id: str | None = None
    """The end of that span. Either message may have been retracted since."""
    level: int
    """0 for a leaf, and for the summary of one span."""
    source_history_revision: int
    source_hash: str
    inputs: list[SummaryRef]
    summarizer_version: str
    text: str
    constraints: list[Constraint]
    facts: list[str]
    decisions: list[str]
    open_questions: list[str]
    tokens: int
    complete: bool
    missing_turns: list[int]
    erased: bool | None = None
    """Its text went with an erasure."""
    published_at: Time
    revisions: list[Summary]
    dependents: list[str]


class ListSummarizersResponse(Model):
    current: str
    summarizers: list[Summarizer]
    in_use: list[SummarizerUse]
    """With `countUse`: the versions of the tenant's valid summaries, clients' too, the most used first."""


class ListCasesResponse(Model):
    cases: list[Case]
    next_cursor: str | None = None
    """Present while there is more."""


class RunCasesResponse(Model):
    ok: bool
    summarizer_version: str
    results: list[CaseResult]


class DriftResponse(Model):
    lost: list[LostConstraint]


class Finding(Model):
    conversation_id: str | None = None
    """Absent if it is deleted or unreadable. So are its lists."""
    stream: str
    """As the server's log names the conversation."""
    summaries: list[SweptSummary]
    dependents: list[SweptSummary]
    affected_prompts: int
    receipt_ids: list[str]
    """The newest 100 of those prompts."""
    repair_id: str | None = None
    """For `rebuild`."""
    problem: Literal["incomplete", "failed", "damaged"] | str | None = None


class ListMemoriesResponse(Model):
    memories: list[Memory]
    next_cursor: str | None = None
    """Present while there is more."""


class ListMemoryReceiptsResponse(Model):
    receipts: list[MemoryReceipt]
    next_cursor: str | None = None
    """Present while there is more."""


class RedactUserResponse(Model):
    conversations: list[RedactedConversation]
    """Those that held the text."""
    erased: ErasedCounts


class Verdict(Model):
    ok: bool
    events: int
    head_hash: str
    """Keep it elsewhere, to detect a truncation or a rewrite later."""
    receipts: int
    receipts_head_hash: str
    first_bad_event: BadEvent | None = None


class ListEventsResponse(Model):
    events: list[Event]
    next_cursor: str | None = None
    """Present while there is more."""


class Erased(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    tenant: str
    stream_id: int
    stream_name: str
    kind: Literal["deletion", "redaction"] | str
    erased_at: Time
    actor: str | None = None
    """Who asked for it. Absent from what an earlier release listed."""
    revisions: list[Run]
    """The events that lost their text."""
    receipt_revisions: list[Run]
    receipts_recorded_by: Time | None = None
    """The time of the last of those receipts, where a wrong clock put it after `erasedAt`."""


class ListTenantEventsResponse(Model):
    events: list[TenantEvent]
    next_cursor: str | None = None
    """Present while there is more."""


class ListUsageResponse(Model):
    usage: list[DailyUsage]
    next_cursor: str | None = None
    """Present while there is more."""


class ListFailingConversationsResponse(Model):
    conversations: list[FailingConversation]
    next_cursor: str | None = None
    """Present while there is more."""


class ListKeysResponse(Model):
    keys: list[Key]
    next_cursor: str | None = None
    """Present while there is more."""


class Conversation(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    revision: int
    """Counts all events."""
    history_revision: int
    """Counts the changes to the messages."""
    erased_revision: int | None = None
    """The last event that erased text: a redaction or an expiry."""
    redacted_revision: int | None = None
    """The last redaction."""
    last_turn: int
    tokens: int
    """Of all turns."""
    user_id: str | None = None
    title: str | None = None
    """`metadata.title`, or else the start of the first question."""
    metadata: Any | None = None
    """The application's own data about the conversation."""
    instructions: str | None = None
    """The opening system messages."""
    settings: Settings
    failures: list[SummarizerFailure]
    """Summaries that the summarizer has failed to make."""
    forked_from: ForkedFrom | None = None
    created_at: Time
    updated_at: Time
    last_message_at: Time | None = None
    """When it last got a message, or was forked."""


class ListConversationsResponse(Model):
    conversations: list[Conversation]
    next_cursor: str | None = None
    """Present while there is more."""


class GetConversationsResponse(Model):
    conversations: list[Conversation]
    """In the order asked, each once."""


class StoredMessage(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    message_id: str
    message: Any
    """A chat message in the request's `format`, kept exactly."""
    tokens: int
    format: Literal["openai", "anthropic", "openai-responses", "ai-sdk", "gemini"] | str
    """The format of the messages. Default: `openai`."""
    sent_at: Time
    finish: Literal["complete", "stopped", "error"] | str | None = None
    model: str | None = None
    receipt_id: str | None = None
    source_id: str | None = None
    reasoning_tokens: int | None = None
    """What the provider holds under its id, beside `tokens`."""
    masked: bool | None = None
    """Some of its text was redacted."""
    plain: PlainText | None = None
    """Its plain text, where that was asked for."""


class Prompt(Model):
    messages: list[Any]
    system: Any | None = None
    """The instructions, in a format that keeps them outside the messages."""
    tokens: int
    receipt: Receipt
    provider_options: Any | None = None
    """What the call to the provider must set for this prompt."""
    appended: Appended | None = None


class PreviewPromptResponse(Model):
    basis: PreviewBasis
    prompt: PreviewedPrompt | None = None
    """Absent if none fits the budget."""


class GetReceiptResponse(Model):
    receipt: Receipt
    messages: list[Any]
    system: Any | None = None
    """The instructions, in a format that keeps them outside the messages."""
    tools: list[Any] | None = None
    """Tool definitions in the request's `format`."""
    replies: list[StoredMessage]
    exact: bool
    """Byte for byte what was answered. False once any of it has been erased."""


class CompactResponse(Model):
    summaries: list[Summary]
    failures: list[SummarizerFailure]
    next_cursor: str | None = None
    """Present while there is more."""
    done: bool
    """No work is due."""


class ListFindingsResponse(Model):
    findings: list[Finding]
    next_cursor: str | None = None
    """Present while there is more."""


class Turn(Model):
    turn: int
    messages: list[StoredMessage]
    erased: bool | None = None
    """Messages of this turn were redacted or have expired."""
    edited_at_revision: int | None = None
    """With `edits`, the `revision` at which messages of this turn were last replaced or retracted."""
    ui_copies: UiCopies | None = None
    """With `uiCopies`, the UI messages that are saved beside its messages."""
    next_message_id: str | None = None
    """Where `maxMessages` cut the turn short: the `fromMessageId` that reads on."""


class ExportedConversation(Model):
    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    conversation_id: str
    revision: int
    """Counts all events."""
    history_revision: int
    """Counts the changes to the messages."""
    erased_revision: int | None = None
    """The last event that erased text: a redaction or an expiry."""
    redacted_revision: int | None = None
    """The last redaction."""
    last_turn: int
    tokens: int
    """Of all turns."""
    user_id: str | None = None
    title: str | None = None
    """`metadata.title`, or else the start of the first question."""
    metadata: Any | None = None
    """The application's own data about the conversation."""
    instructions: str | None = None
    """The opening system messages."""
    settings: Settings
    failures: list[SummarizerFailure]
    """Summaries that the summarizer has failed to make."""
    forked_from: ForkedFrom | None = None
    created_at: Time
    updated_at: Time
    last_message_at: Time | None = None
    """When it last got a message, or was forked."""
    turns: list[Turn]
    pins: list[Pin]
    summaries: list[Summary]
    events: list[Event]
    prompt_inputs: list[PromptInput]
    """What came with its recorded prompts, oldest first."""
    has_more: bool | None = None
    """With `split`: it is too large for a page, and goes on in the next one."""
    continued: bool | None = None
    """Its lists go on from the entry before. Only the first has `title`, `metadata` and `instructions`."""


class ListTurnsResponse(Model):
    turns: list[Turn]
    revision: int
    history_revision: int
    highest_turn: int
    """The highest turn number given out. A missing turn up to it was retracted."""
    next_cursor: str | None = None
    """Present while there is more."""


class ExportUserResponse(Model):
    user_id: str
    conversations: list[ExportedConversation]
    memories: list[Memory] | None = None
    """On the first page, if the user has any."""
    memory_events: list[Event] | None = None
    """On the first page: the log of the memories that were asserted and forgotten, if any were."""
    next_cursor: str | None = None
    """Present while there is more."""
