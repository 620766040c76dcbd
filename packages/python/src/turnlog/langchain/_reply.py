"""What the middleware reads from a model's reply, and the mark that it leaves on one."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from turnlog._adapters.conversation import ReplyDetails
from turnlog._adapters.shapes import Message, calls_of, text_of
from turnlog.langchain._state import call_ids
from turnlog.params import Finish

# Each provider's package has its own name for why a reply ended.
_REASON_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_CUT_SHORT = re.compile("length|max_tokens|content_filter|incomplete", re.IGNORECASE)
# The lowest that a server's limit on ids can be set to.
MAX_ID_LENGTH = 64


def details_of(reply: AIMessage, receipt_id: str | None, called_model: str | None) -> ReplyDetails:
    metadata = reply.response_metadata
    usage = reply.usage_metadata.get("output_token_details", {}) if reply.usage_metadata else {}
    model = metadata.get("model_name") or metadata.get("model") or called_model
    return ReplyDetails(
        receipt_id, model, _finish_of(metadata), usage.get("reasoning") or None, source_id_of(reply)
    )


def source_id_of(message: BaseMessage) -> str | None:
    """Its id, or a hash of one that the server might refuse. Some gateways give very long ids."""
    if message.id is None or len(message.id) <= MAX_ID_LENGTH:
        return message.id
    return hashlib.sha256(message.id.encode()).hexdigest()


def _finish_of(metadata: dict[str, Any]) -> Finish:
    reason = next((metadata[name] for name in _REASON_FIELDS if metadata.get(name)), None)
    if reason is None:
        # These two always give a reason, unless their stream ends early.
        return "error" if metadata.get("model_provider") in ("openai", "anthropic") else "complete"
    return "stopped" if _CUT_SHORT.search(str(reason)) else "complete"


def mark(reply: AIMessage, conversation_id: str, receipt_id: str | None) -> None:
    """The mark lasts through checkpoints, so the reply is not stored again even after it was erased."""
    reply.response_metadata["turnlog"] = {"conversation_id": conversation_id, "receipt_id": receipt_id}


def is_marked(message: BaseMessage, conversation_id: str) -> bool:
    return bool(message.response_metadata.get("turnlog", {}).get("conversation_id") == conversation_id)


def has_changed(reply: AIMessage, stored: Sequence[Message]) -> bool:
    """Whether the reply says or asks for something else than its stored copy, in whichever format that is."""
    if "".join(reply.text.split()) != "".join("".join(map(text_of, stored)).split()):
        return True
    stored_calls = {call_id: call for message in stored for call_id, call in calls_of(message).items()}
    functions = {call_id: found for call_id, call in stored_calls.items() if (found := _function_of(call))}
    if not functions.keys() <= call_ids(reply) <= stored_calls.keys():
        return True
    return any(
        functions[call["id"]] != (call["name"], call["args"])
        for call in reply.tool_calls
        if call["id"] in functions
    )


def _function_of(call: dict[str, Any]) -> tuple[str, object] | None:
    """The name and the arguments. None for other kinds of call, and for arguments that do not parse."""
    if call.get("type") == "tool_use":
        return call["name"], call["input"]
    function = call.get("function", call)
    try:
        return function["name"], json.loads(function["arguments"])
    except (KeyError, TypeError, ValueError):
        return None
