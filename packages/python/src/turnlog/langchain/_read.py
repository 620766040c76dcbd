"""Turns a prompt in a provider's format into the messages that its LangChain package sends on unchanged."""

import itertools
import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolMessage

from turnlog._adapters.shapes import Message, parts_of, role_of, text_of
from turnlog.langchain._write import GEMINI_SIGNATURES
from turnlog.models import Prompt


def read_chat(prompt: Prompt) -> list[AnyMessage]:
    return [_chat_message(message) for message in prompt.messages]


def _chat_message(message: Message) -> AnyMessage:
    content = message.get("content") or ""
    match role_of(message):
        case "assistant":
            calls = [_chat_call(call) for call in message.get("tool_calls") or []]
            extra = {name: message[name] for name in ("refusal", "reasoning_content") if message.get(name)}
            if signatures := _gemini_signatures(message):
                extra[GEMINI_SIGNATURES] = signatures
            return AIMessage(content, tool_calls=calls, additional_kwargs=extra, name=message.get("name"))
        case "tool":
            return ToolMessage(content, tool_call_id=message["tool_call_id"])
        case _:
            return _input_message(message)


def _gemini_signatures(reply: Message) -> dict[str, str]:
    """Without Google's placeholder, which the package adds by itself in its own encoding."""
    signatures = {
        call["id"]: call.get("extra_content", {}).get("google", {}).get("thought_signature")
        for call in reply.get("tool_calls") or []
    }
    return {
        id: text for id, text in signatures.items() if text not in (None, "skip_thought_signature_validator")
    }


def _chat_call(call: dict[str, Any]) -> dict[str, Any]:
    if "custom" in call:
        return {"id": call["id"], "name": call["custom"]["name"], "args": {"__arg1": call["custom"]["input"]}}
    # Turnlog has mended any arguments that were no JSON object.
    return {
        "id": call["id"],
        "name": call["function"]["name"],
        "args": json.loads(call["function"]["arguments"]),
    }


def _input_message(message: Message) -> AnyMessage:
    content = message.get("content") or ""
    if role_of(message) != "system":
        return HumanMessage(content, name=message.get("name"))
    extra = {"__openai_role__": "developer"} if message["role"] == "developer" else {}
    return SystemMessage(content, additional_kwargs=extra)


def read_anthropic(prompt: Prompt) -> list[AnyMessage]:
    messages: list[AnyMessage] = [SystemMessage(prompt.system)] if prompt.system else []
    for message in prompt.messages:
        match role_of(message):
            case "assistant":
                uses = [block for block in parts_of(message) if block["type"] == "tool_use"]
                calls = [{"id": use["id"], "name": use["name"], "args": use["input"]} for use in uses]
                metadata = {"model_provider": "anthropic"}
                messages.append(AIMessage(message["content"], tool_calls=calls, response_metadata=metadata))
            case "tool":
                blocks = parts_of(message)
                messages += [_anthropic_result(block) for block in blocks if block["type"] == "tool_result"]
                if others := [block for block in blocks if block["type"] != "tool_result"]:
                    messages.append(HumanMessage(list(others)))
            case _:
                messages.append(_input_message(message))
    return messages


def _anthropic_result(block: dict[str, Any]) -> ToolMessage:
    # The package sends a whole block as it is, which keeps its cache mark.
    content = [{"content": "", **block}] if "cache_control" in block else block.get("content", "")
    status = "error" if block.get("is_error") else "success"
    return ToolMessage(content, tool_call_id=block["tool_use_id"], status=status)


def read_responses(prompt: Prompt) -> list[AnyMessage]:
    messages: list[AnyMessage] = []
    for is_reply, group in itertools.groupby(prompt.messages, _is_from_model):
        items = list(group)
        messages += [_responses_reply(items)] if is_reply else map(_responses_input, items)
    return messages


def _is_from_model(item: Message) -> bool:
    return role_of(item) == "assistant" or item.get("execution") == "server"


def _responses_reply(items: Sequence[Message]) -> AIMessage:
    blocks: list[str | dict[str, Any]] = []
    calls = []
    for item in items:
        if "role" in item:
            of_item = {name: item[name] for name in ("id", "phase") if item.get(name)}
            for part in parts_of(item):
                blocks.append({**part, **of_item, "type": "refusal" if "refusal" in part else "text"})
            continue
        blocks.append(item)
        if item["type"] == "function_call":
            calls.append({"id": item["call_id"], "name": item["name"], "args": json.loads(item["arguments"])})
    return AIMessage(blocks, tool_calls=calls, response_metadata={"model_provider": "openai"})


def _responses_input(item: Message) -> AnyMessage:
    match item.get("type", "message"):
        case "message" if role_of(item) == "system":
            return _input_message({**item, "content": text_of(item)})
        case "message":
            return _input_message(item)
        case "function_call_output":
            return ToolMessage(item["output"], tool_call_id=item["call_id"])
        case "custom_tool_call_output" | "computer_call_output":
            return ToolMessage([item], tool_call_id=item["call_id"])
        case _:
            return HumanMessage([item])
