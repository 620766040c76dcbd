# Generated from the OpenAPI document by packages/python/scripts/generate.py. Do not edit.
"""The types of the dicts and words that the methods take."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from typing_extensions import Required, TypedDict

from turnlog._types import JsonObject

Format: TypeAlias = Literal["openai", "anthropic", "openai-responses", "ai-sdk", "gemini"]
Finish: TypeAlias = Literal["complete", "stopped", "error"]
Strategy: TypeAlias = Literal["trim", "window", "summary", "hybrid"]


class Retention(TypedDict, total=False):
    max_age_seconds: int | None
    """Turns recorded longer ago expire."""
    max_turns: int | None
    """Turns before the newest so many expire."""
    keep_summaries: bool | None
    """Whether summaries outlive their sources. Default: false."""


class SettingsPatch(TypedDict, total=False):
    budget: int | None
    strategy: Strategy | None
    keep_turns: int | None
    model: str | None
    tokenizer: Literal["o200k", "cl100k"] | None
    auto_summarize: bool | None
    leaf_tokens: int | None
    leaf_turns: int | None
    roll_up_inputs: int | None
    summary_tokens: int | None
    prose_tokens: int | None
    recall_tokens: int | None
    user_memory: bool | None
    memory_tokens: int | None
    retention: Retention | None


class Document(TypedDict, total=False):
    id: Required[str]
    text: Required[str]


class Append(TypedDict, total=False):
    messages: Required[Sequence[JsonObject]]
    format: Format | None
    """The format of the messages. Default: `openai`."""
    expected_history_revision: int | None
    """Refuse with `revision_conflict` unless the history is at this revision."""
    sent_at: str | datetime | Sequence[str | datetime] | None
    """The caller's time, one for all messages or one for each. It never decides their order."""
    user_id: str | None
    """The user who owns the conversation."""
    receipt_id: str | None
    """The prompt that produced this reply."""
    model: str | None
    """The model that wrote this reply."""
    finish: Finish | None
    """How the last reply ended. Default: `complete`."""


class SummaryRef(TypedDict, total=False):
    summary_id: Required[str]
    summary_revision: Required[int]
