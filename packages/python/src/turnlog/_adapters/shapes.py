"""Reads a message in any of the formats that the adapters store: Chat Completions, Responses, Anthropic."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

Message: TypeAlias = dict[str, Any]

TEXT_PARTS = ("text", "input_text", "output_text")
_MEMORY_HEADING = re.compile(
    r"\[(Memory: what is known of the user from|Recalled from the user's) other conversations, .*\]\n"
)


def role_of(message: Message) -> str:
    """One of system, user, assistant and tool."""
    if result_ids(message) or message.get("type") == "mcp_approval_response":
        return "tool"
    role = message.get("role", "assistant")
    return "system" if role == "developer" else str(role)


def parts_of(message: Message) -> list[dict[str, Any]]:
    content = message.get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def text_of(message: Message) -> str:
    return "".join(part.get("text") or "" for part in parts_of(message) if part.get("type") in TEXT_PARTS)


def attachments_of(message: Message) -> list[dict[str, Any]]:
    return [part for part in parts_of(message) if part.get("type") not in TEXT_PARTS]


def calls_of(message: Message) -> dict[str, dict[str, Any]]:
    """The calls that the app must answer, by their ids."""
    if message.get("call_id"):
        return {} if _is_result_item(message) else {message["call_id"]: message}
    blocks = [part for part in parts_of(message) if part.get("type") == "tool_use"]
    return {call.get("id", ""): call for call in message.get("tool_calls") or blocks}


def result_ids(message: Message) -> list[str]:
    """The ids of the calls that it answers."""
    if _is_result_item(message):
        return [message.get("call_id", "")]
    if "tool_call_id" in message:
        return [message["tool_call_id"]]
    return [part.get("tool_use_id", "") for part in parts_of(message) if part.get("type") == "tool_result"]


def _is_result_item(message: Message) -> bool:
    return str(message.get("type")).endswith("_output")


def open_call_ids(messages: Sequence[Message]) -> set[str]:
    """Goes in order, since some providers give each step's call the same id."""
    ids: set[str] = set()
    for message in messages:
        ids = (ids | calls_of(message).keys()) - set(result_ids(message))
    return ids


def last_reply(messages: Sequence[Message]) -> Sequence[Message]:
    """The model's messages at the end. Over Responses, one reply is several."""
    start = len(messages)
    while start > 0 and role_of(messages[start - 1]) == "assistant":
        start -= 1
    return messages[start:]


def ends_turn(messages: Sequence[Message]) -> bool:
    """Whether they end with a reply that awaits no tool."""
    reply = last_reply(messages)
    is_final = any("role" in message and message.get("phase") != "commentary" for message in reply)
    return is_final and not any(calls_of(message) for message in reply)


def is_memory_note(user_text: str) -> bool:
    """Stored as a message, a prompt's note would pass for the user's words and outlive its sources."""
    return _MEMORY_HEADING.match(user_text) is not None
