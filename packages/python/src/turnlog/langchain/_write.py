"""Turns LangChain's messages into those of a provider's API, as Turnlog stores them."""

import json
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, convert_to_openai_messages

from turnlog._adapters.shapes import Message

_FILLER = HumanMessage(".")
# Where `langchain-google-genai` keeps the signatures of a reply's calls, by their ids.
GEMINI_SIGNATURES = "__gemini_function_call_thought_signatures__"


def write_chat(message: BaseMessage) -> list[Message]:
    """In the format of Chat Completions."""
    if not isinstance(message, AIMessage):
        written: list[Message] = convert_to_openai_messages([message])
        return written

    # Its `name` is left out: an agent puts its own there, which is no speaker.
    reply: Message = {"role": "assistant", "content": str(message.text)}
    calls = [
        (call["id"], call["name"], json.dumps(call["args"], ensure_ascii=False))
        for call in message.tool_calls
    ]
    calls += [
        (call["id"], call["name"] or "unknown", call["args"] or "") for call in message.invalid_tool_calls
    ]
    if calls:
        reply["content"] = reply["content"] or None
        reply["tool_calls"] = [
            {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
            for call_id, name, arguments in calls
        ]
    for call in reply.get("tool_calls", []):
        if signature := message.additional_kwargs.get(GEMINI_SIGNATURES, {}).get(call["id"]):
            call["extra_content"] = {"google": {"thought_signature": signature}}
    for name in ("refusal", "reasoning_content"):
        if message.additional_kwargs.get(name):
            reply[name] = message.additional_kwargs[name]
    return [reply]


# LangChain has several spellings of a provider's blocks, by `output_version` and for streams. Only the model
# knows them all, so the next two have it build the request that it would send.


def write_responses(model: Any, settings: dict[str, Any], message: BaseMessage) -> list[Message]:
    items: list[Message] = model._get_request_payload([message], **settings)["input"]
    return items or _empty(message)


def write_anthropic(model: Any, message: BaseMessage) -> list[Message]:
    if message.type == "system":
        return [{"role": "system", "content": str(message.text)}]
    if message.type != "ai":
        written: list[Message] = model._get_request_payload([message])["messages"]
        return written
    # As the last message of a request, a reply would be taken for a prefill and trimmed.
    return model._get_request_payload([message, _FILLER])["messages"][:-1] or _empty(message)


def _empty(message: BaseMessage) -> list[Message]:
    """A request leaves an empty message out, but an empty reply still ends its turn."""
    return [{"role": "assistant" if message.type == "ai" else "user", "content": ""}]
